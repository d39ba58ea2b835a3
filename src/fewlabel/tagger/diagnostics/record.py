"""Building the diagnostics that a tagger's file keeps for its report."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fewlabel.metrics.bloom import bloom_filter
from fewlabel.metrics.diagnostics import (
    DEV_ITEMS,
    EARLIER_ITEMS,
    LABELLED_WORDS,
    OWN_FOLDS,
    RAW_WORDS,
    TRAINING_ITEMS,
    Curve,
    Diagnostics,
)
from fewlabel.metrics.outcomes import Outcomes, PairedOutcomes
from fewlabel.metrics.tagging import Matching
from fewlabel.tagger.data import Tagged
from fewlabel.tagger.decoding import Decoded
from fewlabel.tagger.diagnostics import word_sets
from fewlabel.tagger.learning.holdout import Split
from fewlabel.tagger.model import TaggerModel
from fewlabel.text.duplicates import sentence_keys
from fewlabel.text.schemes import Scheme
from fewlabel.text.sentences import Sentences


class HeldOut(NamedTuple):
    """A split's held-out sentences, as decoded by the models without and with raw text."""

    split: Split
    without_raw: Decoded | None
    with_raw: Decoded | None


class TrainingRecord(NamedTuple):
    """The loss curve and the held-out answers of a training run."""

    curve: Curve
    held_out: Sequence[HeldOut] = ()
    source: str = OWN_FOLDS


def epoch_curve(shortfalls: Sequence[float]) -> Curve:
    return Curve("Training loss, %", "epoch", 1, {"": [100 * s for s in shortfalls]})


def with_diagnostics(
    model: TaggerModel,
    record: TrainingRecord,
    tagged: Tagged,
    raw_words: np.ndarray | None,
    earlier: TaggerModel | None = None,
    keeps_weights: bool = False,
) -> TaggerModel:
    """Add diagnostics to a model. A warm start inherits the raw text's words, and the labels' if it keeps weights."""
    labelled, old = tagged.sentences, (earlier and Diagnostics.unpacked(earlier.diagnostics)) or Diagnostics()
    groups, words = sentence_keys(labelled), word_sets.of(labelled)
    keys = {TRAINING_ITEMS: bloom_filter(groups)}
    if keeps_weights and old.keys:
        keys[EARLIER_ITEMS] = old.keys.get(EARLIER_ITEMS, old.keys[TRAINING_ITEMS])
        words = np.union1d(words, old.keys[LABELLED_WORDS])
    keys[LABELLED_WORDS] = words
    raw_words = old.keys.get(RAW_WORDS) if raw_words is None else raw_words
    vocabulary: tuple[int, ...] = ()
    if raw_words is not None:
        keys[RAW_WORDS] = raw_words
        vocabulary = len(words), len(raw_words), int(word_sets.holds(raw_words, words).sum())
    if record.held_out and record.source != OWN_FOLDS:
        keys[DEV_ITEMS] = bloom_filter(sentence_keys(record.held_out[0].split.held_out.sentences))

    trials = [_paired_outcomes(part, model.scheme, labelled, raw_words) for part in record.held_out]
    held_out = sum(trials[1:], trials[0]) if trials else None
    diagnostics = Diagnostics(len(labelled), held_out, record.source, [record.curve], vocabulary, keys)
    if model.summary.is_inherited:
        dev = {DEV_ITEMS: old.keys[DEV_ITEMS]} if DEV_ITEMS in old.keys else {}
        diagnostics = replace(diagnostics, held_out=old.held_out, source=old.source, keys=keys | dev)
    return replace(model, diagnostics=diagnostics.packed())


def outcomes_of(decoded: Decoded, matching: Matching, gold: Tagged) -> Outcomes:
    return Outcomes.of_spans(matching, gold.sentences.starts, decoded.of_spans[matching.found.firsts])


def _paired_outcomes(
    part: HeldOut, scheme: Scheme, labelled: Sentences, raw_words: np.ndarray | None
) -> PairedOutcomes:
    gold, seen = part.split.held_out, word_sets.of(labelled.select(part.split.training))
    without, with_raw = (
        outcomes_of(side, gold.match(scheme, side.labels), gold) if side else None for side in part[1:]
    )
    return PairedOutcomes(
        without, with_raw, sentence_keys(gold.sentences), *word_sets.flags(gold.sentences, seen, raw_words)
    )
