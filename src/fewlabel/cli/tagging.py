"""The commands, for taggers. Each returns the lines of its result."""

import itertools
import json
from collections.abc import Iterable
from pathlib import Path

from fewlabel.corpus.source import Corpus
from fewlabel.errors import InputError
from fewlabel.metrics.tagging import Evaluation
from fewlabel.modelfile import container
from fewlabel.readers.columns import ColumnFile, looks_like_columns, read_columns
from fewlabel.readers.files import name_of, read_text
from fewlabel.schemes import PLAIN, Scheme
from fewlabel.tagger import storage
from fewlabel.tagger.data import Tagged
from fewlabel.tagger.model import TaggerModel
from fewlabel.tagger.summary import LABELS_ONLY

_FEW_HELD_OUT = 100  # sentences


def train(
    labelled: ColumnFile,
    dev: str | None,
    raw: Corpus | None,
    output: Path,
    method: str,
    seed: int,
    threads: int | None,
    encoding: str | None,
) -> list[str]:
    from fewlabel.tagger import training  # predicting should not wait for this import

    data = Tagged.of(*labelled.labelled())
    held_out = Tagged.of(*read_columns(dev, encoding)) if dev else None
    model = training.train(data, raw, held_out, method, seed, threads)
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
        outcome = "did not help, so the model leaves it out" if summary.stage == LABELS_ONLY else summary.stage
        gain = 100 * (summary.with_raw - summary.without_raw)
        lines.append(f"  with raw text     {100 * summary.with_raw:5.1f}  ({gain:+.1f}; {outcome})")
    return lines


def predict(
    model: TaggerModel, path: str, format: str, threads: int | None, encoding: str | None, more: bool
) -> Iterable[str]:
    """`more` says that other files share the output, so that the last sentence must be closed."""
    text = read_text(path, encoding)
    if format == "auto":
        columns = looks_like_columns(
            text, set(model.scheme.tags), lambda word: len(model.tokenizer.cut(word).begins) == 1
        )
        format = "columns" if columns else "text"
    if format == "columns":
        file = ColumnFile.parse(text, name_of(path))
        lines = file.with_column(model.predict(file.sentences, threads))
        return itertools.chain(lines, [""] if more and any(map(str.strip, file.lines[-1:])) else [])
    texts = text.removesuffix("\n").split("\n") if text else []
    encode = json.JSONEncoder(ensure_ascii=False).encode
    return (
        encode({"text": line, "spans": [span._asdict() for span in spans]})
        for line, spans in zip(texts, model.predict_spans(texts, threads), strict=True)
    )


def evaluate(model: TaggerModel, path: str, as_json: bool, encoding: str | None) -> list[str]:
    data = Tagged.of(*read_columns(path, encoding))
    try:
        result = model.evaluate(data)
    except InputError as error:
        raise InputError(f"{name_of(path)}: {error}") from None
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
