"""Aligning spans at character offsets with tokens, as IOB2 tags. The spans never change how a text is cut."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fewlabel.io.readers.records import OVERLAPPING, UNKNOWN, Mark, Notes, Record, Sentence, brief
from fewlabel.numerics.ragged import starts_of
from fewlabel.text import schemes
from fewlabel.text.characters import string_of
from fewlabel.text.normalisation import normalise
from fewlabel.text.tokenizer import Segmentation, Tokenizer

_NO_TOKEN = "Spans that cover no token, and cannot be learnt or found"
_WIDENED = "Spans that miss token edges, and are learnt as whole tokens but scored as they are"
_CROSSING = "Spans that run over the end of a sentence, and are learnt in pieces but scored as they are"
TOPICS = (_NO_TOKEN, _WIDENED, _CROSSING, OVERLAPPING)


@dataclass(frozen=True)
class Alignment:
    """Texts as a tokenizer cuts them. All offsets here count characters of `text`, which is the texts as one."""

    tokenizer: Tokenizer
    splitter: str | None  # the one that the tokenizer was learnt with, if it was learnt from these texts
    plain_tags: frozenset[str]  # if the spans stand for such tags, as annotation tools show them
    segmentation: Segmentation
    text: str
    marks: list[Mark]  # the distinct spans, as the user gave them
    chosen: np.ndarray | None = None  # the sentences that are in use, if not all

    @classmethod
    def of(
        cls, documents: Sequence[Record], tokenizer: Tokenizer | None, splitter: str, known: Iterable[str]
    ) -> "Alignment":
        """Without a `tokenizer`, one is learnt from the documents."""
        texts, is_given = [document.as_text() for document in documents], tokenizer is not None
        if tokenizer is None:
            from fewlabel.text.adaptation import adapt_tokenizer

            spans = [[mark for mark in document.marks or () if mark.label != UNKNOWN] for document in documents]
            tokenizer = adapt_tokenizer(texts, spans, splitter)
        cut, offsets = tokenizer.segment(texts), starts_of(texts)[:-1] + np.arange(len(texts))
        marks = {
            (offset + start, offset + end, label): place
            for document, offset in zip(documents, offsets.tolist(), strict=True)
            for start, end, label, place in document.marks or ()
        }
        shifts = np.repeat(offsets, np.diff(cut.token_starts))
        cut = cut._replace(begins=cut.begins + shifts, ends=cut.ends + shifts)
        spans_as_given = [Mark(*span, place) for span, place in marks.items()]
        return cls(tokenizer, None if is_given else splitter, _plain(known), cut, "\n".join(texts), spans_as_given)

    def serves(self, tokenizer: Tokenizer | None, splitter: str, known: Iterable[str]) -> bool:
        """Whether `of` would give the same. A choice of sentences always serves, since it cannot be cut anew."""
        is_same = tokenizer == self.tokenizer if tokenizer else splitter == self.splitter
        return self.chosen is not None or (is_same and self.plain_tags == _plain(known))

    def select(self, indices: Sequence[int]) -> "Alignment":
        chosen = np.array(indices, np.int64)
        return replace(self, chosen=chosen if self.chosen is None else self.chosen[chosen])

    def token_ranges(self) -> tuple[np.ndarray, np.ndarray]:
        """For each span, the first token that it touches and the token after the last."""
        edges = np.array([mark[:2] for mark in self.marks], np.int64).reshape(-1, 2)
        return self.segmentation.ends.searchsorted(edges[:, 0], "right"), self.segmentation.begins.searchsorted(
            edges[:, 1]
        )

    def sentences(self, documents: Sequence[Record], notes: Notes) -> tuple[list[Any], list[Any], list[str]]:
        """The sentences' tokens, their tags and their places. Misfits are added to `notes`."""
        (tokens, _, _, text_starts), words = self.segmentation, self._words()
        tags, bounds = self._tags(notes), list(itertools.starmap(slice, itertools.pairwise(tokens.starts.tolist())))
        if self.plain_tags:
            tags = [tag and (tag[2:] or (tag if tag in self.plain_tags else None)) for tag in tags]
        owners = np.repeat(np.arange(len(documents)), np.diff(text_starts)).tolist()
        X = [
            Sentence.of(words[run], (documents[i].place, i), self.tokenizer)
            for run, i in zip(bounds, owners, strict=True)
        ]
        return X, [tags[run] for run in bounds], [documents[i].place for i in owners]

    def _words(self) -> list[str]:
        """Each token as the text has it; or as it was cleaned, if it holds markup or a line end."""
        tokens, begins, ends, _ = self.segmentation
        cleaned, extents = (
            string_of(tokens.text),
            (part.tolist() for part in (begins, ends, tokens.begins, tokens.ends)),
        )
        pairs = ((self.text[a:b], cleaned[c:d]) for a, b, c, d in zip(*extents, strict=True))
        return [given if given == clean or normalise(given) == clean else clean for given, clean in pairs]

    def _tags(self, notes: Notes) -> list[str | None]:
        """Where spans overlap, the longer is tagged."""
        (_, _, _, starts), begins, ends, _ = self.segmentation
        firsts, lasts = (column.tolist() for column in self.token_ranges())
        tags: list[str | None] = ["O"] * len(begins)
        owners, marks = np.full(len(begins), -1), self.marks

        def shown(mark: Mark) -> str:
            return f"{mark.label} {brief(self.text[mark.start : min(mark.end, mark.start + 80)])}"

        for index in sorted(
            range(len(marks)), key=lambda i: (marks[i].label != UNKNOWN, marks[i].start - marks[i].end)
        ):
            mark, first, last = marks[index], firsts[index], lasts[index]
            if mark.label == UNKNOWN:
                tags[first:last] = [None] * (last - first)
            elif last <= first or mark.start == mark.end:
                notes.add(_NO_TOKEN, f"{mark.place}: {shown(mark)}")
            # Spans are placed longest first, so an earlier one that overlaps this span covers one of its ends.
            elif (rival := max(owners[first], owners[last - 1])) >= 0:
                notes.add(OVERLAPPING, f"{mark.place}: {shown(mark)} gives way to {shown(marks[rival])}")
            else:
                owners[first:last] = index
                tags[first:last] = [f"B-{mark.label}", *[f"I-{mark.label}"] * (last - first - 1)]
                if (edges := (begins[first], ends[last - 1])) != mark[:2]:
                    notes.add(_WIDENED, f"{mark.place}: {shown(mark)} becomes {brief(self.text[slice(*edges)])}")
        crossed = [start for start in starts[:-1].tolist() if (tags[start] or "O")[0] == "I"]
        for start in crossed:
            tags[start] = f"B-{marks[owners[start]].label}"
        for index in dict.fromkeys(owners[crossed].tolist()):
            notes.add(_CROSSING, f"{marks[index].place}: {shown(marks[index])}")
        return tags


def _plain(tags: Iterable[str]) -> frozenset[str]:
    tags = frozenset(tags)
    return tags if tags - {"O"} and not schemes.marks_spans(list(tags)) else frozenset()
