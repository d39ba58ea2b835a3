"""CoNLL-U. Tags are read from, and predictions are written to, one of its ten columns or a key in MISC."""

import functools
import itertools
import re
from collections.abc import Iterable, Iterator

from conllu.exceptions import ParseException
from conllu.parser import parse_id_value

from fewlabel.errors import InputError
from fewlabel.io.readers import feature_columns, fields, token_lines
from fewlabel.io.readers.feature_columns import match_tags
from fewlabel.io.readers.files import Source
from fewlabel.io.readers.grid import are_span_tags
from fewlabel.io.readers.options import ReadOptions
from fewlabel.io.readers.records import Layout, Notes, Reading, Record, brief
from fewlabel.text import schemes

_COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
_FORM, _UPOS, _HEAD, _DEPREL, _MISC = 1, 3, 6, 7, 9
_UNIVERSAL_TAGS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
_ROW = re.compile(r"\d+([-.]\d+)?(\t[^\t]*){9}\t*$")
# A value may hold spaces, but people and scripts also put a space, comma or semicolon in place of the bar.
_BETWEEN_ITEMS = re.compile(r"\||(?<![\s,;])[\s,;]++(?=[\w:.-]++ ?=)")
_OPENS_SPAN = re.compile(r"= ?[BISU]-")


def fits(source: Source) -> bool:
    rows = [line for line in source.head if line.strip() and line[0] != "#"]
    matches = [line.split("\t") for line in rows if _ROW.match(line)]
    # A table with numbered rows may have ten columns too, but its seventh does not hold HEAD numbers.
    return 2 * sum(cells[6] == "_" or cells[6].isdecimal() for cells in matches) > len(rows) and not fields.is_prose(
        [cells[_FORM] for cells in matches]
    )


@functools.lru_cache(1000)
def _items(misc: str) -> dict[str, str]:
    """Parse the MISC column into a dict."""
    items = (item.partition("=") for item in _BETWEEN_ITEMS.split(misc))
    return {key.strip(): value.strip() for key, _, value in items}


@functools.lru_cache(1000)
def _value(misc: str, name: str) -> str | None:
    """The value of the key `name`, in any letter case. It is None if absent, and "" if MISC seems to garble it."""
    items = _items(misc)
    value = items.get(name) or next((v for key, v in items.items() if key.lower() == name.lower()), None)
    if value and value != "_":
        return value
    is_hidden = re.search(rf"(?i:\b{re.escape(name)})[:= ]+[BIESLU]-|(^|[| ])[BIESLU]-[A-Z]+(?![^| ])", misc)
    return "" if is_hidden else None


def _tag_name(sample: list[list[str]], keys: list[str], options: ReadOptions, file: str) -> str:
    """Choose where the tags are: the name of a column, or else a key in MISC."""
    if (asked := options.label_column) is not None:
        key = re.sub(r"(?i)^MISC[:.]", "", str(asked))
        if not (fields.is_number(key) or key.upper() in _COLUMNS):
            return next((known for known in keys if known.lower() == key.lower()), key)
        return [*_COLUMNS, *keys][fields.position(key, [*_COLUMNS, *keys], "--label-column", file)]
    columns = {name: [cells[i] for cells in sample] for i, name in enumerate(_COLUMNS) if _UPOS <= i < _MISC}
    columns |= {key: [_value(cells[_MISC], key) or "O" for cells in sample] for key in keys}
    if fitting := [name for name, values in columns.items() if match_tags(values, options.tags)]:
        return fitting[0]
    if not options.tags:
        return next((name for name in ["UPOS", *keys, "XPOS"] if set(columns[name]) - {"_"}), "UPOS")
    if schemes.marks_spans(list(options.tags)):
        return keys[0] if keys else "NER"
    return "UPOS" if match_tags(list(options.tags), frozenset(_UNIVERSAL_TAGS.split())) else "XPOS"


