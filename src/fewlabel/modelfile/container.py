"""The model file: a safetensors file whose metadata holds a version, a checksum and a JSON header."""

import json
import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
import xxhash

from fewlabel.errors import ModelFileError
from fewlabel.io.atomic import atomic_writer

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FORMAT_VERSION = 3
# Quantised weights have few distinct values but no repeated runs, so looking for short matches only costs bits.
_PACKING: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.min_match: 7,
    zstd.CompressionParameter.hash_log: 8,
}
_MAX_UNPACKED_BYTES = 1 << 31
_DTYPES = {f"{kind.upper()}{8 * size}": f"<{kind}{size}" for kind in "iuf" for size in (1, 2, 4, 8)} | {"BOOL": "?"}


@dataclass(frozen=True)
class Stored:
    """A model as data. `header["task"]` says which kind of model it is."""

    header: dict[str, Any]
    arrays: dict[str, np.ndarray]
    is_packed: bool = False  # whether the arrays are compressed in the file


def check_version(version: int, name: str) -> None:
    if version > FORMAT_VERSION:
        raise ModelFileError(
            f"{name} has format version {version}, and this fewlabel reads up to {FORMAT_VERSION}. Upgrade fewlabel."
        )


def _checksum(header: str, arrays: dict[str, np.ndarray]) -> str:
    digest = xxhash.xxh3_128(header.encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.name} {list(array.shape)}".encode())
        digest.update(array.reshape(-1).view(np.uint8).data)
    return digest.hexdigest()


def write(path: str | os.PathLike[str], stored: Stored, scratch: bool = False) -> None:
    # safetensors would silently scramble an array that is not in C order.
    arrays = {name: np.ascontiguousarray(array) for name, array in stored.arrays.items()}
    header = json.dumps(stored.header, sort_keys=True)
    # There is only one metadata entry. Several are written in a random order, so equal models would differ as files.
    envelope = {"version": FORMAT_VERSION, "checksum": _checksum(header, arrays), "header": header}
    if stored.is_packed:
        envelope["packed"] = {name: (array.dtype.str, array.shape) for name, array in sorted(arrays.items())}
        arrays = {
            name: np.frombuffer(zstd.compress(array.tobytes(), options=_PACKING), np.uint8)
            for name, array in arrays.items()
        }
    with atomic_writer(path, scratch) as file:
        file.write(safetensors.numpy.save(arrays, {"fewlabel": json.dumps(envelope)}))


def _unpacked(packed: np.ndarray, dtype: np.dtype, shape: list[int]) -> np.ndarray:
    if not 0 <= (size := dtype.itemsize * math.prod(shape)) <= _MAX_UNPACKED_BYTES:
        raise ValueError("an array is too large")
    return np.frombuffer(bytearray(zstd.ZstdDecompressor().decompress(packed.data, size)), dtype).reshape(shape)


@contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[Stored]:
    """Read and verify a file. An error in building a model from it, inside the block, is reported as damage too."""
    if not Path(path).is_file():
        raise ModelFileError(f"{path}: no such model file. Check the path, or make one with `fewlabel train`.")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            envelope = json.loads(file.metadata()["fewlabel"])
            check_version(envelope["version"], f"{path}:")
            slices = {name: file.get_slice(name) for name in file.offset_keys()}
            arrays = {name: np.empty(part.get_shape(), _DTYPES[part.get_dtype()]) for name, part in slices.items()}
        # The arrays end the file, with no gaps. safetensors' own reading takes four times as long.
        with Path(path).open("rb") as data:
            data.seek(-sum(array.nbytes for array in arrays.values()), os.SEEK_END)
            for array in arrays.values():
                data.readinto(array.reshape(-1).view(np.uint8).data)
        for name, (dtype, shape) in envelope.get("packed", {}).items():
            arrays[name] = _unpacked(arrays[name], np.dtype(dtype), shape)
        if _checksum(envelope["header"], arrays) != envelope["checksum"]:
            raise ModelFileError(f"{path}: is damaged (its checksum is wrong). Copy it again, or retrain.")
        yield Stored(json.loads(envelope["header"]), arrays)
    except ModelFileError:
        raise
    except (
        safetensors.SafetensorError,
        zstd.ZstdError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RecursionError,
    ) as error:
        raise ModelFileError(
            f"{path}: is damaged, or is not a fewlabel model. Check the path, copy it again, or retrain."
        ) from error
