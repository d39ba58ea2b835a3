"""The words that speak most for each label. A model holds only their keys, so the spellings come from sentences."""

import functools
import itertools
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from fewlabel.corpus.overlap import copy_groups
from fewlabel.corpus.shards import Shards
from fewlabel.features.index import Encoded
from fewlabel.kernels import words as attributes
from fewlabel.kernels.rows import WINDOW
from fewlabel.kernels.words import FORM, GAP, LOWERED
from fewlabel.metrics.evidence import LONGEST_WORD, WORDS_A_LABEL, WordLists, strongest_first
from fewlabel.schemes import PLAIN, Scheme, parse
from fewlabel.tagger.data import Tagged
from fewlabel.tagger.scorer import Scorer
from fewlabel.text.characters import character_table, code_points
from fewlabel.text.keys import KeyTable
from fewlabel.text.sentences import Sentences

_CANDIDATES, _CANDIDATES_A_LABEL = 2000, 100  # of the commonest words
_WORDS_AN_AFFIX = 3
_TOKENS_A_LABEL = 5000  # whose neighbours are looked at
_SAMPLE_TOKENS = 3_000_000
_PLACES = {-2: "2 after", -1: "after", 0: "", 1: "before", 2: "2 before"}  # where the token stands, from the word


def _commonest(sentences: Sentences, groups: np.ndarray, n: int, wanted: np.ndarray | bool = True) -> Counter[str]:
    """Only words of two different sentences count, so that no list gives away what a single sentence says."""
    words, owners = sentences.words[sentences.positions()], np.repeat(groups, np.diff(sentences.starts))
    homes = np.zeros(sentences.n_words, np.uint64)
    np.maximum.at(homes, words, owners)
    shared = np.bincount(words, owners != homes[words], len(homes)) > 0
    counts = np.bincount(words, minlength=len(homes))
    chosen = np.flatnonzero(shared & wanted & (np.diff(sentences.extents)[:, 0] <= LONGEST_WORD))
    chosen = chosen[np.argsort(-counts[chosen], kind="stable")[:n]]
    spellings = replace(sentences, extents=sentences.extents[chosen]).compact().spellings()
    return Counter(dict(zip(spellings, counts[chosen].tolist(), strict=True)))


def _n_candidates(scheme: Scheme) -> int:
    return _CANDIDATES + _CANDIDATES_A_LABEL * len(scheme.kinds)


def _encoded(scorer: Scorer, words: list[str]) -> tuple[Encoded, np.ndarray]:
    """And each word's id there."""
    encoded = scorer.features.encode(Sentences.of_lists([[word] for word in words]))
    return encoded, encoded.sentences.words[encoded.sentences.positions()]


