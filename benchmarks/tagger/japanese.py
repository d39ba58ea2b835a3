"""Japanese entities (ja-gsd-ner): from words and from character offsets, with and without the `ja` extra."""

import itertools
import json
import logging
import tempfile
import time
from pathlib import Path

from seqeval.metrics.sequence_labeling import get_entities

import fewlabel
from benchmarks.tagger.crfsuite import Crfsuite
from benchmarks.tagger.data import Split, arguments, print_head, print_row, read, score
from fewlabel import Corpus, Tagger


def as_offsets(split: Split) -> list[dict]:
    """The sentences without spaces, as doccano would export them."""
    rows = []
    for tokens, tags in zip(*split, strict=True):
        at = list(itertools.accumulate(map(len, tokens), initial=0))
        spans = [[at[first], at[last + 1], kind] for kind, first, last in get_entities(tags)]
        rows.append({"text": "".join(tokens), "label": spans})
    return rows


def offset_score(tagger: Tagger, test: Split) -> float:
    """F1 in percent, from untokenised text: a span counts if its offsets and label are exact."""
    rows = as_offsets(test)
    gold = {(i, *span) for i, row in enumerate(rows) for span in row["label"]}
    answers = tagger.predict_spans([row["text"] for row in rows])
    found = {(i, span.start, span.end, span.label) for i, spans in enumerate(answers) for span in spans}
    return 200 * len(gold & found) / (len(gold) + len(found))


def from_offsets(train: Split, splitter: str) -> Split:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "train.jsonl")).write_text("\n".join(map(json.dumps, as_offsets(train))))
        data = fewlabel.read(path, splitter=splitter)
    return Split(data.X, data.y)


if __name__ == "__main__":
    systems = {
        "words": ("words", "ja", False),
        "words+raw": ("words", "ja", True),
        "words+raw-no-extra": ("words", "none", True),
        "offsets": ("offsets", "ja", False),
        "offsets+raw": ("offsets", "ja", True),
        "offsets-no-extra": ("offsets", "none", False),
        "offsets+raw-no-extra": ("offsets", "none", True),
    }
    parser = arguments(__doc__)
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    parser.add_argument("--rows", nargs="+", choices=[*systems, "crfsuite"], default=[*systems, "crfsuite"])
    options = parser.parse_args()
    logging.disable(logging.WARNING)  # notes on the few spans that miss token edges
    train, test = (read(options.data, "ja-gsd-ner", part) for part in ("train", options.part))
    raw = Corpus(options.data / "classification" / "livedoor.jsonl.xz", options.data / "raw" / "ja-wikipedia.txt.xz")

    print_head("System", "F1 on the set's words", "F1 from untokenised text", "Seconds to fit")
    for name in options.rows:
        started = time.perf_counter()
        if name == "crfsuite":
            print_row(name, score(Crfsuite().fit(*train), test), "", time.perf_counter() - started)
            continue
        form, splitter, with_raw = systems[name]
        labelled = train if form == "words" else from_offsets(train, splitter)
        tagger = Tagger(splitter=splitter).fit(*labelled, raw=raw if with_raw else None)
        seconds = time.perf_counter() - started
        print_row(name, score(tagger, test) if form == "words" else "", offset_score(tagger, test), seconds)
