"""Writing Parquet. A column keeps the input's type, or else gets one that holds all of its values exactly."""

import datetime
import json
import shutil
from typing import Any, BinaryIO

from fewlabel.errors import InputError
from fewlabel.io.readers.cells import quoted
from fewlabel.io.readers.formats.parquet import OFFLINE
from fewlabel.io.scratch import scratch_folder
from fewlabel.io.writers.table import OutputTable

_TEXT = "VARCHAR"
_SCALARS = {bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE", datetime.date: "DATE", datetime.datetime: "TIMESTAMP"}
_MAX_KEYS = 200  # a column of objects with more distinct keys is stored as JSON text

# A kind is a type's name, a list of its items' kind, a dict of each key's kind, or None until a value is seen.
Kind = Any


def _widened(kind: Kind, value: Any) -> Kind:
    """Widen a kind so that it holds `value` too. Text holds anything."""
    if value is None or kind == _TEXT:
        return kind
    if isinstance(value, list | tuple) and isinstance(kind, list | None):
        item = kind[0] if kind else None
        for part in value:
            item = _widened(item, part)
        return [item]
    if isinstance(value, dict) and isinstance(kind, dict | None):
        kind = kind or {}
        for key, part in value.items():
            kind[key] = _widened(kind.get(key), part)
        return kind if len(kind) <= _MAX_KEYS else _TEXT
    own = _SCALARS.get(type(value), _TEXT)
    if own == "BIGINT" and abs(value) > 2**53:
        own = "INT64" if abs(value) < 2**63 else _TEXT  # INT64 is a BIGINT that must not widen to DOUBLE
    if kind in (None, own):
        return own
    pair = {own, str(kind)}
    for narrow, wide in (("BIGINT", "DOUBLE"), ("BIGINT", "INT64"), ("DATE", "TIMESTAMP")):
        if pair == {narrow, wide}:
            return wide
    return _TEXT


def _type_of(kind: Kind) -> str:
    if isinstance(kind, list):
        return f"{_type_of(kind[0])}[]"
    if isinstance(kind, dict):
        if not kind or "" in kind or len({str(key).lower() for key in kind}) < len(kind):
            return _TEXT
        return "STRUCT(" + ", ".join(f"{_identifier(str(key))} {_type_of(part)}" for key, part in kind.items()) + ")"
    return kind or _TEXT


def _identifier(name: str) -> str:
    return quoted(name.replace("\0", ""))


def _as_text(value: Any) -> str:
    return "".join(f"\\x{byte:02X}" for byte in value) if isinstance(value, bytes) else str(value)


def write(table: OutputTable, file: BinaryIO) -> None:
    import duckdb

    keys, encode = [f"c{i}" for i in range(len(table.columns))], json.JSONEncoder(ensure_ascii=False, default=_as_text)
    kinds: dict[int, Kind] = {i: None for i, kind in enumerate(table.columns.values()) if kind is None}
    with scratch_folder() as folder:
        # JSON lines are the only way to pass nested values to DuckDB without a further library.
        longest, nested = 0, set[int]()
        with (folder / "rows.jsonl").open("wb") as lines:
            for row in (row for batch in table.batches for row in batch):
                for i, kind in kinds.items():
                    kinds[i] = _widened(kind, row[i])
                nested.update(i for i, value in enumerate(row) if isinstance(value, list | tuple | dict))
                line = encode.encode(dict(zip(keys, row, strict=True))).encode(errors="replace")
                longest = max(longest, lines.write(line + b"\n"))
        types = [kind or _type_of(kinds[i]) for i, kind in enumerate(table.columns.values())]
        # Other values are read as text and then cast, which is exact.
        stored = {key: types[i] if i in nested else _TEXT for i, key in enumerate(keys)}
        names = (_identifier(name or "column") for name in table.columns)
        columns = ", ".join(f"{key}::{kind} AS {name}" for key, kind, name in zip(keys, types, names, strict=True))
        source = "read_json(?, format = 'newline_delimited', columns = ?, maximum_object_size = ?)"
        try:
            with duckdb.connect(config=OFFLINE | {"temp_directory": str(folder / "spilled")}) as database:
                database.execute("SET enable_progress_bar = false")
                arguments = [str(folder / "rows.jsonl"), stored, max(2 * longest, 1 << 24)]
                path = folder / "answers.parquet"
                target = str(path).replace("'", "''")
                database.execute(f"COPY (SELECT {columns} FROM {source}) TO '{target}' (FORMAT parquet)", arguments)
        except duckdb.Error as error:
            reason = str(error).partition("\n")[0]
            raise InputError(f"The answers cannot be written as Parquet ({reason}). Write .jsonl.") from None
        with path.open("rb") as finished:
            shutil.copyfileobj(finished, file)
