"""Reading tables with one token per row. A sentence ends where its number changes, or else at a blank row."""

import itertools
import re
import unicodedata
from collections.abc import Iterator

from fewlabel.errors import InputError
from fewlabel.io.readers import feature_columns, fields
from fewlabel.io.readers.cells import without_guard
from fewlabel.io.readers.document_marks import in_documents
from fewlabel.io.readers.feature_columns import match_tags
from fewlabel.io.readers.grid import DOCUMENT_MARK, Grid, are_span_tags, is_blank
from fewlabel.io.readers.records import Lines, Notes, Reading, Record, brief, check_length
from fewlabel.limits import MAX_SENTENCE_TOKENS
from fewlabel.text import schemes

COMMENT = re.compile(r"#\s*[\w.-]+(?: [\w.-]+)? = ")
_DIGIT = re.compile(r"\d")
_ZEROS = re.compile(r"(?<!\d)0+(?=\d)|\.0$")


def read(grid: Grid) -> Reading:
    word = word_column(grid)
    tag = _tag_column(grid, word) if grid.options.labelled and grid.n_rows else None
    description = grid.format
    if tag is not None:
        description += f" (words in column {fields.listed([grid.names[word]])}, "
        description += f"tags in column {fields.listed([grid.names[tag]])})"
    taken = {word, tag, grid.sentence_column, 0 if _is_indexed(grid) else None}
    spare = [i for i, column in enumerate(grid.columns) if i not in taken and any(column)]
    features = feature_columns.find(grid.names, grid.columns.__getitem__, spare, grid.options, grid.name)
    notes = Notes()
    records = in_documents(_sentences(grid, word, tag, features, notes))
    reading = Reading(description, records, notes, grid.take_heading(), text_column=word)
    return reading.with_features(grid.names, features, spare)


def _is_indexed(grid: Grid) -> bool:
    """Whether the first column counts the tokens."""
    if len(grid.names) < (3 if grid.options.labelled or grid.has_tags else 2):
        return False
    numbers = [number for number in map(fields.as_integer, grid.columns[0]) if number is not None]
    counting = all(after in (0, 1, before + 1) for before, after in itertools.pairwise(numbers))
    return len(numbers) >= max(2, 0.8 * grid.n_rows) and counting


def word_column(grid: Grid) -> int:
    names, options = grid.names, grid.options
    if not names:
        return 0
    if (asked := fields.asked_text(names, options, grid.name)) is not None:
        return asked
    if found := fields.named(names, fields.WORD_NAMES) or fields.named(names, {"text"}):
        return found[0]
    taken = {grid.sentence_column, 0 if _is_indexed(grid) else None}
    if options.label_column is not None:
        taken.add(fields.position(options.label_column, names, "--label-column", grid.name))
    others = [i for i, column in enumerate(grid.columns) if i not in taken and any(column)]
    return next((i for i in others if not are_span_tags(grid.columns[i])), others[0] if others else 0)


def _tag_column(grid: Grid, word: int) -> int:
    names, columns, options = grid.names, grid.columns, grid.options
    if options.label_column is not None:
        return fields.label_column(names, columns.__getitem__, word, options, grid.name)
    others = [i for i, column in enumerate(columns) if i not in (word, grid.sentence_column) and any(column)]
    if not others:
        raise InputError(
            f"{grid.name}: found one column, so there are no tags. "
            "Use a space or a tab as the separator between each token and its tag."
        )
    others = feature_columns.tag_candidates(names, columns.__getitem__, others, options)
    if not (fitting := [i for i in others if match_tags(columns[i], options.tags)]):
        return _likeliest_tags(grid, word, others)
    usual = [_likeliest_tags(grid, word, others)] if options.may_add_tags else []
    found = feature_columns.with_rivals(columns.__getitem__, [_likeliest_tags(grid, word, fitting)], usual, options)
    return fields.only(found, names, "label", grid.name)


def _likeliest_tags(grid: Grid, word: int, others: list[int]) -> int:
    names, columns, options = grid.names, grid.columns, grid.options
    for wanted in (fields.ENTITY_NAMES, fields.TAG_NAMES):
        if found := [i for i in fields.named(names, wanted) if i in others]:
            return found[-1]
    last, of_spans = others[-1], [i for i in others if are_span_tags(columns[i])]
    if len(of_spans) == 2 and _is_indexed(grid):  # outer spans, then those nested in them
        outer, inner = (set(schemes.kinds_of(columns[i])) for i in of_spans)
        return of_spans[0] if not inner or inner & outer else of_spans[1]
    if of_spans and (of_spans[0] < word or len(set(columns[last])) == 1 or all(map(fields.is_number, columns[last]))):
        return of_spans[-1]
    if not of_spans and options.text_column is None and len(set(columns[last])) > max(20, 2 * len(set(columns[word]))):
        raise InputError(
            f"{grid.name}: column {names[last]} is more varied than column {names[word]}, so it may hold the words. "
            "Say which is which with --text-column and --label-column."
        )
    return last


