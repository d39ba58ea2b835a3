"""The tagger's accuracy with default settings, beside CRFsuite."""

import copy
import logging
import random
import tempfile
from pathlib import Path

import fewlabel
from benchmarks.tagger.crfsuite import Crfsuite
from benchmarks.tagger.data import Split, TokenRows, arguments, print_head, print_row, read, score, subset
from benchmarks.timing import timed
from fewlabel import Corpus, Tagger

TASKS = [
    ("conll2003", None, ["news"]),
    ("conll2003", 1000, ["news"]),
    ("conll2003", 200, ["news"]),
    ("conll2000", None, ["news"]),
    ("ud-ewt", 500, ["news", "social"]),
    ("wnut17", None, ["social"]),
    ("bc5cdr", 500, ["bio"]),
]
# The set, its labelled sentences, raw text from another field, and raw text in another language.
HARM_TASKS = [("conll2003", None, "bio", "ja"), ("conll2003", 200, "bio", "ja"), ("bc5cdr", 500, "social", "ja")]


def fit(data: Path, train, kinds: list[str], more: TokenRows = (), method: str = "auto") -> Tagger:
    with tempfile.TemporaryDirectory() as folder:
        extra = Path(folder, "more.txt")
        extra.write_text("\n".join(map(" ".join, more)), encoding="utf-8")
        raw = Corpus(*(data / "raw" / f"{kind}-*" for kind in kinds), extra, tokenized=True)
        return Tagger(method).fit(*train, raw=raw)


def default_table(data: Path) -> None:
    print_head("Data", "Labelled sentences", "Raw text", "CRFsuite", "Labels only", "With raw text", "In documents")
    for name, n, kinds in TASKS:
        (train, rest), test = subset(read(data, name, "train"), n), read(data, name, "test")
        marked = [fewlabel.read(data / "tagging" / name / f"{p}.txt") for p in ("train", "test") if name == "conll2003"]
        train = Split(marked[0].X, marked[0].y) if marked and n is None else train
        systems = Crfsuite().fit(*train), Tagger().fit(*train), fit(data, train, kinds, rest)
        in_documents = score(systems[-1], Split(marked[1].X, marked[1].y)) if marked else ""
        scores = (score(system, test) for system in systems)
        print_row(name, f"{len(train.tags):,}", ", ".join(kinds), *scores, in_documents)


def records_table(data: Path) -> None:
    print_head("Data", "Labelled records", "Labels only", "With raw text")
    folder = data / "spans" / "references"
    train, test = (fewlabel.read(folder / f"{part}.jsonl") for part in ("train", "test"))
    systems = (Tagger().fit(train.texts, train.spans, raw=raw) for raw in (None, folder / "raw.txt"))
    print_row("references", len(train.texts), *(100 * system.score(test.texts, test.spans) for system in systems))


def paper_table(data: Path) -> None:
    print_head("Data", "crf", "jess-cm")
    train, test = read(data, "conll2003", "train"), read(data, "conll2003", "test")
    systems = Tagger("crf").fit(*train), fit(data, train, ["news"], method="jess-cm")
    print_row("conll2003", *(score(system, test) for system in systems))


def harm_table(data: Path) -> None:
    print_head("Data", "Labelled sentences", "No raw text", "Itself", "Another field", "Another language")
    for name, n, field, language in HARM_TASKS:
        (train, _), test = subset(read(data, name, "train"), n), read(data, name, "test")
        systems = Tagger().fit(*train), fit(data, train, [], train.sentences)
        systems += fit(data, train, [field]), fit(data, train, [language])
        print_row(name, f"{len(train.tags):,}", *(score(system, test) for system in systems))

    print_head("Data", "Labelled sentences", "Raw text without them", "Raw text with them")
    for n in (1000, 200):
        (train, rest), test = subset(read(data, "conll2003", "train"), n), read(data, "conll2003", "test")
        systems = fit(data, train, [], rest), fit(data, train, [], rest + train.sentences)
        print_row("conll2003", f"{n:,}", *(score(system, test) for system in systems))


def features_table(data: Path) -> None:
    print_head("conll2000", "Labels only", "With the news", "The same, given only words to tag")
    files = (fewlabel.read(data / "tagging" / "conll2000" / f"{p}.txt", feature_columns=[2]) for p in ("train", "test"))
    train, test = (Split(file.X, file.y) for file in files)
    systems = Tagger().fit(*train), fit(data, train, ["news"])
    print_row(
        "With its POS column", *(score(s, test) for s in systems), score(systems[1], read(data, "conll2000", "test"))
    )


def unknown_tags_table(data: Path) -> None:
    print_head("conll2003", "Labels only", "With the news", "Compact")
    (sentences, tags), test, rng = read(data, "conll2003", "train"), read(data, "conll2003", "test"), random.Random(0)
    for name, share in (("All tags", 0), ("A random half hidden", 0.5)):
        train = sentences, [[None if rng.random() < share else tag for tag in row] for row in tags]
        systems = [Tagger().fit(*train), fit(data, train, ["news"])]
        with tempfile.TemporaryDirectory() as folder:
            systems[1].save(path := Path(folder, "model"), compact=True)
            print_row(name, *(f"{score(system, test):.2f}" for system in [*systems, fewlabel.load(path)]))


def warm_start_table(data: Path) -> None:
    print_head("conll2003, 50 sentences more", "From scratch: F1", "Seconds", "Warm: F1", "Seconds", "Only the 50: F1")
    whole, test = read(data, "conll2003", "train"), read(data, "conll2003", "test")
    for n, added in ((200, ""), (1000, ""), (1000, "MISC"), (len(whole.tags) - 50, "")):
        (sentences, tags), _ = subset(whole, n + 50)
        before = [["O" if added and tag.endswith(added) else tag for tag in row] for row in tags[:n]]
        earlier = fit(data, (sentences[:n], before), ["news"]).set_params(warm_start=True)
        slow, afresh = timed(fit, data, (sentences, tags), ["news"])
        quick, warm = timed(copy.copy(earlier).fit, sentences, tags)
        figures = score(afresh, test), slow, score(warm, test), quick, score(earlier.fit(sentences[n:], tags[n:]), test)
        print_row(f"{n:,}" + f", and {added} is new" * bool(added), *figures)


if __name__ == "__main__":
    tables = {"default": default_table, "paper": paper_table, "harm": harm_table, "features": features_table}
    tables |= {"unknown": unknown_tags_table, "warm": warm_start_table, "records": records_table}
    parser = arguments(__doc__)
    parser.add_argument("--tables", nargs="+", choices=tables, default=list(tables))
    options = parser.parse_args()
    logging.disable(logging.WARNING)  # notes on the sets' own inconsistencies
    for table in options.tables:
        tables[table](options.data)
