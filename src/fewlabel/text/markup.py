"""Markup stripping: HTML, Markdown and the margins of quoted mail, by regular expressions.

Every pattern starts with a fixed character, which makes the search fast. None backtracks, and each gives up at the
next place where it could start again, so time is linear on any input. None matches a NUL, which separates texts.
They need `regex`, because before Python 3.11.5, `re` mismatches a possessive group.
"""

import html
import html.entities
from collections.abc import Collection, Iterator

import regex

from fewlabel.kernels.lines import SURE_WRAP
from fewlabel.text.rewriting import Edit, Rewrite

KINDS = ("html", "quotes", "markdown")
_MAX_PHRASE = 80  # characters

_BLOCK_NAMES = """address article aside blockquote body button caption center dd details div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 head header hr html legend li main nav ol option p pre section select summary
    table tbody td textarea tfoot th thead title tr ul"""
_INLINE_NAMES = (
    "a abbr b bdi bdo big cite code del dfn em font i ins kbd mark q s samp small span strike strong tt u wbr"
)
_OTHER_NAMES = "br iframe img input label link meta noscript path script source style sub sup svg time var video"
_BLOCKS, _INLINE = frozenset(_BLOCK_NAMES.split()), frozenset(_INLINE_NAMES.split())
_ELEMENTS = _BLOCKS | _INLINE | frozenset(_OTHER_NAMES.split())
_TAG = regex.compile(
    r"""<(?:
        !--(?:[^<\-\0]++|(?!<!--|-->)[<-])*+-->
      | (?P<hidden>script|style)\b[^<>\0]*+>(?:[^<\0]++|<(?!/?(?:script|style)\b))*+</(?P=hidden)\s*+>
      | (?:!doctype|\?xml)[^<>\0]*+>
      | (?P<closes>/)?(?P<name>[a-z][a-z0-9]*+(?:[:-][a-z][a-z0-9]*+)*+)
        (?P<attributes>(?:\s(?:[^<>"\0]++|"[^"<\0]*+")*+)?/?)>
    )""",
    regex.VERBOSE | regex.IGNORECASE | regex.ASCII,
)
_QUOTED_VALUE = regex.compile(r"=\s?[\"']")
_NEXT_CLOSING = regex.compile(r"[^<\0]*+</([\w:-]++)>")
_ENTITY = regex.compile(r"&(?:amp;)?(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});")

_MARGIN = regex.compile(r"\n(?:[ \t]{0,4}+>)++ ?")
_NO_MARGIN = regex.compile(r"\n[ \t]*+>[\d=:_<.]")  # as in >5 or >_<
_VISIBLE = r"[^\s\x1f]"  # the latter is SURE_WRAP, which stands for a line end


def _emphasis(mark: str, not_before: str, not_after: str) -> regex.Pattern[str]:
    """One to three marks around a text. The two patterns say what must not stand before and after the marks."""
    opening = rf"{mark}(?<!{not_before}{mark})(?<!{not_before}{mark}{mark})(?P<more>{mark}{{0,2}}+)(?={_VISIBLE})"
    closing = rf"(?<={_VISIBLE}){mark}(?P=more)(?!{not_after})"
    return regex.compile(rf"{opening}(?P<text>(?:[^{mark}\n\0]++|\n(?!\n))++){closing}")


_ADDRESS = r"""\((?!\d*+\))(?:[^()\s\0]++|\([^()\s\0]*+\))++(?:\s"[^"(\0]*+")?\)"""
_STARS = _emphasis(r"\*", "[0-9A-Za-z]", "[0-9]")
# The character that a pattern needs, and the pattern. All of a match but its `text` is markup.
_MARKDOWN = (
    ("]", regex.compile(rf"!\[(?P<text>[^\[\]\0]*+)\]{_ADDRESS}")),
    ("]", regex.compile(rf"\[(?<![0-9A-Za-z_]\[)(?P<text>[^\[\]\0]++)\]{_ADDRESS}")),
    ("]", regex.compile(r"\[(?<![\w\]]\[)(?P<text>\**+[^\W\d][^\[\]\0]++)\]\[[\w -]*+\]")),
    ("*", _STARS),
    ("*", _STARS),  # emphasis within emphasis
    ("_", _emphasis("_", r"\w", r"\w")),
    ("~", _emphasis("~", r"\w", r"\w")),
    ("`", _emphasis("`", r"\w", r"\d")),
    ("<", regex.compile(r"<(?P<text>https?://[^<>\s\0]++)>")),
)
_LOOKS_LIKE_MARKDOWN = regex.compile(r"__[a-z]++__|[\W_]++|~[^~].*+", regex.DOTALL)  # __init__, *.* and ~5~
_HEADING = regex.compile(r"\n(?!# ++\d++(?![.)]))(#{1,6}+[ \t]++)(?![a-z])[^\n\0]++(?=\n)")  # but not # 5 Elm St


