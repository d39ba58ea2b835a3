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
_CONTROLS = bytes([*range(9), *range(14, 32)])  # chardet takes these, such as a log's colours, for binary data
_LONG_ASCII = re.compile(rb"([ -~\s]{16})[ -~\s]+([ -~\s]{16})")
_WESTERN_UTF8 = re.compile("Ã[\xa0-\xbc]|â€[™œ“”¦]")  # é, ü, ’ and the like, as cp1252 shows their UTF-8

codecs.register_error("fewlabel.mark", lambda error: (UNDECODED, error.end))


def _guess(data: bytes) -> str:
    import chardet  # imported late, since valid UTF-8 never needs it

    found = chardet.detect_all(data, ignore_threshold=True, include_encodings=_CANDIDATES, compat_names=False)
    best = max(found, key=lambda one: one["confidence"] * (_WESTERN_PRIOR if one["encoding"] == "cp1252" else 1))
    return codecs.lookup(best["encoding"] or "utf-8").name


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
            guess = _guess(start)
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
        guess, named = _guess(sample), self._named
        if not named or _is_wide(named):
            return guess
        text = data.decode(named, "fewlabel.mark")
        n_decoded, n_undecoded = _count_decoded(text)
        if self._lenient and n_undecoded > max(1, n_decoded / 20):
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
