"""The commands, for taggers. Each returns the lines of its result."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from fewlabel.cli.understood import say_understood
from fewlabel.corpus.source import Corpus
from fewlabel.errors import InputError
from fewlabel.labelled.data import LabelledData
from fewlabel.metrics.tagging import Evaluation
from fewlabel.modelfile import container
from fewlabel.readers.records import Record
from fewlabel.schemes import PLAIN, Scheme
from fewlabel.tagger import storage
from fewlabel.tagger.data import Labelled, Tagged
from fewlabel.tagger.model import TaggerModel
from fewlabel.tagger.summary import LABELS_ONLY
from fewlabel.writers.annotation import spans_in
from fewlabel.writers.answers import Answer

_FEW_HELD_OUT = 100  # sentences


def train(
    labelled: LabelledData,
    dev: LabelledData | None,
    raw: Corpus | None,
    output: Path,
    method: str,
    seed: int,
    threads: int | None,
) -> list[str]:
    from fewlabel.tagger import training  # predicting should not wait for this import

    training.check_method(method)
    data = Tagged.of(labelled.X, labelled.y)
    learnt = Labelled.of(data)
    kinds = Counter(learnt.scheme.kinds[kind] for kind in learnt.scheme.spans(learnt.labels).kinds.tolist())
    say_understood(labelled, dev, _describe(learnt.scheme), kinds)
    held_out = Tagged.of(dev.X, dev.y) if dev else None
    model = training.train(data, raw, held_out, method, seed, threads, labelled.splitter)
    container.write(output, storage.to_stored(model))
    return [
        f"Trained on {len(data.sentences):,} sentences ({data.sentences.n_tokens:,} tokens; {_describe(model.scheme)}) "
        f"and {model.summary.n_raw_tokens:,} raw words. Saved {output}",
        *_verdict(model),
    ]


def _describe(scheme: Scheme) -> str:
    kind = "plain tags" if scheme.name == PLAIN else f"span types in {scheme.name}"
    return f"{len(scheme.kinds)} {kind}"


def _verdict(model: TaggerModel) -> list[str]:
    summary, measure = model.summary, "accuracy" if model.scheme.name == PLAIN else "F1"
    if summary.without_raw is None:
        return ["No labels were held out. For a score, pass --dev or run fewlabel evaluate."]
    lines = [
        f"Held-out {measure} on {summary.n_held_out:,} sentences"
        + (", which is too few to trust a small difference" if summary.n_held_out < _FEW_HELD_OUT else ""),
        f"  without raw text  {100 * summary.without_raw:5.1f}",
    ]
    if summary.with_raw is not None:
        outcome = "no clear gain, so the model leaves it out" if summary.stage == LABELS_ONLY else summary.stage
        gain = 100 * (summary.with_raw - summary.without_raw)
        lines.append(f"  with raw text     {100 * summary.with_raw:5.1f}  ({gain:+.1f}; {outcome})")
    return lines


def answers(model: TaggerModel, threads: int | None, only_spans: bool, records: list[Record]) -> Iterator[Answer]:
    """A file's records all hold texts, which get spans, or all hold tokens, which get tags."""
    if records[0].tokens is None:
        found = model.predict_spans([record.as_text() for record in records], threads)
        return (Answer("spans", [span._asdict() for span in spans]) for spans in found)
    sentences = [record.tokens or [] for record in records]
    pairs = zip(sentences, model.predict(sentences, threads), strict=True)
    return (Answer("spans", spans_in(*pair, model.scheme)) if only_spans else Answer("tags", pair[1]) for pair in pairs)


def evaluate(model: TaggerModel, data: LabelledData, as_json: bool) -> list[str]:
    try:
        result = model.evaluate(Tagged.of(data.X, data.y))
    except InputError as error:
        raise InputError(f"{data.name}: {error}") from None
    return [json.dumps(result.as_dict(), ensure_ascii=False)] if as_json else _table(result)


def _table(result: Evaluation) -> list[str]:
    rows = [*result.types.items(), *([("all spans", result.overall)] if result.has_spans else [])]
    width = max(len(name) for name, _ in rows)
    return [
        f"{'':{width}}  precision  recall      F1    gold",
        *(
            f"{name:{width}}  {100 * c.precision:9.2f}  {100 * c.recall:6.2f}  {100 * c.f1:6.2f}  {c.gold:6}"
            for name, c in rows
        ),
        "",
        f"token accuracy     {100 * result.tokens.recall:6.2f}  of {result.tokens.gold:,}",
        f"sentence accuracy  {100 * result.sentences.recall:6.2f}  of {result.sentences.gold:,}",
    ]
