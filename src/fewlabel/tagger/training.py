"""The training pipeline: from checked data, through the raw text, to a finished model, by any method."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from fewlabel.chain.tags import check_outside
from fewlabel.corpus.cluster import Cluster, connected
from fewlabel.corpus.engine import Threads
from fewlabel.corpus.sharding import tokenise
from fewlabel.corpus.shards import Shards
from fewlabel.corpus.source import Corpus, Raw, as_source
from fewlabel.corpus.workspace import digest, workspace
from fewlabel.errors import InputError
from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.readers.files import PathLike
from fewlabel.io.readers.options import Column
from fewlabel.metrics.folds import fair_to_score
from fewlabel.numerics.threads import thread_count
from fewlabel.tagger.data import Tagged, TrainingSentences
from fewlabel.tagger.diagnostics import word_sets
from fewlabel.tagger.diagnostics.record import with_diagnostics
from fewlabel.tagger.features.config import WORDS_ONLY, FeatureConfig
from fewlabel.tagger.learning import warm_start
from fewlabel.tagger.learning.auto import FittedTagger, fit_auto
from fewlabel.tagger.learning.columns import learn_columns, mismatched_column
from fewlabel.tagger.model import TaggerModel
from fewlabel.tagger.published.jess_cm import fit_paper
from fewlabel.text import japanese
from fewlabel.text.conventions import has_japanese_words, learn_tokenizer
from fewlabel.text.duplicates import Overlap, sentence_keys
from fewlabel.text.schemes import Scheme
from fewlabel.text.tokenizer import Tokenizer

_SHORT_FIELD = 2.5  # tokens. With shorter fields, as in addresses, the usual window already sees their order.

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TaggerOptions:
    """How to train. `places` names the tokens' feature columns in their file; `config` has an earlier model's only."""

    method: str = "auto"
    seed: int = 0
    config: FeatureConfig = WORDS_ONLY
    places: Sequence[Column] = ()
    # The model depends on none of these.
    n_jobs: int | None = None
    scheduler: Any = None
    work_dir: PathLike | None = None

    def __post_init__(self) -> None:
        thread_count(self.n_jobs)
        if self.seed < 0:
            raise InputError(f"The seed is {self.seed}. Give a whole number from 0 up.")


class CutData(NamedTuple):
    """Training data as sentences, and the tokenizer that cuts new text in the same way."""

    labelled: LabelledData
    tagged: Tagged
    tokenizer: Tokenizer

    def beside(self, other: LabelledData) -> tuple[LabelledData, Tagged]:
        """Dev or test data, cut in the same way."""
        other = other.cut(self.tokenizer, known=self.tagged.tags)
        return other, Tagged.of_data(other, self.tokenizer.normalises)


def cut(labelled: LabelledData, splitter: str, earlier: TaggerModel | None = None) -> CutData:
    """The tokenizer is learnt from the data, unless a warm start must keep that of the `earlier` model."""
    known, normalises = (earlier.scheme.tags, earlier.tokenizer.normalises) if earlier else ((), True)
    if earlier:
        as_before = labelled.cut(earlier.tokenizer, known=known)
        tagged = Tagged.of_data(as_before, normalises).annotated()
        if not warm_start.starts_over(earlier, tagged) or (as_before.alignment and not normalises):
            return CutData(as_before, tagged, earlier.tokenizer)
        if splitter == "auto":  # the word features were learnt from words that were split this way
            splitter = "ja" if earlier.tokenizer.dictionary else "none"
    labelled = labelled.cut(None, splitter, known)
    tagged = Tagged.of_data(labelled, normalises).annotated()
    if splitter == "auto" and not japanese.is_installed() and has_japanese_words(tagged.sentences.spellings()):
        _log.warning(f"Without the ja extra, Japanese text is split only at the labelled words. {japanese.INSTALL}")
    if labelled.alignment:
        return CutData(labelled, tagged, labelled.alignment.tokenizer)
    # Sentences that `read` cut from texts bring its tokenizer, which their tokens alone could not teach.
    cutters = (getattr(row, "tokenizer", None) for row in labelled.X)
    tokenizer = next(cutters, None)
    if not (tokenizer and all(other is tokenizer for other in cutters)) or splitter == (
        "none" if tokenizer.dictionary else "ja"
    ):
        tokenizer = learn_tokenizer(tagged.sentences, splitter)
    return CutData(labelled, tagged, replace(tokenizer, normalises=normalises))


def train(
    examples: CutData,
    raw: Raw | Shards | None,
    dev: Tagged | None,
    options: TaggerOptions,
    earlier: TaggerModel | None = None,
    save: Callable[[TaggerModel], None] = lambda model: None,
) -> TaggerModel:
    """`earlier` is the model of a warm start. `save` runs while a failure could still be resumed."""
    _, tagged, tokenizer = examples
    if raw is not None and options.method == "crf":
        _log.warning("The method crf learns from the labels alone, so the raw text is not read.")
        raw = None
    if dev is not None:
        dev = dev.annotated()
        fair = fair_to_score(sentence_keys(dev.sentences), sentence_keys(tagged.sentences))
        dev = dev.select(fair.nonzero()[0]) if fair.any() else None
    with ExitStack() as stack:
        # BLAS rounds differently on different numbers of threads, and its threads would compete with ours.
        stack.enter_context(threadpool_limits(1, "blas"))
        if earlier is not None and _is_warm(earlier, tagged, raw, options):
            model = _retrain(earlier, tagged, tokenizer, dev, options)
            if dev is not None and model.summary.is_inherited:
                dev.check_fits(model.scheme)
                dev.check_columns(len(model.scorer.features.config.columns), "dev")
                score = 100 * model.evaluate(dev).score
                _log.warning(f"A warm start chooses nothing on the dev data. The new model scores {score:.1f} on it.")
        else:
            data = prepare(tagged, dev, options)
            if not isinstance(raw, Shards | None):
                raw = stack.enter_context(sharded(raw, data, tokenizer, options))
            model = _fit(data, tokenizer, dev, raw, options)
        save(model)
    return model


def prepare(tagged: Tagged, dev: Tagged | None, options: TaggerOptions) -> TrainingSentences:
    """Learn the labels, the features and the columns' imputers, which do not need the raw text."""
    data, n_columns = TrainingSentences.of(tagged), max(len(tagged.column_values), len(options.config.columns))
    check_outside(tagged.tags, tagged.ids, tagged.sentences.starts)
    if dev is not None:
        dev.check_fits(data.scheme)
        dev.check_columns(n_columns, "dev")
    options.config.check_columns(n_columns)
    config = replace(
        options.config, columns=learn_columns(tagged, options.places, options.config.columns, options.seed)
    )
    if options.method == "auto" and not config.only_templates and data.field_length > _SHORT_FIELD:
        data, config = data.within(data.scheme.with_gaps()), replace(config, of_records=True)
    data = data.with_config(config)
    for word_list, cells in zip(config.word_lists, data.sentences.token_cells().T[len(config.columns) :], strict=False):
        if not cells.any():
            _log.warning(
                f"No entry of the word list {word_list.name!r} is in the labelled data, so it can teach nothing."
            )
    return data


