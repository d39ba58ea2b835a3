"""Progress reporting. The library only reports its progress, and a display shows it if one is set."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[float], None]
Display = Callable[[str, float | None, str], AbstractContextManager[Advance]]


def silent(description: str, total: float | None, unit: str) -> AbstractContextManager[Advance]:
    return nullcontext(lambda amount: None)


_display: ContextVar[Display] = ContextVar("display", default=silent)


def task(description: str, total: float | None, unit: str) -> AbstractContextManager[Advance]:
    """Open a step of work. Call the function that it yields, from any thread, with each amount done."""
    return _display.get()(description, total, unit)


@contextmanager
def shown_by(display: Display) -> Iterator[None]:
    """Send the tasks that this thread opens to `display`."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)
