"""Key detection: which keys of JSON objects hold the text or tokens, the labels, and the features."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from fewlabel.io.readers import feature_columns, fields, span_shapes
from fewlabel.io.readers.feature_columns import match_tags
from fewlabel.io.readers.options import CLASSIFICATION, TAGGING, ReadOptions
from fewlabel.io.readers.records import Notes

_MAX_KEYS = 200
SPAN_NAMES = {"label", "labels", "spans", "entities", "ents", "annotations", "ner", "named_entities"}
CHOICE_NAMES = {"accept", "cats", "choices", "label", "labels"}

Row = dict[str, Any]


class Keys(NamedTuple):
    """The keys to read. If both `is_tokens` and `is_spans` hold, the spans count tokens, as GLiNER's do."""

    text: str
    is_tokens: bool
    label: str | None = None
    is_spans: bool = False
    features: Sequence[str | None] = ()
    columns: Sequence[tuple[str, str]] = ()  # of a document with several: each one's name, and its key


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def field(row: Row, key: str, missing: Any = None) -> Any:
    """Look up a key, which this row may spell in another letter case."""
    if key in row:
        return row[key]
    return next((value for name, value in row.items() if fields.plain_name(name) == fields.plain_name(key)), missing)


def respelt(rows: list[Row], wanted: set[str]) -> list[Row]:
    """Restore a tool's own spelling of the `wanted` keys, where a header was retyped with capitals or spaces."""
    new = {name: plain for name in rows[0] if (plain := fields.plain_name(name)) in wanted and plain not in rows[0]}
    return [{new.get(name, name): value for name, value in row.items()} for row in rows] if new else rows


def names_in(rows: list[Row]) -> list[str]:
    spellings: dict[str, str] = {}
    keys = list(dict.fromkeys(itertools.chain.from_iterable(rows)))[:_MAX_KEYS]
    return [key for key in keys if spellings.setdefault(fields.plain_name(key), key) == key or key in rows[0]]


def find(rows: list[Row], file: str, options: ReadOptions, notes: Notes) -> Keys:
    names = names_in(rows)

    def values(column: int) -> list[Any]:
        return [row.get(names[column]) for row in rows]

    def lists_of(kinds: Any, among: Iterable[int]) -> list[int]:
        return [i for i in among if any(_is_list_of(row.get(names[i]), kinds) for row in rows)]

    def cells(column: int) -> list[str]:
        return _sampled(rows, names[column])

    asked = fields.asked_text(names, options, file)
    token_keys = fields.named(names, fields.WORD_NAMES | {"text", "sentence"}) if asked is None else [asked]
    tokens = next(iter(lists_of(str, token_keys)), None)
    has_text = asked is None and any(i != tokens for i in fields.named(names, {"text", "full_text"}))
    if not options.labelled:
        if tokens is not None and not (has_text and options.task == CLASSIFICATION):
            return Keys(names[tokens], True)
        return Keys(names[fields.text_column(names, values, options, file)], False)

    column = options.label_column
    allowed = range(len(names)) if column is None else [fields.position(column, names, "--label-column", file)]
    if tokens is not None and options.task != CLASSIFICATION:
        if names[tokens] == "tokenized_text":
            for i in lists_of(list, allowed if column is not None else fields.named(names, {"ner"})):
                return Keys(names[tokens], True, names[i], True)
        tags = [
            i for i in lists_of(str | int | float, allowed) if i != tokens and _is_per_token(rows, names, tokens, i)
        ]
        tags = feature_columns.tag_candidates(names, cells, tags, options)
        usual = [i for i in fields.named(names, fields.ENTITY_NAMES) if i in lists_of(str | int | float, allowed)]
        known = [i for i in tags if match_tags(cells(i), options.tags)]
        known = feature_columns.with_rivals(cells, known, usual or tags, options)
        if tags or not has_text:
            return Keys(names[tokens], True, names[fields.only(known or usual or tags, names, "label", file)])

    text = fields.text_column(names, values, options, file)
    label, is_spans = _label_of_texts(rows, names, values, text, file, options, notes)
    return Keys(names[text], False, names[label], is_spans)