class _Neighbours:
    """The neighbours of a label that occurs once would spell out its sentence, so only those that recur are shown."""

    def __init__(self, labelled: Tagged, scheme: Scheme, groups: np.ndarray) -> None:
        sentences = labelled.sentences
        self._kinds = [tag if scheme.name == PLAIN else (parse(tag) or (0, ""))[1] for tag in labelled.tags]
        self._ids, self._words, self._attributes = labelled.ids, sentences.words, sentences.attributes()
        self._positions, self._owners = sentences.positions(), np.repeat(groups, np.diff(sentences.starts))
        self._tokens = functools.cache(self._tokens_of)

    def _tokens_of(self, kind: str) -> np.ndarray:
        tokens = np.flatnonzero(np.array([*(name == kind for name in self._kinds), False])[self._ids])
        return tokens[:: 1 + len(tokens) // _TOKENS_A_LABEL]

    def recur(self, kind: str, offset: int, attribute: int, key: np.uint64) -> bool:
        tokens = self._tokens(kind)
        owners = self._owners[tokens[self._attributes[self._words[self._positions[tokens] + offset], attribute] == key]]
        return bool((owners != owners[:1]).any())


def strongest_features(scorer: Scorer, scheme: Scheme, labelled: Tagged, groups: np.ndarray) -> WordLists:
    """Of the features that read a common word's spelling. `groups` are the sentences' `copy_groups`."""
    words = list(_commonest(labelled.sentences, groups, _n_candidates(scheme)))
    encoded, ids = _encoded(scorer, words)
    found = [np.empty((4, 0), np.int64)]  # per feature: its row, a word that has it, the attribute and the offset
    for pattern, firsts in zip(scorer.features.templates.of_words.patterns, encoded.firsts, strict=True):
        if pattern.reads[0] < attributes.N_ATTRIBUTES:
            rows, examples, sizes = np.unique(firsts[ids], return_index=True, return_counts=True)
            if pattern.reads[0] not in (FORM, LOWERED):  # an affix of a word or two would only repeat them
                rows, examples = rows[sizes >= _WORDS_AN_AFFIX], examples[sizes >= _WORDS_AN_AFFIX]
            found += (
                np.stack(np.broadcast_arrays(rows + i, examples, pattern.reads[0], offset))
                for i, offset in enumerate(pattern.offsets)
            )
    rows, examples, reads, offsets = np.hstack(found)

    neighbours = _Neighbours(labelled, scheme, groups)

    def describe(i: int, kind: str) -> tuple[str, str] | None:
        key = encoded.attributes[ids[examples[i]], reads[i]]
        if offsets[i] and not neighbours.recur(kind, offsets[i], reads[i], key):
            return None
        text, how = _spelt(words[examples[i]], reads[i])
        return text, f"{_PLACES[offsets[i]]} {how}".strip()

    return _lists(scheme, scorer.table[rows], describe)


def commonest_new(raw: Shards, labelled: Sentences, scheme: Scheme) -> list[str]:
    """The raw text's commonest words of those that the labelled data lacks in any casing."""
    n = _n_candidates(scheme)
    counter = functools.partial(_commonest_new, known=labelled.attributes()[:, LOWERED], n=n)
    counts = raw.sample(_SAMPLE_TOKENS).total("Choosing words to show", counter, _added)
    return sorted(word for word, _ in counts.most_common(n))


def still_new(lists: WordLists, labelled: Sentences) -> list[str]:
    listed = Sentences.of_lists([sorted({word for words in lists.values() for word, _ in words})])
    return list(itertools.compress(listed.spellings(), _is_new(listed, labelled.attributes()[:, LOWERED])))


def _is_new(sentences: Sentences, known: np.ndarray) -> np.ndarray:
    return KeyTable(known).find(sentences.attributes()[:, LOWERED]) == 0


def _commonest_new(sentences: Sentences, known: np.ndarray, n: int) -> Counter[str]:
    return _commonest(sentences, copy_groups(sentences), n, _is_new(sentences, known))


def _added(parts: Iterable[Counter[str]]) -> Counter[str]:
    return sum(parts, Counter[str]())


def strongest_words(scorer: Scorer, scheme: Scheme, words: list[str]) -> WordLists:
    """By all that a word says of its own token, its vector included."""
    encoded, ids = _encoded(scorer, words)
    return _lists(scheme, scorer.word_scores(encoded)[ids * WINDOW + GAP], lambda i, _: (words[i], ""))


def _lists(scheme: Scheme, weights: np.ndarray, describe: Callable[[int, str], tuple[str, str] | None]) -> WordLists:
    """Each row of weights goes to the type whose label it favours, with its lead over the other types' labels."""
    kinds, weights = scheme.roles_and_kinds[1], weights[:, : len(scheme.labels)]
    favoured = kinds[weights.argmax(axis=1)]
    rivals = np.where(kinds == favoured[:, None], -np.inf, weights).max(axis=1)
    leads = weights.max(axis=1) - rivals
    lists = {}
    for kind, name in enumerate(scheme.kinds):
        rows = np.flatnonzero(favoured == kind)
        features = (describe(row, name) for row in rows[strongest_first(leads[rows])].tolist())
        lists[name] = _first_distinct(filter(None, features))
    return lists


def _first_distinct(features: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    distinct: dict[tuple[str, str], tuple[str, str]] = {}
    for text, how in features:
        distinct.setdefault((text.lower(), how), (text, how))
        if len(distinct) == WORDS_A_LABEL:
            break
    return list(distinct.values())


def _spelt(word: str, attribute: int) -> tuple[str, str]:
    """What a feature reads of a word, as `kernels.words.describe` keys it, and a remark on that."""
    if attribute in (attributes.SHORT_SHAPE, attributes.LONG_SHAPE):
        rows = character_table().take(code_points(word), axis=0, mode="clip")
        shapes = rows[rows[:, attributes.KIND] != attributes.COMBINING, attributes.SHAPE].tolist()
        most = 1 if attribute == attributes.SHORT_SHAPE else 4
        return "".join(chr(shape) * min(len(list(run)), most) for shape, run in itertools.groupby(shapes)), "shape"
    lowered = "".join("0" if character.isdecimal() else character for character in word.lower())
    length = (attribute - attributes.PREFIX) % attributes.MAX_AFFIX + 1
    if attribute < attributes.PREFIX or length > len(word):
        return word if attribute == FORM else lowered, ""
    return (f"{lowered[:length]}…" if attribute < attributes.SUFFIX else f"…{lowered[-length:]}"), ""
