"""Parquet files, read through DuckDB."""

import json
import re
from collections.abc import Iterator
from typing import Any

from fewlabel.errors import InputError
from fewlabel.io.readers import objects
from fewlabel.io.readers.files import Source
from fewlabel.io.readers.options import ReadOptions
from fewlabel.io.readers.records import Object, Reading
from fewlabel.io.scratch import scratch_folder

OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}  # for DuckDB
_ROWS_PER_FETCH = 1000
_TIMES = re.compile(r"^(DATE|TIME|INTERVAL|DECIMAL)|WITH TIME ZONE")


def fits(source: Source) -> bool:
    return source.start.startswith(b"PAR1\x15")


def label_names(features: dict[str, Any]) -> dict[str, list[str]]:
    """The names of each column's labels. Hugging Face's datasets store labels as numbers, with the names apart."""

    def lists_in(kind: Any) -> list[list[str]]:
        if isinstance(kind, dict) and isinstance(kind.get("names"), list):
            return [list(map(str, kind["names"]))]
        parts = kind.values() if isinstance(kind, dict) else kind if isinstance(kind, list) else ()
        return [names for part in parts for names in lists_in(part)]

    return {key: found[0] for key, kind in features.items() if len(found := lists_in(kind)) == 1}


def _stored_names(metadata: list[tuple[bytes]]) -> dict[str, list[str]]:
    try:
        return label_names(json.loads(metadata[0][0])["info"]["features"])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def _items(source: Source, names: dict[str, list[str]], types: dict[str, str]) -> Iterator[objects.Item]:
    """Yield the rows. `names` and `types` are filled in before the first one."""
    import duckdb

    # DuckDB reads a copy, since the source may be a pipe, be compressed, or have a name that looks like a glob.
    with scratch_folder() as folder, duckdb.connect(config=OFFLINE) as database:
        with (path := folder / "data.parquet").open("wb") as file:
            file.writelines(source.chunks())
        try:
            query = "SELECT value FROM parquet_kv_metadata(?) WHERE key = 'huggingface'"
            names.update(_stored_names(database.execute(query, [str(path)]).fetchall()))
            table = database.read_parquet(str(path))
            types.update(zip(table.columns, map(str, table.types), strict=True))
            # Times and decimals are cast to text, which needs no further library and can be written as JSON.
            casts = ("::VARCHAR" if _TIMES.search(str(kind)) else "" for kind in table.types)
            columns = ", ".join(f"#{number}{cast}" for number, cast in enumerate(casts, 1))
            keys, result = table.columns, database.execute(f"SELECT {columns} FROM read_parquet(?)", [str(path)])
            number = 0
            while rows := result.fetchmany(_ROWS_PER_FETCH):
                for row in rows:
                    number += 1
                    yield f"{source.name}, row {number}", Object(dict(zip(keys, row, strict=True)), None)
        except (duckdb.Error, UnicodeError) as error:
            reason = str(error).partition("\n")[0].replace(str(path), source.name)
            raise InputError(f"{source.name}: is not a whole Parquet file ({reason}). Export it again.") from None


def read(source: Source, options: ReadOptions) -> Reading:
    names: dict[str, list[str]] = {}
    types: dict[str, str] = {}
    reading = objects.read(_items(source, names, types), _ROWS_PER_FETCH, "Parquet", source.name, options, names)
    reading.types = types
    return reading
