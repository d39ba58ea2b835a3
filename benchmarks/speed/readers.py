"""`fewlabel.read` on the same data in each format, beside a bare read that neither recognises nor checks anything."""

import csv
import json
from functools import partial
from pathlib import Path

import duckdb
from python_calamine import CalamineWorkbook

import fewlabel
from benchmarks.speed.bench import Bench, duration, figure
from benchmarks.tagger.data import print_head, print_row, read
from fewlabel.garbage import uncollected
from tests.readers.files import classification_files, saved, tagging_files


def split_lines(path: Path) -> list:
    return [line.split() for line in path.read_text("utf-8").split("\n")]


def json_lines(path: Path) -> list:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def whole_json(path: Path) -> list:
    return json.loads(path.read_bytes())


def csv_rows(path: Path) -> list:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def sheet_rows(path: Path) -> list:
    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
        return book.get_sheet_by_name(book.sheet_names[-1]).to_python()


def parquet_rows(path: Path) -> list:
    return duckdb.connect().execute("SELECT * EXCLUDE saved_at FROM read_parquet(?)", [str(path)]).fetchall()


def each_file(path: Path) -> list:
    return [file.read_text("utf-8") for file in path.rglob("*.*") if file.is_file()]


TAGGING = {
    "columns": split_lines,
    "conllu": split_lines,
    "crfsuite": split_lines,
    "token csv": csv_rows,
    "token sheet": sheet_rows,
    "tokens": json_lines,
    "parquet": parquet_rows,
    "doccano": json_lines,
    "prodigy": json_lines,
    "label studio": whole_json,
    "brat": each_file,
}
CLASSIFICATION = {
    "csv": csv_rows,
    "excel": sheet_rows,
    "jsonl": json_lines,
    "json": whole_json,
    "parquet": parquet_rows,
    "fasttext": split_lines,
    "folders": each_file,
}


def table(bench: Bench, title: str, files: dict, bare_reads: dict) -> None:
    print_head(title, "Bare read", "fewlabel.read", "Times as long")
    for name, bare_read in bare_reads.items():
        path = saved(bench.folder, files[name], f"{len(bare_reads)} {name}")
        fewlabel.read(path)  # imports
        works = uncollected()(bare_read), fewlabel.read  # ours holds off the garbage collector too
        bare, ours = (bench.seconds(partial(work, path), patience=0.3) for work in works)
        print_row(name, duration(bare), duration(ours), figure(ours / bare))


def main(bench: Bench) -> None:
    sentences, tags = map(bench.some, read(bench.data, "conll2003", "dev"))
    files = tagging_files(bench.folder, sentences, tags)
    table(bench, f"{sum(map(len, sentences)):,} tagged tokens", files, TAGGING)
    news = fewlabel.read(bench.data / "classification" / "agnews.jsonl.xz")
    texts, labels = bench.some(news.X), [label.replace("/", "-") for label in bench.some(news.y)]
    table(bench, f"{len(texts):,} labelled texts", classification_files(bench.folder, texts, labels), CLASSIFICATION)
