"""Time and peak memory with a million raw texts, and what accuracy more raw texts buy.

The million are made from a collection's texts, with new words mixed in so that the vocabulary keeps growing as
real text's does. They show time and memory only. Each run is a process of its own.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.classifier.data import arguments, print_header, print_row
from benchmarks.classifier.tasks import draw, tasks
from fewlabel import Classifier, load
from fewlabel.corpus.documents import raw_documents

TASKS = ("20news", "AG News", "Banking77", "livedoor")
WORDS_TO_A_NEW_ONE = 25
FIT = """import sys, fewlabel
data = fewlabel.read(sys.argv[1])
fewlabel.Classifier(sys.argv[3]).fit(data.X, data.y, raw=sys.argv[2]).save(sys.argv[4])"""


def write_raw(path, texts, n_texts):
    """The new words follow Zipf's law with no last rank, so their number grows as a power of the text's length."""
    random, texts = np.random.default_rng(0), [" ".join(text.split()) for text in texts]
    sizes = [1 + text.count(" ") // WORDS_TO_A_NEW_ONE for text in texts]
    with path.open("w", encoding="utf-8") as file:
        for i in random.integers(len(texts), size=n_texts).tolist():
            print(texts[i], *(f"w{rank:x}" for rank in random.zipf(1.15, sizes[i]).tolist()), file=file)


def measured(*command):
    """The seconds and the peak gigabytes of a Python process."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, command)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed.")
    return time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def memory(options, folder):
    print_header(f"{options.texts:,} raw texts", "Texts like", "File, GB", "Run", "Used", "Seconds", "Peak GB")
    for name in options.tasks:
        cell = draw(name, tasks(options.data)["in-domain"][name], 20, 0)
        labelled, raw, model = folder / "labelled.jsonl", folder / f"{name}-{options.texts}.txt", folder / "model"
        pairs = zip(cell.texts, cell.labels, strict=True)
        labelled.write_text("".join(json.dumps({"text": text, "label": label}) + "\n" for text, label in pairs))
        if not raw.exists():
            write_raw(raw, cell.raw, options.texts)
        for run in options.runs:
            command = ("-m", "fewlabel", "train", labelled, "--raw", raw, "-o", model)
            seconds, peak = measured(*(command if run == "train" else ("-c", FIT, labelled, raw, run, model)))
            used = load(model).findings_.get("n_raw_sampled", options.texts)
            print_row(name, f"{raw.stat().st_size / 1e9:.2f}", run, f"{used:,}", f"{seconds:.0f}", peak)


def curve(options):
    shares = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1)
    more = list(raw_documents(options.more or ()))
    print_header("Accuracy by the share of the raw texts used", "Task", "Raw texts", "1/16", "1/8", "1/4", "1/2", "all")
    for name in options.tasks:
        task, scores = tasks(options.data)["in-domain"][name], []
        for seed in (100, 101, 102):
            cell = draw(name, task, 20, seed, max_raw=len(task.target))
            raw = np.random.default_rng(seed).permutation(np.array(cell.raw + more, object)).tolist()
            fits = (Classifier().fit(cell.texts, cell.labels, raw=raw[: int(s * len(raw))]) for s in shares)
            scores.append([100 * fit.score(cell.test_texts, cell.test_labels) for fit in fits])
        print_row(name, f"{len(raw):,}", *np.mean(scores, axis=0).tolist())


def main():
    parser = arguments(__doc__)
    parser.add_argument("--tasks", nargs="+", default=TASKS)
    parser.add_argument("--texts", type=int, default=1_000_000)
    parser.add_argument("--runs", nargs="+", default=["train", "auto"], help="`train`, or a method to fit in Python")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the raw texts for another run")
    parser.add_argument("--curve", action="store_true", help="measure accuracy on the real texts instead")
    parser.add_argument("--more", help="with --curve, a file of further raw texts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        curve(options) if options.curve else memory(options, options.keep or Path(folder))


if __name__ == "__main__":
    main()
