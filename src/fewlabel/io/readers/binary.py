"""File type detection by magic bytes, so that a binary file is refused by name."""

import codecs
import re

from fewlabel.errors import InputError
from fewlabel.io.readers.remarks import Remarks

_START_BYTES = 1 << 16
# chardet does not know Python's own formats, and reads too little of a file to tell Office's formats apart.
_SIGNATURES = {
    rb'.{4}\0{4}\{"__metadata__":\{"fewlabel"': "a fewlabel model",
    rb'.{4}\0{4}\{"': "a safetensors file",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"\x93NUMPY": "a NumPy array",
    rb"PK\x03\x04.*?PK\x03\x04.{26}word/": "a Word document",
    rb"PK\x03\x04.*?PK\x03\x04.{26}ppt/": "a PowerPoint presentation",
    rb"\xd0\xcf\x11\xe0.*?W\0o\0r\0d\0D\0o\0c\0": "a Word document",
    rb"\xd0\xcf\x11\xe0.*?P\0o\0w\0e\0r\0P\0o\0": "a PowerPoint presentation",
    rb"\xd0\xcf\x11\xe0.*?_\0_\0s\0u\0b\0s\0t\0g\0": "an Outlook message",
    rb"\xd0\xcf\x11\xe0": "a Microsoft Office file",
}
_NAMES = {  # keyed by a part of the media type
    "pdf": "a PDF document",
    "wordprocessingml": "a Word document",
    "presentationml": "a PowerPoint presentation",
    "spreadsheet": "a workbook",
    "opendocument": "an OpenDocument file",
    "sqlite": "an SQLite database",
    "parquet": "a Parquet file",
    "application/zip": "a zip archive",
    "x-tar": "a tar archive",
    "octet-stream": "a binary file",
}
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x19\x1c-\x1f]")
_OFFICE_PART = re.compile(rb"PK\x03\x04.{26}(?:(xl/|mimetype.{0,60}?\.spreadsheet)|word/|ppt/)", re.DOTALL)


class BinaryFileError(InputError):
    """A file is not text. `kind` says what it is, as in "a PDF document"."""

    def __init__(self, name: str, kind: str) -> None:
        super().__init__(name, kind)
        self.name, self.kind = name, kind

    def __str__(self) -> str:
        remedy = "Unpack it" if "archive" in self.kind else "Check the path, or save its text as .txt, .csv or .jsonl"
        return f"{self.name}: is {self.kind}, not {'a workbook or ' * ('zip' in self.kind)}text. {remedy}."


class BinarySkipper:
    """A context manager for reading each of several files. A binary file is skipped, unless all of them are binary."""

    def __init__(self, n_files: int, remarks: Remarks) -> None:
        self._n_left, self._remarks = n_files, remarks

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if not isinstance(error, BinaryFileError) or self._n_left == 1:
            return False
        self._n_left -= 1
        self._remarks.add("skipped for not being text", f"{error.name}: is {error.kind}, and is skipped.")
        return True


def may_be_workbook(start: bytes, suffix: str) -> bool:
    """Whether a zip or OLE container may be a workbook. Other documents use the same containers."""
    if not start.startswith(b"PK"):
        return kind_of(start) == "a Microsoft Office file" or suffix == ".xls"
    part = _OFFICE_PART.search(start)
    return bool(part[1]) if part else suffix in (".xlsx", ".xlsm", ".xlsb", ".ods")


def kind_of(start: bytes) -> str | None:
    """Name the kind of file that starts with these bytes, or return None if it is text."""
    sample = start[:_START_BYTES]
    if not sample.startswith(b"%PDF-") and not _CONTROL.search(sample, 0, 4096):
        return None
    for signature, kind in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return kind
    is_utf8 = "\ufffd" not in codecs.utf_8_decode(sample, "replace")[0]
    if is_utf8 and b"\0" not in sample and not sample.startswith((b"%PDF-", b"PK\x03\x04")):
        return None

    import chardet

    found = chardet.detect(sample)
    media = found["mime_type"] or "application/octet-stream"
    has_few_controls = len(_CONTROL.findall(sample)) <= len(sample) * (0.25 if is_utf8 else 0.01)
    if found["encoding"] or (media.endswith("octet-stream") and has_few_controls):
        return None  # UTF-16, or text with a stray control character
    family, _, member = media.partition("/")
    other = f"a {member.upper()} image" if family == "image" else f"a binary file of the type {media}"
    return next((kind for part, kind in _NAMES.items() if part in media), other)
