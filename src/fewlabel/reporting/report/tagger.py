"""A tagger's side of the report."""

from collections.abc import Iterator

import numpy as np

from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.markup.blocks import Quote, Text, TextRun, joined, pieces_of
from fewlabel.metrics import diagnostics as stored
from fewlabel.metrics.diagnostics import Diagnostics
from fewlabel.metrics.tagging import Matching, counterparts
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
from fewlabel.tagger.diagnostics import word_sets
from fewlabel.tagger.diagnostics.reading import Decoded, read
from fewlabel.tagger.model import TaggerModel
from fewlabel.tagger.summary import LABELS_ONLY
from fewlabel.text.duplicates import sentence_keys
from fewlabel.text.schemes import PLAIN, Spans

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
    gold, scheme, scorer = Tagged.of(examples.X, examples.y), model.scheme, model.scorer
    gold.check_fits(scheme)
    gold.check_columns(len(scorer.features.config.columns), "X")
    sentences, groups = gold.sentences, sentence_keys(gold.sentences)
    (reading,) = read([scorer], scheme, sentences)
    matching = gold.match(scheme, reading.labels)
    flags = word_sets.flags(sentences, info.keys.get(stored.LABELLED_WORDS), info.keys.get(stored.RAW_WORDS))
    severities = _severities(matching, reading)
    spellings, positions, starts = sentences.spellings(), sentences.positions(), sentences.starts

    def quote(i: int) -> Quote:
        focus = starts[i] + int(severities[starts[i] : starts[i + 1]].argmax())
        first = max(min(focus - _TOKENS_QUOTED // 2, starts[i + 1] - _TOKENS_QUOTED), starts[i])
        last = min(first + _TOKENS_QUOTED, starts[i + 1])
        words = [spellings[word] for word in sentences.words[positions[first:last]]]
        before, after = [TextRun("… ")] * int(first > starts[i]), [TextRun(" …")] * int(last < starts[i + 1])
        lines = [(name, before + pieces + after) for name, pieces in _readings(words, first, matching, info)]
        origin = i if gold.origins is None else gold.origins[i]
        return Quote(lines, [confidence_text(severities[focus]), examples.place(int(origin))])

    unknown = sorted({matching.kinds[kind] for kind in np.unique(matching.gold.kinds)} - set(scheme.kinds))
    return TestResults(
        info.paired_of(reading.outcomes(matching, gold), groups, *flags),
        [quote(i) for i in worst_first(np.maximum.reduceat(severities, starts[:-1]), groups)],
        [f"The model does not know {counted(len(unknown), 'labels')} of this data, and gets them wrong."]
        * bool(unknown),
    )


def _severities(matching: Matching, reading: Decoded) -> np.ndarray:
    """At the first token of each wrong or missed span, how sure the model was of what it said there."""
    _, gold, found, right = matching
    severities = np.zeros(len(reading.labels))
    missed = counterparts(gold, found) != gold.kinds
    lengths = (1 + gold.lasts - gold.firsts)[missed]
    if missed.any():
        sure = reading.of_labels[ranges(gold.firsts[missed], lengths)]
        severities[gold.firsts[missed]] = np.minimum.reduceat(sure, np.cumsum(lengths) - lengths)
    severities[found.firsts[~right]] = reading.of_spans[found.firsts[~right]]
    return severities


def _readings(words: list[str], first: int, matching: Matching, info: ModelInfo) -> Iterator[tuple[str, list[TextRun]]]:
    """The words, which begin at token `first`, with the gold spans and with the model's."""
    kinds, gold, found, _ = matching
    text, extents = joined(words)
    for name, spans, others, tone in (("Gold", gold, found, "missed"), ("Model", found, gold, "wrong")):
        shown = slice(np.searchsorted(spans.lasts, first), np.searchsorted(spans.firsts, first + len(words)))
        spans = Spans(*(column[shown] for column in spans))
        marks = [
            (extents[max(begin - first, 0)][0], extents[min(end - first, len(words) - 1)][1], kinds[kind], how)
            for begin, end, kind, other in zip(*spans, counterparts(spans, others), strict=True)
            if (how := "agreed" if kind == other else tone) == tone or info.answers == "spans"
        ]
        yield name, pieces_of(text, marks)
