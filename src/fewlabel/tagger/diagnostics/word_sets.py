"""Vocabularies as sorted 32-bit hashes, which tell whether a tagger has met a word and spell none."""

import functools

import numpy as np

from fewlabel.corpus.engine import merged
from fewlabel.corpus.shards import Shards
from fewlabel.kernels.words import BOUNDARY, FORM
from fewlabel.text.keys import Tally
from fewlabel.text.sentences import Sentences

_MAX_RAW_WORDS = 2_000_000  # beyond this, the words that occur in the fewest shards are dropped


def _tally(sentences: Sentences) -> Tally:
    occurs = np.zeros(sentences.n_words, bool)
    occurs[sentences.words] = True
    occurs[BOUNDARY] = False
    return Tally(sentences.attributes()[occurs, FORM], np.ones(occurs.sum(), np.int64))


def _merge(parts: list[Tally]) -> Tally:
    total = Tally.of(np.concatenate([part.keys for part in parts]), np.concatenate([part.counts for part in parts]))
    return total.commonest(_MAX_RAW_WORDS) if len(total) > _MAX_RAW_WORDS else total


def _as_set(words: Tally) -> np.ndarray:
    keys = np.sort(words.keys.astype(np.uint32))
    return keys[np.diff(keys, prepend=-1) > 0]


def of(sentences: Sentences) -> np.ndarray:
    return _as_set(_tally(sentences))


def of_raw(raw: Shards) -> np.ndarray:
    add_up = functools.partial(merged, merge=_merge, size=len, least=_MAX_RAW_WORDS)
    return raw.step("Listing words", lambda: {"keys": _as_set(raw.total("Listing words", _tally, add_up))})["keys"]


def holds(words: np.ndarray, keys: np.ndarray) -> np.ndarray:
    keys = keys.astype(np.uint32)
    return np.searchsorted(words, keys, "right") > np.searchsorted(words, keys)


def flags(
    sentences: Sentences, labelled: np.ndarray | None, raw: np.ndarray | None
) -> tuple[np.ndarray | None, np.ndarray | None]:
    """Per sentence, whether it has a word that the set `labelled` lacks, and whether `raw` has all of its words."""
    forms, words = sentences.attributes()[:, FORM], sentences.words[sentences.positions()]

    def lacks(known: np.ndarray) -> np.ndarray:
        return np.diff(np.r_[0, np.cumsum(~holds(known, forms)[words])][sentences.starts]) > 0

    return None if labelled is None else lacks(labelled), None if raw is None else ~lacks(raw)
