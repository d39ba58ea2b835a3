"""JESS-CM as published (Suzuki and Isozaki, 2008, figure 1), and its supervised baseline."""

import numpy as np

from fewlabel import progress
from fewlabel.chain import hmm
from fewlabel.corpus.shards import Shards
from fewlabel.metrics.diagnostics import DEV, Curve
from fewlabel.numerics.lbfgs import minimize
from fewlabel.tagger.data import Tagged, TrainingSentences
from fewlabel.tagger.decoding import Decoded, EncodedDocuments
from fewlabel.tagger.diagnostics.record import HeldOut, TrainingRecord
from fewlabel.tagger.learning import hmms
from fewlabel.tagger.learning.auto import FittedTagger
from fewlabel.tagger.learning.coverage import Coverage, find_coverage, index_labelled
from fewlabel.tagger.learning.holdout import Split
from fewlabel.tagger.published.likelihood import Likelihood
from fewlabel.tagger.scorer import Scorer
from fewlabel.tagger.summary import LABELS_ONLY, Summary

# The paper leaves these open.
VARIANCE = 1.0  # of the Gaussian prior on the weights
EPSILON = 0.01  # the loop ends when Θ changes by less than this share
_MAX_ITERATIONS, _TOLERANCE = 300, 1e-3


def raw_step(scorer: Scorer, coverage: Coverage, raw: Shards, name: str) -> tuple[hmms.Emissions, np.ndarray, float]:
    """One EM step on L². Returns the HMMs' emissions and transitions, and Σ log Z before the step."""
    counts = hmms.Expectations(**raw.step(name, lambda: hmms.expect(scorer, coverage.features, raw, True)._asdict()))
    return (
        hmms.maximise(coverage, counts.table, hmm.PRIOR),
        hmm.log_transitions(counts.transitions),
        float(counts.log_z[0]),
    )


def _relative_change(old: hmms.Emissions, new: hmms.Emissions, n_labels: int) -> float:
    logs = old.log_theta[:, :n_labels], new.log_theta[:, :n_labels]
    before, after = (np.exp(log) * (log < 0) for log in logs)  # 0 marks a feature that no HMM emits
    return float(np.linalg.norm(after - before) / max(float(np.linalg.norm(before)), 1e-30))


def fit_paper(
    method: str, data: TrainingSentences, dev: Tagged | None, raw: Shards | None, seed: int, n_jobs: int | None
) -> FittedTagger:
    """Train as in the paper. `dev` is only scored. Without raw text Θ stays uniform, which gives the plain CRF."""
    features = index_labelled(data)
    likelihood = Likelihood(features, data, VARIANCE, n_jobs)
    vector, scores, stage = np.zeros(likelihood.n_weights), {}, LABELS_ONLY
    emissions: hmms.Emissions | None = None
    coverage: Coverage | None = None
    n_rounds, settled = 0, False
    losses: list[float] = []
    readings: list[Decoded] = []
    while True:
        with progress.task("Training", _MAX_ITERATIONS, "iterations") as advance:
            found = minimize(likelihood, vector, _MAX_ITERATIONS, _TOLERANCE, lambda: advance(1))
        vector = found.weights
        losses += (loss / data.sentences.n_tokens for loss in found.losses[1:])
        scorer, hmm_weights = likelihood.unpack(vector)
        scorer = emissions.fold_into(scorer, hmm_weights) if emissions else scorer
        if dev is not None:
            readings += EncodedDocuments(scorer, data.scheme, dev.sentences, None).decoded(0)
            scores[stage] = dev.evaluate(data.scheme, readings[-1].labels).score
        if raw is None or settled or n_rounds == hmm.MAX_ROUNDS:
            break
        old = emissions
        coverage = coverage or find_coverage(features, raw, hmm.MAX_CELLS // data.width)
        n_rounds += 1
        stage = f"HMMs, round {n_rounds}"
        emissions, log_moves, _ = raw_step(scorer, coverage, raw, stage)
        settled = old is not None and _relative_change(old, emissions, len(data.scheme.labels)) < EPSILON
        likelihood.set_hmms(emissions.at(features), log_moves)

    if raw is None:
        stop_reason = "converged" if found.converged else "reached the cap on iterations"
    else:
        stop_reason = "converged" if settled else "reached the cap on rounds"
    n_raw_tokens, n_held_out = 0 if raw is None else raw.n_tokens, 0 if dev is None else len(dev.sentences)
    summary = Summary(method, seed, stage, stop_reason, n_rounds, n_raw_tokens, n_held_out, scores)
    record = TrainingRecord(
        Curve("Loss per labelled token", "iteration" + ", over all rounds" * (n_rounds > 0), 1, {"": losses})
    )
    if dev is not None:
        split = Split(np.arange(len(data.sentences)), dev)
        record = TrainingRecord(record.curve, [HeldOut(split, readings[0], readings[-1] if n_rounds else None)], DEV)
    return FittedTagger(scorer, summary, None, record)
