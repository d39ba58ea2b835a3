"""Line unwrapping: telling the line ends that wrap a sentence from those that end a heading, an item or a record.

A line was probably wrapped if the next word would not have fitted on it. Its *reach* is its width with that word.
That says little in a list or a table, so a paragraph must first show that it is wrapped prose, mostly by lines that
start with a small letter. `docs/methods/tokenizer.md` gives the rules in words.
"""

import numpy as np

from fewlabel.kernels.compiler import helper, kernel, subroutine
from fewlabel.kernels.words import COMBINING, DIGIT, LETTER, MARK, SPACE, UNSPACED, kind_at, shape_at

# What a line end is. A BREAK ends a line within a paragraph of ordinary length, and END is any other that is no wrap.
END, BREAK, NARROW_WRAP, WRAP = range(4)
# Columns of `lines`. FIRST and LAST bound the line without its outer spaces, and FEED is the place of its line feed.
# N_FULL counts the lines of its paragraph that are full and go on in the next.
FIRST, LAST, FEED, VERDICT, N_FULL = range(5)
_WIDTH, _OPENING, _FIRST_WORD, _ENDING, _N_STOPS, _N_WORDS, _N_SMALL, N_COLUMNS = range(5, 13)
SURE_WRAP = ord("\x1f")  # stands before a line feed that markup shows to be a wrap
# Bits of `marks`.
STOP, CLOSER, BULLET = 1, 2, 4
# How a line opens. A BLANK line has no letter or digit, and a FIELD opens like `Subject: `.
_BLANK, _ITEM, _FIELD, _SMALL, _CASELESS, _OTHER = range(6)
# How a line ends: DANGLING with a comma, a hyphen or a short word in small letters; FIGURE with a digit or a colon, as
# in and above tables; SHORT_NAME like `Mr.`; STOPPED like any other sentence.
_DANGLING, _WORD, _MARKED, _FIGURE, _SHORT_NAME, _STOPPED = range(6)

_FEW_LINES, _MANY_LINES = 8, 50
_NARROW, _WIDE, _USUAL, _MAX_WIDTH = 30, 50, 100, 160  # characters
_LINE_FEED, _DOT, _COMMA, _COLON, _HYPHEN, _OPEN, _CLOSE, _OPEN_SQUARE, _CLOSE_SQUARE = map(ord, "\n.,:-()[]")
_QUOTE = ord(">")
_CAPITAL_SHAPE, _SMALL_SHAPE = map(ord, "Xx")


@helper
def _bits(text: np.ndarray, i: int, marks: np.ndarray) -> int:
    return marks[min(np.uintp(text[np.uintp(i)]), np.uintp(len(marks) - 1))]


@subroutine
def _opening(text: np.ndarray, first: int, end: int, characters: np.ndarray, marks: np.ndarray) -> int:
    """How a line opens, whose first word is `text[first:end]`."""
    final = text[end - 1]
    if _bits(text, first, marks) & BULLET and (end == first + 1 or text[first] > 0x2020):
        return _ITEM
    number = first + (text[first] == _OPEN or text[first] == _OPEN_SQUARE)
    if 2 <= end - number <= 3 and kind_at(text, number, characters) >= DIGIT:  # 12. or a) or [3]
        is_number = kind_at(text, number, characters) == kind_at(text, end - 2, characters) == DIGIT
        if (final == _DOT and is_number) or (final in (_CLOSE, _CLOSE_SQUARE) and (is_number or end - number == 2)):
            return _ITEM
    shape = shape_at(text, first, characters)
    if shape == _CAPITAL_SHAPE:
        return _FIELD if final == _COLON else _OTHER
    if shape == _SMALL_SHAPE:
        return _SMALL
    return _CASELESS if kind_at(text, first, characters) in (LETTER, UNSPACED) else _OTHER


