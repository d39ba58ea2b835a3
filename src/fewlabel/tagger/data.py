"""Checking the sentences and tags that users pass, and holding them as arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from fewlabel import schemes
from fewlabel.errors import InputError
from fewlabel.kernels.lanes import padded_width
from fewlabel.kernels.words import BOUNDARY
from fewlabel.limits import MOST_SENTENCE_TOKENS, MOST_TAGS
from fewlabel.metrics.tagging import Evaluation, evaluate
from fewlabel.readers.records import check_length
from fewlabel.text.sentences import Sentences, ranges

Rows = Iterable[Sequence[str]]


def as_rows(rows: Rows, name: str) -> Sequence[Sequence[str]]:
    """`rows` as a list, having checked that none is a bare string."""
    if isinstance(rows, str) or not isinstance(rows, Iterable):
        raise InputError(f"{name} is {rows!r:.60}. Pass a list with a list of strings per sentence.")
    rows = rows if isinstance(rows, list) else list(rows)
    if not set(map(type, rows)) <= {list, tuple}:
        for index, row in enumerate(rows):
            if isinstance(row, str | bytes | dict) or not hasattr(row, "__len__"):
                raise InputError(
                    f"{name}[{index}] is {row!r:.60}, but each sentence must be a list of strings. "
                    "For untokenised text, use predict_spans."
                )
    return rows


def intern(rows: Sequence[Sequence[str]], name: str, first: int = 0) -> Sentences:
    """`first` is the index of `rows[0]` in the user's list."""
    try:
        sentences = Sentences.of_lists(rows)
    except TypeError:
        i, j, item = next((i, j, x) for i, row in enumerate(rows) for j, x in enumerate(row) if not isinstance(x, str))
        raise InputError(f"{name}[{first + i}][{j}] is {item!r:.60}. Tokens and tags must be strings.") from None
    if sentences.n_tokens > MOST_SENTENCE_TOKENS:
        longest = int(np.diff(sentences.starts).argmax())
        check_length(len(rows[longest]), f"{name}[{first + longest}]")
    return sentences


@dataclass(frozen=True)
class Tagged:
    """Sentences, none of them empty, whose tokens have the tags `tags[ids]`."""

    sentences: Sentences
    tags: list[str]
    ids: np.ndarray

    @classmethod
    def of(cls, sentences: Rows, tags: Rows, names: tuple[str, str] = ("X", "y")) -> "Tagged":
        x_name, y_name = names
        x_rows, y_rows = as_rows(sentences, x_name), as_rows(tags, y_name)
        if len(x_rows) != len(y_rows):
            raise InputError(
                f"{x_name} has {len(x_rows)} sentences, but {y_name} has {len(y_rows)}. "
                "Give one list of tags per sentence."
            )
        x, y = intern(x_rows, x_name), intern(y_rows, y_name)
        for i in np.flatnonzero(np.diff(x.starts) != np.diff(y.starts))[:1]:
            raise InputError(
                f"{x_name}[{i}] has {len(x_rows[i])} tokens, but {y_name}[{i}] has {len(y_rows[i])} tags. "
                "Give one tag per token."
            )
        if not x.n_tokens:
            raise InputError(f"{x_name} holds no tokens. Give at least one labelled sentence.")
        ids, spellings = y.words[y.positions()], y.spellings()
        if bad := schemes.bad_tag(y_rows):
            raise InputError(f"{y_name}[{bad.sentence}][{bad.token}]: {bad.message}")
        return cls(x.select(np.flatnonzero(np.diff(x.starts))), spellings[BOUNDARY + 1 :], ids - (BOUNDARY + 1))

    def tokens_of(self, chosen: np.ndarray) -> np.ndarray:
        """The indices of the chosen sentences' tokens."""
        starts = self.sentences.starts
        return ranges(starts[chosen], np.diff(starts)[chosen])

    def select(self, chosen: np.ndarray) -> "Tagged":
        return Tagged(self.sentences.select(chosen), self.tags, self.ids[self.tokens_of(chosen)])

    def check_fits(self, scheme: schemes.Scheme) -> None:
        """Refuse tags of another task, such as those of a wrong column, whose score would mean nothing."""
        if scheme.name != schemes.PLAIN:
            alien = [tag for tag in self.tags if schemes.parse(tag) is None]
        else:
            alien = self.tags if set(self.tags).isdisjoint(scheme.tags) else []
        if alien:
            raise InputError(
                f"Cannot score against the tag {alien[0]!r}: the model's tags are {scheme.name} "
                f"({', '.join(scheme.tags[:4])}, ...). Give data that is tagged for the same task."
            )

    def evaluate(self, scheme: schemes.Scheme, labels: np.ndarray) -> Evaluation:
        """Score predicted labels against these tags."""
        index = {tag: i for i, tag in enumerate(dict.fromkeys([*self.tags, *scheme.tags]))}
        starts = self.sentences.starts
        predicted = np.array([index[tag] for tag in scheme.spellings])[scheme.write(labels, starts)]
        return evaluate(list(index), self.ids, predicted, starts, scheme.name != schemes.PLAIN)


@dataclass(frozen=True)
class Labelled:
    """Training data: tagged sentences, with their tags as the labels of a scheme."""

    tagged: Tagged
    scheme: schemes.Scheme
    labels: np.ndarray

    @classmethod
    def of(cls, tagged: Tagged) -> "Labelled":
        if len(tagged.tags) > MOST_TAGS:
            raise InputError(
                f"The data has {len(tagged.tags):,} different tags, and the limit is {MOST_TAGS:,}. "
                "Check that the last column holds the tags and not the words."
            )
        return cls(tagged, *schemes.learn_scheme(tagged.tags, tagged.ids, tagged.sentences.starts))

    @property
    def sentences(self) -> Sentences:
        return self.tagged.sentences

    @property
    def width(self) -> int:
        """Of a table with a column per label."""
        return padded_width(len(self.scheme.labels))
