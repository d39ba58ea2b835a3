"""Feature importance for a tagger. Its features are hashes, so the words of the given text are looked up in it."""

import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fewlabel.kernels import words as attributes
from fewlabel.kernels.rows import WINDOW
from fewlabel.kernels.words import FORM, GAP, LOWERED
from fewlabel.metrics.diagnostics import LABELLED_WORDS, RAW_WORDS
from fewlabel.reporting.report.model_info import (
    LONGEST_WORD,
    ModelInfo,
    TopWords,
    WordLists,
    strongest_first,
    top_words,
)
from fewlabel.tagger.diagnostics import word_sets
from fewlabel.tagger.features.index import Encoded
from fewlabel.tagger.model import TaggerModel
from fewlabel.text.cells import cell_keys
from fewlabel.text.characters import character_table, code_points

_CANDIDATES, _CANDIDATES_A_LABEL = 2000, 100  # only the commonest words are looked up
_WORDS_AN_AFFIX = 3  # an affix of fewer words would only repeat them
_PLACES = {-2: "2 after", -1: "after", 0: "", 1: "before", 2: "2 before"}  # where the token stands, from the word


def look_up(model: TaggerModel, info: ModelInfo, items: Sequence[Any]) -> TopWords:
    """`items` are texts and token lists."""
    texts = [item for item in items if isinstance(item, str)]
    cut = model.tokenizer.segment(texts)
    owners = np.repeat(np.arange(len(texts)), np.diff(cut.token_starts))
    counts = Counter(texts[i][begin:end] for i, begin, end in np.column_stack([owners, cut.begins, cut.ends]).tolist())
    counts.update(t if isinstance(t, str) else t[0] for item in items if not isinstance(item, str) for t in item)
    words = [word for word, _ in counts.most_common() if len(word) <= LONGEST_WORD]
    n, keys = _CANDIDATES + _CANDIDATES_A_LABEL * len(model.scheme.kinds), info.keys
    if RAW_WORDS not in keys:
        return TopWords(_strongest_features(model, words[:n]), None)
    is_new = word_sets.holds(keys[RAW_WORDS], cell_keys(words))
    for casing in (str, str.lower, str.title, str.upper):
        is_new &= ~word_sets.holds(keys[LABELLED_WORDS], cell_keys([*map(casing, words)]))
    new = list(itertools.compress(words, is_new))
    return TopWords(_strongest_features(model, words[:n]), _strongest_words(model, new[:n]))


def _encoded(model: TaggerModel, words: list[str]) -> tuple[Encoded, np.ndarray]:
    """The words as sentences of one token, and each word's id there."""
    encoded = model.scorer.features.encode(model.sentences_of([[word] for word in words])[0])
    return encoded, encoded.sentences.words[encoded.sentences.positions()]


def _strongest_features(model: TaggerModel, words: list[str]) -> WordLists:
    """Of the features that read one word's spelling."""
    encoded, ids = _encoded(model, words)
    found = [np.empty((4, 0), np.int64)]  # per feature: its row, a word that has it, the attribute and the offset
    for pattern, firsts in zip(model.scorer.features.templates.of_words.patterns, encoded.firsts, strict=True):
        if (attribute := pattern.reads[0]) < attributes.N_ATTRIBUTES:
            rows, examples, sizes = np.unique(firsts[ids], return_index=True, return_counts=True)
            kept = sizes >= (1 if attribute in (FORM, LOWERED) else _WORDS_AN_AFFIX)
            found += (
                np.stack(np.broadcast_arrays(rows[kept] + i, examples[kept], attribute, offset))
                for i, offset in enumerate(pattern.offsets)
            )
    rows, examples, reads, offsets = np.hstack(found)

    def describe(i: int) -> tuple[str, str]:
        text, how = _spelt(words[examples[i]], reads[i])
        return text, f"{_PLACES[offsets[i]]} {how}".strip()

    return _by_type(model, model.scorer.table[rows], describe)


def _strongest_words(model: TaggerModel, words: list[str]) -> WordLists:
    """By all that a word says of its own token, its embedding included."""
    encoded, ids = _encoded(model, words)
    return _by_type(model, model.scorer.word_scores(encoded)[ids * WINDOW + GAP], lambda i: (words[i], ""))


def _by_type(model: TaggerModel, weights: np.ndarray, describe: Callable[[int], tuple[str, str]]) -> WordLists:
    """Each row of weights goes to the type whose label it favours, ranked by its lead over the other types."""
    kinds, weights = model.scheme.roles_and_kinds[1], weights[:, : len(model.scheme.labels)]
    favoured = kinds[weights.argmax(axis=1)]
    leads = weights.max(axis=1) - np.where(kinds == favoured[:, None], -np.inf, weights).max(axis=1)
    return {
        name: top_words(map(describe, strongest_first(np.where(favoured == kind, leads, 0))))
        for kind, name in enumerate(model.scheme.kinds)
    }


def _spelt(word: str, attribute: int) -> tuple[str, str]:
    """What a feature reads of a word, as `kernels.words.describe` hashes it, and a remark on that."""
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
