"""What `fewlabel train` says: how it read the data, and then whether the raw text helped."""

import itertools
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.markup.blocks import capitalised, percent, signed
from fewlabel.io.readers import fields
from fewlabel.io.readers.options import TAGGING
from fewlabel.metrics.bootstrap import FEW_ITEMS
from fewlabel.metrics.diagnostics import DEV
from fewlabel.text.schemes import PLAIN, UNKNOWN, Scheme, learn_scheme

_LABELS_SHOWN, _RARE_SHOWN = 30, 3
_FEW_HELD_OUT = 100  # sentences


def how_read(data: LabelledData) -> str:
    if data.task == TAGGING:
        size = f"{len(data.X):,} sentences, {sum(map(len, data.X)):,} tokens"
    else:
        size = f"{len(data.X):,} labelled texts"
        size += f", and {len(data.unlabelled):,} with no label that count as raw text" * bool(data.unlabelled)
    return f"Read {data.name} as {data.format}: {size}"


def labels_and_columns(data: LabelledData) -> Iterator[str]:
    if data.task == TAGGING:
        kind, counts = _span_counts(data.y)
    else:
        counts = Counter(map(str, data.labels))
        kind = f"{len(counts)} labels, any number a text" if data.is_multilabel else f"{len(counts)} classes"
    shown = [f"{name} {n:,}" for name, n in counts.most_common(_LABELS_SHOWN)]
    yield f"  {kind}: {', '.join(shown + ['...'] * (len(counts) > _LABELS_SHOWN))}"
    if data.feature_columns:
        yield f"  features also from: {fields.listed(data.feature_columns)}"
    elif data.spare_columns:
        option = "--feature-columns" if data.task == TAGGING else "--text-column"
        yield f"  not read, unless {option} names them: {fields.listed(data.spare_columns)}"


def _span_counts(y: list[list[str | None]]) -> tuple[str, Counter[str]]:
    """What the tags are, and how many spans there are of each type, or tokens with each plain tag."""
    tags = [tag for tag in dict.fromkeys(itertools.chain.from_iterable(y)) if tag is not None]
    index = {tag: i for i, tag in enumerate(tags)} | {None: UNKNOWN}
    ids = np.fromiter(map(index.__getitem__, itertools.chain.from_iterable(y)), np.int32)
    scheme, labels = learn_scheme(tags, ids, np.cumsum([0, *map(len, y)]))
    spans = scheme.spans(labels)
    return _kind(scheme), Counter(scheme.kinds[kind] for kind in spans.kinds[ids[spans.firsts] != UNKNOWN].tolist())


def _kind(scheme: Scheme) -> str:
    return f"{len(scheme.kinds)} {'plain tags' if scheme.name == PLAIN else f'span types in {scheme.name}'}"


def outcome(model: Any, data: LabelledData, inherits_raw: bool) -> list[str]:
    """The first line says what the model learnt from. `inherits_raw` is for a warm start that read no raw text."""
    return list(_of_tagger(model, data, inherits_raw) if model.task == TAGGING else _of_classifier(model, data))


def _of_tagger(model: Any, data: LabelledData, inherits_raw: bool) -> Iterator[str]:
    summary, n_unknown = model.summary, sum(tags.count(None) for tags in data.y)
    tokens = f"{sum(map(len, data.X)):,} tokens" + f", {n_unknown:,} with unknown tags" * bool(n_unknown)
    raw = "what was learnt from " * inherits_raw + f"{summary.n_raw_tokens:,} raw words"
    yield f"Trained on {len(data.X):,} sentences ({tokens}; {_kind(model.scheme)}) and {raw}."
    if summary.without_raw is None:
        yield "No labels were held out. For a score, pass --dev or run fewlabel evaluate."
        return
    if summary.is_inherited:
        yield "These scores are the first fit's. For this model's, run fewlabel evaluate."
    few = ", which is too few to trust a small difference" * (summary.n_held_out < _FEW_HELD_OUT)
    yield f"Held-out {'accuracy' if model.scheme.name == PLAIN else 'F1'} on {summary.n_held_out:,} sentences{few}"
    yield f"  without raw text  {100 * summary.without_raw:5.1f}"
    if summary.with_raw is not None:
        stage = summary.stage if summary.stage == summary.raw_stage else "no clear gain, so the model leaves it out"
        gain = 100 * (summary.with_raw - summary.without_raw)
        yield f"  with raw text     {100 * summary.with_raw:5.1f}  ({gain:+.1f}; {stage})"


def _of_classifier(model: Any, data: LabelledData) -> Iterator[str]:
    from fewlabel.classifier.record import diagnostics_of, keeps_raw, remarks_on_fit, remarks_on_scores, usual_measure
    from fewlabel.classifier.training import uses_raw

    record = model.training
    n_given, n_held, method = record["n_raw_given"], record["n_raw_held"], record["options"]["method"]
    raw = f"a random {n_held:,} of the " * (n_held < n_given) + f"{n_given:,} raw texts"
    n_classes = f"{len(model.classes)} {'labels' if model.multilabel else 'classes'}"
    yield f"Trained on {len(data.X):,} labelled texts ({n_classes}) and {raw}."
    yield from remarks_on_fit(model)
    if n_held and not uses_raw(method):
        yield f"The method {method} uses no raw text."
    kept = diagnostics_of(model)
    if not (kept and (paired := kept.held_out) and paired.without_raw):
        yield "There are too few labels to tell how well it does: a score needs two examples of a class."
        yield from remarks_on_scores(model, kept)
        return
    n, measure = len(paired), paired.measure(usual_measure(model))
    if kept.source == DEV:
        yield f"{capitalised(measure)} on {n:,} dev texts"
    else:
        yield f"Cross-validated {measure} on {n:,} labelled texts"
    if paired.majority_baseline:
        yield f"  majority class    {percent(paired.majority_baseline):>5}"
    yield f"  without raw text  {percent(paired.score(paired.without_raw).value):>5}"
    if paired.with_raw and (gain := paired.gain) and (verdict := paired.verdict):
        change = f"{signed(gain.value)}; {gain.ends(signed)}"
        yield f"  with raw text     {percent(paired.score(paired.with_raw).value):>5}  ({change})"
        yield verdict.text
    elif n < FEW_ITEMS:
        yield "There are too few labels to tell whether that score would hold."
    yield from remarks_on_scores(model, kept)
    own = (keeps_raw(model) and paired.with_raw) or paired.without_raw
    rare = own.average_precisions if paired.strata is not None else {}
    for label, average_precision in itertools.islice(rare.items(), _RARE_SHOWN):
        found, alone = own.per_label()[label], percent(paired.without_raw.average_precisions[label])
        others = f"{alone} without raw text, " * (own is paired.with_raw) + f"{percent(found.gold / n)} by chance"
        yield (
            f"Of the rare class {label}, it finds {found.correct:,} of {found.gold:,} texts and wrongly adds "
            f"{found.predicted - found.correct:,}. Its average precision is {percent(average_precision)} ({others})."
        )
