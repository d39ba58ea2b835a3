import gzip
import lzma

import pytest

from fewlabel import InputError, read_columns
from fewlabel.readers.columns import ColumnFile, looks_like_columns

CLEAN = "Zoë NNP B-PER\npaid VBD O\n£5 CD O\n\n#café NN O\nin IN O\nSão\xa0Paulo NNP B-LOC\n"
EXPECTED = [["Zoë", "paid", "£5"], ["#café", "in", "São\xa0Paulo"]], [["B-PER", "O", "O"], ["O", "O", "B-LOC"]]
VARIANTS = {
    "clean": CLEAN.encode(),
    "tabs": CLEAN.replace(" ", "\t").encode(),
    "tabs from a spreadsheet": CLEAN.replace(" ", "\t").replace("\n", "\t\t\r\n").encode(),
    "aligned": CLEAN.replace(" ", "   ").replace("\n", " \n  ").encode(),
    "one tab among spaces": CLEAN.replace(" ", "\t", 1).encode(),
    "one row of spaces among tabs": CLEAN.replace(" ", "\t").replace("\t", " ", 2).encode(),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "blank lines, none at the end": ("\n\n" + CLEAN.replace("\n\n", "\n \n\n").strip()).encode(),
    "documents": ("-DOCSTART- -X- O\n\n" + CLEAN.replace("\n\n", "\n\n-DOCSTART- -X- O\n")).encode(),
    "comments": ("# id = 7\n# made for a test\n" + CLEAN).encode(),
    "header": ("Word POS Tag\n" + CLEAN).encode(),
    "title and header": ("Export of May\n\ntoken pos label\n" + CLEAN).encode(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, variant):
    (path := tmp_path / "data").write_bytes(VARIANTS[variant])
    assert read_columns(path) == EXPECTED


def test_with_tabs_a_token_may_hold_a_space_or_be_one():
    assert ColumnFile.parse("New York\tB-LOC\n \tO\nis\tO\n", "f").sentences == [["New York", " ", "is"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a O\nb\nc O\n", r"data, line 2: found 1 column, but most rows have 2"),
        (b"a b O\nc O\nd O\n", r"data, line 1: found 3 columns"),
        (b"a,O\nb,O\n", r"line 1: found one column.*separator"),
        (b"a O\n\nb B-X\nc I-X\nd 0\n", r"line 5: the tag '0'"),
        (b"\n\n", "holds no sentences"),
        ("これは O\n日本語の O\n文章です O\n".encode("cp932") * 20, "--encoding"),
        (gzip.compress(b"a O\n" * 100)[:-12], "cannot be read"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, content, message):
    (path := tmp_path / "data").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_columns(path)


def test_a_named_encoding_is_used(tmp_path):
    (path := tmp_path / "data").write_bytes("東京 B-LOC\n".encode("cp932"))
    assert read_columns(path, "cp932") == ([["東京"]], [["B-LOC"]])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CLEAN, True),
        ("Ada B-PER\n", True),
        ("Ada\nflew\n\nBo\nsang\n", True),
        ("Ada NNP\nflew VBD\nhome NN\n\nBo NNP\nsang VBD\n\n", True),
        ("Ada flew to Oslo.\n", False),
        ("Ada flew home\nBo flew away\n\nCy sang well\n", False),
        ("Oslo\n", False),
        ("", False),
    ],
)
def test_input_to_tag_is_told_apart_from_text(text, expected):
    assert looks_like_columns(text, {"O", "B-PER", "B-LOC"}, str.isalpha) == expected
