"""A warm start: new labels, and what an earlier model learnt from raw text, with no pass over that text."""

from dataclasses import replace

import numpy as np

from fewlabel.errors import InputError
from fewlabel.kernels.chain import FORBIDDEN
from fewlabel.kernels.lanes import pad
from fewlabel.modelfile.quantised import restored
from fewlabel.tagger.data import Tagged, TrainingSentences
from fewlabel.tagger.diagnostics.record import TrainingRecord, epoch_curve
from fewlabel.tagger.learning import recipe
from fewlabel.tagger.learning.auto import FittedTagger, biased, fit_auto
from fewlabel.tagger.learning.coverage import covering, index_labelled
from fewlabel.tagger.learning.hmms import Emissions
from fewlabel.tagger.learning.trainer import Trainer
from fewlabel.tagger.model import TaggerModel
from fewlabel.tagger.scorer import Scorer
from fewlabel.tagger.summary import WARM_START, Summary
from fewlabel.tagger.warm_start_state import WarmStartState, keys_by_pattern
from fewlabel.text.schemes import PLAIN, Scheme, joined

_ENOUGH_OF_THE_OLD = 0.7  # the share of the earlier sentences that counts as all, since users drop and correct some


def starts_over(earlier: TaggerModel, data: Tagged) -> bool:
    """Whether the data holds the earlier sentences, so that the weights can be trained from zero, which is best."""
    warm_state = earlier.warm_state
    return warm_state is not None and warm_state.share_in(data.sentences) >= _ENOUGH_OF_THE_OLD


def relearn(
    earlier: TaggerModel, data: TrainingSentences, dev: Tagged | None, seed: int, n_jobs: int | None
) -> FittedTagger:
    """Train as a first fit would, on the earlier word features and HMMs."""
    warm_state = earlier.warm_state
    assert warm_state is not None
    shares_tags = set(data.scheme.kinds) & set(earlier.scheme.kinds)
    if not (warm_state.hmms and shares_tags):  # embeddings do not depend on labels, so stages can be tried anew
        fitted = fit_auto(data, dev, None, seed, n_jobs, warm_state.embeddings)
        return fitted._replace(summary=replace(fitted.summary, n_raw_tokens=earlier.summary.n_raw_tokens))

    trainer = Trainer(index_labelled(data, warm_state.embeddings), data)
    emissions, kept = _carried_hmms(
        earlier, WarmStartState.of(data.sentences, warm_state.bias, warm_state.embeddings), trainer, data.scheme
    )
    stage = recipe.labelled_step(trainer, np.arange(len(data.sentences)), emissions, seed)
    scorer = (
        biased(stage.scorer, data.scheme, warm_state.bias)
        .pruned()
        .with_temperature(recipe.TEMPERATURES[recipe.WITH_HMMS])
    )
    return FittedTagger(
        scorer, _summary(earlier.summary, seed), kept, TrainingRecord(epoch_curve(stage.curve)), earlier.context_weight
    )


def fine_tune(earlier: TaggerModel, data: TrainingSentences, seed: int) -> tuple[Scheme, FittedTagger]:
    """Fine-tune the earlier weights on new sentences, since the earlier sentences are not given."""
    old, new = earlier.scheme, data.scheme
    if (old.name == PLAIN) != (new.name == PLAIN) and not set(new.labels) <= set(old.labels):
        raise InputError(f"The model's tags are {old.name}, but these are {new.name}. Write them as the model's.")
    data = data.within(joined(old, new))
    stage = recipe.STAGES.index(earlier.summary.stage) if earlier.summary.stage in recipe.STAGES else 0
    features = index_labelled(data, earlier.scorer.features.embeddings)
    everything = covering(features, keys_by_pattern(earlier.scorer.features, features.templates.patterns)).features
    start = _relabelled(earlier.scorer.over(everything), old, data.scheme).with_temperature(
        1 / recipe.TEMPERATURES[stage]
    )
    is_larger = len(data.scheme.kinds) > len(old.kinds)
    settings = recipe.fine_tuning(stage, data.sentences.n_tokens, is_larger)
    trainer = Trainer(features, data)
    trained = trainer.train(np.arange(len(data.sentences)), settings, seed, start=start)
    start.table[features.rows_in(everything)] = trained.scorer.table
    scorer = (
        replace(trained.scorer, features=everything, table=start.table)
        .pruned()
        .with_temperature(recipe.TEMPERATURES[stage])
    )
    warm_state = earlier.warm_state and earlier.warm_state.with_sentences(data.sentences)
    if warm_state and warm_state.hmms:
        _, warm_state = _carried_hmms(earlier, warm_state, trainer, data.scheme)
    return data.scheme, FittedTagger(
        scorer,
        _summary(earlier.summary, seed),
        warm_state,
        TrainingRecord(epoch_curve(trained.curve)),
        earlier.context_weight,
    )


def _carried_hmms(
    earlier: TaggerModel, warm_state: WarmStartState, trainer: Trainer, scheme: Scheme
) -> tuple[Emissions, WarmStartState]:
    """The earlier HMMs for the new features and labels, and `warm_state` with them."""
    assert earlier.warm_state is not None
    hmms, patterns = earlier.warm_state.hmms, trainer.features.templates.patterns
    emitted = replace(earlier.scorer.features, keys=np.split(hmms["keys"], np.cumsum(hmms["counts"])[:-1]))
    coverage = covering(trainer.features, keys_by_pattern(emitted, patterns))
    stored = Emissions(emitted, pad(restored(hmms, "log_theta") @ _carried(earlier.scheme, scheme)))
    emissions = Emissions(coverage.features, stored.at(coverage.features))
    if scheme.labels == earlier.scheme.labels and patterns == emitted.templates.patterns:
        return emissions, replace(warm_state, hmms=hmms)
    return emissions, warm_state.with_hmms(*coverage, emissions.log_theta[:, : len(scheme.labels)])


def _summary(earlier: Summary, seed: int) -> Summary:
    """The held-out scores stay the first fit's: its HMMs have seen the labels that could be held out now."""
    return replace(earlier, method="auto", seed=seed, stop_reason=WARM_START)


def _carried(old: Scheme, new: Scheme) -> np.ndarray:
    """A matrix from old labels to new. An added label starts as a mix of O and the old labels with its role."""
    same = np.array(old.labels, object)[:, None] == np.array(new.labels, object)
    alike = old.roles_and_kinds[0][:, None] == new.roles_and_kinds[0]
    alike |= ~alike.any(axis=0)
    weights = np.where(
        same.any(axis=0), same, alike / alike.sum(axis=0) + 4 * old.outside[:, None] / max(old.outside.sum(), 1)
    )
    return (weights / weights.sum(axis=0)).astype(np.float32)


def _relabelled(scorer: Scorer, old: Scheme, new: Scheme) -> Scorer:
    carried, n = _carried(old, new), len(old.labels)
    transitions = np.where(old.allowed, scorer.transitions, 0) @ carried
    shares = np.maximum(old.allowed @ carried, 1e-9)
    transitions = np.vstack([carried.T @ transitions[:n] / (carried.T @ shares[:n]), transitions[n:] / shares[n:]])
    table, vector_weights = (pad(weights[:, :n] @ carried) for weights in (scorer.table, scorer.vector_weights))
    return Scorer(
        scorer.features, table, vector_weights, np.where(new.allowed, transitions, FORBIDDEN).astype(np.float32)
    )
