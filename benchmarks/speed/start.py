"""Starting: `--help`, and each main job's first run after installing, which compiles, beside a later one."""

import os
import subprocess

from benchmarks.classifier.data import collection
from benchmarks.speed.bench import Bench, duration
from benchmarks.speed.classifier import labelled_file
from benchmarks.speed.tagger import column_file
from benchmarks.tagger.data import print_head, print_row, read, subset
from benchmarks.timing import run


def main(bench: Bench) -> None:
    few, others = subset(read(bench.data, "conll2003", "dev"), 200)
    columns, raw = column_file(bench, "train.txt", few), bench.lines("raw.txt", [*map(" ".join, others)])
    news = collection(bench.data, "agnews")[::50]
    documents = labelled_file(bench, "train.jsonl", *([row[key] for row in news] for key in ("text", "label")))
    line, model = bench.lines("line.txt", ["Ada Lovelace flew to Oslo."]), bench.folder / "model"
    jobs = {
        "`train` a tagger on labels only": ("train", columns, "-o", model),
        "`train` a tagger with raw text": ("train", columns, "--raw", raw, "-o", model),
        "`predict` with that tagger": ("predict", model, line),
        "`train` a classifier with raw text": ("train", documents, "--raw", raw, "-o", model),
        "`predict` with that classifier": ("predict", model, line),
    }
    print_head("Whole process", "First run, with nothing compiled", "Later runs")
    print_row("Python alone", "", duration(bench.process("-c", "")))
    print_row("`--help`", "", duration(bench.command("--help")))
    for number, (job, arguments) in enumerate(jobs.items()):
        cache = os.environ | {"NUMBA_CACHE_DIR": str(bench.folder / f"cache {number}")}
        runs = (run("-m", "fewlabel", *arguments, env=cache, stderr=subprocess.DEVNULL) for _ in range(2))
        print_row(job, *(duration(each.seconds) for each in runs))