@contextmanager
def sharded(raw: Raw, data: TrainingSentences, tokenizer: Tokenizer, options: TaggerOptions) -> Iterator[Shards]:
    """The raw text less the labelled sentences, in a folder that lasts as long as the block.

    A tagger knows their labels by heart. Counted by the HMMs, they would make the HMMs look far more reliable on the
    training data than they are on new text. They would also flatter the held-out score.
    """
    source, identity = as_source(raw), []
    if isinstance(source, Corpus):
        source = source.with_columns([column.source for column in data.config.columns], frozenset(data.scheme.tags))
        identity = source.places()
    with ExitStack() as stack:
        client = None if options.scheduler is None else stack.enter_context(connected(options.scheduler))
        work = stack.enter_context(workspace(identity, options.work_dir))
        engine = Threads(options.n_jobs) if client is None else Cluster(client, work.folder)
        shards = Shards(tokenise(source, tokenizer, work, thread_count(options.n_jobs)), engine, work)
        yield shards.without(Overlap(data.sentences))


def _fit(
    data: TrainingSentences, tokenizer: Tokenizer, dev: Tagged | None, raw: Shards | None, options: TaggerOptions
) -> TaggerModel:
    if raw is not None and not raw.n_tokens:
        _log.warning("The raw text holds no new sentences, so the tagger learns from the labels alone.")
        raw = None
    if raw is not None:
        lists = (word_list.keys for word_list in data.config.word_lists)
        settings = options.method, options.seed, data.config.patterns, data.config.learns_transitions, *lists
        raw = replace(
            raw, settings=digest(raw.settings, *settings, *data.tagged.parts(), *(dev.parts() if dev else ()))
        )
        raw = raw.rewritten("Adding columns", data.config.filled) if data.config.n_cells else raw
    raw_words = word_sets.of_raw(raw) if raw else None
    if options.method == "auto":
        fitted = fit_auto(data, dev, raw, options.seed, options.n_jobs)
    else:
        fitted = fit_paper(options.method, data, dev, raw, options.seed, options.n_jobs)
    return with_diagnostics(_model(data.scheme, tokenizer, fitted), fitted.record, data.tagged, raw_words)


