"""Character decoding. UTF-8 wherever the bytes are valid UTF-8; otherwise the user's encoding, or chardet's guess."""

import codecs
import io
import re

from fewlabel.errors import InputError

UNDECODED = "\udcff"  # marks bytes that the codec refuses; no valid text holds a lone surrogate
BYTE_ORDER_MARKS = {  # UTF-32 comes before UTF-16, whose mark is a prefix of it
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# These are the encodings that Windows, Excel and older systems save. Rarer ones would win on short texts by chance.
_CANDIDATES = [f"cp{number}" for number in (*range(1250, 1258), 850, 866, 874, 932, 949)]
_CANDIDATES += ["gb18030", "big5hkscs", "euc_jis_2004", "iso2022_jp_2", "koi8-r", "iso8859-2", "mac-roman"]
_CANDIDATES += ["utf-16-le", "utf-16-be"]
_WESTERN_PRIOR = 1.2  # a lone £ or é fits many code pages, and cp1252 is by far the commonest
_COMMON = [*(f"cp{number}" for number in (*range(1250, 1255), 932, 949)), "gb18030", "big5hkscs"]
_SAMPLE_BYTES = 200_000  # chardet reads no more
_STRAY_SHARE, _DAMAGED_PRIOR = 0.05, 0.8
_CLEAR = 0.1  # a wrong candidate seldom has this much confidence
_KANA = re.compile(rb"(?:\x82[\x9f-\xf1]|\x83[\x40-\x96]){4}")  # in Shift-JIS
# Two bytes of Chinese or Japanese are often valid UTF-8 by chance, but then they stand beside invalid ones.
_BY_CHANCE = re.compile("(?<![\x80-\u07ff])[\x80-\u07ff]++(?=\ufffd)|(?<=\ufffd)[\x80-\u07ff]+")
_CONTROLS = bytes([*range(9), *range(14, 32)])  # chardet takes these, such as a log's colours, for binary data
_LONG_ASCII = re.compile(rb"([ -~\s]{6})[ -~\s]+([ -~\s]{6})")
_WESTERN_UTF8 = re.compile("Ã[\xa0-\xbc]|â€[™œ“”¦]")  # é, ü, ’ and the like, as cp1252 shows their UTF-8

codecs.register_error("fewlabel.mark", lambda error: (UNDECODED, error.end))


def _detected(data: bytes) -> dict[str, float]:
    """chardet's confidence in each candidate that can decode all of the bytes."""
    import chardet  # imported late, since valid UTF-8 never needs it

    found = chardet.detect_all(data, ignore_threshold=True, include_encodings=_CANDIDATES, compat_names=False)
    return {codecs.lookup(one["encoding"] or "utf-8").name: one["confidence"] for one in found}


def _scores(sample: bytes) -> dict[str, float]:
    """Score the candidates. chardet drops one for a single stray byte, so it is also asked without such bytes."""
    scores = _detected(sample)
    for encoding in (name for name in _COMMON if name not in scores):
        text = sample.decode(encoding, "replace").replace("\ufffd", UNDECODED)  # faster than a handler in Python
        n_decoded, n_undecoded = _count_decoded(text)
        if 0 < n_undecoded <= n_decoded * _STRAY_SHARE:
            scores[encoding] = _DAMAGED_PRIOR * _detected(text.encode(encoding, "ignore")).get(encoding, 0)
    if _KANA.search(sample) and max(scores.values()) < _CLEAR:  # chardet cannot tell Japanese that has few kanji
        scores["cp932"] = _CLEAR
    return {name: score * (_WESTERN_PRIOR if name == "cp1252" else 1) for name, score in scores.items()}


def _best(scores: dict[str, float]) -> str:
    return max(scores, key=scores.__getitem__)


def _count_decoded(text: str) -> tuple[int, int]:
    """Count the characters beyond ASCII that were decoded, and those that were not."""
    n_undecoded = text.count(UNDECODED)
    return len(text) - len(text.encode("ascii", "ignore")) - n_undecoded, n_undecoded


def _is_wide(encoding: str) -> bool:
    return encoding.startswith(("utf-16", "utf-32"))


class TextDecoder:
    """Decodes a file block by block, since a file that begins as ASCII may continue in any encoding.

    One `named` encoding serves all the files of a command, so a byte order mark or valid UTF-8 overrides it. With
    `lenient`, so does the guess, in a file that the named encoding plainly does not fit.
    """

    def __init__(self, start: bytes, named: str | None, lenient: bool) -> None:
        try:
            io.TextIOWrapper(io.BytesIO(), named or "utf-8")  # refuses codecs that are not for text
        except LookupError:
            raise InputError(f"Unknown encoding {named!r}. Use a name such as utf-8 or latin-1.") from None
        self._named, self._lenient = named and codecs.lookup(named).name.removesuffix("-sig"), lenient
        self.encoding = "utf-8"
        self.caveat = ""  # why the encoding may be the wrong one, as the end of a sentence
        self.invalid_line = 0  # the line that was not UTF-8, counted within its block
        self._other: codecs.IncrementalDecoder | None = None
        self._unfinished, self._n_valid = b"", 0  # a UTF-8 character cut by a block's end; valid UTF-8 seen so far
        marked = next((name for mark, name in BYTE_ORDER_MARKS.items() if start.startswith(mark)), None)
        self._is_settled = bool(marked)
        if marked:
            self._take(marked)
        elif b"\0" in start[:4096] or (b"\x1b$" in start and start.isascii()):  # UTF-16 and ISO-2022 can pass for UTF-8
            guess = _best(_detected(start))
            if _is_wide(guess) or guess.startswith("iso2022"):
                self._is_settled = True
                self._take(guess)
            elif self._named in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"):
                self._is_settled = True
                self._take(self._named)

    def _take(self, encoding: str) -> codecs.IncrementalDecoder:
        self.encoding, self._other = encoding, codecs.getincrementaldecoder(encoding)("fewlabel.mark")
        return self._other

    def _choose(self, data: bytes) -> str:
        # Long runs of ASCII are cut short, or English rows would outvote the few that tell the encoding.
        sample = _LONG_ASCII.sub(rb"\1 \2", data.translate(None, _CONTROLS))
        scores = _scores(sample[:_SAMPLE_BYTES])
        guess, named = _best(scores), self._named
        if not named or _is_wide(named):
            return guess
        text = data.decode(named, "fewlabel.mark")
        n_decoded, n_undecoded = _count_decoded(text)
        is_nonsense = scores[guess] > max(_CLEAR, 4 * scores.get(named, 1))
        if self._lenient and (is_nonsense or n_undecoded > max(1, n_decoded * _STRAY_SHARE)):
            return guess
        if not n_undecoded and text != data.decode(guess, "fewlabel.mark"):
            self.caveat = f", as asked, though it looks like {guess}"
        return named

    def decode(self, data: bytes, is_last: bool) -> str:
        """Decode one block. Bytes that form no character become `UNDECODED`."""
        if self._other and (self._is_settled or self._other.getstate()[0]):
            return self._other.decode(data, is_last)
        data, self._unfinished = self._unfinished + data, b""
        try:
            text, n_used = codecs.utf_8_decode(data, "strict", is_last)
            self._n_valid += n_used - len(text)
        except UnicodeDecodeError as error:
            text, n_used = codecs.utf_8_decode(data, "replace", is_last)
            text = _BY_CHANCE.sub("", text) if len(text) < _SAMPLE_BYTES else text  # chance decides only short files
            n_valid, n_invalid = _count_decoded(text.replace("\ufffd", UNDECODED))
            if self._n_valid + n_valid < n_invalid:  # too many to be stray bytes in a UTF-8 file
                self.invalid_line = data.count(b"\n", 0, error.start) + 1
                text = (self._other or self._take(self._choose(data))).decode(data, is_last)
                if self.encoding == "cp1252" and _WESTERN_UTF8.search(text):
                    self.caveat = self.caveat or ", though parts of it look like UTF-8"
                return text
            text, n_used = codecs.utf_8_decode(data, "fewlabel.mark", is_last)
            self._n_valid += n_valid
        self._unfinished = data[n_used:]
        return text
