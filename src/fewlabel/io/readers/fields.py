"""Column detection: which column of a table, or key of an object, holds the texts and which holds the labels."""

import functools
import re
import statistics
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from fewlabel.errors import InputError
from fewlabel.io.readers.options import TAGGING, Column, ColumnList, Purpose, ReadOptions
from fewlabel.io.readers.records import Label, brief

TEXT_NAMES = {"text", "texts", "sentence", "document", "body", "content", "message", "review", "comment", "tweet"}
TEXT_NAMES |= {"utterance", "query", "description", "full_text", "本文", "テキスト", "文本"}
LABEL_NAMES = {"label", "labels", "class", "category", "target", "intent", "sentiment", "topic", "ラベル", "标签"}
WORD_NAMES = {"word", "words", "token", "tokens", "form", "tokenized_text"}
ENTITY_NAMES = {"tag", "tags", "label", "labels", "ner", "ner_tag", "ner_tags", "entity"}
TAG_NAMES = ENTITY_NAMES | {"chunk", "chunk_tags", "pos", "pos_tags", "upos", "xpos"}
SENTENCE_NAMES = {"sentence", "sentence_id", "sentence_idx", "sentence_no", "sentence_number", "sent", "sent_id"}

# This matches the start of a cell that holds a list or an object.
NESTED = re.compile(r"""\[\s*(?:['"{\[(]|-?\d+(?:\.\d*)?(?:,|\s+-?\d)|(?:-?\d+)?\s*\]$)|\{\s*(?:['"]|\}$)""")

_IDS_AND_TIMES = re.compile(
    r"(^|_)(id|idx|uuid|guid|index|date|time|datetime|timestamp|at|url|hash|split|answer|unnamed)(_|$)|^$"
)
_OF_ANNOTATING = re.compile(
    r"(annotator|annotation_approver|approver|label+er|reviewer|rater|coder|worker|user|session)s?(_?name|_?email)?"
    r"|(created|updated|modified|completed|annotated|label+ed|reviewed)(_by|_on)?"
    r"|confidence(_\d+)?|duration|was_cancelled"
)
_TIME_OR_ADDRESS = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:.*)?|[\w.+-]+@[\w-]+\.[\w.-]+")
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_LETTER = re.compile(r"[^\W\d_]")
_WORD = re.compile(r"(?<!\w)[^\W\d_]")
_NUMBER = re.compile(r"-?\d{1,9}")

ONE_TEXT_TO_TAG = "Several text columns are for classifiers, and a tagger reads one. Give --text-column one name."

Values = Callable[[int], Sequence[Any]]


@functools.lru_cache(maxsize=1024)
def plain_name(cell: str) -> str:
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", cell[:100]).casefold()).strip("_")


def is_number(asked: ColumnList) -> bool:
    return bool(_NUMBER.fullmatch(str(asked)))


def as_integer(value: Any) -> int | None:
    """Read a whole number, which a data frame may have written as 1.0. Anything else is None."""
    if type(value) is int:
        return value
    digits = str(value).removesuffix(".0")
    return int(digits) if is_number(digits) else None


def is_unspaced(text: str) -> bool:
    return bool(_UNSPACED.search(text))


def is_inside_word(pair: str) -> bool:
    """Whether two neighbouring characters belong to one word. It is False in scripts without spaces."""
    if len(pair) < 2 or pair.isascii():
        return len(pair) == 2 and pair.isalnum()
    return not is_unspaced(pair) and all(
        c.isalnum() or (unicodedata.category(c)[0] == "M" and c < "\ufe00") for c in pair
    )


@functools.lru_cache(maxsize=1024)
def is_bookkeeping(name: str) -> bool:
    """Whether a column's name says that it holds ids, times, annotators and the like."""
    name = plain_name(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name[:100]))
    return bool(_IDS_AND_TIMES.search(name) or _OF_ANNOTATING.fullmatch(name))


def is_about_annotating(name: str) -> bool:
    return bool(_OF_ANNOTATING.fullmatch(plain_name(name)))


def is_prose(values: Sequence[Any]) -> bool:
    """Whether most values are several words long."""
    texts = [value[:200].strip() for value in values[:200] if isinstance(value, str) and value.strip()]
    return 2 * sum(map(_is_wordy, texts)) > len(texts)


