"""What redaction leaks, and what it hides needlessly, at each threshold.

    python -m benchmarks.tagger.redaction DATA [--part dev] [--sentences 500]

A span leaks if any of its tokens is left. Over-redaction is the share of the tokens outside spans that are hidden.
"""

import argparse
from pathlib import Path

import numpy as np

import fewlabel
from fewlabel.numerics.ragged import ranges, starts_of
from fewlabel.tagger.redaction import uncertain_runs
from fewlabel.text.schemes import kinds_of, spans_of

SETS = ["conll2003", "wnut17", "bc5cdr", "ncbi-disease", "crossner-politics", "mit-restaurant", "ja-gsd-ner"]
THRESHOLDS = [2, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01]  # above 1, only the best reading's spans are hidden


def rates(folder: Path, part: str, n_sentences: int) -> np.ndarray:
    (X, y), (rows, tags) = (fewlabel.read_columns(folder / f"{name}.txt") for name in ("train", part))
    chosen = np.random.default_rng(0).permutation(len(X))[:n_sentences]
    model = fewlabel.Tagger().fit([X[i] for i in chosen], [y[i] for i in chosen]).model_
    flat = [tag for row in tags for tag in row]
    firsts, lasts, _ = spans_of(flat, np.arange(len(flat)), starts_of(rows), kinds_of(flat))
    found = []
    for least in THRESHOLDS:
        runs, _ = uncertain_runs(model, *model.sentences_of(rows), least)
        is_hidden = np.zeros(len(flat), bool)
        is_hidden[ranges(runs.firsts, runs.lasts + 1 - runs.firsts)] = True
        n_left = np.append(0, np.cumsum(~is_hidden))
        found.append([np.mean(n_left[lasts + 1] > n_left[firsts]), is_hidden[np.array(flat) == "O"].mean()])
    return 100 * np.array(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", default="dev")
    parser.add_argument("--sentences", type=int, default=500)
    options = parser.parse_args()
    results = {name: rates(options.data / "tagging" / name, options.part, options.sentences) for name in SETS}
    print("| Leaked / over-redacted, % | Best reading |", " | ".join(map(str, THRESHOLDS[1:])), "|")
    for name, found in {**results, "mean": np.mean([*results.values()], axis=0)}.items():
        print(f"| {name} |", " | ".join(f"{leaked:.1f} / {needless:.1f}" for leaked, needless in found), "|")


if __name__ == "__main__":
    main()
