"""Progress on standard error: bars on a terminal, and an occasional line anywhere else."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from fewlabel import progress
from fewlabel.io.writers.terminal import as_line

_QUIET_SECONDS = 0.5  # work that ends sooner shows nothing, and does not wait for Rich to load
_SECONDS_BETWEEN_LINES = 5.0


def _amount(value: float) -> str:
    size, prefix = next((pair for pair in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if value >= pair[0]), (1, ""))
    return f"{value / size:.3g}{prefix}"


@dataclass(eq=False)
class _Task:
    description: str
    total: float | None
    unit: str
    done: float = 0
    started: float = field(default_factory=time.monotonic)

    def advance(self, amount: float) -> None:
        self.done += amount

    def pace(self) -> str:
        rate = self.done / max(time.monotonic() - self.started, 1e-3)
        if not rate:
            return "starting"
        if not self.total:
            return f"{_amount(self.done)} {self.unit}, {_amount(rate)} {self.unit}/s"
        minutes, seconds = divmod(round(max(self.total - self.done, 0) / rate), 60)
        return f"{self.done / self.total:.0%}, {_amount(rate)} {self.unit}/s, {minutes}:{seconds:02} left"


def _draw_bars(tasks: list[_Task], finished: threading.Event) -> None:
    from rich.console import Console
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table

    def bars() -> Any:
        table = Table.grid(padding=(0, 2))
        for task in list(tasks):
            table.add_row(task.description.ljust(21), ProgressBar(task.total, task.done, 18), task.pace())
        return table

    with Live(
        console=Console(stderr=True, markup=False, emoji=False),
        get_renderable=bars,
        transient=True,
        redirect_stdout=False,
    ):
        finished.wait()


def _print_lines(tasks: list[_Task], finished: threading.Event) -> None:
    """A log gets lines only for long work, and only while there is a rate and a time left to tell."""
    while not finished.wait(_SECONDS_BETWEEN_LINES):
        for task in tasks[:1]:
            if task.done and task.done != task.total:
                print(f"{task.description}: {task.pace()}", file=sys.stderr)


@contextmanager
def show_progress() -> Iterator[None]:
    """Show the progress of the work done inside this block, with its rate and the time left."""
    tasks: list[_Task] = []
    finished = threading.Event()

    @contextmanager
    def display(description: str, total: float | None, unit: str) -> Iterator[progress.Advance]:
        tasks.append(task := _Task(as_line(description), total, unit))
        try:
            yield task.advance
        finally:
            tasks.remove(task)

    def show() -> None:
        if not finished.wait(_QUIET_SECONDS):
            (_draw_bars if sys.stderr.isatty() else _print_lines)(tasks, finished)

    (thread := threading.Thread(target=show, daemon=True)).start()
    try:
        with progress.shown_by(display):
            yield
    finally:
        finished.set()
        thread.join()
