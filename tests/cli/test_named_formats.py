import codecs
import csv
import datetime
import io
import json
import subprocess
import sys
from pathlib import Path

import duckdb
import openpyxl
import polars as pl
import pytest
from xopen import xopen

import fewlabel
from fewlabel.io.writers import workbook
from tests.language import NAMES, as_columns, sample
from tests.readers.files import as_csv, as_jsonl, as_parquet, as_workbook, saved

ROWS = [{"zip": "00501", "body": 'a "cat", é\nhere'}, {"zip": "1e5", "body": "the dog is out"}]
TABLE = [list(ROWS[0]), *(list(row.values()) for row in ROWS)]
FORMATS = ["csv", "tsv", "xlsx", "parquet", "jsonl", "json"]


def rows_of(name):
    """Read with other libraries than wrote it."""
    with xopen(name, "rb") as file:
        content, format = file.read(), name.lower().split(".")[1]
    if format == "parquet":
        return pl.read_parquet(content).to_dicts()
    if format == "xlsx":
        header, *rows = openpyxl.load_workbook(io.BytesIO(content)).active.values
        return [dict(zip(header, row, strict=True)) for row in rows]
    if format in ("csv", "tsv"):
        lines = io.StringIO(content.decode("utf-8-sig"), newline="")
        rows = csv.DictReader(lines, delimiter="," if format == "csv" else "\t")
        return [{name: cell.removeprefix("'") for name, cell in row.items()} for row in rows]
    return json.loads(content) if format == "json" else [json.loads(line) for line in content.splitlines()]


def given(kind, folder):
    makers = {
        "csv": lambda: as_csv(TABLE),
        "tsv": lambda: as_csv(TABLE, delimiter="\t"),
        "xlsx": lambda: as_workbook(a=TABLE),
        "parquet": lambda: as_parquet(folder, ROWS),
        "jsonl": lambda: as_jsonl(ROWS),
        "json": lambda: json.dumps(ROWS),
    }
    return saved(folder, makers[kind](), f"in.{kind}").name


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("kind", FORMATS)
def test_the_name_decides_the_format_and_columns_travel(command, tmp_path, kind, format):
    name = given(kind, tmp_path)
    command(f"predict pets {name} -o out.{format}")
    found = [(row["zip"], row["body"], row["prediction"]) for row in rows_of(f"out.{format}")]
    assert found == [(*TABLE[1], "00501"), (*TABLE[2], "=dog()")]
    command(f"suggest pets {name} -o next.{format}")
    assert sorted([row["zip"], row["text"]] for row in rows_of(f"next.{format}")) == TABLE[1:]
    assert sorted(fewlabel.read(f"next.{format}").y) == ["00501", "=dog()"]


@pytest.mark.parametrize("name", ["o.csv.gz", "o.JSONL.BZ2", "o.tsv.xz", "o.json.Zst", "o.xlsx.gz", "o.parquet.gz"])
def test_the_name_decides_the_compression(command, tmp_path, name):
    saved(tmp_path, "a cat\na dog\n")
    command(f"predict pets data -o {name}")
    starts = {"gz": b"\x1f\x8b", "bz2": b"BZh", "xz": b"\xfd7zXZ", "zst": b"\x28\xb5\x2f\xfd"}
    assert Path(name).read_bytes().startswith(starts[name.lower().split(".")[-1]])
    Path(name).rename(name.lower())
    assert [row["text"] for row in rows_of(name.lower())] == ["a cat", "a dog"]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("content", ["", "text\n", "[]"])
def test_no_input_gives_an_empty_table(command, tmp_path, content, format):
    saved(tmp_path, content, name := "in.csv" if content == "text\n" else "in")
    for line in ("predict pets", "predict tagger --to table", "predict tagger --to redacted", "suggest pets"):
        command(f"{line} {name} -o out.{format}")
        assert rows_of(f"out.{format}") == []


def test_other_workbooks_and_tables_for_label_studio_are_refused(command):
    assert "cannot write .ods" in command("predict pets -o a.ods", 1).err
    assert "label-studio writes JSON" in command("predict pets --to label-studio -o a.csv", 1).err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_csv_from_excel_opens_there_again(command, tmp_path, encoding):
    saved(tmp_path, "nr;text\r\n00501;le café du cat est très près\r\n2;a cat".encode(encoding), "in.csv")
    mark = codecs.BOM_UTF8 * (encoding != "utf-8")
    expected = "nr;text;prediction\r\n00501;le café du cat est très près;00501\r\n2;a cat;00501\r\n"
    command("predict pets in.csv -o out.csv")
    assert Path("out.csv").read_bytes() == command("predict pets in.csv").out == mark + expected.encode()
    command("suggest pets in.csv -o next.csv")
    assert Path("next.csv").read_bytes().startswith(mark + b"text;label;nr\r\n")
    command("predict pets in.csv -o out.jsonl")
    assert Path("out.jsonl").read_bytes().startswith(b"{")


