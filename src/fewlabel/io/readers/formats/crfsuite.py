"""CRFsuite's data files: a tag, then the token's attributes. One of the attributes must spell the word."""

import collections
import re

from fewlabel.errors import InputError
from fewlabel.io.readers import feature_columns, fields, token_lines
from fewlabel.io.readers.cells import extended
from fewlabel.io.readers.files import Source
from fewlabel.io.readers.options import ReadOptions
from fewlabel.io.readers.records import Layout, Notes, Reading

_WORD_KEYS = ["w[0]", "word[0]", "w0", "w", "word", "token", "form", "0:word", "word.lower()", "word.lower", "lower"]
_KEY = re.compile(r"([^\s=]{1,40}?)(?:=|\\:)")
_WITHOUT_TABS = re.compile(r"\S.*?[ ,;](?:w|word)\[0\]=")
_WEIGHT = re.compile(r"(?<!\\)((?:\\\\)*):[-+]?(\d++\.?\d*+|\.\d++)([eE][-+]?\d++)?$")
_ESCAPE = re.compile(r"\\([:\\])")


def _rows(source: Source) -> list[list[str]]:
    return [line.rstrip("\r").split("\t") for line in source.head[:200] if line.strip() and line[0] != "@"]


def _common_keys(rows: list[list[str]]) -> list[str]:
    keys = (dict.fromkeys(match[1] for cell in row[1:] if (match := _KEY.match(cell))) for row in rows)
    counts = collections.Counter(key for found in keys for key in found)
    return [key for key, n in counts.items() if n >= (0.5 if key in _WORD_KEYS else 0.9) * len(rows)]


def fits(source: Source, options: ReadOptions) -> bool:
    rows = _rows(source)
    if options.labelled and 2 * sum(bool(_WITHOUT_TABS.match(row[0])) for row in rows) > len(rows):
        raise InputError(f"{source.name}: looks like CRFsuite data without its tabs. Put a tab before each attribute.")
    keys = _common_keys(rows)
    is_all_attributes = all(_KEY.match(row[1]) and " " not in row[1] for row in rows if len(row) > 2)
    is_expected = options.labelled or options.text_column is not None  # logs have `key=value` cells too
    return not set(keys).isdisjoint(_WORD_KEYS) or (len(keys) > 1 and is_all_attributes and is_expected)


def _value(attribute: re.Pattern[str], line: str) -> str | None:
    if not (match := attribute.search(line)):
        return None
    value = match[1].rstrip(" ") or match[1]
    if ":" in value or "\\" in value:
        value = _ESCAPE.sub(r"\1", _WEIGHT.sub(r"\1", value) or value)
    return value.replace("__COLON__", ":")  # as the scripts that come with CRFsuite write a colon


def read(source: Source, options: ReadOptions) -> Reading:
    keys, notes = _common_keys(_rows(source)), Notes()
    if (index := fields.asked_text(keys, options, source.name)) is None:
        known = [keys.index(key) for key in _WORD_KEYS if key in keys]
        index = fields.only(known[:1] or range(len(keys)), keys, "text", source.name)
    attributes = [re.compile(rf"\t{re.escape(key)}(?:=|\\:)([^\t]*)") for key in keys]
    spare = [i for i in range(len(keys)) if i != index]

    def sampled(i: int) -> list[str]:
        return [value for line in source.head[:200] if (value := _value(attributes[i], line.rstrip("\r")))]

    features = feature_columns.find(keys, sampled, spare, options, source.name)

    def parse(line: str, number: int) -> tuple[str | None, ...] | None:
        if line.startswith("@") and "\t" not in line.strip():
            notes.add("Declarations, such as weights, that are not applied", f"{source.name}, line {number}")
            return None
        if (word := _value(attributes[index], line)) is None:
            raise InputError(
                f"{source.name}, line {number}: has no attribute {keys[index]!r}, which spells the word. Add it."
            )
        more = [None if i is None else _value(attributes[i], line) for i in features]
        return word, _ESCAPE.sub(r"\1", line.partition("\t")[0].strip()), *more

    description = f"CRFsuite data (words in the attribute {keys[index]!r}; the tagger makes its own other features)"
    layout = Layout(lambda line, tag: extended(line, f"\t{tag}"))
    return Reading(description, token_lines.sentences(source.lines(), source.name, parse), notes, layout).with_features(
        keys, features, spare
    )