@subroutine
def _ending(text: np.ndarray, first: int, last: int, characters: np.ndarray, marks: np.ndarray) -> int:
    """How the line `text[first:last]` ends."""
    final, word = text[last - 1], last - 1
    while word > first and kind_at(text, word - 1, characters) >= COMBINING:
        word -= 1
    shape = shape_at(text, word, characters)
    if kind_at(text, last - 1, characters) == LETTER:
        return _DANGLING if last - word <= 3 and shape == _SMALL_SHAPE and word > first else _WORD
    if final == _DOT and last - word <= 4 and shape == _CAPITAL_SHAPE:
        return _SHORT_NAME
    if final == _COLON or kind_at(text, last - 1, characters) == DIGIT:
        return _FIGURE
    while last > first + 1 and (_bits(text, last - 1, marks) & CLOSER or kind_at(text, last - 1, characters) == SPACE):
        last -= 1
    return _STOPPED if _bits(text, last - 1, marks) & STOP else _DANGLING if final in (_COMMA, _HYPHEN) else _MARKED


@subroutine
def _describe(text: np.ndarray, start: int, characters: np.ndarray, marks: np.ndarray, line: np.ndarray) -> None:
    """Fill in the columns of the line at `start`."""
    feed = first = start
    while text[np.uintp(feed)] != _LINE_FEED:
        feed += 1
    last = feed
    while first < last and kind_at(text, first, characters) <= SPACE:
        first += 1
    while first < last and kind_at(text, last - 1, characters) <= SPACE:
        last -= 1
    line[FIRST], line[LAST], line[FEED], line[_WIDTH] = first, last, feed, last - start
    line[VERDICT], line[N_FULL], line[_OPENING] = END, 0, _BLANK
    i = end = first
    while i < last and kind_at(text, i, characters) < UNSPACED:
        i += 1
    if i == last:
        return
    while kind_at(text, end, characters) > SPACE:
        end += 1
    line[_OPENING] = _opening(text, first, end, characters, marks)
    line[_FIRST_WORD] = 1 if kind_at(text, first, characters) == UNSPACED else end - first
    line[_ENDING] = _ending(text, first, last, characters, marks)


@subroutine
def _count_words(text: np.ndarray, characters: np.ndarray, marks: np.ndarray, line: np.ndarray) -> None:
    """Count a line's words, those that start with a small letter, and the marks that could end a sentence.

    A line that is too wide to be wrapped needs only a glance.
    """
    n_words = n_small = 0
    n_stops, before = np.int64(line[_ENDING] >= _SHORT_NAME), SPACE
    for i in range(line[FIRST], line[LAST] if line[_WIDTH] <= _MAX_WIDTH else min(line[FIRST] + _NARROW, line[LAST])):
        kind = kind_at(text, i, characters)
        opens = ((kind > SPACE) & (before <= SPACE)) | (kind == UNSPACED)
        n_words += opens
        n_small += opens & (shape_at(text, i, characters) == _SMALL_SHAPE)
        if before == MARK and kind in (SPACE, UNSPACED):
            n_stops += _bits(text, i - 1, marks) & STOP
        before = kind
    line[_N_WORDS], line[_N_SMALL], line[_N_STOPS] = n_words, n_small, n_stops


@helper
def _reach(lines: np.ndarray, k: int) -> int:
    return lines[k, _WIDTH] + 1 + lines[k + 1, _FIRST_WORD]


@subroutine
def _least_reach(lines: np.ndarray, width: int, is_whole: bool) -> float:
    """The reach from which these lines count as wrapped, or infinity if they are not wrapped prose."""
    n_lines = len(lines)
    n_stops = n_open = n_continued = n_small = n_nearly_full = n_full = n_against = 0
    shortest = width + 1
    for k in range(n_lines):
        n_stops += lines[k, _N_STOPS]
        opening = lines[k + 1, _OPENING] if k + 1 < n_lines else _BLANK
        if lines[k, _ENDING] >= _SHORT_NAME:
            n_against += opening == _SMALL
        elif opening >= _SMALL:
            n_open += 1
            reach = _reach(lines, k)
            is_heading = k == 0 and reach <= 0.8 * width
            dangles = lines[k, _ENDING] == _DANGLING and (reach > width or not is_whole)
            if opening == _SMALL or (opening == _CASELESS and not is_heading) or dangles:
                n_continued += 1
                n_nearly_full += reach > 0.8 * width
                n_full += reach > width
                n_small += opening == _SMALL
                shortest = min(shortest, reach) if opening == _SMALL else shortest
    for k in range(n_lines):
        lines[k, N_FULL] = n_full
    if n_continued == 0:
        return np.inf
    is_cased, has_stops = lines[0, _OPENING] != _SMALL or not is_whole, 12 * n_stops >= n_lines
    is_exact = n_full == n_continued and width >= _NARROW
    is_even = has_stops and 4 * n_nearly_full >= 3 * n_continued and width >= _NARROW // 2
    if 3 * n_continued >= n_open:
        is_ragged = 5 * n_stops >= n_lines and n_against == 0 and n_small >= 3 and width >= _NARROW and is_cased
        is_wrapped = is_even or is_ragged or (is_exact and n_lines <= _FEW_LINES)
    else:  # prose among tables, or else posts, which are often full because their length has a limit
        is_wrapped = (is_even or is_exact) and width <= _USUAL and (is_whole or n_nearly_full > 1)
    if not is_wrapped:
        return np.inf
    # Where the sure wraps are ragged, as with a proportional font or markup that was taken out, so are the others.
    return max(min(shortest - (width + 1 - shortest) / 2, width + 1.0 if n_small > 3 else 0.85 * width), 0.5 * width)


