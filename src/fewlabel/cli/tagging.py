"""The commands, for taggers. Each returns the lines of its result."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from fewlabel.cli.models import choices_for, open_model
from fewlabel.cli.understood import say_understood
from fewlabel.corpus.source import Corpus
from fewlabel.errors import InputError, TokenError
from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.readers.options import NEXT_SPARE, FeatureColumn, ReadOptions
from fewlabel.io.readers.records import Record
from fewlabel.io.writers.annotation import spans_at, spans_in
from fewlabel.io.writers.answers import Answer
from fewlabel.metrics.tagging import Evaluation
from fewlabel.modelfile import container
from fewlabel.tagger import storage
from fewlabel.tagger.data import Tagged
from fewlabel.tagger.features.config import WORDS_ONLY, FeatureConfig
from fewlabel.tagger.model import TaggerModel
from fewlabel.tagger.summary import LABELS_ONLY
from fewlabel.text.schemes import PLAIN, UNKNOWN, Scheme, learn_scheme

_FEW_HELD_OUT = 100  # sentences


class OwnFeatures(NamedTuple):
    config: FeatureConfig = WORDS_ONLY
    earlier: TaggerModel | None = None

    def choices(self, choices: ReadOptions) -> ReadOptions:
        """Unless they are named, the feature columns are the earlier model's, or as many as the templates read."""
        if self.earlier and not choices.feature_columns:
            choices = replace(choices_for(self.earlier, choices), task=None, may_add_tags=True)
        if self.config.templates and not choices.feature_columns:
            return replace(choices, feature_columns=[FeatureColumn(NEXT_SPARE)] * self.config.templates.n_columns)
        return choices


def own_features(templates: Path | None, only: bool, word_lists: Sequence[Path], earlier: Path | None) -> OwnFeatures:
    """An earlier model's templates and word lists stay, unless others are given."""
    config = FeatureConfig.of(templates, only, word_lists)
    if earlier is None:
        return OwnFeatures(config)
    if not isinstance(model := open_model(earlier), TaggerModel):
        raise InputError(f"--from is for taggers, and {earlier} is a classifier. Train it afresh.")
    old = model.scorer.features.config
    return OwnFeatures(replace(config if templates else old, word_lists=config.word_lists or old.word_lists), model)


def train(
    labelled: LabelledData,
    dev: LabelledData | None,
    raw: Corpus | None,
    output: Path,
    choices: dict[str, Any],
    own: OwnFeatures,
    compact: bool,
) -> list[str]:
    """`choices` are fields of `Options`."""
    from fewlabel.tagger import training  # predicting should not wait for this import

    options = training.Options(
        splitter=labelled.splitter, config=own.config, places=labelled.feature_columns, **choices
    )
    data = Tagged.of(labelled.X, labelled.y)
    scheme, counts = _kinds(data)
    say_understood(labelled, dev, _describe(scheme), counts)
    held_out = Tagged.of(dev.X, dev.y) if dev else None

    def save(model: TaggerModel) -> None:
        container.write(output, storage.to_stored(model, compact))

    try:
        model = training.train(data, raw, held_out, options, own.earlier, save)
    except TokenError as error:
        raise error.at(labelled.places[error.sentence]) from None
    n_unknown = int((data.ids == UNKNOWN).sum())
    tokens = f"{data.sentences.n_tokens:,} tokens" + f", {n_unknown:,} with unknown tags" * bool(n_unknown)
    raw_words = f"{model.summary.n_raw_tokens:,} raw words"
    return [
        f"Trained on {len(data.sentences):,} sentences ({tokens}; {_describe(model.scheme)}) and "
        f"{f'what was learnt from {raw_words}' if own.earlier and not raw else raw_words}. Saved {output}",
        *_verdict(model),
    ]


def _kinds(data: Tagged) -> tuple[Scheme, Counter[str]]:
    """How many spans there are of each type, or tokens with each plain tag."""
    scheme, labels = learn_scheme(data.tags, data.ids, data.sentences.starts)
    spans = scheme.spans(labels)
    return scheme, Counter(scheme.kinds[kind] for kind in spans.kinds[data.ids[spans.firsts] != UNKNOWN].tolist())


