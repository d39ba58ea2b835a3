"""A tagger's side of the report."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.markup.blocks import Quote, Text, TextRun, joined, pieces_of
from fewlabel.metrics import diagnostics as stored
from fewlabel.metrics.diagnostics import Diagnostics
from fewlabel.metrics.tagging import Matching
from fewlabel.numerics.ragged import ranges
from fewlabel.reporting.page import counted
from fewlabel.reporting.report.model_info import (
    NOT_KEPT,
    ModelInfo,
    StoredScores,
    TestResults,
    confidence_text,
    worst_first,
)
from fewlabel.tagger.data import Tagged
from fewlabel.tagger.decoding import Decoded
from fewlabel.tagger.diagnostics import word_sets
from fewlabel.tagger.diagnostics.record import outcomes_of
from fewlabel.tagger.model import TaggerModel
from fewlabel.tagger.summary import LABELS_ONLY
from fewlabel.text.duplicates import sentence_keys
from fewlabel.text.schemes import PLAIN

_TOKENS_QUOTED = 50


def describe(model: TaggerModel) -> ModelInfo:
    summary, scheme, kept = model.summary, model.scheme, Diagnostics.unpacked(model.diagnostics)
    is_plain, has_raw, uses_raw = scheme.name == PLAIN, summary.n_raw_tokens > 0, summary.stage != LABELS_ONLY
    measure, remarks = "accuracy" if is_plain else "span F1", []
    on_curve = Text(
        "The loss is how unsure of the right tags the model was while it trained on them. It is no score.", "note"
    )
    if summary.is_inherited and summary.scores:
        remarks.append(
            "This model is a warm start, and every held-out number here is that of the fit that it began from. "
            "For its own, give a labelled FILE."
        )
    if has_raw and not uses_raw:
        remarks.append("No stage clearly beat the labels alone, so the model leaves the raw text out.")
    elif not has_raw:
        remarks.append("To see what some would bring, train with `--raw`, or run `fewlabel compare`.")
    return ModelInfo(
        kind="Tagger",
        facts=[
            f"Tagger, method {summary.method}",
            counted(len(scheme.kinds), "plain tags" if is_plain else "span types"),
            *([counted(kept.n_labelled, "labelled sentences")] if kept else []),
            counted(summary.n_raw_tokens, "raw words"),
        ],
        measure=measure,
        items="sentences",
        answers="tags" if is_plain else "spans",
        has_raw=has_raw,
        uses_raw=uses_raw,
        diagnostics=kept,
        how_to_hold_out=(
            "No labels were held out: only the default method does that by itself, given raw text and several "
            "sentences. For held-out scores, train afresh with `--dev FILE`."
        ),
        remarks=remarks,
        stored_scores=StoredScores(summary.n_held_out, summary.without_raw, summary.with_raw)
        if summary.scores
        else None,
        curves=kept.curves if kept else (),
        stages=summary.stage_table() if len(summary.scores) > 1 else None,
        on_curves=[on_curve] if kept else [Text(NOT_KEPT.format("its training curve"), "missing")],
        is_inherited=summary.is_inherited,
    )


def test(model: TaggerModel, info: ModelInfo, examples: LabelledData) -> TestResults:
    (examples, gold), scheme = model.gold(examples), model.scheme
    gold.check_fits(scheme)
    sentences, groups, rows = gold.sentences, sentence_keys(gold.sentences), list(examples.X)
    (reading,) = model.encode(sentences, gold.documents).decoded(model.context_weight)
    matching = gold.match(scheme, reading.labels)
    flags = word_sets.flags(sentences, info.keys.get(stored.LABELLED_WORDS), info.keys.get(stored.RAW_WORDS))
    severities, starts = _severities(matching, reading), sentences.starts

    def quote(i: int) -> Quote:
        focus = starts[i] + int(severities[starts[i] : starts[i + 1]].argmax())
        first = max(min(focus - _TOKENS_QUOTED // 2, starts[i + 1] - _TOKENS_QUOTED), starts[i])
        last = min(first + _TOKENS_QUOTED, starts[i + 1])
        origin = i if gold.origins is None else int(gold.origins[i])
        tokens = list(rows[origin])[first - starts[i] : last - starts[i]]
        before, after = [TextRun("… ")] * int(first > starts[i]), [TextRun(" …")] * int(last < starts[i + 1])
        lines = [(name, before + runs + after) for name, runs in _readings(tokens, first, gold, matching, info)]
        return Quote(lines, [confidence_text(severities[focus]), examples.place(origin)])

    unknown = sorted({matching.kinds[kind] for kind in np.unique(matching.gold.kinds)} - set(scheme.kinds))
    return TestResults(
        info.paired_of(outcomes_of(reading, matching, gold), groups, *flags),
        [quote(i) for i in worst_first(np.maximum.reduceat(severities, starts[:-1]), groups)],
        [f"The model does not know {counted(len(unknown), 'labels')} of this data, and gets them wrong."]
        * bool(unknown),
    )


def _severities(matching: Matching, reading: Decoded) -> np.ndarray:
    """At the first token of each wrong or missed span, how sure the model was of what it said there."""
    gold, found, right = matching.gold, matching.found, matching.right
    severities = np.zeros(len(reading.labels))
    missed = matching.for_gold != gold.kinds
    lengths = (1 + gold.lasts - gold.firsts)[missed]
    if missed.any():
        sure = reading.of_labels[ranges(gold.firsts[missed], lengths)]
        severities[gold.firsts[missed]] = np.minimum.reduceat(sure, np.cumsum(lengths) - lengths)
    severities[found.firsts[~right]] = reading.of_spans[found.firsts[~right]]
    return severities


def _readings(
    tokens: list[Any], first: int, data: Tagged, matching: Matching, info: ModelInfo
) -> Iterator[tuple[str, list[TextRun]]]:
    """The tokens, which begin at token `first`, marked with the gold spans and with the model's."""
    kinds, gold, found, for_gold, for_found = matching
    last = first + len(tokens)
    if data.gold:  # texts are quoted as they were given
        offset = data.gold.begins[first]
        text = data.gold.text[offset : data.gold.ends[last - 1]]
        extents = np.column_stack([data.gold.begins[first:last], data.gold.ends[first:last]]) - offset
    else:
        text, pairs = joined(token if isinstance(token, str) else token[0] for token in tokens)
        extents = np.array(pairs)
    for name, spans, others, tone in (("Gold", gold, for_gold, "missed"), ("Model", found, for_found, "wrong")):
        marks: list[tuple[int, int, str, str]] = []
        for i in np.flatnonzero((spans.lasts >= first) & (spans.firsts < last)):
            start, end = (
                extents[max(spans.firsts[i], first) - first, 0],
                extents[min(spans.lasts[i], last - 1) - first, 1],
            )
            if data.gold and spans is gold:
                start, end = np.maximum(data.gold.edges[i] - offset, 0)
            how = "agreed" if spans.kinds[i] == others[i] else tone
            if (how == tone or info.answers == "spans") and not (marks and start < marks[-1][1]):
                marks.append((start, end, kinds[spans.kinds[i]], how))
        yield name, pieces_of(text, marks)