def _is_wordy(text: str) -> bool:
    return (len(text.split()) > 2 and len(_WORD.findall(text)) >= 2) or len(_UNSPACED.findall(text)) >= 8


def listed(names: Sequence[str]) -> str:
    return ", ".join(name if is_number(name) else brief(name) for name in names[:20]) + ", ..." * (len(names) > 20)


def position(asked: ColumnList, names: Sequence[str], option: str, file: str) -> int:
    """The index of the column that the user named or numbered."""
    if asked in names:
        return names.index(str(asked))
    if is_number(asked) and 0 < abs(number := int(str(asked))) <= len(names):
        return number - 1 if number > 0 else number + len(names)
    if len(alike := [i for i, name in enumerate(names) if plain_name(name) == plain_name(str(asked))]) == 1:
        return alike[0]
    raise InputError(f"{file}: has no column {asked!r}. Give {option} one of {listed(names)}; numbers count from 1.")


def split(asked: ColumnList | None, names: Sequence[str] = ()) -> list[Column]:
    """The columns that the user listed. A string is one name, commas and all, if it is among `names`."""
    if asked is None or not isinstance(asked, str | int):
        return list(asked or ())
    is_one = "," not in str(asked) or plain_name(str(asked)) in (plain_name(name) for name in names if "," in name)
    return [asked] if is_one else [*filter(None, map(str.strip, str(asked).split(",")))] or [asked]


def positions(asked: ColumnList, names: Sequence[str], option: str, file: str) -> list[int]:
    return list(dict.fromkeys(position(part, names, option, file) for part in split(asked, names)))


def asked_texts(names: Sequence[str], options: ReadOptions, file: str) -> list[int]:
    """The indices of the text columns that the user or the model named. A raw file need not have them."""
    found, asked = [], split(options.text_column, names)
    if len(asked) > 1 and options.task == TAGGING:
        raise InputError(ONE_TEXT_TO_TAG)
    for column in asked:
        # In what is written for annotation tools, `text` joins the columns, and one of that name is renamed.
        column = f"input_{column}" if len(asked) > 1 and f"input_{column}" in names else column
        try:
            found.append(position(column, names, "--text-column", file))
        except InputError:
            if options.purpose is not Purpose.RAW:
                raise
    return list(dict.fromkeys(found))


def asked_text(names: Sequence[str], options: ReadOptions, file: str) -> int | None:
    return next(iter(asked_texts(names, options, file)), None)


def table_columns(names: Sequence[str], options: ReadOptions, file: str) -> dict[str, int]:
    """The index of each column by its name, if several were named, and otherwise none."""
    found = asked_texts(names, options, file) if len(asked := split(options.text_column, names)) > 1 else []
    return {name if (name := names[i].removeprefix("input_")) in asked else names[i]: i for i in found}


def left_out(names: Sequence[str], values: Values, *taken: int) -> list[str]:
    """The other columns that hold something which a classifier could read."""
    return [names[i] for i in _of_content(names, *taken) if _filled(values(i)[:1000])]


def only(candidates: Sequence[int], names: Sequence[str], role: str, file: str) -> int:
    """Return the only candidate, or raise an error that lists them. `role` is "text" or "label"."""
    if len(candidates) == 1:
        return candidates[0]
    found = (
        f"the {role} could be in any of the columns {listed([names[i] for i in candidates])}"
        if candidates
        else f"found no {role} column among {listed(names)}"
    )
    several = " A classifier can read several, with commas between them." * (role == "text" and bool(candidates))
    raise InputError(f"{file}: {found}. Choose it with --{role}-column (in Python, {role}_column=).{several}")


def as_rows(columns: Mapping[Any, Any]) -> list[dict[str, Any]]:
    """Turn a dict of columns into a dict for each row."""
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def named(names: Sequence[str], wanted: set[str]) -> list[int]:
    return [i for i, name in enumerate(names) if plain_name(name) in wanted]


def _filled(values: Sequence[Any]) -> list[str]:
    return [text for value in values if isinstance(value, str | int | float) and (text := str(value).strip())]