def _model(scheme: Scheme, tokenizer: Tokenizer, fitted: FittedTagger) -> TaggerModel:
    scorer, weight = fitted.scorer.finished(), fitted.context_weight
    return TaggerModel(scheme, tokenizer, scorer, fitted.summary, fitted.warm_state, context_weight=weight)


def _is_warm(earlier: TaggerModel, tagged: Tagged, raw: object, options: TaggerOptions) -> bool:
    """Whether to start from the earlier model. If it read no raw text and some is given, a fresh fit is better."""
    if earlier.is_compact:
        raise InputError("A compact model only predicts. Retrain from the file that was saved without compact.")
    if options.method != "auto":
        raise InputError(f"A warm start needs the method auto, since {options.method} is fitted as published.")
    if raw is None:
        return True
    if n_words := earlier.summary.n_raw_tokens:
        _log.warning(
            f"A warm start keeps what was learnt from {n_words:,} raw words, and reads no raw text. "
            "To learn from other raw text, train afresh."
        )
    elif not warm_start.starts_over(earlier, tagged):
        raise InputError("To add raw text to a model, train afresh on all of its labelled sentences and the new ones.")
    return n_words > 0


def _retrain(
    earlier: TaggerModel, tagged: Tagged, tokenizer: Tokenizer, dev: Tagged | None, options: TaggerOptions
) -> TaggerModel:
    config = replace(options.config, columns=earlier.scorer.features.config.columns)
    if warm_start.starts_over(earlier, tagged):
        data = prepare(tagged, dev, replace(options, config=config))
        fitted = warm_start.relearn(earlier, data, dev, options.seed, options.n_jobs)
        return with_diagnostics(_model(data.scheme, tokenizer, fitted), fitted.record, data.tagged, None, earlier)
    config = replace(config, of_records=earlier.scorer.features.config.of_records)
    config.check_columns(len(config.columns))
    tagged.check_columns(len(config.columns), "X")
    if (i := mismatched_column(tagged, config.columns)) is not None:
        raise InputError(
            f"Feature column {i + 1} has none of the values that the model knows there. Give the columns in the "
            "model's order; or to change them, train on all of its labelled sentences too."
        )
    scheme, fitted = warm_start.fine_tune(earlier, TrainingSentences.of(tagged).with_config(config), options.seed)
    model = _model(scheme, earlier.tokenizer, fitted)
    return with_diagnostics(model, fitted.record, tagged, None, earlier, keeps_weights=True)
