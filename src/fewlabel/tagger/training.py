"""From checked data to a finished model, by any method."""

import logging
from contextlib import ExitStack

from threadpoolctl import threadpool_limits

from fewlabel.corpus.overlap import Overlap
from fewlabel.corpus.shards import sharded
from fewlabel.corpus.source import Raw
from fewlabel.engines.threads import thread_count
from fewlabel.errors import InputError
from fewlabel.tagger.auto import fit_auto
from fewlabel.tagger.data import Labelled, Tagged
from fewlabel.tagger.model import TaggerModel
from fewlabel.tagger.paper import fit_paper
from fewlabel.text import japanese
from fewlabel.text.conventions import has_japanese_words, learn_tokenizer

METHODS = ("auto", "jess-cm", "crf")

_log = logging.getLogger(__name__)


def check_method(method: str) -> None:
    if method not in METHODS:
        raise InputError(f"A tagger has no method {method!r}. Choose from {', '.join(METHODS)}.")


def train(
    tagged: Tagged,
    raw: Raw | None,
    dev: Tagged | None,
    method: str,
    seed: int,
    n_jobs: int | None,
    splitter: str = "auto",
) -> TaggerModel:
    check_method(method)
    if seed < 0:
        raise InputError(f"The seed is {seed}. Give a whole number from 0 up.")
    n_jobs, data = thread_count(n_jobs), Labelled.of(tagged)
    if dev is not None:
        dev.check_fits(data.scheme)
    tokenizer = learn_tokenizer(data.sentences, splitter)
    if splitter == "auto" and not japanese.is_installed() and has_japanese_words(data.sentences.spellings()):
        _log.warning(f"Without the ja extra, Japanese text is split only at the labelled words. {japanese.INSTALL}")
    with ExitStack() as stack:
        # BLAS rounds differently on different numbers of threads, and its threads would compete with ours.
        stack.enter_context(threadpool_limits(1, "blas"))
        shards = None
        if raw is not None and method == "crf":
            _log.warning("The method crf learns from the labels alone, so the raw text is not read.")
        elif raw is not None:
            shards = stack.enter_context(sharded(raw, tokenizer, Overlap(data.sentences), n_jobs))
            if not shards.n_tokens:
                _log.warning("The raw text holds no new sentences, so the tagger learns from the labels alone.")
                shards = None
        if method == "auto":
            scorer, summary = fit_auto(data, dev, shards, seed, n_jobs)
        else:
            scorer, summary = fit_paper(method, data, dev, shards, seed, n_jobs)
    return TaggerModel(data.scheme, tokenizer, scorer, summary)
