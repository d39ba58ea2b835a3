"""Position features for records, such as bibliographic references, whose long fields come in a usual order."""

import numpy as np

from fewlabel.kernels.words import DIGIT, KIND, MARK, SHORT_SHAPE
from fewlabel.tagger.features.templates import Pattern
from fewlabel.text.characters import character_table
from fewlabel.text.sentences import Sentences

NAMES = ("eighth", "tokens left", "numbers before", "stops before", "phrase length")


def patterns(first_cell: int) -> list[Pattern]:
    """Each cell alone, and with the token's shape."""
    return [
        pattern
        for cell, name in enumerate(NAMES, first_cell)
        for pattern in (Pattern(name, (cell,), (0,)), Pattern(f"{name}, shape", (cell, SHORT_SHAPE), (0,), (0, 0)))
    ]


def cells(sentences: Sentences) -> np.ndarray:
    """A row per token, with a small positive number for each of `NAMES`."""
    lengths, words = np.diff(sentences.starts), sentences.words[sentences.positions()]
    firsts, sizes = np.repeat(sentences.starts[:-1], lengths), np.repeat(lengths, lengths)
    places = np.arange(sentences.n_tokens) - firsts
    initials = sentences.text.take(sentences.extents[:, 0], mode="clip")[words]
    kinds, widths = character_table().take(initials, axis=0, mode="clip")[:, KIND], np.diff(sentences.extents)[words, 0]

    def count_before(flags: np.ndarray, most: int) -> np.ndarray:
        totals = np.cumsum(flags) - flags
        return np.minimum(totals - totals[firsts], most)

    # A record's own number at its start does not count, and neither does the stop after an initial.
    numbers = count_before((kinds == DIGIT) & (places > 1), 3)
    stops = count_before((initials == ord(".")) & (np.roll(widths, 1) > 2) & (places > 0), 4)
    phrases = np.cumsum((kinds == MARK) | np.roll(kinds == MARK, 1) | (places == 0))  # runs of words between marks
    phrase_lengths = np.minimum(np.bincount(phrases)[phrases], 6)
    columns = 8 * places // sizes, np.log2(sizes - places).astype(np.int64), numbers, stops, phrase_lengths
    return 1 + np.column_stack(columns).astype(np.uint64)