def test_a_workbook_keeps_text_as_text_and_its_own_numbers_and_dates(command, tmp_path):
    odd = ["=1+1", "12", "http://example.com", "{=A1}", "<r>&</r>", " a ", "@x"]
    saved(tmp_path, as_jsonl({"text": "cat", "odd": text, "long": 2**60} for text in odd))
    command("predict pets data -o out.xlsx")
    rows = list(openpyxl.load_workbook("out.xlsx").active.iter_rows(min_row=2))
    assert [row[1].value for row in rows] == odd and rows[0][2].value == str(2**60)
    assert all(cell.data_type == "s" and cell.hyperlink is None for row in rows for cell in row)

    row = {"text": "a cat", "n": 7, "x": 0.5, "ok": True, "at": datetime.datetime(2020, 1, 2, 3, 4), "gap": None}
    saved(tmp_path, as_workbook(a=[list(row), list(row.values())]))
    for name in ("out.xlsx", "out.parquet"):
        command(f"predict pets data -o {name}")
        assert rows_of(name) == [row | {"prediction": "00501"}]


def test_excels_limits_are_named(command, tmp_path, monkeypatch):
    saved(tmp_path, "a cat\n" + "dog 😀 " * 5000)
    assert "Row 3 has too many characters under 'text'" in command("predict pets data -o out.xlsx", 1).err
    monkeypatch.setattr(workbook, "_MAX_ROWS", 2)
    assert "too many rows" in command("predict pets data -o out.xlsx", 1).err and not Path("out.xlsx").exists()


def test_parquet_keeps_its_types(command):
    columns = """'a cat' AS text, 5::TINYINT a, 1.10::DECIMAL(30, 12) b, DATE '2020-01-02' c, 'nan'::FLOAT d,
        NULL::INT e,
        TIMESTAMP_NS '2020-01-02 03:04:05.123456789' f, '\\x00\\xFFa'::BLOB g, [1, NULL]::SMALLINT[] h, uuid() i,
        {'x': DATE '2020-01-02', 'y': ['00501'], 'z': '\\xFF'::BLOB} j, MAP {1: 'a'} k, 18446744073709551615::UBIGINT l,
        TIMESTAMPTZ '2020-01-02 03:04:05+02' m, TIME '01:02:03' n, 0.1::FLOAT o, true "p ""q"" ", '{"a": 1}'::JSON r,
        [1.5::DECIMAL(4, 2)] s, INTERVAL 3 DAY t"""
    duckdb.execute(f"COPY (SELECT {columns}) TO 'in.parquet'")
    command("predict pets in.parquet -o out.parquet")
    before, after = duckdb.read_parquet("in.parquet"), duckdb.read_parquet("out.parquet")
    assert (after.columns, after.types[:-1]) == ([*before.columns, "prediction"], before.types)
    assert after.select("COLUMNS(*)::VARCHAR").fetchall()[0][:-1] == before.select("COLUMNS(*)::VARCHAR").fetchall()[0]


def test_json_values_get_the_type_that_holds_them_all(command, tmp_path):
    first = {"text": "a cat", "a": 1, "b": 1, "c": "2020-01-02", "d": {"x": [1]}, "e": 2**60 + 1, "Prediction": []}
    second = {"text": "a cat", "a": 0.5, "b": "x", "c": None, "d": {"y": "z"}, "e": 1, "late": True}
    saved(tmp_path, as_jsonl([first, second]))
    command("predict pets data -o out.parquet")
    changed = {"b": "1", "d": {"x": [1], "y": None}, "late": None, "prediction_2": "00501"}
    assert rows_of("out.parquet")[0] == first | changed


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet", None])
def test_files_with_different_columns_make_one_table(command, tmp_path, name):
    files = {
        "a.csv": "id,text\n1,a cat\n",
        "b.csv": "text;prediction\na dog;mine\n",
        "c": '{"text": "a cat", "id": "3"}',
    }
    saved(tmp_path, files, ".")
    out = command("predict pets a.csv b.csv c" + f" -o {name}" * bool(name)).out
    if not name:
        Path(name := "shown.csv").write_bytes(out)
    assert [{key: value for key, value in row.items() if value} for row in rows_of(name)] == [
        {"id": "1", "text": "a cat", "prediction_2": "00501", "file": "a.csv"},
        {"text": "a dog", "prediction": "mine", "prediction_2": "=dog()", "file": "b.csv"},
        {"id": "3", "text": "a cat", "prediction_2": "00501", "file": "c"},
    ]


def test_files_with_one_header_keep_their_lines(command, tmp_path):
    saved(tmp_path, {"a.csv": 'file;text\n"1";a cat\n', "b.csv": "file;text\n2;the cat\n"}, ".")
    expected = b'file;text;prediction;file_2\n"1";a cat;00501;a.csv\n2;the cat;00501;b.csv\n'
    assert command("predict pets a.csv b.csv").out == expected