def _is_tag(match: regex.Match[str]) -> bool:
    """Whether this is markup, unlike the middle of `a<b and c>d`, `List<String>` or `<unknown>`."""
    name, attributes = match["name"], match["attributes"]
    if name is None or _QUOTED_VALUE.search(attributes):
        return True
    if words := attributes.strip("/").split():
        n_bare = sum("=" not in word for word in words)  # as in <td nowrap>
        return name.lower() in _ELEMENTS and n_bare <= (len(name) > 1)
    if match["closes"] or "/" in attributes or ":" in name:
        return True
    if name in _ELEMENTS or (name.isupper() and name.lower() in _ELEMENTS):
        return True
    closing = _NEXT_CLOSING.match(match.string, match.end())
    return bool(closing and closing[1] == name)


def _wraps(text: str, begin: int, end: int) -> Iterator[Edit]:
    """Mark the line ends within a link or an emphasis, which can only be wraps."""
    is_phrase = end - begin < _MAX_PHRASE and text.find("\0", begin, end) < 0
    while is_phrase and (begin := text.find("\n", begin, end) + 1):
        yield begin - 1, begin - 1, chr(SURE_WRAP)


def _tags(text: str) -> Iterator[Edit]:
    """A block's tags become an empty line, and those within a line become nothing, unless two elements touch."""
    closed_at = opened_at = -1
    for match in filter(_is_tag, _TAG.finditer(text)):
        (begin, end), name = match.span(), (match["name"] or "").lower()
        if match["closes"] and name in _INLINE and opened_at > 0:
            yield from _wraps(text, opened_at, begin)
        if name in _BLOCKS:
            yield begin, end, "\n\n"
        elif name == "br":
            end += text[end] == "\n"
            yield begin, end, "\n"
        else:
            touches = begin == closed_at and not match["closes"]
            yield begin, end, "" if name in _INLINE and not touches else " "
        closed_at, opened_at = (end, -1) if match["closes"] else (-1, end)


def _character(match: regex.Match[str]) -> str:
    """Text that was escaped twice is common enough to be undone too."""
    name = match[0][1:].removeprefix("amp;") or "amp;"
    return html.unescape(f"&{name}") if name[0] == "#" else html.entities.html5.get(name, match[0])


def _margins(text: str) -> Iterator[Edit]:
    last_end = -1
    for match in _MARGIN.finditer(text):
        begin, end = match.span()
        follows_quote = last_end >= 0 and text.rfind("\n", last_end, begin) < 0
        if follows_quote or not _NO_MARGIN.match(text, begin):
            yield begin + 1, end, ""
            last_end = end


def _marks(pattern: regex.Pattern[str], text: str) -> Iterator[Edit]:
    for match in pattern.finditer(text):
        if not _LOOKS_LIKE_MARKDOWN.fullmatch(match[0]):
            yield match.start(), match.start("text"), ""
            yield from _wraps(text, *match.span("text"))
            yield match.end("text"), match.end(), ""


def _headings(text: str) -> Iterator[Edit]:
    """A heading becomes a paragraph."""
    for match in _HEADING.finditer(text):
        yield match.start(1), match.end(1), "\n"
        yield match.end(), match.end(), "\n"


def strip_markup(rewrite: Rewrite, kinds: Collection[str] = KINDS) -> None:
    """Take out those kinds of markup. The text starts and ends with a line feed."""
    if "html" in kinds and "<" in rewrite.text:
        rewrite.edit(_tags(rewrite.text))
    if "html" in kinds and "&" in rewrite.text:
        rewrite.substitute(_ENTITY, _character)
    if "quotes" in kinds and ">" in rewrite.text:
        rewrite.edit(_margins(rewrite.text))
    if "markdown" in kinds:
        for needed, pattern in _MARKDOWN:
            if needed in rewrite.text:
                rewrite.edit(_marks(pattern, rewrite.text))
        if "#" in rewrite.text:
            rewrite.edit(_headings(rewrite.text))
