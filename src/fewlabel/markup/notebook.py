"""How results show in a notebook. Nothing here loads the templates until something is shown."""

from collections.abc import Callable, Sequence
from typing import Any

from fewlabel.markup.blocks import Quote, Text, pieces_of

MOST_SHOWN = 20


def html(*blocks: Any) -> str:
    from fewlabel.markup.render import fragment

    return fragment(blocks)


class Shown(list):
    """An ordinary list, to programs and to pickle, that a notebook shows as `view(self, source)`."""

    __slots__ = ("source", "view")
    source: Any
    view: Callable[[Any, Any], list[Any]]

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (), None, iter(self)

    def _repr_html_(self) -> str:
        return html(*self.view(self, self.source))


def shown(items: list[Any], view: Callable[[Any, Any], list[Any]], source: Any) -> Any:
    result = Shown(items)
    result.view, result.source = view, source
    return result


def highlighted(text: str, spans: Sequence[Sequence[Any]]) -> Quote:
    """`spans` are (start, end, label)."""
    return Quote([("", pieces_of(text, ((start, end, label, "") for start, end, label in spans)))])


def the_rest(n_items: int) -> list[Text]:
    return [Text(f"and {n_items - MOST_SHOWN:,} more", "note")] if n_items > MOST_SHOWN else []
