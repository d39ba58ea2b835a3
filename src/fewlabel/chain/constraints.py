"""Constrained decoding: turning the tags that the user pins or restricts into a mask of allowed tags."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from fewlabel.errors import InputError, TokenError

Restriction = str | Collection[str] | None
Restrictions = Sequence[Restriction] | Mapping[int, Restriction] | None  # for one sentence
Allowed = Iterable[Restrictions]


def as_restrictions(allowed: Allowed, n_sentences: int) -> Sequence[Restrictions]:
    if isinstance(allowed, str | Mapping) or not isinstance(allowed, Iterable):
        raise InputError(f"allowed is {allowed!r:.60}. Pass a list with an entry per sentence.")
    if len(allowed := list(allowed)) != n_sentences:
        raise InputError(f"X has {n_sentences} sentences, but allowed has {len(allowed)}. Give None for a free one.")
    return allowed


def allowed_tags(rows: Sequence[Restrictions], starts: np.ndarray, tags: Sequence[str], first: int) -> np.ndarray:
    """A [token, tag] mask of the allowed tags. `first` is the index of `rows[0]` in the user's list."""
    index, bounds = {tag: i for i, tag in enumerate(tags)}, starts.tolist()
    restricted, cells = [], []
    for i, row in enumerate(rows):
        for j, restriction in _entries(row, bounds[i + 1] - bounds[i], first + i):
            if restriction is None:
                continue
            restricted.append(token := bounds[i] + j)
            several = isinstance(restriction, Collection) and not isinstance(restriction, str)
            for tag in restriction if several else [restriction]:
                if not isinstance(tag, str) or tag not in index:
                    raise TokenError("allowed", first + i, j, f"the model has no tag {tag!r:.60}. Use one of its own.")
                cells.append(token * len(tags) + index[tag])
    mask = np.ones((bounds[-1], len(tags)), bool)
    mask[restricted], mask.ravel()[cells] = False, True
    return mask


def _entries(row: Restrictions, length: int, sentence: int) -> Iterator[tuple[int, Any]]:
    if row is None:
        return iter(())
    if isinstance(row, Mapping):
        for position in row:
            if position not in range(length):
                raise InputError(f"allowed[{sentence}] names token {position!r}, but X[{sentence}] has {length}.")
        return iter(row.items())
    if isinstance(row, str | set | frozenset) or not isinstance(row, Collection) or len(row) != length:
        raise InputError(
            f"allowed[{sentence}] is {row!r:.60}, but X[{sentence}] has {length} tokens. "
            "Give each a tag, a set of tags or None."
        )
    return enumerate(row)
