"""Reading a page as a browser would."""

from html.parser import HTMLParser

# Text that would be markup, a template, or another direction, if it were not kept as text.
HOSTILE = ["<script>alert(1)</script>", '"><img/src=x>', "</svg></style>&amp;", "{{7*7}}", "שלום", "東京都", "$x$`y`"]

_ELEMENTS = {
    *("html", "head", "meta", "title", "style", "body", "div", "header", "section", "h1", "h2", "p", "span", "bdi"),
    *("code", "strong", "small", "i", "mark", "table", "thead", "tbody", "tr", "th", "td", "dl", "dt", "dd"),
    *("details", "summary", "figure", "figcaption", "svg", "g", "path", "text", "rect", "line", "circle"),
    *("polyline", "polygon"),
}


class Parsed(HTMLParser):
    """Fails on any element, handler or link that the product never writes, and on a tag left open."""

    def __init__(self, html):
        super().__init__()
        self.open, self.texts, self.tags = [], [], []
        self.feed(html)
        assert not self.open

    def handle_starttag(self, tag, attributes):
        assert tag in _ELEMENTS
        for name, _ in attributes:
            assert not name.startswith("on")
            assert name not in ("src", "href")
        self.tags.append(tag)
        self.open += [tag] * (tag != "meta")

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        if "style" in self.open:
            assert "url(" not in data
        else:
            self.texts.append((tuple(self.open), data))

    @property
    def text(self):
        return " ".join(" ".join(data for _, data in self.texts).split())

    def within(self, tag):
        """The texts whose own element is of this kind."""
        return [data for path, data in self.texts if path[-1:] == (tag,)]

    def listed(self, title):
        """The words that a section lists under each label."""
        lists, inside = {}, False
        for path, data in self.texts:
            if path[-1:] == ("h2",):
                inside = data.startswith(title)
            elif inside and "dt" in path and data.strip():
                lists[data] = []
            elif inside and "dd" in path and path[-1] == "bdi":
                lists[next(reversed(lists))].append(data)
        return lists

    def section(self, title):
        """The text from that heading to the next."""
        parts = ["\0" + data if path[-1:] == ("h2",) else data for path, data in self.texts]
        return next(" ".join(part.split()) for part in " ".join(parts).split("\0") if part.startswith(title))
