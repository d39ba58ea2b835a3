"""Rendering blocks with Jinja, as HTML that needs no script and no network."""

import functools
import re
from collections.abc import Sequence
from typing import Any

import jinja2
from markupsafe import Markup, escape

from fewlabel.io.markup.blocks import shortened

# HTML may not hold control characters or surrogates, and a direction override could disguise a text.
_UNPRINTABLE = re.compile("[\0-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff\u202d\u202e]")


def _with_code(text: str) -> Markup:
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("fewlabel.io.markup", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"with_code": _with_code, "shortened": shortened, "kind": lambda b: type(b).__name__}
    return environment


def _render(template: str, **values: Any) -> str:
    return _UNPRINTABLE.sub("\ufffd", _environment().get_template(template).render(values))


def fragment(blocks: Sequence[Any]) -> str:
    """Render blocks for a notebook, as one element whose styles affect nothing outside it."""
    return _render("blocks.html.j2", blocks=blocks)


def page(title: str, blocks: Sequence[Any]) -> str:
    return _render("page.html.j2", title=title, blocks=blocks)
