"""Documents as texts with spans: those that users pass in Python, and those that sentences with tags amount to."""

import itertools
import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fewlabel.errors import InputError
from fewlabel.io.readers.records import Mark, Record, brief
from fewlabel.text import schemes

CharacterSpan = tuple[int, int, str]


def holds_texts(items: Any) -> bool:
    """Whether a collection's first item is a string, and not a list of tokens."""
    return isinstance(items, Iterable) and not isinstance(items, str) and isinstance(next(iter(items), None), str)


def as_texts(texts: Any, name: str = "texts") -> list[str]:
    """A list of strings, or an error. A dict or a data frame would otherwise pass for its keys."""
    if isinstance(texts, str) or not isinstance(texts, Iterable):
        raise InputError(f"{name} is {brief(texts)}, but must be a list of texts. Pass [text].")
    if isinstance(texts, Mapping):
        raise InputError(f"{name} is a dict, but must be a list of texts. Pass list({name}.values()), or one of them.")
    if getattr(texts, "ndim", 1) != 1 or hasattr(texts, "columns"):
        raise InputError(f"{name} is a table or a matrix, and the model reads text. Pass a column of texts.")
    texts = list(texts)
    for index, text in enumerate(texts) if set(map(type, texts)) - {str} else ():
        if not isinstance(text, str):
            advice = "For token lists, use predict." if name == "texts" else "Give only texts, or only token lists."
            raise InputError(f"{name}[{index}] is {brief(text)}, not a string. {advice}")
    return texts


def checked_documents(texts: Any, spans: Any, names: tuple[str, str]) -> list[Record]:
    texts = as_texts(texts, names[0])
    rows = list(spans) if isinstance(spans, Iterable) and not isinstance(spans, str | Mapping) else None
    if rows is None or len(rows) != len(texts):
        found = f"is {brief(spans)}" if rows is None else f"has {len(rows):,} items"
        raise InputError(f"{names[0]} has {len(texts):,} texts, but {names[1]} {found}. Give a list of spans per text.")
    documents = []
    for i, (text, row) in enumerate(zip(texts, rows, strict=True)):
        if isinstance(row, str | Mapping) or not isinstance(row, Iterable):
            raise InputError(f"{names[1]}[{i}] is {brief(row)}. Give each text a list of spans, which may be empty.")
        marks = [_mark(span, text, f"{names[1]}[{i}][{j}]") for j, span in enumerate(row)]
        documents.append(Record(f"item {i}", text, marks=marks))
    return documents


def _mark(span: Any, text: str, place: str) -> Mark:
    """From `(start, end, label)`, a `Span`, or a dict with those keys."""
    keys = ("start", "end", "label")
    parts: list[Any]
    if isinstance(span, Mapping):
        parts = [span.get(key) for key in keys]
    elif all(hasattr(span, key) for key in keys):
        parts = [getattr(span, key) for key in keys]
    else:
        parts = list(span) if isinstance(span, Iterable) and not isinstance(span, str) else []
    if len(parts) == len(_SPAN_FIELDS):  # a Span that went through JSON
        parts = [parts[_SPAN_FIELDS.index(key)] for key in keys]
    if not (len(parts) == 3 and all(isinstance(part, numbers.Integral) for part in parts[:2])):
        raise InputError(
            f"{place} is {brief(span)}. Texts take spans such as (0, 3, 'PER'), or dicts with start, end and label. "
            "For tags, give each sentence as a list of tokens."
        )
    start, end, label = int(parts[0]), int(parts[1]), parts[2]
    if not (isinstance(label, str) and label.strip()):
        raise InputError(f"{place} has the label {brief(label)}. Give a name, such as 'PER'.")
    if not 0 <= start <= end <= len(text):
        raise InputError(
            f"{place}: the span {start}-{end} does not lie in its text, which has {len(text):,} characters. "
            "Offsets count characters from 0, and exclude the end."
        )
    return Mark(start, end, str(label), place)


_SPAN_FIELDS = ("start", "end", "text", "label", "confidence")


def from_sentences(X: Sequence[Any], y: Sequence[Any]) -> list[Record]:
    """Tokens are joined by spaces, and the sentences of a document by line feeds. A plain tag is a span too."""
    import numpy as np  # a bad file should not wait for this import

    names = sorted({tag or "O" for tags in y for tag in tags})
    kinds, index = schemes.kinds_of(names), {name: i for i, name in enumerate(names)}
    has_spans, documents = schemes.marks_spans(names), []
    for _, group in itertools.groupby(range(len(X)), lambda i: getattr(X[i], "document", i)):
        members = list(group)
        rows = [[token if isinstance(token, str) else token[0] for token in X[i]] for i in members]
        tags = [tag or "O" for i in members for tag in y[i]]
        if has_spans:
            ids, starts = np.array([index[tag] for tag in tags]), np.cumsum([0, *map(len, rows)])
            found = [(i, j, kinds[k]) for i, j, k in zip(*schemes.spans_of(names, ids, starts, kinds), strict=True)]
        else:
            found = [(i, i, tag) for i, tag in enumerate(tags) if tag != "O"]
        begins = [*itertools.accumulate((len(word) + 1 for row in rows for word in row), initial=0)]
        marks = [Mark(begins[first], begins[last + 1] - 1, label, "") for first, last, label in found]
        documents.append(Record("", "\n".join(map(" ".join, rows)), marks=marks))
    return documents
