"""Reading several labels a text, and several columns."""

import json
from pathlib import Path

import pandas as pd
import pytest

from fewlabel import read
from fewlabel.errors import InputError
from fewlabel.io.labelled.label_sets import joined_cells
from fewlabel.io.readers.table_rows import as_number

INPUTS = Path(__file__).parents[1] / "inputs" / "classes"
TEXTS = ["it costs too much", "it came very late", "late and far too dear", "nothing to add here", "nobody read this"]
Y = [["price"], ["delivery"], ["price", "delivery"], []]


def lines(rows):
    return "\n".join(map(json.dumps, rows))


def table(header, *cells):
    return "\n".join([header, *(f"{text},{cell}" for text, cell in zip(TEXTS, cells, strict=True))])


def saved(tmp_path, content, name="data"):
    (path := tmp_path / name).write_text(content)
    return path


def task(text, labels):
    result = [{"from_name": "topic", "type": "choices", "value": {"choices": labels}}] if labels else []
    return {"data": {"text": text}, "annotations": [] if labels is None else [{"result": result}]}


PAIRS = list(zip(TEXTS, [*Y, None], strict=True))
FORMS = {
    "lists": lines({"text": text, "label": labels} for text, labels in PAIRS),
    "lists in cells": table("text,labels", "['price']", "delivery", '"[""price"", ""delivery""]"', "[]", ""),
    "one-hot": table("text,price,delivery", "1,0", "0,1", "1,1", "0,0", ","),
    "one-hot by hand": table("Comment,price,delivery", "x,", ",Yes", "TRUE,1.0", "no,", ","),
    "one-hot keys": lines(
        {"text": text} | ({} if y is None else {name: name in y for name in ("price", "delivery")}) for text, y in PAIRS
    ),
    "spaCy": lines(
        {"text": text, "cats": {} if y is None else {name: float(name in y) for name in ("price", "delivery")}}
        for text, y in PAIRS
    ),
    "Prodigy": lines({"text": text, "accept": labels, "answer": "accept"} for text, labels in PAIRS),
    "Label Studio": json.dumps([task(*pair) for pair in PAIRS]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_lists_and_tells_no_label_from_raw_text(tmp_path, form):
    data = read(saved(tmp_path, FORMS[form], "data.csv" if "," in FORMS[form][:8] else "data"))
    assert (data.task, data.X, data.y, data.unlabelled) == ("classification", TEXTS[:4], Y, TEXTS[4:])


def test_fasttext_lines(tmp_path):
    content = "\n".join(" ".join([*(f"__label__{label}" for label in y or ()), text]) for text, y in PAIRS)
    data = read(saved(tmp_path, content))
    assert (data.y, data.unlabelled) == (Y[:3], TEXTS[3:])


def test_joined_cells_are_split():
    data = read(INPUTS / "joined-labels.csv")
    assert list(map(sorted, data.y)) == [["price"]] * 2 + [["delivery"]] * 2 + [["delivery", "price"]] * 3
    assert read(INPUTS / "doccano-joined-labels.csv").y == [
        ["billing"],
        ["billing", "shipping"],
        ["billing"],
        ["shipping"],
    ]


@pytest.mark.parametrize(
    ("cells", "split"),
    [
        (["C", "C#", "F#"], {}),
        (["C", "C#", "Java", "C#;Java"], {"C#;Java": ("C#", "Java")}),
        (["a", "b", "Arts, crafts", "a, b"], {"a, b": ("a", "b")}),
        (["a", "a;b"], {}),
        (["a", "b", "a;b;", "b;rare"], {"a;b;": ("a", "b"), "b;rare": ("b", "rare")}),
        (["a", "b", "a;b", "a, or not"], {"a;b": ("a", "b")}),
    ],
)
def test_a_cell_is_split_only_on_evidence(cells, split):
    assert joined_cells(cells) == split


def test_cells_that_stay_whole_are_named(tmp_path):
    data = read(saved(tmp_path, table("text,label", "a;b", "c", "c", "a;b", "c"), "data.csv"))
    assert data.y[0] == "a;b"
    assert "line 2: 'a;b'" in str(data.notes)


def test_single_labels_stay_single(tmp_path):
    assert read(saved(tmp_path, table("text,a,b", "1,0", "0,1", "0,1", "1,0", ","), "data.csv")).y == [*"abba"]
    data = read(
        saved(tmp_path, lines({"text": t, "label": y} for t, y in zip(TEXTS, [["a"], ["b"], []], strict=False)))
    )
    assert (data.y, data.unlabelled) == (["a", "b"], TEXTS[2:3])


def test_a_row_of_zeros_has_no_label_even_if_no_row_has_two(tmp_path):
    data = read(saved(tmp_path, table("text,a,b", "1,0", "0,1", "0,0", "1,0", ","), "data.csv"))
    assert (data.y, data.unlabelled) == ([["a"], ["b"], [], ["a"]], TEXTS[4:])


def test_one_hot_columns_beside_others_must_be_named(tmp_path):
    path = saved(tmp_path, table("text,a,b,via", "1,0,web", "0,1,web", "1,1,web", "0,0,app", "1,0,app"), "data.csv")
    with pytest.raises(InputError, match="--label-column"):
        read(path)
    assert read(path, label_column="a,b").y == [["a"], ["b"], ["a", "b"], [], ["a"]]
    assert read(pd.read_csv(path), label_column=["a", "b"]).y == read(path, label_column="2,3").y
    with pytest.raises(InputError, match="line 2: has 'web' under 'via'"):
        read(path, label_column="a,via")


def test_several_columns_keep_their_cells():
    path = INPUTS / "subject-and-body.csv"
    assert read(path).spare_columns == ["subject"]
    for data in (read(path, text_column="subject, BODY"), read(pd.read_csv(path), text_column=["subject", "body"])):
        assert data.X[1].cells == {"subject": "Crash", "body": "Hello team, it happened again this morning"}
        assert (data.y, data.spare_columns) == (["billing", "bug"] * 2, [])


def test_numbers_as_spreadsheets_write_them():
    cells = ["1200.5", "$1,200.50", "1.200,50 €", "1 200,5", "1.2005e3", "n/a", "", "1.2.3"]
    assert list(map(as_number, cells)) == [1200.5] * 5 + [None] * 3


def test_a_name_may_hold_a_comma(tmp_path):
    path = saved(tmp_path, table('"Overall, why?",label', *"aabba"), "data.csv")
    assert read(path, text_column="Overall, why?").X == TEXTS


def test_a_tagger_reads_one_text(tmp_path):
    with pytest.raises(InputError, match="a tagger reads one"):
        read(saved(tmp_path, lines([{"a": "Ada", "b": "x", "spans": [[0, 3, "PER"]]}])), text_column="a,b")
