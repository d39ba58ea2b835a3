"""Line unwrapping: joining the lines of hard-wrapped text, but not headings, items or records."""

import re
from collections.abc import Iterator

import numpy as np

from fewlabel.kernels import lines as kernels
from fewlabel.kernels import words
from fewlabel.kernels.lines import BREAK, FEED, FIRST, LAST, N_FULL, NARROW_WRAP, VERDICT, WRAP
from fewlabel.kernels.segmentation import KEPT_LINE_END
from fewlabel.text.characters import character_table, code_points, string_of
from fewlabel.text.markup import strip_markup
from fewlabel.text.rewriting import Edit, Rewrite

_MARKS = np.zeros(0x10000, np.uint8)
_MARKS[code_points(".!?।؟。！？…")] = kernels.STOP
_MARKS[code_points("\"')]»」』）”’")] = kernels.CLOSER
_MARKS[code_points("-*+|–—·•‣⁃∙■□▪▶►○●◦★✓✔➢・\uf0b7")] = kernels.BULLET
_LONE_RETURN = re.compile(r"\r(?!\n)")
_SOFT_WRAP = re.compile(r"\xad[ \t\r]*+\n[ \t]*+(?=\w)")
_LETTERS = re.compile(r"\w{0,40}")
_NEARBY = 2000  # characters within which a word that a hyphen broke is looked for


def unify_line_ends(rewrite: Rewrite) -> None:
    """Make every line end a line feed, and join the words that were broken at a soft hyphen."""
    if "\r" in rewrite.text:
        rewrite.text = _LONE_RETURN.sub("\n", rewrite.text)
    if not rewrite.text.isascii():
        rewrite.text = rewrite.text.replace("\u2028", "\n").replace("\u2029", "\n")
        if "\xad" in rewrite.text:
            rewrite.substitute(_SOFT_WRAP, lambda _: "")


def judged_lines(rewrite: Rewrite) -> np.ndarray:
    """A row per line, with the columns that `fewlabel.kernels.lines` names. The text ends with a line feed."""
    points = code_points(rewrite.text)
    lines = np.empty((np.count_nonzero(points == ord("\n")), kernels.N_COLUMNS), np.int32)
    kernels.judge_line_ends(points, character_table(), _MARKS, points, np.empty(0, np.int64), lines)
    # Markup took up room if it was there when the lines were wrapped. Each paragraph gets the measure that fits best.
    feeds = rewrite.original(lines[:, FEED], lines[:, FEED] + 1)[0]
    if (feeds != lines[:, FEED]).any():
        in_source = np.empty_like(lines)
        kernels.judge_line_ends(points, character_table(), _MARKS, code_points(rewrite.source), feeds, in_source)
        gain = in_source[:, N_FULL] - lines[:, N_FULL]
        is_better = (gain > 0) | ((gain == 0) & (in_source[:, VERDICT] > lines[:, VERDICT]))
        lines[is_better, VERDICT] = in_source[is_better, VERDICT]
    return lines


def unwrap(rewrite: Rewrite, keeps_line_ends: bool) -> None:
    """Join wrapped lines. With `keeps_line_ends`, so are a paragraph's others, by a mark that becomes a token."""
    lines = judged_lines(rewrite)
    verdicts = lines[:, VERDICT]
    wraps = np.flatnonzero(verdicts >= (WRAP if keeps_line_ends else NARROW_WRAP))
    if not len(wraps) and not keeps_line_ends:
        return
    points = code_points(rewrite.text).copy()
    if keeps_line_ends:
        points[lines[verdicts >= BREAK, FEED]] = KEPT_LINE_END
    points[lines[wraps, FEED]] = ord(" ")
    rewrite.text = string_of(points)
    # No space belongs after a word's hyphen, or in a script that has none.
    begins, ends = lines[wraps, LAST], lines[wraps + 1, FIRST]
    kinds = character_table()[:, words.KIND]
    second_last, last, first = (kinds[points[at].clip(max=len(kinds) - 1)] for at in (begins - 2, begins - 1, ends))
    hyphenated = (points[begins - 1] == ord("-")) & (second_last >= words.DIGIT) & (first >= words.DIGIT)
    tight = hyphenated | ((last == words.UNSPACED) & (first == words.UNSPACED))
    rewrite.edit(_closed_gaps(rewrite.text, begins[tight].tolist(), ends[tight].tolist()))


def _closed_gaps(text: str, begins: list[int], ends: list[int]) -> Iterator[Edit]:
    """A hyphen goes too, if the same text spells the word without it nearby."""
    for begin, end in zip(begins, ends, strict=True):
        if text[begin - 1] == "-":
            before = text[max(begin - _NEARBY, 0) : begin - 1].rpartition("\0")[2]
            after = text[end : end + _NEARBY].partition("\0")[0]
            word = _LETTERS.findall(before[:-41:-1])[0][::-1] + _LETTERS.findall(after, 0, 40)[0]
            begin -= word in before or word in after
        yield begin, end, ""


def items(text: str) -> list[tuple[int, int]]:
    """The start and end of each line that is not blank, or of each run of lines that were wrapped."""
    rewrite = Rewrite(f"\n{text}\n")
    unify_line_ends(rewrite)
    strip_markup(rewrite, ["quotes"])
    lines = judged_lines(rewrite)
    closes = lines[:, VERDICT] < NARROW_WRAP
    begins, ends = lines[np.r_[True, closes[:-1]], FIRST], lines[closes, LAST]
    begins, ends = rewrite.original(begins[begins < ends], ends[begins < ends])
    return list(zip((begins - 1).tolist(), (ends - 1).tolist(), strict=True))
