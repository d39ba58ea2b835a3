"""Each job of the tagger, beside CRFsuite with its fastest trainer, passive-aggressive at 10 epochs."""

import itertools
from collections import Counter
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pycrfsuite
from seqeval.metrics import classification_report

import fewlabel
from benchmarks.speed.bench import Bench, cell, print_columns
from benchmarks.speed.peer import splitter
from benchmarks.tagger.crfsuite import Crfsuite, features
from benchmarks.tagger.data import Split, TokenRows, read

N_SMALL, N_SINGLE, N_RAW, N_DETAILED = 200, 500, 4000, 1000


class Case(NamedTuple):
    train: Split
    test: Split
    space: str = " "

    @property
    def small(self) -> Split:
        return Split(*(rows[:N_SMALL] for rows in self.train))

    @property
    def texts(self) -> list[str]:
        return [self.space.join(words) for words in self.test.sentences]


def one_a_call(items: list, system) -> list:
    return [system.predict([item]) for item in items]


def reopened(path: Path, other: list):
    """The model, which has answered `other` and nothing else, so that no run gains from the one before."""
    model = fewlabel.load(path)
    model.predict(other)
    model.predict(other[:1])
    return model


def many_labels(data: Path) -> Split:
    """conll2000 with 200 plain tags: the commonest pairs of a part of speech and a chunk tag, and one for the rest."""
    rows = fewlabel.read(data / "tagging" / "conll2000" / "train.txt", feature_columns=[2])
    sentences = [[word for word, _ in tokens] for tokens in rows.X]
    pairs = [[f"{pos}/{tag}" for (_, pos), tag in zip(*row, strict=True)] for row in zip(rows.X, rows.y, strict=True)]
    common = dict(Counter(itertools.chain(*pairs[:1500])).most_common(199))
    return Split(sentences, [[tag if tag in common else "other" for tag in row] for row in pairs])


def cases(bench: Bench) -> dict[str, Case]:
    def halves(split: Split, n_train: int, n_test: int, space: str = " ") -> Case:
        train, test = (
            Split(*(bench.some(rows[part]) for rows in split)) for part in (slice(n_train), slice(-n_test, None))
        )
        return Case(train, test, space)

    return {
        "ncbi-disease": halves(read(bench.data, "ncbi-disease", "train"), 2400, 3000),
        "ud-ewt": halves(read(bench.data, "ud-ewt", "train"), 6000, 6000),
        "conll2000": halves(many_labels(bench.data), 1500, 1500),
        "ja-gsd-ner": halves(read(bench.data, "ja-gsd-ner", "train"), 3500, 3500, ""),
    }


def in_python(bench: Bench, case: Case, model: Path) -> dict[str, str]:
    (train, test, _), texts, small, seconds = case, case.texts, case.small, bench.seconds
    tagger, peer, split = fewlabel.Tagger(), Crfsuite("pa"), splitter(texts[0])
    raw = texts[:N_RAW]
    fewlabel.Tagger().fit(*small, raw=raw[:100]).predict_nbest(small.sentences)  # compiles

    def fits(part: Split) -> str:
        return cell(seconds(lambda: tagger.fit(*part)), seconds(lambda: peer.fit(*part)))

    rows = {
        "Tags; tokens to fit; tokens to tag": "{}; {:,}; {:,}".format(
            len(set(itertools.chain(*train.tags))), *(sum(map(len, part.sentences)) for part in (train, test))
        ),
        f"Fit {N_SMALL} sentences": fits(small),
        "The same, with the text to tag as raw text": cell(seconds(lambda: tagger.fit(*small, raw=raw))),
        "Fit all": fits(train),
    }
    tagger.save(model)

    def job(ours, *theirs, n: int = 1) -> str:
        fresh = partial(reopened, model, small.sentences[:20])
        return cell(seconds(ours, fresh, patience=0.3) / n, *(seconds(work) / n for work in theirs))

    sentences, singles, detailed = test.sentences, test.sentences[:N_SINGLE], test.sentences[:N_DETAILED]
    return rows | {
        "Tag all": job(lambda t: t.predict(sentences), lambda: peer.predict(sentences)),
        "Tag one sentence": job(partial(one_a_call, singles), lambda: one_a_call(singles, peer), n=len(singles)),
        "Spans from plain text": job(lambda t: t.predict_spans(texts), lambda: peer.predict(map(split, texts))),
        "Spans from one line": job(
            lambda t: [t.predict_spans([text]) for text in texts[:N_SINGLE]],
            lambda: [peer.predict([split(text)]) for text in texts[:N_SINGLE]],
            n=len(singles),
        ),
        f"Marginals of {N_DETAILED:,} sentences": job(
            lambda t: t.predict_marginals(detailed), lambda: peer.crf.predict_marginals(map(features, detailed))
        ),
        f"5 best of {N_DETAILED:,} sentences": job(lambda t: t.predict_nbest(detailed, 5)),
        "Evaluate": job(lambda t: t.evaluate(*test), lambda: scores(test.tags, peer.predict(sentences))),
        "Suggest 50": job(lambda t: t.suggest(sentences)),
        "Report": job(lambda t: fewlabel.report(t, test).save(bench.folder / "report.html")),
        "Load, and tag a sentence": cell(
            seconds(lambda: fewlabel.load(model).predict(singles[:1])),
            seconds(lambda: opened(peer.crf.modelfile.name).tag(features(singles[0]))),
        ),
    }


def scores(gold: TokenRows, found: TokenRows) -> object:
    """By seqeval, or for plain tags, the count of each confusion."""
    if "O" in gold[0]:
        return classification_report(gold, found)
    return Counter(zip(itertools.chain(*gold), itertools.chain(*found), strict=True))


def opened(path: str) -> pycrfsuite.Tagger:
    (tagger := pycrfsuite.Tagger()).open(path)
    return tagger


def column_file(bench: Bench, name: str, split: Split) -> Path:
    return bench.lines(
        name, [line for row in zip(*split, strict=True) for line in [*map("\t".join, zip(*row, strict=True)), ""]]
    )


def on_the_command_line(bench: Bench, case: Case, model: Path) -> dict[str, str]:
    small, train, test = (column_file(bench, f"{name}.txt", getattr(case, name)) for name in ("small", "train", "test"))
    text, line = bench.lines("text.txt", case.texts), bench.lines("line.txt", case.texts[:1])
    theirs, command, peer = bench.folder / "crfsuite", bench.command, bench.peer
    return {
        f"`train` on {N_SMALL} sentences": cell(
            command("train", small, "-o", model), peer("crfsuite_train", theirs, small)
        ),
        "`train` on all": cell(command("train", train, "-o", model), peer("crfsuite_train", theirs, train)),
        "`predict` a column file": cell(command("predict", model, test), peer("crfsuite_columns", theirs, test)),
        "`predict` plain text": cell(command("predict", model, text), peer("crfsuite_text", theirs, text)),
        "`predict` one line": cell(command("predict", model, line), peer("crfsuite_text", theirs, line)),
        "`predict --nbest 5`": cell(command("predict", model, test, "--nbest", 5)),
        "`evaluate`": cell(command("evaluate", model, test)),
        "`suggest`": cell(command("suggest", model, text)),
        "`report`": cell(command("report", model, test, "-o", bench.folder / "report.html")),
    }


def main(bench: Bench) -> None:
    model, named = bench.folder / "tagger", cases(bench)
    for title, column in (("Tagger in Python", in_python), ("Tagger, whole process", on_the_command_line)):
        columns = {name: column(bench, case, model) for name, case in named.items()}
        print_columns(f"{title} (times as fast as CRFsuite)", columns)
