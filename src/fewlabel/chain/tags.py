"""Validating the lists of tags that users pass, and encoding them as ids."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from fewlabel.errors import InputError
from fewlabel.io.readers.records import Sentence
from fewlabel.kernels.words import BOUNDARY
from fewlabel.numerics.ragged import starts_of
from fewlabel.text import schemes
from fewlabel.text.sentences import Sentences

_ROW_TYPES = {list, tuple, Sentence}
TagRows = Iterable[Sequence[str | None]]


def as_rows(rows: Iterable[Sequence[Any]], name: str) -> Sequence[Sequence[Any]]:
    """Return `rows` as a list, after checking that no row is a bare string."""
    if not isinstance(rows, list):
        if isinstance(rows, str | Mapping) or not isinstance(rows, Iterable):
            raise InputError(f"{name} is {rows!r:.60}. Pass a list with a list of strings per sentence.")
        rows = list(rows)
    if not set(map(type, rows)) <= _ROW_TYPES:
        for index, row in enumerate(rows):
            if isinstance(row, str | bytes | dict) or not hasattr(row, "__len__"):
                raise InputError(
                    f"{name}[{index}] is {row!r:.60}, but each sentence must be a list of strings. "
                    "For untokenised text, use predict_spans."
                )
    return rows


def check_lengths(starts: np.ndarray, tags: Sequence[Sequence[Any]], names: tuple[str, str]) -> None:
    (x_name, y_name), lengths = names, np.diff(starts)
    if len(lengths) != len(tags):
        raise InputError(
            f"{x_name} has {len(lengths)} sentences, but {y_name} has {len(tags)}. Give one list of tags per sentence."
        )
    for i in np.flatnonzero(lengths != np.diff(starts_of(tags)))[:1]:
        raise InputError(
            f"{x_name}[{i}] has {lengths[i]} tokens, but {y_name}[{i}] has {len(tags[i])} tags. Give one tag per token."
        )
    if not starts[-1]:
        raise InputError(f"{x_name} holds no tokens. Give at least one labelled sentence.")


def check_outside(tags: Sequence[str], ids: np.ndarray, starts: np.ndarray) -> None:
    """Refuse partial labels that tag only entities, since every word would then be learnt as one.

    Fully tagged sentences without O show that the task really has no O.
    """
    unknown, lengths = ids == schemes.UNKNOWN, np.diff(starts)
    if not unknown.any() or not schemes.marks_spans(tags) or "O" in map(str.upper, tags):
        return
    is_whole = np.diff(np.r_[0, np.cumsum(unknown)][starts]) == 0
    if not (lengths[is_whole] >= np.median(lengths[lengths > 0]) / 2).any():
        raise InputError(
            "No token is tagged O, so every unknown one would be learnt as part of a span. Tag some tokens O; "
            "or if the task has no O, tag a few sentences in full."
        )


def intern_tags(rows: Sequence[Sequence[Any]], name: str) -> tuple[list[str], np.ndarray]:
    """Return the distinct tags, and each token's index into them. The index of None is `UNKNOWN`."""
    try:
        interned = Sentences.of_lists(rows)
    except TypeError:
        for i, j, tag in ((i, j, x) for i, row in enumerate(rows) for j, x in enumerate(row) if x is not None):
            if not isinstance(tag, str):
                raise InputError(f"{name}[{i}][{j}] is {tag!r:.60}. Tags must be strings or None.") from None
        interned = Sentences.of_lists([[tag or "" for tag in row] for row in rows])
    return interned.spellings()[BOUNDARY + 1 :], interned.words[interned.positions()] - (BOUNDARY + 1)
