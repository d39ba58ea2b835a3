"""Checking the sentences and tags that users pass, and holding them as arrays."""

import functools
import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fewlabel.chain.decoding import narrow
from fewlabel.chain.tags import TagRows, as_rows, check_lengths, intern_tags
from fewlabel.chain.targets import Targets
from fewlabel.errors import InputError, TokenError
from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.readers.records import UNKNOWN, Sentence, check_length
from fewlabel.kernels.lanes import padded_width
from fewlabel.limits import MAX_FEATURE_COLUMNS, MAX_SENTENCE_TOKENS, MAX_TAGS
from fewlabel.metrics.characters import CharacterGold
from fewlabel.metrics.tagging import Evaluation, Matching, evaluate, match
from fewlabel.numerics.ragged import ranges
from fewlabel.tagger.features.config import WORDS_ONLY, FeatureConfig
from fewlabel.text import schemes
from fewlabel.text.cells import Token, columns_of, is_token, sentences_of
from fewlabel.text.keys import number, row_keys
from fewlabel.text.sentences import Sentences

TokenRows = Iterable[Sequence[Token]]


def intern(rows: Sequence[Sequence[Token]], name: str, normalises: bool, first: int = 0) -> Sentences:
    """Check the tokens and encode them as word ids. `first` is the index of `rows[0]` in the user's list."""
    try:
        sentences = sentences_of(rows, normalises)
    except TypeError:
        i, j, item = next((i, j, x) for i, row in enumerate(rows) for j, x in enumerate(row) if not is_token(x))
        raise InputError(
            f"{name}[{first + i}][{j}] is {item!r:.60}. Tokens must be strings, or tuples of a word and more strings."
        ) from None
    if sentences.n_tokens > MAX_SENTENCE_TOKENS:
        longest = int(np.diff(sentences.starts).argmax())
        check_length(len(rows[longest]), f"{name}[{first + longest}]")
    return sentences


def documents_of(rows: Sequence[Sequence[Token]]) -> np.ndarray | None:
    """An id for each sentence's document, counting up; or None if every sentence stands alone."""
    if len(rows) < 2 or Sentence not in set(map(type, rows)):
        return None
    names = [getattr(row, "document", i) for i, row in enumerate(rows)]
    ids = np.cumsum([False, *map(operator.ne, names, names[1:])])
    return ids if ids[-1] < len(rows) - 1 else None


def check_columns(sentences: Sentences, n_columns: int, name: str) -> None:
    if sentences.cells is not None and sentences.cells.shape[1] > n_columns:
        raise InputError(
            f"A token of {name} has {1 + sentences.cells.shape[1]} items, but the model learns from "
            f"{f'tokens of {1 + n_columns}' if n_columns else 'words alone'}. Leave out the others."
        )