def _entity_keys(sample: list[list[str]]) -> list[str]:
    values: dict[str, list[str]] = {}
    for cells in sample:
        for key, value in _items(cells[_MISC]).items():
            values.setdefault(key, []).append(value)
    return [key for key, tags in values.items() if are_span_tags(tags)]


def read(source: Source, options: ReadOptions) -> Reading:
    lines: Iterable[str] = source.lines()
    sampled = source.head
    if options.labelled:  # a labelled file is held in memory anyway, and its first entity may come late
        lines = list(lines)
        sampled = [*sampled, *itertools.islice(filter(_OPENS_SPAN.search, lines[len(sampled) :]), 200)]
    sample = [line.rstrip("\r").split("\t") for line in sampled if _ROW.match(line)]
    keys = _entity_keys(sample)
    name = _tag_name(sample, keys, options, source.name)
    column = _COLUMNS.index(name) if name in _COLUMNS else None
    word = fields.asked_text(_COLUMNS, options, source.name) or _FORM
    spare = [i for i in (*range(_FORM, _HEAD), _DEPREL) if i not in (word, column)]
    if any(feature.values is not None for feature in options.feature_columns):  # a model imputes a blank column
        spare = [i for i in spare if _COLUMNS[i] == "FEATS" or any(cells[i] != "_" for cells in sample)]
    features = feature_columns.find(_COLUMNS, lambda i: [cells[i] for cells in sample], spare, options, source.name)

    notes, tags_seen = Notes(), set[str]()
    untagged: list[int] = []  # the lines whose MISC lacks the key

    def tag_in(misc: str, number: int) -> str:
        if tag := _value(misc, name):
            tags_seen.add(tag)
        elif tag is None:
            untagged.append(number)
        else:
            raise InputError(
                f"{source.name}, line {number}: cannot find the tag in {brief(misc)}. "
                f"Write it as {name}=TAG, with | between the items."
            )
        return tag or "O"

    def parse(line: str, number: int) -> tuple[str | None, ...] | None:
        if line[0] == "#":
            return None
        cells = line.rstrip("\t ").split("\t")
        try:
            is_word = cells[0].isdecimal() or not isinstance(parse_id_value(cells[0]), tuple)
            if len(cells) != len(_COLUMNS) or (is_word and not cells[0].isdecimal()):
                raise ParseException
        except (ParseException, ValueError):
            raise InputError(
                f"{source.name}, line {number}: is not a CoNLL-U row (found {len(cells)} columns). "
                "Give an ID and nine more columns, with tabs between them."
            ) from None
        if not is_word:  # a multiword token or an empty node
            return None
        more = [None if i is None else cells[i] for i in features]
        if column is None:
            return cells[word], tag_in(cells[_MISC], number) if options.labelled else None, *more
        return cells[word], None if cells[column] == "_" and name != "FEATS" else cells[column], *more

    def put(line: str, tag: str) -> str:
        cells = line.rstrip("\t\r ").split("\t")
        if column is None:
            others = [item for item in _BETWEEN_ITEMS.split(cells[_MISC]) if item.partition("=")[0] not in ("_", name)]
            cells[_MISC] = "|".join([*others, f"{name}={tag}"])
        else:
            cells[column] = tag
        return "\t".join(cells) + "\r" * line.endswith("\r")

    def records() -> Iterator[Record]:
        yield from token_lines.sentences(lines, source.name, parse)
        if untagged and not tags_seen:
            raise InputError(
                f"{source.name}: has no column {name!r}, and no such key in MISC. "
                f"Give --label-column one of {fields.listed([*_COLUMNS, *keys])}."
            )
        for number in untagged if "O" in tags_seen else ():
            notes.add(
                f"Words with no {name}= that count as O, though others say {name}=O", f"{source.name}, line {number}"
            )

    others = [other for other in ["UPOS", "XPOS", *keys] if other != name]
    description = f"CoNLL-U (tags in {name}; --label-column also takes {', '.join(others)})"
    return Reading(description, records(), notes, Layout(put)).with_features(_COLUMNS, features, spare)
