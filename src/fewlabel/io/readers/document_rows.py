"""Reading tables that have one document per row."""

from collections.abc import Iterable, Iterator

from fewlabel.errors import InputError
from fewlabel.io.readers import classes, fields, nested_cells, objects
from fewlabel.io.readers.cells import extended, without_guard
from fewlabel.io.readers.grid import Grid, Row, are_span_tags, is_blank
from fewlabel.io.readers.keys import SPAN_NAMES
from fewlabel.io.readers.options import TAGGING, ReadOptions
from fewlabel.io.readers.records import Lines, Notes, Object, Reading, Record
from fewlabel.io.readers.table_rows import TableRow
from fewlabel.io.readers.tools import label_studio, prodigy


def read(grid: Grid, separator: str) -> Reading:
    names, options, layout = grid.names, grid.options, grid.take_heading()
    if not names:
        return Reading(grid.format, iter(()), layout=layout)
    rows: Iterable[Row] = _padded(grid, separator)
    sample = grid.sample[grid.header + 1 :]
    if options.labelled:  # a file that is sorted by class shows only one class in its first rows
        rows = sample = list(rows)

    def values(column: int) -> list[str]:
        return [cells[column] for _, cells, _ in sample if column < len(cells)]

    nested = nested_cells.columns(names, values, options) if options.labelled else []
    if options.labelled and (
        _holds_objects(names, values, nested, options) or classes.one_hot_columns(names, values, options, grid.name)
    ):
        return objects.read(_items(grid, sample), len(sample), grid.format, grid.name, options)
    several = fields.table_columns(names, options, grid.name)
    text = 0 if len(names) == 1 else fields.text_column(names, values, options, grid.name)
    if not options.labelled:
        return Reading(grid.format, _documents(grid, rows, text, several, None), layout=layout, text_column=text)
    label = fields.label_column(names, values, text, options, grid.name)
    texts = f"columns {fields.listed([*several])}" if several else f"column {fields.listed([names[text]])}"
    columns = f"text in {texts}, labels in column {fields.listed([names[label]])}"
    notes = Notes()
    for i in fields.named(nested, SPAN_NAMES) if options.task is None else ():
        notes.add_unread(grid.name, nested[i], [names[label]])
    records = _documents(grid, rows, text, several, label)
    spare = fields.left_out(names, values, text, label, *several.values())
    return Reading(f"{grid.format} ({columns})", records, notes, layout=layout, spare=spare)


def _holds_objects(names: list[str], values: fields.Values, nested: list[str], options: ReadOptions) -> bool:
    """Whether the table is an annotation tool's export or has lists as labels. Such a table is read like JSON."""
    if label_studio.is_flat(names) or any(prodigy.are_answers(values(i)) for i in fields.named(names, {"answer"})):
        return True
    if not nested or options.label_column is not None or options.task == TAGGING:
        return bool(nested)
    return all(names[i] in nested or not any(values(i)) for i in fields.named(names, {"label", "labels"}))


def _items(grid: Grid, rows: Iterable[Row]) -> Iterator[objects.Item]:
    if twice := [name for name in grid.names if name and grid.names.count(name) > 1]:
        raise InputError(f"{grid.name}: has two columns named {fields.listed(twice[:1])}. Rename one.")
    texts = fields.named(grid.names, fields.TEXT_NAMES)
    for number, cells, _ in rows:
        if not is_blank(cells) and cells != grid.header_cells:
            cells = [cell if i in texts else without_guard(cell) for i, cell in enumerate(cells)]
            yield f"{grid.name}, line {number}", Object(dict(zip(grid.names, cells, strict=True)), None)


def _padded(grid: Grid, separator: str) -> Iterator[Row]:
    """Pad or trim rows to the header's width, so that an added cell lands under its name. Blank lines stay empty."""
    width = len(grid.names)
    n_named = max((i + 1 for i, name in enumerate(grid.names) if name), default=0)
    for number, cells, line in grid.rows:
        if cells and len(cells) != width:
            if (len(cells) < n_named and not is_blank(cells)) or not is_blank(cells[width:]):
                raise InputError(
                    f"{grid.name}, line {number}: has {len(cells)} cell{'s' * (len(cells) > 1)}, but the table has "
                    f"{width}. Fill the row up, and put any text that holds {separator!r} in double quotes."
                )
            if len(cells) < width:
                line = extended(line, separator * (width - len(cells)))
            else:
                line = line.rsplit(separator, len(cells) - width)[0] + "\r" * line.endswith("\r")
            cells = (cells + [""] * width)[:width]
        yield number, cells, line


def _documents(
    grid: Grid, rows: Iterable[Row], text: int, several: dict[str, int], label: int | None
) -> Iterator[Record]:
    for number, cells, line in rows:
        record = Record(f"{grid.name}, line {number}")
        is_document = bool(cells) and cells != grid.header_cells
        record.original = Lines(number, [line], [0] * is_document, [cells])
        if is_document:
            record.text = TableRow.of({name: cells[i] for name, i in several.items()}) if several else str(cells[text])
            if label is not None:
                _set_label(record, cells[text], cells[label], grid)
        yield record


def _set_label(record: Record, text: str, cell: str, grid: Grid) -> None:
    tags = cell.split()
    is_sentence = tags[1:] or (tags and grid.has_sentence_cells)  # one tag alone could be a class
    if is_sentence and len(tags) == text.strip().count(" ") + 1 and are_span_tags(tags):
        record.text, record.tokens, record.tags = None, text.strip().split(" "), tags
    else:
        record.label = fields.as_label(without_guard(cell), grid.options.label_names, record.place)