@dataclass(frozen=True)
class Tagged:
    """Sentences whose tokens have the tags `tags[ids]`, or `UNKNOWN` ones."""

    sentences: Sentences
    tags: list[str]
    ids: np.ndarray
    column_values: Sequence[Sequence[str]] = ()  # the distinct values of each column beside the words
    origins: np.ndarray | None = None  # each sentence's index in the user's list
    documents: np.ndarray | None = None  # as `documents_of` gives them
    gold: CharacterGold | None = None  # if the labels came as spans of texts, which are then what is scored

    @classmethod
    def of_data(cls, data: LabelledData, normalises: bool) -> "Tagged":
        """Texts must have been `cut`. Empty sentences are left out."""
        if alignment := data.alignment:
            tokens, begins, ends, _ = alignment.segmentation
            if not len(begins):
                raise InputError(f"{data.names[0]} holds no words. Give at least one labelled text.")
            spans = [mark[:3] for mark in alignment.marks if mark.label != UNKNOWN]
            sentences, gold = (
                Sentences.of(tokens),
                CharacterGold.of(alignment.text, (begins, ends), tokens.starts, spans),
            )
            if (chosen := alignment.chosen) is not None:
                sentences, gold = sentences.select(chosen), gold.select(_tokens_of(tokens.starts, chosen))
            tags, ids = intern_tags(data.y, data.names[1])
            return cls(sentences, tags, ids, (), np.arange(len(sentences)), documents_of(data.X), gold)
        return cls.of(data.X, data.y, data.names, normalises)

    @classmethod
    def of(
        cls, sentences: TokenRows, tags: TagRows, names: tuple[str, str] = ("X", "y"), normalises: bool = True
    ) -> "Tagged":
        x_name, y_name = names
        x_rows, y_rows = as_rows(sentences, x_name), as_rows(tags, y_name)
        x = intern(x_rows, x_name, normalises)
        check_lengths(x.starts, y_rows, names)
        spellings, ids = intern_tags(y_rows, y_name)
        if marks := schemes.unknown_marks(spellings):
            y_rows = [[None if tag in marks else tag for tag in row] for row in y_rows]
            spellings, ids = intern_tags(y_rows, y_name)
        if bad := schemes.bad_tag(y_rows):
            raise InputError(f"{y_name}[{bad.sentence}][{bad.token}]: {bad.message}")
        if not spellings:
            raise InputError(f"Every tag in {y_name} is unknown. Give at least one labelled token.")
        columns = [] if x.cells is None else columns_of(x_rows)[1:]
        if len(columns) > MAX_FEATURE_COLUMNS:
            raise InputError(f"A token of {x_name} has more columns than the limit of {MAX_FEATURE_COLUMNS}.")
        values = [sorted(set(column) - {None}) for column in columns]
        whole = cls(x, spellings, ids, values, np.arange(len(x)), documents_of(x_rows))
        return whole.select(np.flatnonzero(np.diff(x.starts)))

    def annotated(self) -> "Tagged":
        """Without the sentences whose tags are all unknown, which can teach nothing."""
        n_known = np.diff(np.r_[0, np.cumsum(self.ids != schemes.UNKNOWN)][self.sentences.starts])
        return self if n_known.all() else self.select(np.flatnonzero(n_known))

    def tokens_of(self, chosen: np.ndarray) -> np.ndarray:
        """The indices of the chosen sentences' tokens."""
        return _tokens_of(self.sentences.starts, chosen)

    def select(self, chosen: np.ndarray) -> "Tagged":
        tokens = self.tokens_of(chosen)
        origins, documents = (None if ids is None else ids[chosen] for ids in (self.origins, self.documents))
        sentences, gold = self.sentences.select(chosen), self.gold and self.gold.select(tokens)
        return Tagged(sentences, self.tags, self.ids[tokens], self.column_values, origins, documents, gold)

    def parts(self) -> tuple[object, ...]:
        """The arrays and tags that identify this data, for a digest."""
        return *vars(self.sentences).values(), self.tags, self.ids, self.documents

    def check_columns(self, n_columns: int, name: str) -> None:
        check_columns(self.sentences, n_columns, name)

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

    def match(self, scheme: schemes.Scheme, labels: np.ndarray) -> Matching:
        """Pair the spans of predicted labels with the gold ones."""
        if self.gold:
            return self.gold.match(scheme.spans(labels), scheme.kinds, self.ids != schemes.UNKNOWN)
        return match(*self._beside(scheme, labels))

    def evaluate(self, scheme: schemes.Scheme, labels: np.ndarray) -> Evaluation:
        """Score predicted labels."""
        return evaluate(*self._beside(scheme, labels), matching=self.match(scheme, labels))  # type: ignore[misc]

    def _beside(self, scheme: schemes.Scheme, labels: np.ndarray) -> tuple[Any, ...]:
        index = {tag: i for i, tag in enumerate(dict.fromkeys([*self.tags, *scheme.tags]))}
        starts = self.sentences.starts
        predicted = np.array([index[tag] for tag in scheme.spellings])[scheme.write(labels, starts)]
        return list(index), self.ids, predicted, starts, scheme.name != schemes.PLAIN or bool(self.gold)


