"""How results show in a notebook. Nothing here loads the templates until something is shown."""

from typing import Any

from fewlabel.io.markup.blocks import Text

MAX_SHOWN = 20


def html(*blocks: Any) -> str:
    from fewlabel.io.markup.render import fragment

    return fragment(blocks)


class Shown(list):
    """An ordinary list, to programs and to pickle, that a notebook shows with the help of its `source`."""

    __slots__ = ("source",)
    source: Any

    def blocks(self) -> list[Any]:
        raise NotImplementedError

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (), None, iter(self)

    def _repr_html_(self) -> str | None:
        """Helpers that copy a list by calling its type leave the source behind, and the copy shows as any list."""
        return html(*self.blocks()) if hasattr(self, "source") else None


def the_rest(n_items: int) -> list[Text]:
    return [Text(f"and {n_items - MAX_SHOWN:,} more", "note")] if n_items > MAX_SHOWN else []
