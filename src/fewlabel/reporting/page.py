"""What a report and a comparison share: each is a page."""

from collections.abc import Sequence
from typing import Any

from fewlabel.markup import render
from fewlabel.modelfile.atomic import atomic_writer
from fewlabel.readers.files import PathLike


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


def counted(n: float, plural: str) -> str:
    return f"{round(n):,} {plural.removesuffix('s') if round(n) == 1 else plural}"
