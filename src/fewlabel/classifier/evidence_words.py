"""The words that speak most for each class. A model holds only their keys, so the spellings come from texts."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from fewlabel.classifier.model import ClassifierModel
from fewlabel.features.sparse import Rows
from fewlabel.features.terms import copy_groups, count_all, is_pair, located_terms
from fewlabel.metrics.evidence import LONGEST_WORD, WORDS_A_LABEL, WordLists, strongest_first
from fewlabel.text.keys import KeyTable


def strongest_words(
    model: ClassifierModel, texts: Sequence[str], labelled_terms: np.ndarray | None = None
) -> tuple[WordLists, WordLists]:
    """Per class, the strongest terms; and the strongest that are not among the keys `labelled_terms`.

    Only terms of two different texts count, so that no list gives away what a single text says.
    """
    if model.terms is None:
        return _strongest_columns(model), {}
    rows, terms = count_all(texts, None)
    owners = np.repeat(np.arange(len(rows)), np.diff(rows.starts))
    homes = np.zeros(len(terms), np.int64)
    np.maximum.at(homes, rows.columns, owners)
    groups = copy_groups(Rows(rows.starts, rows.columns, np.ones_like(rows.values), len(terms)), terms)
    shared = np.bincount(rows.columns, groups[owners] != groups[homes][rows.columns], len(terms)) > 0
    features = KeyTable(terms[shared]).find(model.terms)
    columns = np.flatnonzero(shared)[features[features > 0] - 1]
    strengths = _strengths(model, np.flatnonzero(features))

    @functools.cache
    def spellings(home: int) -> tuple[str, np.ndarray, np.ndarray]:
        return located_terms(texts[home])

    def spelt(column: int) -> str:
        text, keys, extents = spellings(int(homes[column]))
        begin, end = extents[(keys == terms[column]).argmax()]
        return text[begin:end].lower()

    is_new = np.zeros(len(columns), bool) if labelled_terms is None else ~np.isin(terms[columns], labelled_terms)
    strongest, raw_only = {}, {}
    for name, strength in zip(map(str, model.classes.tolist()), strengths, strict=True):
        pairs: list[str] = []
        strongest[name], raw_only[name] = (
            [(word, "") for word in itertools.islice(_fit_to_show(map(spelt, columns[order]), pairs), WORDS_A_LABEL)]
            for order in (strongest_first(strength), strongest_first(strength * is_new))
        )
    return strongest, raw_only


def _strengths(model: ClassifierModel, features: np.ndarray | slice) -> np.ndarray:
    """[class, feature]: how far one occurrence puts the class ahead of the mean of all classes."""
    weights = model.weights[features]
    return ((weights - weights.mean(axis=1, keepdims=True)) * model.weighting.scale[features, None]).T.copy()


def _strongest_columns(model: ClassifierModel) -> WordLists:
    n = model.n_features
    sides = ("",) if model.weighting.centre is None else ("high", "low")
    return {
        str(name): [(f"column {i % n}", sides[i // n]) for i in strongest_first(strength)[:WORDS_A_LABEL].tolist()]
        for name, strength in zip(model.classes.tolist(), _strengths(model, slice(n * len(sides))), strict=True)
    }


def _fit_to_show(words: Iterable[str], pairs: list[str]) -> Iterator[str]:
    """Pairs of characters that overlap would chain up into phrases, so only the strongest of them is shown."""
    for word in words:
        if is_pair(word):
            if any(word != pair and (word[0] == pair[1] or word[1] == pair[0]) for pair in pairs):
                continue
            pairs.append(word)
        if len(word) <= LONGEST_WORD:
            yield word
