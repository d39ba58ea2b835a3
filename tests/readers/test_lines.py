"""Quotes in TSV and fastText files, CoNLL-U's MISC, and the rows of token tables."""

import random
from pathlib import Path

import pytest

from fewlabel import InputError, read
from tests.readers.files import as_csv, saved

INPUTS = Path(__file__).parents[1] / "inputs" / "files"


def test_a_quoted_cell_may_hold_a_line_that_looks_whole(caplog):
    data = read(INPUTS / "quoted-cell.tsv")
    assert data.y == ["billing", "bug", "billing"] and data.X[1].endswith("says\nERROR\tnull pointer in main")
    assert "line 3: the 2 lines up to the closing quote are read as one row" in caplog.text


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("is_quoted", [True, False])
def test_a_tsv_is_read_as_it_was_written_with_quotes_or_without(tmp_path, order, is_quoted):
    choose = random.Random(0)
    pieces = ['"', '"', " so ", " 2"] + ["\n", "\t", "\nE\t"] * is_quoted
    for _ in range(150):
        texts = ["".join(choose.choices(pieces, k=choose.randrange(4))) + f"text {word}" for word in "pqrstu"]
        texts = [text + '"' * (choose.random() < 0.3 and (is_quoted or text[0] != '"')) for text in texts]
        pairs = [("one", "a"), ("two", "b"), *zip(texts, "ababab", strict=True)]
        rows = [row[::order] for row in [("text", "label"), *pairs]]
        content = as_csv(rows, delimiter="\t") if is_quoted else "".join("\t".join(row) + "\n" for row in rows)
        data = read(saved(tmp_path, content))
        assert list(zip(data.X, data.y, strict=True)) == pairs, content


def test_fasttext_samples():
    data = read(INPUTS / "label-tab-quoted.csv")
    assert data.y == ["bikes", "space"] * 6 and not data.unlabelled
    assert data.X[0] == "Subject: race 0\nLines: 3\n\nWho rides the bike to the track?\n--\nSent from the garage"
    data = read(INPUTS / "doccano-fasttext.txt")
    assert data.y == ["billing", "shipping"] * 2
    assert data.X[::2] == ["my card was charged twice, again", "please send a new invoice for May"]


@pytest.mark.parametrize(
    "write",
    [
        lambda pairs: as_csv([f"{label} {text} __comment__see, this\nand that"] for label, text in pairs),
        lambda pairs: as_csv([f"{label} {text} "] for label, text in pairs),
        *(lambda pairs, separator=separator: as_csv(pairs, delimiter=separator) for separator in "\t ,;"),
        *(lambda pairs, s=s: as_csv((pair[::-1] for pair in pairs), delimiter=s) for s in "\t "),
    ],
)
def test_fasttext_lines_from_a_csv_writer(tmp_path, write):
    choose = random.Random(0)
    for _ in range(60):
        texts = ["x" + "".join(choose.choices('ab ,;"\n', k=choose.randrange(8))) + "y" for _ in range(4)]
        content = write([(f"__label__{label}", text) for label, text in zip("abab", texts, strict=True)])
        data = read(saved(tmp_path, content))
        assert (data.X, data.y, data.unlabelled) == (texts, list("abab"), []), content


def test_fasttext_keeps_the_quotes_of_a_text(tmp_path):
    texts = ['"Jaws"', '"so he said', 'six feet 2"', "plain"]
    assert texts == read(saved(tmp_path, "".join(f"__label__a {text}\n" for text in texts))).X


def test_a_fasttext_label_that_is_not_one_is_noted(tmp_path):
    data = read(saved(tmp_path, "__label__a one\ntwo__label__b\n__label__ b three\n"))
    assert [[place[-6:] for place in places] for places in data.notes.values()] == [["line 2", "line 3"]]


def test_crfsuite_colons():
    assert read(INPUTS / "crfsuite-colon.txt").X == [["At", "10:30", ":"]]


def conllu(folder, *miscs):
    return saved(folder, "".join(f"{n}\tw\t_\tX\t_\t_\t0\tdep\t_\t{misc}\n" for n, misc in enumerate(miscs, 1)))


def test_conllu_samples():
    path = INPUTS / "misc-with-space.conllu"
    expected = [line.rpartition("name=")[2] for line in path.read_text("utf-8").splitlines() if "name=" in line]
    assert [tag for row in read(path, label_column="name").y for tag in row] == expected
    for key in ("NER", "ner", "MISC:NER"):
        assert any(tag != "O" for tag in read(INPUTS / "late-key.conllu", label_column=key).y[-1])


@pytest.mark.parametrize(
    "misc", ["A=b NER=B-X", "NER=B-X A=b", "A=b;NER=B-X", "A=b, NER=B-X", "A=b c | NER = B-X", "ner=B-X", "NER=B-X "]
)
def test_misc_as_people_type_it(tmp_path, misc):
    assert read(conllu(tmp_path, "NER=B-X", misc, "_"), label_column="NER").y == [["B-X", "B-X", "O"]]


@pytest.mark.parametrize("misc", ["NER:B-X", "A=b|B-X", "A=b/NER=B-X"])
def test_a_tag_that_misc_hides_is_refused(tmp_path, misc):
    with pytest.raises(InputError, match="line 2: cannot find the tag"):
        read(conllu(tmp_path, "NER=B-X", misc), label_column="NER")


def test_a_key_that_is_missing(tmp_path):
    path = conllu(tmp_path, "NER=B-X", "NER=O", "_")
    assert [[f"{path}, line 3"]] == list(read(path, label_column="NER").notes.values())
    with pytest.raises(InputError, match=r"has no column 'name'.*'NER'"):
        read(path, label_column="name")


TOKENS = "sentence,word,tag\n{}1,Ada,B-PER\n{},flew,O\n2,Bo,B-PER\n2,sang,O\n3,Cy,B-PER\n3,sat,O\n{}"


@pytest.mark.parametrize("number", ["１", " 1", "1 ", "1.0", "01", " "])
def test_a_sentence_number_as_people_type_it(tmp_path, number):
    assert read(saved(tmp_path, TOKENS.format("", number, ""))).X == [["Ada", "flew"], ["Bo", "sang"], ["Cy", "sat"]]


@pytest.mark.parametrize(
    ("above", "below", "line"), [("(no.),,\n", "", 2), ("#,text,IOB\n", "", 2), ("", "Total,6,\n", 8)]
)
def test_a_row_of_units_or_totals_is_no_token(tmp_path, above, below, line):
    data = read(saved(tmp_path, TOKENS.format(above, "1", below)))
    assert data.X == [["Ada", "flew"], ["Bo", "sang"], ["Cy", "sat"]]
    assert [f"line {line}:" in case for cases in data.notes.values() for case in cases] == [True]


def test_a_sentence_in_two_places_is_noted(tmp_path):
    data = read(saved(tmp_path, TOKENS.format("", "1", "1,home,O\n")))
    assert ["line 8" in case for cases in data.notes.values() for case in cases] == [True]


def test_a_token_whose_sentence_number_is_lost_is_kept_and_noted(tmp_path):
    data = read(saved(tmp_path, TOKENS.format("", "#REF!", "")))
    assert data.X[0] == ["Ada", "flew"] and len(data.notes) == 1