@pytest.mark.parametrize("format", FORMATS)
def test_tagged_tokens_come_back_from_every_format(command, tmp_path, tagger, format):
    sentences, tags = sample(12, seed=5)
    saved(tmp_path, as_columns(sentences, tags))
    command(f"predict tagger data data -o out.{format}")
    data = fewlabel.read(f"out.{format}", label_column="prediction")
    assert (data.X, data.y) == (sentences * 2, tagger.predict(sentences) * 2)


@pytest.mark.parametrize("line", ["predict", "suggest"])
@pytest.mark.parametrize("to", ["doccano", "label-studio"])
def test_ids_and_file_names_travel_to_annotation_tools(command, tmp_path, line, to):
    saved(tmp_path, {"a.csv": "id,body,label\n007,a cat sat,old\n", "docs": {"b.txt": "a dog ran"}}, ".")
    command(f"{line} pets a.csv docs --to {to} -o out.json")
    rows = sorted((row.get("data", row) for row in rows_of("out.json")), key=lambda row: row["text"])
    assert [{key: value for key, value in row.items() if key != "label"} for row in rows] == [
        {"text": "a cat sat", "id": "007", "input_label": "old", "file": "a.csv"},
        {"text": "a dog ran", "file": str(Path("docs/b.txt"))},
    ]
    Path("done.json").write_text(Path("out.json").read_text().replace('"predictions"', '"annotations"'))
    assert sorted(fewlabel.read("done.json").y) == ["00501", "=dog()"]


@pytest.mark.parametrize("name", [*(f"next.{format}" for format in FORMATS), "studio.json"])
def test_spans_after_emoji_are_where_each_tool_expects_them_and_come_back(command, tmp_path, tagger, name):
    texts = [f"@{'😀' * n} we flew to {NAMES['LOC'][n]} with {NAMES['PER'][n]} ." for n in range(1, 9)]
    saved(tmp_path, "\n".join(texts))
    command(f"predict tagger data -o {name} --to {'label-studio' if name == 'studio.json' else 'doccano'}")
    expected = [[span.text for span in spans] for spans in tagger.predict_spans(texts)]
    if name == "next.jsonl":
        units = [(row["text"].encode("utf-16-le"), row["label"]) for row in rows_of(name)]
        assert [[text[2 * a : 2 * b].decode("utf-16-le") for a, b, _ in spans] for text, spans in units] == expected
    if name == "studio.json":
        values = [[result["value"] for result in task["predictions"][0]["result"]] for task in rows_of(name)]
        assert [[t[v["start"] : v["end"]] for v in row] for t, row in zip(texts, values, strict=True)] == expected
        Path(name).write_text(Path(name).read_text().replace('"predictions"', '"annotations"'))
    data = fewlabel.read(name)
    tagged = [word for pair in zip(data.X, data.y, strict=True) for word, tag in zip(*pair, strict=True) if tag != "O"]
    assert tagged == " ".join(map(" ".join, expected)).split() != []


@pytest.mark.parametrize(
    ("options", "pieces"),
    [
        ("pets", [b'{"text": "cat"}\n\n', b'{"text": "dog"}\n\n']),
        ("pets --format csv", [b'id,text\n1,cat\n2,"a\n', b'dog"\n']),
        ("tagger --format columns", [b"cat\n\nthe\n", b"dog\n\n"]),
        ("tagger --to fields", [b"the cat sat down .\n", b"a dog\n"]),
    ],
)
def test_a_pipe_gets_each_whole_record_answered_while_the_next_is_unfinished(command, options, pieces):
    arguments = [sys.executable, "-m", "fewlabel", "predict", *options.split()]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for piece, word in zip(pieces, (b"cat", b"dog"), strict=True):
            process.stdin.write(piece)
            assert any(word in line for line in process.stdout)
        process.terminate()
        assert process.wait(30) == 143


def test_predict_logs_what_the_reader_noted(command, tmp_path):
    (tmp_path / "tokens.csv").write_text("sentence,word,tag\n1,Ada,B-PER\n1,flew,O\n2,Bo,B-PER\n2,sang,O\nTotal,4,\n")
    done = command("predict tagger tokens.csv")
    assert "Rows with no sentence number" in done.err
    assert "tokens.csv, line 6" in done.err


@pytest.mark.parametrize("format", ["csv", "tsv"])
def test_a_new_table_holds_no_formula(command, tmp_path, format):
    saved(tmp_path, as_jsonl([{"text": "=dog", "+note": "@SUM(A1)", "change": "-5"}]))
    command(f"predict pets data -o out.{format}")
    lines = Path(f"out.{format}").read_text().replace("\t", ",").splitlines()  # `rows_of` would remove the guards
    assert lines == ["text,'+note,change,prediction", "'=dog,'@SUM(A1),-5,'=dog()"]
