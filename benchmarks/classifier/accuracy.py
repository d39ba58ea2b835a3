"""The default beside its peers on the eighteen tasks, at 5, 20 and 100 labels a class."""

import functools
import itertools
import json
import warnings
from pathlib import Path

import numpy as np

from benchmarks.classifier import peers
from benchmarks.classifier.data import arguments, print_header, print_row
from benchmarks.classifier.tasks import draw, tasks
from fewlabel.classifier.estimator import Classifier
from fewlabel.io.atomic import atomic_writer
from fewlabel.metrics.classes import Confusions, calibration_error

SIZES = (5, 20, 100)
BASELINE, DEFAULT = "TF-IDF + LR", "fewlabel"
SYSTEMS = (BASELINE, "self-training", "NB-EM", "fastText", DEFAULT)


def measure(cell, systems, n_jobs):
    """Yield each system's name and its scores on one draw."""
    vectors = functools.cache(lambda: peers.vectorise(cell))
    for system in systems:
        scores = {}
        if system in (DEFAULT, "NB-EM"):
            classifier = Classifier("auto" if system == DEFAULT else "nb-em", n_jobs=n_jobs)
            probabilities = classifier.fit(cell.texts, cell.labels, raw=cell.raw).predict_proba(cell.test_texts)
            answers = classifier.classes_[probabilities.argmax(axis=1)]
            scores["calibration"] = calibration_error(probabilities.max(axis=1), answers == cell.test_labels)
        elif system == "fastText":
            answers = peers.fasttext_answers(cell)
        else:
            peer = peers.logistic_regression if system == BASELINE else peers.self_training
            answers = peer(cell, *vectors())
        confusions = Confusions(list(cell.test_labels), list(answers))
        yield system, {"accuracy": confusions.accuracy, "macro_f1": confusions.macro_f1, **scores}


def report(results, groups, systems, seeds):
    everything = [name for group in groups.values() for name in group]

    def mean(names, system, sizes=SIZES, key="accuracy", seeds=seeds):
        cells = itertools.product(names, sizes, seeds)
        return float(100 * np.mean([results[f"{name}|{n}|{seed}|{system}"][key] for name, n, seed in cells]))

    def gain(names, **which):
        return mean(names, DEFAULT, **which) - mean(names, BASELINE, **which)

    print_header("Accuracy at 5 / 20 / 100 labels a class", "Task", *systems)
    for title, group in groups.items():
        for label, names in [*((name, [name]) for name in group), (f"**{title}, mean**", group)]:
            print_row(label, *(" / ".join(f"{mean(names, s, [n]):.1f}" for n in SIZES) for s in systems))
    print_header(f"The default's gain over {BASELINE}", "Measure", "Points")
    print_row("Mean of all cells", gain(everything))
    worst = min((gain([name], sizes=[n]), name, n) for name in everything for n in SIZES)
    print_row(f"Worst cell ({worst[1]}, {worst[2]} a class)", worst[0])
    print_row(
        "Worst single draw", min(gain([t], sizes=[n], seeds=[s]) for t in everything for n in SIZES for s in seeds)
    )
    for name, task in groups["stress"].items():
        if task.mix is not None:
            by_draw = [gain([name], seeds=[seed]) for seed in seeds]
            print_row(
                f"{name}: accuracy (least, over choices of rare classes)", f"{gain([name]):.1f} ({min(by_draw):.1f})"
            )
            print_row(f"{name}: macro-F1", gain([name], key="macro_f1"))
    print_header("The default's expected calibration error", "Tasks", *SIZES)
    for title, group in groups.items():
        print_row(title, *(f"{mean(group, DEFAULT, [n], 'calibration') / 100:.3f}" for n in SIZES))


def main():
    parser = arguments(__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2, 3], help="tuning used seeds from 100 up")
    parser.add_argument("--peers", nargs="*", choices=SYSTEMS[1:-1], default=SYSTEMS[1:-1])
    parser.add_argument("--keep", type=Path, help="a JSON file of results so far, to resume from")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    warnings.filterwarnings("ignore", module="sklearn")
    groups, systems = tasks(options.data), [BASELINE, *options.peers, DEFAULT]
    results = json.loads(options.keep.read_text()) if options.keep and options.keep.exists() else {}
    named = [item for group in groups.values() for item in group.items()]
    for seed, (name, task), n in itertools.product(options.seeds, named, SIZES):
        if missing := [system for system in systems if f"{name}|{n}|{seed}|{system}" not in results]:
            for system, scores in measure(draw(name, task, n, seed), missing, options.threads):
                results[f"{name}|{n}|{seed}|{system}"] = scores
            if options.keep:
                with atomic_writer(options.keep) as file:
                    file.write(json.dumps(results).encode())
    report(results, groups, systems, options.seeds)


if __name__ == "__main__":
    main()
