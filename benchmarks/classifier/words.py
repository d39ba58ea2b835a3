"""How the peers cut a text."""

import re
import unicodedata

_WORD = re.compile(r"\b\w\w+\b")
_JAPANESE = re.compile(r"([\u3041-\u30ff\u4e00-\u9fff]+)")


def tokens(text):
    """scikit-learn's words, and pairs of characters in Japanese."""
    if text.isascii():
        return _WORD.findall(text.lower())
    pieces = _JAPANESE.split(unicodedata.normalize("NFKC", text).lower())
    pairs = [run[i : i + 2] for run in pieces[1::2] for i in range(max(len(run) - 1, 1))]
    return _WORD.findall(" ".join(pieces[::2])) + pairs