def _tokens_of(starts: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    return ranges(starts[chosen], np.diff(starts)[chosen])


@dataclass(frozen=True)
class TrainingSentences:
    """Training data: tagged sentences, with their tags as the labels of a scheme.

    Token t may have the labels `label_sets[labels[t]]`. The first sets are the single labels, in order; the others
    are for tokens whose tag, or a neighbour's, is unknown.
    """

    tagged: Tagged
    scheme: schemes.Scheme
    labels: np.ndarray
    label_sets: np.ndarray
    config: FeatureConfig = WORDS_ONLY

    @classmethod
    def of(cls, tagged: Tagged, plain: schemes.Scheme | None = None) -> "TrainingSentences":
        """Learn the tag scheme. If a `plain` one is given, its labels are the tags in order, and none marks a span."""
        if len(tagged.tags) > MAX_TAGS:
            raise InputError(
                f"The data has {len(tagged.tags):,} different tags, and the limit is {MAX_TAGS:,}. "
                "Check that the last column holds the tags and not the words."
            )
        tags, ids, starts = tagged.tags, tagged.ids, tagged.sentences.starts
        scheme, labels = (plain, ids) if plain else schemes.learn_scheme(tags, ids, starts)
        if ids.min() != schemes.UNKNOWN:
            return cls(tagged, scheme, labels.astype(np.int32), np.eye(len(scheme.labels), dtype=bool))
        possible = schemes.possible_labels(scheme, tags, ids, starts, labels)
        if place := narrow(possible, starts, scheme.allowed):
            sentence = place[0] if tagged.origins is None else tagged.origins[place[0]]
            problem = f"no {scheme.name} tags can fill the unknown ones around it. Correct the known tags."
            raise TokenError("y", int(sentence), place[1], problem)
        return cls(tagged, scheme, *_as_sets(possible))

    def with_config(self, config: FeatureConfig) -> "TrainingSentences":
        return replace(self, tagged=replace(self.tagged, sentences=config.completed(self.sentences)), config=config)

    def within(self, scheme: schemes.Scheme) -> "TrainingSentences":
        """Re-encode the labels in a scheme that has these and more."""
        places = np.array([scheme.labels.index(label) for label in self.scheme.labels])
        n_labels, others = len(scheme.labels), self.label_sets[len(places) :]
        sets = np.vstack([np.eye(n_labels, dtype=bool), np.zeros((len(others), n_labels), bool)])
        sets[n_labels:, places] = others
        labels = np.r_[places, np.arange(n_labels, len(sets))].astype(np.int32)[self.labels]
        if (unknown := self.tagged.ids == schemes.UNKNOWN).any() or scheme.has_gaps:
            # An unknown tag may be one of the added labels, and an O may be any gap that fits its place.
            sets[:, scheme.outside] = sets[:, scheme.outside].any(axis=1, keepdims=True)
            possible = sets[labels] | unknown[:, None]
            narrow(possible, self.sentences.starts, scheme.allowed)
            labels, sets = _as_sets(possible)
        return replace(self, scheme=scheme, labels=labels, label_sets=sets)

    @functools.cached_property
    def field_length(self) -> float:
        """If the sentences are records, the mean number of tokens in a field; otherwise 0.

        A record is mostly made of spans, which are of several types that seldom come twice.
        """
        if self.scheme.name == schemes.PLAIN:
            return 0
        known, n_kinds = self.tagged.ids != schemes.UNKNOWN, len(self.scheme.kinds)
        labels = self.label_sets.argmax(axis=1)[self.labels]
        roles, kinds = (column[labels] for column in self.scheme.roles_and_kinds)
        firsts = np.flatnonzero(known & np.isin(roles, (schemes.BEGIN, schemes.SINGLE)))
        n_distinct = len(np.unique(self.sentences.starts.searchsorted(firsts, "right") * n_kinds + kinds[firsts]))
        n_inside = np.count_nonzero(kinds[known] >= 0)
        are_records = n_inside > 0.6 * known.sum() and n_distinct > max(2.5 * len(self.sentences), 0.8 * len(firsts))
        return n_inside / len(firsts) if are_records else 0

    @property
    def targets(self) -> Targets:
        known = self.tagged.ids != schemes.UNKNOWN
        return Targets(self.sentences.starts, self.scheme, self.labels, self.label_sets, known)

    def label_counts(self) -> np.ndarray:
        """How many tokens with a known tag have each label. A token that may have several is shared among them."""
        counts = np.bincount(self.labels[self.tagged.ids != schemes.UNKNOWN], minlength=len(self.label_sets))
        return (counts / self.label_sets.sum(axis=1)) @ self.label_sets

    @property
    def sentences(self) -> Sentences:
        return self.tagged.sentences

    @property
    def width(self) -> int:
        """The padded width of a table with a column per label."""
        return padded_width(len(self.scheme.labels))


def _as_sets(possible: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Turn a [token, label] mask of possible labels into the fields `labels` and `label_sets`."""
    sets = np.vstack([np.eye(possible.shape[1], dtype=bool), possible])
    ids, firsts = number(row_keys(np.packbits(sets, axis=1)))
    return ids[possible.shape[1] :], sets[firsts]