def _label_of_texts(
    rows: list[Row], names: list[str], values: fields.Values, text: int, file: str, options: ReadOptions, notes: Notes
) -> tuple[int, bool]:
    """Find the label key, and whether it holds spans. The usual names come first, then any key that holds spans."""
    firsts = [next((v for row in rows if (v := row.get(name)) not in (None, "", [], {})), None) for name in names]
    if (column := options.label_column) is not None:
        span_keys = class_keys = [fields.position(column, names, "--label-column", file)]
        others = []
    else:
        span_keys, class_keys = fields.named(names, SPAN_NAMES), fields.named(names, CHOICE_NAMES)
        class_keys += [i for i in span_keys if i not in class_keys and _is_list_of(firsts[i], dict)]
        others = [i for i, first in enumerate(firsts) if i not in span_keys and span_shapes.are_plainly_spans(first)]
    usual = fields.named(names, fields.LABEL_NAMES)
    shaped = [i for i in span_keys if any(map(span_shapes.may_be_spans, [*filter(None, values(i))][:200]))]
    spans = shaped if options.task != CLASSIFICATION else []
    classes = [i for i in class_keys if i not in shaped and firsts[i] is not None]
    if options.task == TAGGING:
        spans = spans or others or [i for i in span_keys if i not in classes][:1]
        classes = [] if spans else classes
    elif options.task is None and not (spans or classes or any(firsts[i] is not None for i in usual)):
        # These are malformed, which is reported later.
        spans = others or [i for i in span_keys if isinstance(firsts[i], list)]
    if spans or classes:
        label = fields.only([*spans, *classes], names, "label", file)
    else:
        label = shaped[0] if shaped and column is not None else fields.label_column(names, values, text, options, file)
    for i in others if options.task is None else ():
        if i != label:
            notes.add_unread(file, names[i], [names[label]])
    return label, label in spans or label in shaped


def with_columns(keys: Keys, rows: list[Row], file: str, options: ReadOptions) -> Keys:
    names = names_in(rows)
    return keys._replace(columns=[(name, names[i]) for name, i in fields.table_columns(names, options, file).items()])


def with_features(keys: Keys, rows: list[Row], file: str, options: ReadOptions) -> tuple[Keys, list[str]]:
    """Add the feature keys to `keys`. Also return all keys that could be features, which have an entry per token."""
    if not keys.is_tokens:
        return keys, []
    names = list(dict.fromkeys([keys.text, *itertools.chain.from_iterable(rows[:200])]))[:_MAX_KEYS]
    lists = [
        i for i, name in enumerate(names) if any(_is_list_of(row.get(name), str | int | float) for row in rows[:200])
    ]
    spare = [i for i in lists if names[i] not in (keys.text, keys.label) and _is_per_token(rows, names, 0, i)]
    found = feature_columns.find(names, lambda i: _sampled(rows, names[i]), spare, options, file)
    return keys._replace(features=[None if i is None else names[i] for i in found]), [names[i] for i in spare]


def _is_list_of(value: Any, kinds: Any) -> bool:
    return isinstance(value, list) and isinstance(next((item for item in value if item is not None), None), kinds)


def _sampled(rows: list[Row], key: str) -> list[str]:
    return [str(cell) for row in rows[:200] for cell in as_list(row.get(key)) if cell is not None]


def _is_per_token(rows: list[Row], names: list[str], tokens: int, tags: int) -> bool:
    """Whether the key `tags` has one entry per token in most rows."""
    pairs = [(as_list(row.get(names[tokens])), as_list(row.get(names[tags]))) for row in rows[:200]]
    return 2 * sum(len(a) == len(b) for a, b in pairs if b) >= sum(bool(b) for _, b in pairs)
