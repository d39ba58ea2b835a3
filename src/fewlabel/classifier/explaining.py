"""Feature attribution: the words of a text that decided its answer.

The model is linear, so each term adds its value times its weight to the answer's log odds. A word gets that of its
own term and of its character n-grams, and half of that of each pair that it is in.
"""

import numbers
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from fewlabel.classifier.columns import TEXT, TableColumns, column_numbers, word_keys
from fewlabel.classifier.model import ClassifierModel
from fewlabel.errors import InputError
from fewlabel.io.readers.table_rows import TableRow
from fewlabel.text.terms import PAIR, TermRules, Terms, kinds_of

_FAINT = 0.1  # of the strongest word's weight

Words = list[tuple[str, float]]


def explain(model: ClassifierModel, texts: list[str], probabilities: np.ndarray, n: int) -> list[Any]:
    """For each text its `n` strongest words with their weights; with several labels, those for each label given."""
    if not isinstance(n, numbers.Integral) or n < 1:
        raise InputError(f"Cannot give {n!r} words a text. Give a whole number, such as 5.")
    explanations: list[Any] = []
    for text, found, chosen in zip(texts, probabilities, model.chosen(probabilities), strict=True):
        labels = sorted(np.flatnonzero(chosen), key=lambda label: -found[label])
        contrasts = np.zeros((len(found), len(labels)), np.float32)
        if not model.multilabel:  # The other classes count against the answer as far as they are its rivals.
            contrasts[:, 0] = -found / (found[~chosen].sum() + 1e-300) * ~chosen
        contrasts[labels, range(len(labels))] = 1
        totals: dict[str, np.ndarray] = defaultdict(partial(np.zeros, len(labels)))
        spellings: dict[str, str] = {}
        for word, pushes in _pushes(model, text, contrasts):
            totals[spellings.setdefault(word.casefold(), word)] += pushes
        words = [_strongest({word: float(total[i]) for word, total in totals.items()}, n) for i in range(len(labels))]
        names = model.classes[labels].tolist()
        explanations.append(dict(zip(names, words, strict=True)) if model.multilabel else words[0])
    return explanations


def _strongest(weights: dict[str, float], n: int) -> Words:
    ranked = sorted(weights.items(), key=lambda pair: -pair[1])[:n]
    return [(word, round(weight, 4)) for word, weight in ranked if weight > max(_FAINT * ranked[0][1], 1e-4)]


def _pushes(model: ClassifierModel, document: str, contrasts: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Words of the document, perhaps many times each, with what they add to each of the contrasts between classes."""
    text = model.joined([document])[0]
    row, (prepared, columns, extents) = model.weighting(model.vocabulary.count([text])), model.vocabulary.locate(text)
    order = np.argsort(row.columns)
    entries = order[np.searchsorted(row.columns[order], columns)]
    pushes = (model.weights[row.columns] @ contrasts * (row.values / np.bincount(entries))[:, None])[entries]
    is_pair = kinds_of(model.vocabulary.keys[columns]) == PAIR
    tokens = extents[~is_pair][np.argsort(np.diff(extents[~is_pair])[:, 0], kind="stable")].tolist()
    ends, starts = dict(tokens), {end: start for start, end in tokens}
    for (start, end), push, in_pair in zip(extents.tolist(), pushes, is_pair.tolist(), strict=True):
        if in_pair:
            yield prepared[start : min(ends.get(start, end), end)], push / 2
            yield prepared[max(starts.get(end, start), start) : end], push / 2
        else:
            yield prepared[start:end], push
    if model.columns and isinstance(document, TableRow):
        yield from _column_pushes(model.columns, document, contrasts)


def _column_pushes(columns: TableColumns, row: TableRow, contrasts: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """A text's words stand for themselves, and a category or a number is written as `name=value`."""
    features = columns.rows([row])
    keys, pushes = columns.keys[features.columns], columns.weights[features.columns] @ contrasts
    words: dict[int, str] = {}
    for number, column in columns.featured.items():
        if column.kind == TEXT:
            text = TermRules().prepared(row.cell(column.name) or "")
            terms = Terms([text], TermRules())
            spelt = (text[start:end] for start, end in terms.extents(np.arange(len(terms.keys))).tolist())
            words.update(zip(word_keys(number, terms.keys).tolist(), spelt, strict=True))
    for key, number, push in zip(keys.tolist(), column_numbers(keys), pushes * features.values[:, None], strict=True):
        name = columns.featured[number].name
        yield words.get(key) or f"{name}={row.cell(name)}", push
