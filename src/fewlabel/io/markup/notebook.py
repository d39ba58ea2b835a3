"""Showing results in a notebook. The templates are loaded only once something is shown."""

from typing import Any

from fewlabel.io.markup.blocks import Text

MAX_SHOWN = 20


def html(*blocks: Any) -> str:
    from fewlabel.io.markup.render import fragment

    return fragment(blocks)


class Shown(list):
    """A list that a notebook shows as HTML, with the help of its `source`. It pickles as a plain list."""

    __slots__ = ("source",)
    source: Any

    def blocks(self) -> list[Any]:
        raise NotImplementedError

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (), None, iter(self)

    def _repr_html_(self) -> str | None:
        """Code that copies a list by calling its type loses `source`. Such a copy is shown as a plain list."""
        return html(*self.blocks()) if hasattr(self, "source") else None


def the_rest(n_items: int) -> list[Text]:
    return [Text(f"and {n_items - MAX_SHOWN:,} more", "note")] if n_items > MAX_SHOWN else []
