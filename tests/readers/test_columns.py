import gzip
import lzma

import pytest

import fewlabel
from fewlabel import InputError, read, read_columns
from fewlabel.io.readers.listing import lines_of
from tests.readers.files import saved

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
    "tags first": b"".join(" ".join(line.split(" ")[::-2]).encode() + b"\n" for line in CLEAN.split("\n")),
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
    assert read_columns(path) == EXPECTED == (read(path).X, read(path).y)


def test_with_tabs_a_token_may_hold_a_space_or_be_one(tmp_path):
    assert read(saved(tmp_path, "New York\tB-LOC\n \tO\nis\tO\n")).X == [["New York", " ", "is"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a O\nb\nc O\n", r"data, line 2: found 1 column, but most rows have 2"),
        (b"a b O\nc O\nd O\n", r"data, line 1: found 3 columns"),
        (b"a,O\nb,O\n", r"found one column.*separator"),
        (b"a O\n\nb B-X\nc I-X\nd 0\n", r"line 5: the tag '0'"),
        (b"\n\n", "holds no sentences"),
        ("é O\nü O\n".encode() + b"\xff O\n", "line 3: has bytes that are not utf-8.*--encoding"),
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


def test_columns_can_be_chosen(tmp_path):
    path = saved(tmp_path, CLEAN)
    assert (
        read(path, label_column=2).y == read(path, label_column="-2").y == [["NNP", "VBD", "CD"], ["NN", "IN", "NNP"]]
    )
    assert read(path, text_column=2).X[0] == ["NNP", "VBD", "CD"]
    with pytest.raises(InputError, match=r"has no column 4\. Give --label-column one of 1, 2, 3"):
        read(path, label_column=4)


def test_numbered_rows_give_their_words_and_outer_spans(tmp_path):
    data = read(saved(tmp_path, "#\tsource\t[2009]\t\n1\tFC\tB-ORG\tO\n2\tKöln\tI-ORG\tB-ORG\n3\t#\tO\tO\n"))
    assert (data.X, data.y) == ([["FC", "Köln", "#"]], [["B-ORG", "I-ORG", "O"]])


def test_plain_tags_before_the_words_are_not_taken_for_words(tmp_path):
    path = saved(tmp_path, "".join(f"DT a{n}\nNN b{n}\n\n" for n in range(30)))
    with pytest.raises(InputError, match="--text-column and --label-column"):
        read(path)
    assert read(path, label_column=1).X[0] == ["a0", "b0"]


def test_conllu_gives_only_its_words(tmp_path):
    rows = [
        "1-2|im|_|_|_",
        "1|in|ADP|APPR|_",
        "2|dem|DET|ART|_",
        "2.1|ist|AUX|V|_",
        "3|New York|PROPN|NE|A=b¦NER=B-LOC",
    ]
    lines = ["{}\t{}\t_\t{}\t{}\t_\t_\t_\t_\t{}".format(*row.split("|")).replace("¦", "|") for row in rows]
    path = saved(tmp_path, "\n".join(["# text = im New York", *lines]))
    assert (read(path).X, read(path).y) == ([["in", "dem", "New York"]], [["ADP", "DET", "PROPN"]])
    assert read(path, label_column="xpos").y == read(path, label_column=5).y == [["APPR", "ART", "NE"]]
    assert read(path, label_column="NER").y == [["O", "O", "B-LOC"]]
    with pytest.raises(InputError, match="line 6: is not a CoNLL-U row"):
        read(saved(tmp_path, "\n".join([*lines, "4\tgap"])))


def test_crfsuite_escapes_and_weights(tmp_path):
    data = read(saved(tmp_path, "@weight:2\nB-T\tw[0]=12\\:30\tcap:0.5\nO\tx=1\tw[0]=a\\\\b:2\n"))
    assert data.X == [["12:30", "a\\b"]] and len(data.notes) == 1
    path = saved(tmp_path, "B-T\tu=Ada\tv=da\nO\tu=is\tv=is\n")
    with pytest.raises(InputError, match=r"'u', 'v'\. Choose it with --text-column"):
        read(path)
    assert read(path, text_column="u").X == [["Ada", "is"]]


def test_a_mark_among_plain_tags_is_noted(tmp_path):
    path = saved(tmp_path, "Bo N\nran V\n\nCy _\nsat V\n")
    assert ["--unknown-tag" in topic for topic in fewlabel.read(path).notes] == [True]
    assert not fewlabel.read(path, unknown_tag="_").notes


def test_a_list_that_a_spreadsheet_saved_loses_its_quotes(tmp_path):
    path = saved(tmp_path, 'Oslo\r\n"Washington, D.C."\r\n"the ""Big"" Apple"\r\n')
    assert list(lines_of(path, "list")) == ["Oslo", "Washington, D.C.", 'the "Big" Apple']
