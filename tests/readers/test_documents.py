import random

import pytest

from fewlabel import InputError, read
from tests.readers.files import as_csv, as_workbook, saved


@pytest.mark.parametrize(
    "content",
    [
        'text,label\n"a, b",x\nnull,NA\nraw,\n',
        'text, label\n"a, b", x\nnull, NA\nraw, \n',
        "id;Label ; TEXT\n1; x;a, b\n\n;;\n2;NA;null\n3;;raw",
        "Export of my text\n\ntext\tlabel\na, b\tx\nnull\tNA\ntext\tlabel\nraw\t\n",
        "sep=|\ntext|label||\na, b|x\nnull|NA||\nraw| ||\n",
        '{"text": "a, b", "label": "x"}\n\n{"Text": "null", "label": ["NA"]}\n{"text": "raw"}\n',
    ],
)
def test_ways_of_saving_the_same_table(tmp_path, content):
    data = read(saved(tmp_path, content))
    assert (data.X, data.y, data.unlabelled) == (["a, b", "null"], ["x", "NA"], ["raw"])


@pytest.mark.parametrize("separator", ",;\t")
def test_whatever_csv_writes_is_read_back(tmp_path, separator):
    choose = random.Random(0)
    for _ in range(200):
        texts = ["x" + "".join(choose.choices('ab ,;"\n\u2028', k=choose.randrange(8))) for _ in range(3)]
        order = choose.choice([1, -1])
        rows = [row[::order] for row in [("text", "label"), *((text, "y") for text in texts)]]
        content = as_csv(rows, delimiter=separator)
        assert texts == read(saved(tmp_path, content), encoding="utf-8").X, content


def test_stray_quotes_in_an_unquoted_tsv_join_no_rows(tmp_path):
    for content in ('text\tlabel\n"so he said\ta\nsix feet 2"\tb\n', 'label\ttext\na\t"so he said\nb\tsix feet 2"\n'):
        assert read(saved(tmp_path, content)).X == ['"so he said', 'six feet 2"']


@pytest.mark.parametrize(
    ("content", "names", "labels"),
    [
        ("text,label\na,1.0\nb,\nc,2", [], [1, 2]),
        ("text,label\na,1.0\nb,1.5", [], ["1.0", "1.5"]),
        ("text,label\na,007\nb,7", [], ["007", "7"]),
        ('{"text":"a","label":0}\n{"text":"b","label":1.0}\n{"text":"c","label":NaN}', [], [0, 1]),
        ('{"text":"a","label":0}\n{"text":"b","label":"x"}', [], ["0", "x"]),
        ('{"text":"a","label":1}\n{"text":"b","label":-1}', ["no", "yes"], ["yes"]),
    ],
)
def test_numbers_as_labels(tmp_path, content, names, labels):
    assert read(saved(tmp_path, content), label_names=names).y == labels


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label,Label\na,x,y", "could be in any of the columns 'label', 'Label'"),
        ("text,team,priority\na,x,1\nb,y,2", "'team', 'priority'. Choose it with --label-column"),
        ("title,body,label\nthe app is down,it will not open,x", "'title', 'body'. Choose it with --text-column"),
        ('text,label\n"a\nb",x\nc, d,y', "line 4: has 3 cells"),
        ("text,label\na,x\nb", "line 3: has 1 cell"),
        ('text,label\na,x\n"b,y\nc,z', "line 3: a quoted cell"),
        ("text,label\na,", "no row has a label"),
        ("Only some prose here.\nAnd one more line of it.", "looks like text without labels"),
        ('{"text": "a"}\n{"text": ', "line 2: is not valid JSON"),
        ('// exported\n{"text": "a"}\n{"text": "b"}', "line 1: is not valid JSON"),
        ('[{"text": "a", "label": "x"},\n', "the array is not closed"),
        ("\n", "holds no sentences or documents"),
        ('{"text": "a", "label": "x"}\n{"body": "a"}', "line 2: has no string under 'text'"),
        ('{"tokens": ["a"], "ner_tags": [0]}', "line 1: the tags are numbers.*--label-names"),
        ('{"tokens": ["a", "b"], "tags": ["O"]}', "line 1: has 2 tokens, but 1 tags"),
        (b"PAR1\x15 cut short", "not a whole Parquet file"),
        (b"PK\x03\x04 cut short", "not a workbook"),
        (as_workbook(a=[("text", "label")], b=[("text", "label")]), "sheets 'a', 'b'. Choose one with --sheet"),
        ({"train/a/1": "x", "test/a/1": "y"}, "holds the parts 'test', 'train'"),
        ({"a.ann": ""}, "has no a.txt beside it"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_faults_are_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(saved(tmp_path, content))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("data", "text\tlabel\nRossi\tit\nSato\tja\n\nConti\tit\nIto\tja\n\nRicci\tit\n"),
        ("data.tsv", "Rossi\tit\nSato\tja\nConti\tit\nIto\tja\nRicci\tit\n"),
        ("data", "it\tDe Rossi\nja\tSato\nit\tConti\nja\tIto\nit\tRicci\n"),
    ],
)
def test_very_short_documents_are_not_tokens(tmp_path, name, content):
    assert read(saved(tmp_path, content, name)).y == ["it", "ja", "it", "ja", "it"]


def test_options_settle_what_is_ambiguous(tmp_path):
    path = saved(tmp_path, as_workbook(a=[("text", "label")], b=[("x", "y", "z"), ("p", "q", 1)]))
    data = read(path, sheet="b", text_column="Y", label_column=3)
    assert (data.X, data.y) == (["q"], [1])


def test_a_folder_of_unlabelled_files_is_no_class(tmp_path):
    data = read(saved(tmp_path, {"pos/1": "good", "neg/1": "bad", "unsup/1": "so so", "README": "about"}))
    assert (data.X, data.y, data.unlabelled, len(data.notes)) == (["bad", "good"], ["neg", "pos"], ["so so"], 1)
