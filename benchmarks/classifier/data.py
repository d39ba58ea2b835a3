"""The collections and fixed splits under `classification/` in the data folder, and printing tables."""

import argparse
import functools
import json
from pathlib import Path

from fewlabel.io.readers.files import read_text


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds classification/")
    return parser


def _read(data, name):
    path = data / "classification" / name
    return read_text(path if path.exists() else f"{path}.xz", "utf-8")


@functools.cache
def collection(data, name):
    """Each document as a dict with `id`, `text`, `label` and perhaps `domain`."""
    return [json.loads(line) for line in _read(data, f"{name}.jsonl").split("\n") if line]


@functools.cache
def split(data, name):
    return json.loads(_read(data, f"splits/{name}.json"))


def print_row(*cells):
    print("|", " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def print_header(title, *columns):
    print(f"\n### {title}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))
