"""The benchmark sets, from a folder that the user names, and one scorer for every system."""

import argparse
import random
from pathlib import Path
from typing import NamedTuple

from seqeval.metrics import accuracy_score, f1_score

from fewlabel import read_columns

TokenRows = list[list[str]]


class Split(NamedTuple):
    sentences: TokenRows
    tags: TokenRows


def arguments(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds tagging/ and raw/")
    return parser


def read(data: Path, name: str, part: str) -> Split:
    path = data / "tagging" / name / f"{part}.txt"
    sentences, tags = read_columns(path)
    if name == "ud-ewt":  # UPOS is the middle column
        column = (line.split(" ")[1] for line in path.read_text(encoding="utf-8").split("\n") if line)
        tags = [[next(column) for _ in row] for row in tags]
    return Split(sentences, tags)


def subset(split: Split, n: int | None) -> tuple[Split, TokenRows]:
    """The first n sentences after a fixed shuffle, and the others without their tags."""
    if n is None:
        return split, []
    order = list(range(len(split.sentences)))
    random.Random(0).shuffle(order)
    return Split(*([rows[i] for i in order[:n]] for rows in split)), [split.sentences[i] for i in order[n:]]


def score(system, test: Split) -> float:
    """Span F1, or accuracy for plain tags, in percent, by seqeval."""
    has_spans = any(tag.startswith("B-") for row in test.tags for tag in row)
    return 100 * (f1_score if has_spans else accuracy_score)(test.tags, system.predict(test.sentences))


def print_row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def print_head(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))
