"""What the parts share: the folders, the way of timing, and the tables."""

import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.tagger.data import print_head, print_row
from benchmarks.timing import run, timed

_MAX_RUNS = 9


class Bench(NamedTuple):
    data: Path
    folder: Path  # for this part's own files
    quick: bool

    def some(self, items: list, least: int = 50) -> list:
        """All of them, or for a trial, an even twentieth."""
        return items[:: max(min(20, len(items) // least), 1)] if self.quick else items

    def seconds(self, work: Callable, fresh: Callable | None = None, patience: float = 0.7) -> float:
        """The median of as many runs as start within `patience` seconds. `fresh` makes each its argument, untimed."""
        times: list[float] = []
        while not times or (sum(times) < (0.05 if self.quick else patience) and len(times) < _MAX_RUNS):
            times.append(timed(work, *([fresh()] if fresh else []))[0])
        return statistics.median(times)

    def process(self, *arguments: object, patience: float = 0.7) -> float:
        """Python with these arguments, from its start to its exit. Runs that had to compile do not count."""
        for _ in range(2):
            with (log := self.folder / "log").open("w") as file:
                seconds = self.seconds(partial(run, *arguments, stderr=file), patience=patience)
            if "Compiling" not in log.read_text():
                break
        return seconds

    def command(self, *arguments: object, patience: float = 0.7) -> float:
        return self.process("-m", "fewlabel", *arguments, patience=patience)

    def peer(self, *arguments: object) -> float:
        return self.process("-m", "benchmarks.speed.peer", *arguments)

    def lines(self, name: str, lines: list[str]) -> Path:
        (path := self.folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return path


def figure(value: float) -> str:
    """Two significant digits, or the whole number."""
    return f"{value:,.0f}" if value >= 9.95 else f"{value:#.2g}"


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 0.1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{figure(seconds * scale)} {unit}"


def cell(ours: float, *peers: float) -> str:
    """Our time, and how many times as fast as each peer that is."""
    ratios = ", ".join(f"{figure(peer / ours)}×" for peer in peers)
    return f"{duration(ours)} ({ratios})" if peers else duration(ours)


def print_columns(title: str, columns: dict[str, dict[str, str]]) -> None:
    """A table from its columns, which each map the rows' names to cells."""
    print_head(title, *columns)
    for row in next(iter(columns.values())):
        print_row(row, *(column[row] for column in columns.values()))