def _sentence_key(cell: str) -> str:
    """Normalise a sentence number, so that 1, 01, 1.0 and a full-width １ are equal."""
    key = unicodedata.normalize("NFKC", cell).casefold().replace(" ", "")
    return _ZEROS.sub("", key) if "0" in key else key


def _is_tagged(cells: list[str], tag: int | None, grid: Grid) -> bool:
    """Whether a row has a tag that other rows have too."""
    return tag is not None and tag < len(cells) and bool(cells[tag]) and grid.columns[tag].count(cells[tag]) > 1


def _sentences(grid: Grid, word: int, tag: int | None, features: list[int | None], notes: Notes) -> Iterator[Record]:
    width, group, indexed, spreadsheet = len(grid.names), grid.sentence_column, _is_indexed(grid), grid.spreadsheet
    heading = grid.header_cells
    first, spelling, sentence = 0, "", ""
    # The cells are kept only where a spreadsheet gets predictions. Keeping them for training data is slow, and a column
    # file's lines are easy to split again, while holding their cells would slow tagging by a tenth.
    keeps_cells = grid.spreadsheet and (not grid.options.labelled or grid.options.task is not None)
    seen: set[str] = set()
    names = set() if group is None else {cell for cell in grid.columns[group] if cell.strip()}
    is_numbered = 2 * sum(bool(_DIGIT.search(name)) for name in names) > len(names)
    lines: list[str] = []
    slots: list[int] = []
    rows: list[list[str]] = []

    def finished() -> Record:
        record = Record(f"{grid.name}, line {first + (slots[0] if slots else 0)}")
        record.original = Lines(first, lines.copy(), slots.copy(), rows.copy() if keeps_cells else ())
        if rows:
            check_length(len(rows), record.place)
            record.tokens = [row[word].strip(" ") or row[word] for row in rows]
            record.cells = [None if i is None else [row[i].strip(" ") for row in rows] for i in features]
        if rows and tag is not None:
            record.tags = [row[tag].strip(" ") for row in rows]
            if "'" in "".join(record.tags):
                record.tags = [*map(without_guard, record.tags)]
            if grid.options.label_names:
                record.tags = [fields.as_label(t, grid.options.label_names, record.place) for t in record.tags]
        del lines[:], slots[:], rows[:]
        return record

    for number, cells, line in grid.rows:
        if group is not None and group < len(cells) and cells[group] and cells[group] != spelling and cells != heading:
            key, place = _sentence_key(cells[group]), f"{grid.name}, line {number}"
            if key and is_numbered and not _DIGIT.search(key):
                is_token = _is_tagged(cells, tag, grid)
                fate = "stay with the rows above" if is_token else "are left out as units or totals"
                notes.add(f"Rows with no sentence number, which {fate}", f"{place}: {brief(cells)}")
                cells = cells if is_token else []
            elif key and key != sentence:
                spelling, sentence = cells[group], key
                if grid.options.labelled and key in seen:
                    notes.add(
                        "Sentence numbers that come again, and start a new sentence (is the table sorted?)", place
                    )
                elif grid.options.labelled:
                    seen.add(key)
                if rows:
                    yield finished()
        if not lines:
            first = number
        if (
            not cells
            or cells[0] == DOCUMENT_MARK
            or cells == heading
            or (spreadsheet and not cells[-1].strip(" ") and is_blank(cells))
        ):
            lines.append(grid.put(line, "O") if cells[:1] == [DOCUMENT_MARK] else line)
            if group is None:
                yield finished()
        elif not rows and cells[0].startswith("#") and (indexed or len(cells) != width or COMMENT.match(line)):
            lines.append(line)  # this is a comment; anywhere else, or in any other form, # is a token
        elif len(cells) != width and not (spreadsheet and len(cells) > width and is_blank(cells[width:])):
            raise InputError(
                f"{grid.name}, line {number}: found {len(cells)} column{'s' * (len(cells) > 1)}, but most rows have "
                f"{width}. Give every token the same columns, with a blank line between sentences."
            )
        else:
            slots.append(len(lines))
            lines.append(line)
            rows.append(cells)
            if len(rows) > MAX_SENTENCE_TOKENS:
                break
    if lines:
        yield finished()
