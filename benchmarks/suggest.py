"""Labelling what `suggest` chooses, beside labelling as much at random. The data's own labels give the answers."""

import argparse
import itertools
from pathlib import Path

import numpy as np

from benchmarks.classifier.data import print_header, print_row
from benchmarks.classifier.tasks import tasks
from benchmarks.tagger.data import read
from fewlabel import Classifier, Corpus, Tagger

TAGGING = ("conll2003", "bc5cdr", "ud-ewt")
# Labels a class at the start, and documents a round.
CLASSIFICATION = {"20news": (3, 100), "AG News": (5, 50), "Banking77": (2, 150)}
OTHERS = {"WebKB": (5, 50), "livedoor": (3, 50), "Amazon, four products": (10, 50)}
TOKENS_A_ROUND = 1000
N_ROUNDS, N_POOL, N_TEST = 4, 6000, 2500


def simulate(start, pool, cost, step, fit, choose, n_rounds):
    """The score after each round. A round labels the chosen examples, in order, until `step` more has been spent."""
    labelled, spent, scores = list(start), 0, []
    model, _ = fit(labelled, pool)
    for budget in range(step, step * n_rounds + 1, step):
        by_id = {id(item): (item, label) for item, label in pool}
        for item in choose(model, [item for item, _ in pool]):
            if spent >= budget:
                break
            labelled.append(by_id.pop(id(item)))
            spent += cost(item)
        pool = list(by_id.values())
        model, score = fit(labelled, pool)
        scores.append(100 * score)
    return scores


def shuffled(examples, seed):
    return [examples[i] for i in np.random.default_rng(seed).permutation(len(examples))]


def tagging(options, name, seed):
    """The arguments of `simulate`, with `suggest` as the way to choose."""
    examples = shuffled(list(zip(*read(options.data, name, "train"), strict=True)), seed)[:N_POOL]
    test = read(options.data, name, options.part)
    n_start = 1 + np.searchsorted(np.cumsum([len(tokens) for tokens, _ in examples]), TOKENS_A_ROUND)

    def fit(labelled, pool):
        tagger = Tagger(n_jobs=options.threads).fit(*zip(*labelled, strict=True), raw=options.raw)
        return tagger, tagger.score(*test)

    def choose(tagger, items):
        return tagger.suggest(items, TOKENS_A_ROUND // 2)

    return examples[:n_start], examples[n_start:], len, TOKENS_A_ROUND, fit, choose


def classification(options, name, seed):
    per_class, step = (CLASSIFICATION | OTHERS)[name]
    examples = shuffled([(d["text"], d["label"]) for d in tasks(options.data)["in-domain"][name].target], seed)
    n_test = min(N_TEST, len(examples) // 3)
    test, examples = list(zip(*examples[:n_test], strict=True)), examples[n_test : n_test + N_POOL]
    seen = {label: itertools.count() for _, label in examples}
    is_first = [next(seen[label]) < per_class for _, label in examples]

    def fit(labelled, pool):
        classifier = Classifier(n_jobs=options.threads).fit(*zip(*labelled, strict=True), raw=[x for x, _ in pool])
        return classifier, classifier.score(*test)

    start, pool = ([e for e, first in zip(examples, is_first, strict=True) if first == side] for side in (True, False))
    return start, pool, lambda text: 1, step, fit, lambda classifier, items: classifier.suggest(items, step)


def compare(title, setting, names, options):
    """Random choice goes on until it has twice the labels, those of the start included."""
    print_header(title, "Data", "Random, by round", "Suggested, by round", "Mean gain", "Random, twice the labels")
    gains = []
    for name in names:
        ours, random, doubled = [], [], []
        for seed in options.seeds:
            start, pool, cost, step, fit, choose = setting(options, name, seed)
            ours.append(simulate(start, pool, cost, step, fit, choose, N_ROUNDS))
            random.append(simulate(start, pool, cost, step, fit, lambda _, items: items, N_ROUNDS))
            more = sum(cost(item) for item, _ in start) + 2 * N_ROUNDS * step
            doubled += simulate(start, pool, cost, more, fit, lambda _, items: items, 1)
        gains.append(float(np.mean(ours) - np.mean(random)))
        curves = (" / ".join(f"{score:.1f}" for score in np.mean(runs, axis=0)) for runs in (random, ours))
        print_row(name, *curves, gains[-1], float(np.mean(doubled)))
    print_row("**mean**", "", "", float(np.mean(gains)), "")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds tagging/ and classification/")
    parser.add_argument("--tagging", nargs="*", default=TAGGING)
    parser.add_argument("--classification", nargs="*", default=[*CLASSIFICATION], choices=[*CLASSIFICATION, *OTHERS])
    parser.add_argument("--raw", type=Corpus, help="raw text for the taggers")
    parser.add_argument("--part", default="test", help="the taggers' split to score on; tuning used dev")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2, 3, 4], help="tuning used seeds from 100 up")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    if options.tagging:
        compare("Tagging", tagging, options.tagging, options)
    if options.classification:
        compare("Classification", classification, options.classification, options)


if __name__ == "__main__":
    main()
