"""How fast `fewlabel.read` takes the same data in each format, its checks included."""

import logging
import tempfile
import time
from pathlib import Path

import fewlabel
from benchmarks.tagger.data import arguments, print_head, print_row, read
from tests.readers.files import classification_files, saved, tagging_files

TAGGING = ["columns", "conllu", "token csv", "tokens", "parquet", "doccano", "label studio", "brat"]
CLASSIFICATION = ["csv", "excel", "jsonl", "parquet", "fasttext", "folders"]


def table(title: str, folder: Path, files: dict, names: list[str]) -> None:
    print_head(title, "Milliseconds")
    for name in names:
        path, seconds = saved(folder, files[name], f"{title} {name}"), []
        for _ in range(2):  # the first run pays for imports
            started = time.perf_counter()
            fewlabel.read(path)
            seconds.append(time.perf_counter() - started)
        print_row(name, round(1000 * min(seconds)))


if __name__ == "__main__":
    data = arguments(__doc__).parse_args().data
    logging.disable(logging.WARNING)
    news = fewlabel.read(data / "classification" / "agnews.jsonl.xz")
    labels = [label.replace("/", "-") for label in news.y]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table("conll2003 dev", folder, tagging_files(folder, *read(data, "conll2003", "dev")), TAGGING)
        table("agnews", folder, classification_files(folder, news.X, labels), CLASSIFICATION)
