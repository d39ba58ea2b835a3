"""The words of the raw text, and which of them get a vector of their own."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

import numpy as np

from fewlabel.corpus.engine import merged
from fewlabel.kernels.words import BOUNDARY, FORM, LOWER, LOWERED
from fewlabel.text.characters import character_table
from fewlabel.text.keys import number
from fewlabel.text.sentences import Sentences

_MAX_FORMS = 2_000_000  # kept while counting, so that memory does not follow the corpus
_MAX_ENTRIES = 300_000
_MIN_COUNT = 2  # of a word in any casing
_MIN_COUNT_OF_CASING = 5  # a rarer casing shares the entry of the commonest one


@dataclass(frozen=True)
class WordCounts:
    """Counts per exact word form. Before counts are merged, a form may have several items."""

    forms: np.ndarray
    lowered: np.ndarray
    capitals: np.ndarray  # how many of its first two characters are capitals
    counts: np.ndarray
    inner_counts: np.ndarray  # not at the start of a sentence

    @classmethod
    def of(cls, sentences: Sentences) -> "WordCounts":
        attributes, words, n = sentences.attributes(), sentences.words, sentences.n_words
        counts = np.bincount(words, minlength=n)
        counts[BOUNDARY] = 0
        openers = np.bincount(words[1:][words[:-1] == BOUNDARY], minlength=n)
        begins, ends = sentences.extents.T
        first, second = (
            (character_table()[:, LOWER].take(sentences.text.take(at, mode="clip"), mode="clip") != 0) & (at < ends)
            for at in (begins, begins + 1)
        )
        whole = cls(attributes[:, FORM], attributes[:, LOWERED], first * (1 + second), counts, counts - openers)
        return whole.take(np.flatnonzero(counts))

    @classmethod
    def total(cls, parts: Iterable["WordCounts"]) -> "WordCounts":
        return merged(parts, cls._merge, lambda part: len(part.forms), _MAX_FORMS)

    @classmethod
    def _merge(cls, parts: list["WordCounts"]) -> "WordCounts":
        joined = cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))
        ids, firsts = number(joined.forms)
        counts, inner_counts = np.bincount(ids, joined.counts), np.bincount(ids, joined.inner_counts)
        total = cls(joined.forms[firsts], joined.lowered[firsts], joined.capitals[firsts], counts, inner_counts)
        return total.commonest() if len(firsts) > _MAX_FORMS else total

    def commonest(self) -> "WordCounts":
        """An item per form, commonest first."""
        return self.take(np.argsort(-self.counts, kind="stable")[:_MAX_FORMS])

    def take(self, chosen: np.ndarray) -> "WordCounts":
        return WordCounts(*(getattr(self, field.name)[chosen] for field in fields(self)))


@dataclass(frozen=True)
class Entries:
    """Entries count from 1, commonest first. `keys` are exact forms, then lower-cased ones."""

    keys: np.ndarray
    key_entries: np.ndarray
    words: np.ndarray  # per entry, a number that the casings of one word share
    counts: np.ndarray  # per entry, from entry 0
    capitalised: np.ndarray  # per entry, how often its word has a capital inside a sentence; NaN if never inside

    @classmethod
    def of(cls, vocabulary: WordCounts) -> "Entries":
        words, commonest = number(vocabulary.lowered)
        owns = (vocabulary.counts >= _MIN_COUNT_OF_CASING) & (vocabulary.capitals < 2)
        owns[commonest] = np.bincount(words, vocabulary.counts) >= _MIN_COUNT
        owns &= np.cumsum(owns) <= _MAX_ENTRIES
        own_entries = np.cumsum(owns) * owns
        entries = np.where(owns, own_entries, own_entries[commonest[words]])

        keys, key_entries = (
            np.r_[vocabulary.forms, vocabulary.lowered[commonest]],
            np.r_[entries, entries[commonest]],
        )
        _, distinct = number(keys)
        distinct = distinct[key_entries[distinct] > 0]
        inner = np.bincount(words, vocabulary.inner_counts)
        capitalised = (np.bincount(words, vocabulary.inner_counts * (vocabulary.capitals > 0)) + 0.25) / (inner + 0.5)
        return cls(
            keys[distinct],
            key_entries[distinct].astype(np.int32),
            np.r_[0, 1 + words[owns]],
            np.bincount(entries, vocabulary.counts * (entries > 0), minlength=1),
            np.r_[np.nan, np.where(inner > 0, capitalised, np.nan)[words[owns]]],
        )