def _of_content(names: Sequence[str], *taken: int) -> list[int]:
    return [i for i, name in enumerate(names) if i not in taken and not is_bookkeeping(name)]


def text_column(names: Sequence[str], values: Values, options: ReadOptions, file: str) -> int:
    """Find the text column. The name `text` decides; otherwise usual names and columns of prose are candidates."""
    if (asked := asked_text(names, options, file)) is not None:
        return asked
    if exact := named(names, {"text"}) or named(names, {"full_text"}):
        return only(exact, names, "text", file)
    labels = named(names, LABEL_NAMES)
    if options.label_column is not None and options.labelled:
        labels = positions(options.label_column, names, "--label-column", file)
    # In a chat log, the column `user` holds the texts.
    spoken = [i for i, name in enumerate(names) if is_about_annotating(name) and is_prose(values(i))]
    cells = {i: _filled(values(i)) for i in sorted(_of_content(names, *labels) + spoken) if i not in labels}
    cells = {i: texts for i, texts in cells.items() if any(map(_LETTER.search, texts))}
    usual = named(names, TEXT_NAMES)
    cells = {i: texts for i, texts in cells.items() if i in usual or not _hold_spans(texts)}
    candidates = [i for i, texts in cells.items() if i in usual or (is_prose(texts) and not repeats(texts))]
    if not candidates and cells:  # short texts are still longer and more varied than their labels
        longest = max(cells, key=lambda i: statistics.fmean(map(len, cells[i])))
        most_varied = len(set(cells[longest])) == max(len(set(texts)) for texts in cells.values())
        candidates = [longest] if most_varied else list(cells)
    return only(candidates, names, "text", file)


def _hold_spans(cells: list[str]) -> bool:
    return all(cell.startswith(("[]", "[{", "[[", "[(")) and cell.endswith("]") for cell in cells[:200])


def may_be_classes(cells: list[str]) -> bool:
    """Whether the cells repeat or are few and short. Among a handful of rows, classes need not repeat."""
    return repeats(cells) or _are_few(cells)


def _are_few(cells: list[str]) -> bool:
    return len(set(cells)) <= 10 and not is_prose(cells)


def repeats(cells: list[str]) -> bool:
    return len(set(cells)) <= 0.7 * len(cells)


def label_column(names: Sequence[str], values: Values, text: int, options: ReadOptions, file: str) -> int:
    """Find the label column. The name `label` decides; otherwise usual names and repeating columns are candidates."""
    texts = [text, *asked_texts(names, options, file)]
    if options.label_column is not None:
        if (asked := positions(options.label_column, names, "--label-column", file)[0]) in texts:
            raise InputError(f"{file}: the column {brief(names[asked])} holds the text. Choose another --label-column.")
        return asked
    if exact := [i for i in named(names, {"label", "labels"}) if i not in texts]:
        return only(exact, names, "label", file)
    cells = {i: filled for i in _of_content(names, *texts) if (filled := _filled(values(i)))}
    usual = named(names, LABEL_NAMES)
    cells = {i: labels for i, labels in cells.items() if i in usual or not all(map(_TIME_OR_ADDRESS.fullmatch, labels))}
    candidates = [i for i, labels in cells.items() if i in usual or (len(set(labels)) > 1 and repeats(labels))]
    few = [i for i, labels in cells.items() if _are_few(labels)]
    return only(candidates or few, names, "label", file)


def as_label(value: Any, names: Sequence[str], place: str) -> Label | None:
    """Read a class or a tag, or None if it is empty. A number is an index into any `names`; a negative one is None."""
    if not names and type(value) is str:
        return value.strip() or None
    if isinstance(value, float):
        value = None if value != value else int(value) if value.is_integer() else str(value)
    if isinstance(value, str):
        value = value.strip() or None
    if not isinstance(value, str | int | None):
        raise InputError(f"{place}: the label is {brief(value)}. Give one label, as a string or a number.")
    if not names or not is_number(number := str(value).removesuffix(".0")):
        return value
    if int(number) >= len(names):
        raise InputError(f"{place}: the label is {number}, but there are {len(names)} label names. Name them all.")
    return names[int(number)] if int(number) >= 0 else None