@subroutine
def _splits_name(text: np.ndarray, characters: np.ndarray, line: np.ndarray, following: np.ndarray) -> bool:
    """Whether the line end lies between two capitalised words that have words in small letters on both sides."""
    word, after = line[LAST], following[FIRST]
    while word > line[FIRST] and kind_at(text, word - 1, characters) > SPACE:
        word -= 1
    before = word - 1
    while before > line[FIRST] and kind_at(text, before - 1, characters) > SPACE:
        before -= 1
    while kind_at(text, after, characters) > SPACE:
        after += 1
    return (
        line[_ENDING] in (_WORD, _SHORT_NAME)
        and shape_at(text, word, characters) == shape_at(text, following[FIRST], characters) == _CAPITAL_SHAPE
        and shape_at(text, before, characters) == shape_at(text, following[FIRST] + 1, characters) == _SMALL_SHAPE
        and (after == following[LAST] or shape_at(text, after + 1, characters) == _SMALL_SHAPE)
    )


@subroutine
def _wraps_by_itself(text: np.ndarray, characters: np.ndarray, lines: np.ndarray, k: int, width: int) -> bool:
    """Judge line k of a paragraph that is too short to show whether it is wrapped. A `width` of 0 fills no line."""
    line, following = lines[k], lines[k + 1]
    ending, is_finished = line[_ENDING], False
    for later in range(k + 1, len(lines)):
        is_finished |= lines[later, _N_STOPS] > 0
    is_in_sentence = is_finished and ending != _STOPPED
    if is_in_sentence and following[_OPENING] == _SMALL and (line[_N_WORDS] > 1 or k == 0):
        return True
    if line[_OPENING] <= _FIELD:
        return False
    is_prose = is_in_sentence and line[_N_WORDS] > 2 and line[_N_SMALL] > 0
    if is_prose and (ending == _DANGLING or _splits_name(text, characters, line, following)):
        return True
    # A title may be as wide as the line below it, but seldom has a stop inside it, and is seldom wide.
    is_prose |= line[_N_STOPS] > (ending >= _SHORT_NAME) or (is_in_sentence and width >= _WIDE)
    return is_prose and _NARROW <= width <= _MAX_WIDTH and _reach(lines, k) > (1 if ending == _FIGURE else 0.85) * width


