"""The tables and figure 3 of Fujino, Ueda and Nagata (2011): ours, with the published figure in brackets."""

import functools
from typing import NamedTuple

import numpy as np

from benchmarks.classifier import published
from benchmarks.classifier.data import arguments, collection, print_header, print_row, split
from fewlabel.classifier.estimator import Classifier
from fewlabel.classifier.overlap import document_overlap, vocabulary_overlap
from fewlabel.classifier.vocabulary import useful_columns
from fewlabel.text.term_counts import count_all

SHIFTED, SINGLE = ("webkb_shift", "20news_comp_shift"), ("webkb_single", "20news_comp_single")


class Part(NamedTuple):
    X: object
    y: np.ndarray


@functools.cache
def counted(data, name):
    """The paper's features: the whole collection's words, less stop words and rare words."""
    documents = [d for d in collection(data, name) if name == "webkb" or d["label"].startswith("comp.")]
    rows, terms = count_all([d["text"] for d in documents], None)
    matrix = rows.with_columns(useful_columns(rows[:0], rows, terms, stop_words=True)).to_scipy()
    return matrix, np.array([d["label"] for d in documents]), {d["id"]: i for i, d in enumerate(documents)}


def draws(options, name, n):
    """Each run of a fixed split, as a dict of parts, with the first `n` labelled documents."""
    matrix, labels, row_of = counted(options.data, name.split("_")[0])
    for run in split(options.data, name)["runs"][: options.runs]:
        rows = {part: [row_of[i] for i in ids] for part, ids in run.items() if isinstance(ids, list)}
        rows["labelled"] = rows["labelled"][:n]
        yield {part: Part(matrix[chosen], labels[chosen]) for part, chosen in rows.items()}


def fit(options, name, run, method, dev=None, **parameters):
    search = options.search and method != "auto"
    classifier = Classifier(
        method, binary=name.startswith("webkb"), search=search, n_jobs=options.threads, **parameters
    )
    return classifier.fit(*run["labelled"], raw=run["unlabelled"].X, dev=dev)


def beside(ours, theirs):
    return [f"{100 * a:.1f} ({b})" for a, b in zip(ours, theirs, strict=True)]


def accuracy_tables(options, names, tables):
    """`tables` gives the title and the published figures for each part of a run that is scored."""
    rows = {part: [] for part in tables}
    for name in names:
        for n in split(options.data, name)["N"]:
            scores = []
            for run in draws(options, name, n):
                models = [fit(options, name, run, method) for method in options.methods]
                scores.append([[model.score(*run[part]) for model in models] for part in tables])
            for (part, (_, figures)), ours in zip(tables.items(), np.mean(scores, axis=0), strict=True):
                theirs = dict(zip(published.METHODS, figures[name.split("_")[0], n], strict=True))
                rows[part].append([name.split("_")[0], n, *beside(ours, [theirs.get(m, "-") for m in options.methods])])
    for part, (title, _) in tables.items():
        print_header(title, "Data", "N", *options.methods)
        for row in rows[part]:
            print_row(*row)


def table_1(options):
    tables = {
        "test": ("Table 1a: labels from another domain, target accuracy", published.TABLE_1A),
        "source_test": ("Table 1b: the same models, source accuracy", published.TABLE_1B),
    }
    accuracy_tables(options, SHIFTED, tables)


def table_2(options):
    print_header("Table 2: vocabulary overlap", "Split", "N", "r_l", "r_u", "r_a")
    for name in SHIFTED + SINGLE:
        for n in split(options.data, name)["N"]:
            overlaps = [vocabulary_overlap(run["labelled"].X, run["unlabelled"].X) for run in draws(options, name, n)]
            print_row(name, n, *beside(np.mean(overlaps, axis=0), published.TABLE_2[name, n]))


def table_3(options):
    accuracy_tables(options, SINGLE, {"test": ("Table 3: one domain", published.TABLE_3)})


def table_4(options):
    name, methods = SHIFTED[1], published.METHODS[:5]
    print_header("Table 4: raw documents selected by overlap (20news, N = 1000)", "t_r", "Selected", *methods)
    runs = list(draws(options, name, 1000))
    overlaps = np.array([document_overlap(run["labelled"].X, run["unlabelled"].X) for run in runs])
    for percent, (n_selected, *theirs) in published.TABLE_4.items():
        scores = [
            [fit(options, name, run, method, min_overlap=percent / 100).score(*run["test"]) for method in methods]
            for run in runs
        ]
        selected = f"{(overlaps >= percent / 100).sum() / len(runs):.0f} ({n_selected})"
        print_row(percent, selected, *beside(np.mean(scores, axis=0), theirs))


def table_5(options):
    name, scores = SHIFTED[1], []
    for run in draws(options, name, 1000):
        raw = run["unlabelled"]
        kept = document_overlap(run["labelled"].X, raw.X) >= 0.75
        right = [fit(options, name, run, "mhle", min_overlap=t).predict(raw.X) == raw.y for t in (0, 0.75)]
        scores.append([[r[chosen].mean() for r in right] for chosen in (kept, ~kept)])
    print_header("Table 5: accuracy on the raw documents (t_r = 75)", "Documents", "MHLE on all", "MHLE on selected")
    for (title, theirs), ours in zip(published.TABLE_5.items(), np.mean(scores, axis=0), strict=True):
        print_row(title, *beside(ours, theirs))


def figure_3(options):
    rounds = (0, 1, 2, 3, 5, 10, 20, 50)
    print_header("Figure 3: target accuracy by round (the first run, the largest N)", "Data", "Method", "Part", *rounds)
    parts = {"whole": "accuracy", "discriminative": "discriminative_accuracy", "generative": "generative_accuracy"}
    for name in SHIFTED:
        run = next(draws(options, name, max(split(options.data, name)["N"])))
        for method in ("mhle", "jess-cm"):
            history = fit(options, name, run, method, dev=run["test"]).history_
            for part, key in parts.items():
                print_row(
                    name.split("_")[0], method, part, *(100 * history[min(t, len(history) - 1)][key] for t in rounds)
                )


def main():
    parts = {part.__name__: part for part in (table_1, table_2, table_3, table_4, table_5, figure_3)}
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--methods", nargs="+", default=published.METHODS, help="for tables 1 and 3")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--search", action="store_true", help="choose settings from the paper's grids (very slow)")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    for name in options.only:
        parts[name](options)


if __name__ == "__main__":
    main()
