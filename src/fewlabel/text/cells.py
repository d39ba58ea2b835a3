"""Feature columns: tokens that are tuples of a word and more cells, such as ("flew", "VBD")."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from fewlabel.kernels.words import BOUNDARY, FORM
from fewlabel.numerics.ragged import starts_of
from fewlabel.text.numerals import as_feature
from fewlabel.text.sentences import Sentences, Tokens, tokens_of_lists

Token = str | Sequence[str | None]
MISSING = np.uint64(0)  # the key of a cell that is None or absent


def is_token(token: Any) -> bool:
    if not isinstance(token, tuple | list | np.ndarray):
        return isinstance(token, str)
    return len(token) > 0 and isinstance(token[0], str) and all(isinstance(cell, str | None) for cell in token)


def columns_of(rows: Sequence[Sequence[Token]]) -> list[Sequence[Any]]:
    """Every token's word, then every token's first cell, and so on. Raises TypeError on what is no token."""
    tokens = [(token,) if isinstance(token, str) else token for token in itertools.chain.from_iterable(rows)]
    if not all(issubclass(kind, tuple | list | np.ndarray) for kind in set(map(type, tokens))):
        raise TypeError("a token is neither a string nor a sequence")
    words, *others = [*itertools.zip_longest(*tokens)] or [(None,) * len(tokens)]
    return [words, *map(_as_features, others)]


def _as_features(column: Sequence[Any]) -> Sequence[Any]:
    changed = {cell: new for cell in set(column) if isinstance(cell, str) and (new := as_feature(cell)) != cell}
    return [changed.get(cell, cell) for cell in column] if changed else column


def cell_keys(values: Sequence[str | None]) -> np.ndarray:
    """The key of each value, which is that of a word with the same spelling."""
    spelt = Sentences.of_lists([["" if value is None else value for value in values]])
    words = spelt.words[spelt.positions()]
    keys = spelt.attributes()[words, FORM]
    keys[[i for i in np.flatnonzero(words == BOUNDARY).tolist() if values[i] is None]] = MISSING
    return keys


@functools.cache
def blank_key() -> np.uint64:
    return cell_keys([""])[0]


def tokens_with_cells(rows: Sequence[Sequence[Any]], normalises: bool = False) -> tuple[Tokens, np.ndarray | None]:
    """The words, and a row of cells per token, from lists of strings or tuples. Anything else raises TypeError."""
    try:
        return tokens_of_lists(rows, normalises), None
    except TypeError:
        words, *others = columns_of(rows)
    tokens = tokens_of_lists([words], normalises)._replace(starts=starts_of(rows))
    return tokens, np.column_stack([*map(cell_keys, others)]) if others else None


def sentences_of(rows: Sequence[Sequence[Token]], normalises: bool = False) -> Sentences:
    tokens, cells = tokens_with_cells(rows, normalises)
    return Sentences.of(tokens) if cells is None else Sentences.of(tokens).with_cells(cells)
