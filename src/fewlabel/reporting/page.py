"""The base class of a report and a comparison, which are both HTML pages."""

from collections.abc import Callable, Sequence
from typing import Any

from fewlabel.io.atomic import atomic_writer
from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.markup import render
from fewlabel.io.markup.blocks import Folded
from fewlabel.io.readers.files import PathLike

_ITEMS_SHOWN = 15


class Page:
    title: str

    def blocks(self) -> Sequence[Any]:
        raise NotImplementedError

    def html(self) -> str:
        """One self-contained page, which needs no script and no network."""
        return render.page(self.title, self.blocks())

    def save(self, path: PathLike) -> None:
        """Write the page."""
        content = self.html().encode()
        with atomic_writer(path) as file:
            file.write(content)

    def _repr_html_(self) -> str:
        return render.fragment(self.blocks())


def partly_folded(items: Sequence[Any], block_of: Callable[[Sequence[Any]], Any]) -> list[Any]:
    """Show the first items of a long list, and fold the rest away."""
    if len(items) <= 1.5 * _ITEMS_SHOWN:
        return [block_of(items)]
    rest = items[_ITEMS_SHOWN:]
    return [block_of(items[:_ITEMS_SHOWN]), Folded(f"{len(rest):,} more", [block_of(rest)])]


def caption_of(test: LabelledData) -> str:
    return f"Test data: {test.short_name}" if test.is_read else "Test data"


def counted(n: float, plural: str) -> str:
    return f"{round(n):,} {plural.removesuffix('s') if round(n) == 1 else plural}"