@subroutine
def _judge(
    text: np.ndarray, characters: np.ndarray, marks: np.ndarray, lines: np.ndarray, is_whole: bool, margin: int
) -> int:
    """Judge the ends between `lines`, which are a paragraph or, unless `is_whole`, part of one.

    `margin` is the width at which the text's earlier paragraphs were wrapped, or 0. Returns it for the next one.
    """
    n_lines, n_overlong, n_stops, width = len(lines), 0, 0, 0
    for k in range(n_lines):
        n_overlong += lines[k, _WIDTH] > _MAX_WIDTH
        lines[k, VERDICT] = BREAK if is_whole and k < n_lines - 1 else END
    if n_lines > _FEW_LINES and 10 * n_overlong > n_lines:
        return 0
    for k in range(n_lines):
        _count_words(text, characters, marks, lines[k])
        n_stops += lines[k, _N_STOPS]
        if lines[k, _N_WORDS] > 1 and (lines[k, _WIDTH] <= _MAX_WIDTH or n_lines <= _FEW_LINES):
            width = max(width, lines[k, _WIDTH])
    least = _least_reach(lines, width, is_whole) if width <= _MAX_WIDTH else np.inf
    is_wrapped = least < np.inf
    if is_wrapped and lines[0, N_FULL] > 1:
        margin = max(margin, width) if margin < 1.1 * width else width
    elif not is_wrapped and is_whole and margin > 0 and width <= margin + 3:
        least = margin
    for k in range(n_lines - 1):
        line, following, reach = lines[k], lines[k + 1], _reach(lines, k)
        if following[_OPENING] == _ITEM or following[_OPENING] == line[_OPENING] == _FIELD:
            continue
        # A capital after a figure mostly starts a table's row, or the text below a date.
        opens_row = line[_ENDING] == _FIGURE and shape_at(text, following[FIRST], characters) == _CAPITAL_SHAPE
        if opens_row and lines[0, N_FULL] < 3:
            continue
        wraps = reach >= least and (reach > width or line[_ENDING] != _FIGURE)
        if following[_OPENING] == _SMALL and line[_ENDING] < _SHORT_NAME:
            wraps |= is_wrapped and line[_N_WORDS] > 1
        if n_lines <= _FEW_LINES:
            wraps |= _wraps_by_itself(text, characters, lines, k, 0 if is_wrapped else max(width, margin))
        elif is_whole and line[_ENDING] <= _WORD:
            wraps |= n_stops > 0 and _WIDE <= width <= _USUAL and reach > width
        if wraps:
            line[VERDICT] = WRAP if width >= _WIDE and (is_wrapped or reach > width) else NARROW_WRAP
    return margin


@subroutine
def _measure_in(
    text: np.ndarray, source: np.ndarray, feeds: np.ndarray, characters: np.ndarray, lines: np.ndarray
) -> None:
    """Take the widths of lines and of their first words from the text as it was written."""
    for k in range(1, len(lines)):
        if feeds[k] - feeds[k - 1] == lines[k, FEED] - lines[k - 1, FEED]:
            continue
        start = end = feeds[k]
        while start > max(feeds[k] - _MAX_WIDTH - 1, 0) and source[start - 1] != _LINE_FEED:
            start -= 1
        lines[k, _WIDTH] = end - start
        if lines[k, _OPENING] != _BLANK and kind_at(text, lines[k, FIRST], characters) != UNSPACED:
            start = feeds[k - 1] + 1
            while start < feeds[k] and (source[start] == _QUOTE or kind_at(source, start, characters) <= SPACE):
                start += 1
            end = start
            while end < feeds[k] and kind_at(source, end, characters) > SPACE:
                end += 1
            lines[k, _FIRST_WORD] = end - start


@kernel
def judge_line_ends(
    text: np.ndarray,
    characters: np.ndarray,
    marks: np.ndarray,
    source: np.ndarray,
    feeds: np.ndarray,
    lines: np.ndarray,
) -> None:
    """Fill in `lines`, which has a row for each line feed. The text ends with one.

    If there are `feeds`, they are the places of the line feeds in `source`, where lines are then measured.
    """
    start = 0
    for k in range(len(lines)):
        _describe(text, start, characters, marks, lines[k])
        start = lines[k, FEED] + 1
    if len(feeds):
        _measure_in(text, source, feeds, characters, lines)
    first = margin = 0
    while first < len(lines):
        last = first
        while last < len(lines) and lines[last, _OPENING] != _BLANK:
            last += 1
        is_whole = last - first <= _MANY_LINES
        while last - first > 1:  # a long paragraph, which may be a whole file, is judged in parts that share a line
            end = last if last - first < 2 * _MANY_LINES else first + _MANY_LINES
            margin = _judge(text, characters, marks, lines[first:end], is_whole, margin)
            first = end - 1
        if last < len(lines) and lines[last, FEED] > 0 and text[lines[last, FEED] - 1] == 0:  # the next text
            margin = 0
        first = last + 1
    for k in range(1, len(lines) - 1):
        if (
            text[lines[k, FEED] - 1] == SURE_WRAP
            and lines[k, FIRST] < lines[k, LAST] < lines[k + 1, FIRST] < lines[k + 1, LAST]
        ):
            lines[k, VERDICT] = WRAP
