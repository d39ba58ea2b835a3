import csv
import io
import random

import pytest

from fewlabel.errors import InputError
from fewlabel.readers.documents import is_table, parse_table


@pytest.mark.parametrize(
    "content",
    [
        'text,label\n"a, b",x\nnull,NA\nraw,\n',
        "id;Label ; TEXT\n1; x;a, b\n\n;;\n2;NA;null\n3;;raw",
        "Export of my text\n\ntext\tlabel\na, b\tx\nnull\tNA\ntext\tlabel\nraw\t\n",
        "sep=|\ntext|label||\na, b|x\nnull|NA||\nraw| ||\n",
        '{"text": "a, b", "label": "x"}\n\n{"Text": "null", "label": ["NA"]}\n{"text": "raw"}\n',
    ],
)
def test_ways_of_saving_the_same_table(content):
    table = parse_table(content, "f")
    assert (table.texts, table.labels()) == (["a, b", "null", "raw"], ["x", "NA", None])
    assert is_table("no-ending", content)


@pytest.mark.parametrize("separator", ",;\t")
def test_whatever_csv_writes_is_read_back(separator):
    choose = random.Random(0)
    for _ in range(200):
        texts = ["x" + "".join(choose.choices('ab ,;"\n\u2028', k=choose.randrange(8))) for _ in range(3)]
        file = io.StringIO()
        csv.writer(file, delimiter=separator, lineterminator="\n").writerows(
            [["text", "label"], *([t, "y"] for t in texts)]
        )
        assert parse_table(file.getvalue(), "f").texts == texts


def test_stray_quotes_in_an_unquoted_tsv_join_no_rows():
    assert parse_table('text\tlabel\n"so he said\ta\nsix feet 2"\tb\n', "f").texts == ['"so he said', 'six feet 2"']


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ("text,label\na,1.0\nb,\nc,2", ["1", None, "2"]),
        ("text,label\na,1.0\nb,1.5", ["1.0", "1.5"]),
        ('{"text":"a","label":0}\n{"text":"b","label":1.0}\n{"text":"c","label":NaN}', [0, 1, None]),
        ('{"text":"a","label":0}\n{"text":"b","label":"x"}', ["0", "x"]),
    ],
)
def test_numbers_as_labels(content, labels):
    assert parse_table(content, "f").labels() == labels


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("body,label\na,x", "no header row names a `text` column; the file begins 'body,label"),
        ("text,class\na,x", r"named `label`, but has \['text', 'class'\]"),
        ("text,label,Label\na,x,y", "exactly one column named `label`"),
        ('text,label\n"a\nb",x\nc, d,y', "line 4: has 3 cells"),
        ("text,label\na,x\nb", "line 3: has 1 cells"),
        ('text,label\na,x\n"b,y\nc,z', "line 3: a quoted cell"),
        ("text,label\na,", "no row has a label"),
        ('{"text": "a"}\n{"text": ', "line 2: is not a JSON object"),
        ('// exported\n{"text": "a"}', "line 1: is not a JSON object"),
        ("\n", "the file is empty"),
        ('[{"text": "a"}]', "one whole object a line"),
        ('{"body": "a"}', r"line 1: has no string under `text`; its keys are \['body'\]"),
        ('{"text": "a", "label": ["x", "y"]}', "line 1: .* one label"),
    ],
)
def test_faults_are_named(content, message):
    with pytest.raises(InputError, match=message):
        parse_table(content, "f").labels()


def test_labels_that_look_alike_are_pointed_out(caplog):
    assert parse_table("text,label\na,Bug.\nb,bug\nc,bug", "f").labels() == ["Bug.", "bug", "bug"]
    assert "f, line 2: the label 'Bug.' looks like 'bug'" in caplog.text


@pytest.mark.parametrize("start", ["text\nmore", "text, call or write\n", "hi\nwe call,text,write", "{braces}", ""])
def test_prose_is_no_table(start):
    assert not is_table("inbox.txt", start)
