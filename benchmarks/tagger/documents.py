"""The tagger's F1 on conll2003's documents as running text: plain, hard-wrapped, quoted, in HTML and in Markdown."""

import html
import logging
import re
from collections.abc import Callable
from pathlib import Path

import fewlabel
from benchmarks.tagger.accuracy import fit
from benchmarks.tagger.data import arguments, print_head, print_row, read

# While a document is laid out, private-use characters stand around each entity. The first one tells its type.
OPENERS, CLOSER = dict(zip("\ue000\ue001\ue002\ue003", ("PER", "LOC", "ORG", "MISC"), strict=True)), "\ue004"
ENTITY, EDGE = re.compile("[\ue000-\ue003][^\ue004]*\ue004"), re.compile("[\ue000-\ue004]")
SPACE_TOO_MANY = re.compile(r" (?=[.,;:!?%)]+(?: |$)|'s\b|n't\b|' )|(?<=[($]) ")


def sentence(rows: list[list[str]]) -> str:
    """A sentence's rows as they would be typed."""
    openers, tags = {kind: mark for mark, kind in OPENERS.items()}, [row[-1] for row in rows]
    words = [
        (openers[tag[2:]] if tag[0] == "B" else "") + row[0] + (CLOSER if tag != "O" and after[0] != "I" else "")
        for row, tag, after in zip(rows, tags, [*tags[1:], "O"], strict=True)
    ]
    return re.sub(r'" (.*?) "', r'"\1"', SPACE_TOO_MANY.sub("", " ".join(words)))


def documents(path: Path) -> list[list[str]]:
    """Each document's sentences."""
    parts = filter(None, map(str.strip, re.split("-DOCSTART-.*", path.read_text(encoding="utf-8"))))
    return [[sentence([*map(str.split, s.split("\n"))]) for s in part.split("\n\n")] for part in parts]


def plain(sentences: list[str]) -> str:
    """Sentences run on. Headlines and the rows of tables, which have no full stop, end their lines."""
    return "".join(s + (" " if s.rstrip('")').endswith((".", "?", "!")) else "\n") for s in sentences).strip()


def wrapped(text: str, width: int = 72) -> str:
    lines = []
    for paragraph in text.split("\n"):
        first, *others = paragraph.split(" ")
        lines.append(first)
        for word in others:
            if len(EDGE.sub("", f"{lines[-1]} {word}")) > width:
                lines.append(word)
            else:
                lines[-1] += f" {word}"
    return "\n".join(lines)


def quoted(text: str) -> str:
    return "> " + wrapped(text).replace("\n", "\n> ")


def in_html(text: str, entity: str = r"\g<0>") -> str:
    return "\n".join(f"<p>{line}</p>" for line in ENTITY.sub(entity, html.escape(text)).split("\n"))


def in_markdown(text: str, entity: str) -> str:
    return "# " + ENTITY.sub(entity, text).replace("\n", "\n\n")


LINK = "https://example.org/wiki/Some_page"
LAYOUTS: dict[str, Callable[[str], str]] = {
    "Plain text": str,
    "Wrapped at 72 characters": wrapped,
    "Wrapped at 40": lambda text: wrapped(text, 40),
    "Wrapped and quoted": quoted,
    "HTML": in_html,
    "HTML, each entity in bold": lambda text: in_html(text, r"<b>\g<0></b>"),
    "HTML, each entity a link, wrapped": lambda text: wrapped(in_html(text, rf'<a href="{LINK}">\g<0></a>')),
    "Markdown, each entity in bold": lambda text: in_markdown(text, r"**\g<0>**"),
    "Markdown, each entity a link": lambda text: in_markdown(text, rf"[\g<0>]({LINK})"),
    "Markdown, in bold, wrapped and quoted": lambda text: quoted(in_markdown(text, r"**\g<0>**")),
}


def score(tagger: fewlabel.Tagger, texts: list[str]) -> float:
    """F1 in percent. A span counts only if its type and both offsets are right."""
    gold = {
        (i, match.start() - 2 * n, match.end() - 2 * n - 2, OPENERS[match[0][0]])
        for i, text in enumerate(texts)
        for n, match in enumerate(ENTITY.finditer(text))
    }
    answers = tagger.predict_spans([EDGE.sub("", text) for text in texts])
    found = {(i, span.start, span.end, span.label) for i, spans in enumerate(answers) for span in spans}
    return 200 * len(gold & found) / (len(gold) + len(found))


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    parser.add_argument("--model", type=Path, help="a saved tagger, instead of the default model with the news")
    options = parser.parse_args()
    logging.disable(logging.WARNING)  # notes on the set's own inconsistencies
    data = options.data
    tagger = fewlabel.load(options.model) if options.model else fit(data, read(data, "conll2003", "train"), ["news"])
    texts = [*map(plain, documents(data / "tagging" / "conll2003" / f"{options.part}.txt"))]
    scores = {name: score(tagger, [*map(layout, texts)]) for name, layout in LAYOUTS.items()}
    print_head(f"conll2003's {options.part} documents", "F1", "Loss")
    for name, f1 in scores.items():
        print_row(name, f"{f1:.2f}", f"{scores['Plain text'] - f1:.2f}")