def _describe(scheme: Scheme) -> str:
    kind = "plain tags" if scheme.name == PLAIN else f"span types in {scheme.name}"
    return f"{len(scheme.kinds)} {kind}"


def _verdict(model: TaggerModel) -> list[str]:
    summary, measure = model.summary, "accuracy" if model.scheme.name == PLAIN else "F1"
    if summary.without_raw is None:
        return ["No labels were held out. For a score, pass --dev or run fewlabel evaluate."]
    lines = [
        *["These scores are the first fit's. For this model's, run fewlabel evaluate."] * summary.is_inherited,
        f"Held-out {measure} on {summary.n_held_out:,} sentences"
        + (", which is too few to trust a small difference" if summary.n_held_out < _FEW_HELD_OUT else ""),
        f"  without raw text  {100 * summary.without_raw:5.1f}",
    ]
    if summary.with_raw is not None:
        outcome = "no clear gain, so the model leaves it out" if summary.stage == LABELS_ONLY else summary.stage
        gain = 100 * (summary.with_raw - summary.without_raw)
        lines.append(f"  with raw text     {100 * summary.with_raw:5.1f}  ({gain:+.1f}; {outcome})")
    return lines


class Asked(NamedTuple):
    """What `predict` is to give."""

    only_spans: bool
    nbest: int | None
    min_confidence: float
    pinned: bool
    unknown_tag: str | None
    threads: int | None


def answers(model: TaggerModel, asked: Asked, records: list[Record]) -> Iterator[Answer]:
    """A file's records all hold texts, which get spans, or all hold tokens, which get tags."""
    if records[0].tokens is None:
        if asked.pinned:
            raise InputError(f"{records[0].place}: is text, and --pinned takes tokens with a column of tags.")
        return _for_texts(model, asked, [record.as_text() for record in records])
    try:
        return _for_tokens(model, asked, records)
    except TokenError as error:
        raise error.at(records[error.sentence].place) from None


def _for_texts(model: TaggerModel, asked: Asked, texts: list[str]) -> Iterator[Answer]:
    if asked.nbest is None:
        found = model.predict_spans(texts, asked.threads, asked.min_confidence)
        return (Answer("spans", [span._asdict() for span in spans]) for spans in found)
    return (
        Answer("nbest", [{"spans": [span._asdict() for span in spans], "probability": p} for spans, p in ranking])
        for ranking in model.predict_nbest_spans(texts, asked.nbest, asked.threads)
    )


def _for_tokens(model: TaggerModel, asked: Asked, records: list[Record]) -> Iterator[Answer]:
    sentences, allowed = [record.as_tokens() for record in records], None
    if asked.pinned:
        known, free = set(model.scheme.tags), {None, asked.unknown_tag, *{"_", "?", ""} - set(model.scheme.tags)}
        allowed = [
            record.tags and [None if tag in free else tag if tag in known else tag.split("|") for tag in record.tags]
            for record in records
        ]
    if asked.nbest is not None:
        rankings = model.predict_nbest(sentences, asked.nbest, asked.threads, allowed)
        return (Answer("nbest", [{"tags": tags, "probability": p} for tags, p in ranking]) for ranking in rankings)
    found = model.predict(sentences, asked.threads, allowed, asked.min_confidence)
    if asked.min_confidence:
        found = [[tag or ("O" if asked.only_spans else asked.unknown_tag or "_") for tag in tags] for tags in found]
    if asked.only_spans:
        return (
            Answer("spans", spans_in(r.tokens or [], tags, model.scheme))
            for r, tags in zip(records, found, strict=True)
        )
    return (Answer("tags", tags) for tags in found)


def hidden(model: TaggerModel, threads: int | None, records: list[Record]) -> Iterator[Answer]:
    """The spans that redaction hides."""
    from fewlabel.tagger.redaction import hidden_spans, hidden_tokens

    if records[0].tokens is None:
        found = hidden_spans(model, [record.as_text() for record in records], threads)
        return (Answer("spans", [span._asdict() for span in spans]) for spans in found)
    runs = hidden_tokens(model, [record.as_tokens() for record in records])
    return (Answer("spans", spans_at(r.tokens or [], extents)) for r, extents in zip(records, runs, strict=True))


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
