"""Checks for labels that would hurt a model or flatter its score. They add notes and never change the data."""

import itertools
import unicodedata
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

from fewlabel.io.readers.options import TAGGING
from fewlabel.io.readers.records import Notes, brief, text_of
from fewlabel.io.readers.table_rows import TableRow
from fewlabel.text import schemes


def note_lookalikes(y: Sequence[Any], places: Sequence[str], task: str, notes: Notes) -> None:
    rows = [labels if isinstance(labels, list) else [labels] for labels in y]
    counts = Counter(itertools.chain.from_iterable(rows))
    del counts[None]
    of_spans = task == TAGGING and schemes.marks_spans(list(counts))
    names = {label: label[2:] if of_spans else str(label) for label in counts}
    sizes: Counter[str] = Counter()
    for label, n in counts.items():
        sizes[names[label]] += n
    spellings: dict[str, str] = {}
    misspelt = {}
    for name, _ in sizes.most_common():
        plain = "".join(unicodedata.normalize("NFKC", name).casefold().split())
        if (usual := spellings.setdefault(plain.rstrip(".") or plain, name)) != name:
            misspelt[name] = usual
    for row, place in zip(rows, places, strict=True) if misspelt else ():
        for name in (names[label] for label in row if names.get(label) in misspelt):
            notes.add(
                "Labels that differ only in case or spacing, and stay apart (if they are one, spell them alike)",
                f"{place}: the label {name!r} looks like {misspelt.pop(name)!r}",
            )


def looks_unlabelled(y: Sequence[Any]) -> bool:
    """Whether -1 may be scikit-learn's mark of an unlabelled item. Beside 0 and 1 alone, it must be a majority."""
    counts = Counter(str(label).removesuffix(".0") for label in y)
    n_marked = counts.pop("-1", 0)
    if len(counts) < 2 or any(label.startswith("-") for label in counts):
        return False
    return n_marked > (counts.total() if counts.keys() == {"0", "1"} else max(counts.values()))


def note_marks(y: Sequence[Any], places: Sequence[str], marks: set[str], notes: Notes) -> None:
    """Note the plain tags, such as `_`, that would mean "not labelled" among span tags."""
    for mark in sorted(marks):
        if place := next((place for tags, place in zip(y, places, strict=True) if mark in tags), None):
            notes.add(
                "Marks that count as tags (if one means 'not labelled', name it with --unknown-tag)",
                f"{place}: the sentence has the tag {mark!r}",
            )


def note_conflicts(X: Sequence[Any], y: Sequence[Any], places: Sequence[str], notes: Notes) -> None:
    firsts: dict[Hashable, int] = {}
    for index, item in enumerate(X):
        # Only identical items count, since case or punctuation may be the very reason for another label.
        key = " ".join(item.split()) if isinstance(item, str) else tuple(item)
        key = tuple(item.cells.values()) if isinstance(item, TableRow) else key
        if y[first := firsts.setdefault(key, index)] != y[index]:
            here, there = y[index], y[first]
            if isinstance(here, list):
                pairs = (pair for pair in zip(here, there, strict=True) if None not in pair and pair[0] != pair[1])
                here, there = next(pairs, (None, None))
            if here is None:
                continue
            notes.add(
                "The same text with two different labels, both of which are kept",
                f"{places[index]}: {brief(text_of(item))} has {here!r}, but {there!r} at {places[first]}",
            )


def note_overlap(dev: Sequence[Any], places: Sequence[str], training: Sequence[Any], notes: Notes) -> None:
    from fewlabel.text.duplicates import NO_LETTERS, text_keys  # reading a file must not wait for Numba

    known = set(text_keys(map(text_of, training)).tolist()) - {int(NO_LETTERS)}
    for item, place, key in zip(dev, places, text_keys(map(text_of, dev)).tolist(), strict=True):
        if key in known:
            notes.add(
                "Dev items that are also in the training data, and flatter the score",
                f"{place}: {brief(text_of(item))}",
            )
