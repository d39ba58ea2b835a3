"""The tagger as a scikit-learn estimator."""

import numbers
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_random_state

from fewlabel.corpus.source import Raw
from fewlabel.errors import InputError
from fewlabel.metrics.tagging import Evaluation
from fewlabel.modelfile import container
from fewlabel.readers.files import PathLike
from fewlabel.tagger import storage, training
from fewlabel.tagger.data import Rows, Tagged
from fewlabel.tagger.model import Span, TaggerModel


class Tagger(BaseEstimator):
    """Tags each token of a sentence, having learnt from a few labelled sentences and any raw text.

    Parameters
    ----------
    method : "auto", "jess-cm" or "crf"
        The default is the most accurate. The others are Suzuki and Isozaki's (2008) method and its baseline.
    splitter : "auto", "ja" or "none"
        Whether Japanese text is split into words, which needs the `ja` extra. By default it is, if the labelled
        tokens are Japanese words and the extra is installed.
    n_jobs
        How many threads to use; by default, all cores. The model does not depend on it.
    random_state
        The same data and seed give the same model.

    Attributes
    ----------
    classes_ : the tags that an answer can hold
    scheme_ : "IOB1", "IOB2", "IO", "BIOES", "BILOU" or "plain"
    tokenizer_ : cuts text as the labelled sentences were cut
    summary_ : how training went; `summary_.without_raw` and `summary_.with_raw` are held-out scores
    history_ : the held-out score of each stage
    n_iter_ : the rounds of HMM training in the model
    stop_reason_ : why training ended there

    Examples
    --------
    >>> tagger = Tagger().fit([["Ada", "flew", "to", "Oslo"]], [["B-PER", "O", "O", "B-LOC"]])
    >>> tagger.predict([["Bo", "flew", "to", "Rome"]])
    [['B-PER', 'O', 'O', 'B-LOC']]
    """

    def __init__(
        self, method: str = "auto", *, splitter: str = "auto", n_jobs: int | None = None, random_state: int | None = 0
    ) -> None:
        self.method = method
        self.splitter = splitter
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Rows, y: Rows, raw: Raw | None = None, dev: tuple[Rows, Rows] | None = None) -> Self:
        """Learn from lists of tokens and their lists of tags.

        `raw` is a `Corpus`, a path, or an iterable of texts or token lists; it is read once. `dev` is a pair
        like `(X, y)` on which to choose the stages, in place of a held-out part of `X`.
        """
        if dev is not None and not (isinstance(dev, tuple | list) and len(dev) == 2):
            raise InputError("dev must be a pair: dev=(sentences, tags).")
        held_out = None if dev is None else Tagged.of(*dev, names=("dev[0]", "dev[1]"))
        seed = self.random_state
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        self.model_ = training.train(Tagged.of(X, y), raw, held_out, self.method, int(seed), self.n_jobs, self.splitter)
        return self

    def predict(self, X: Rows) -> list[list[str]]:
        """The best tags for each list of tokens, in the scheme of the training tags."""
        return self._fitted.predict(X, self.n_jobs)

    def predict_marginals(self, X: Rows) -> list[list[dict[str, float]]]:
        """For each token of each list of tokens, the probability of every tag."""
        return self._fitted.predict_marginals(X, self.n_jobs)

    def predict_spans(self, texts: Iterable[str]) -> list[list[Span]]:
        """The spans in each untokenised text, with character offsets. With plain tags, each token is a span."""
        return self._fitted.predict_spans(texts, self.n_jobs)

    def evaluate(self, X: Rows, y: Rows) -> Evaluation:
        """Precision, recall and F1 per type as conlleval counts them, with token and sentence accuracy."""
        return self._fitted.evaluate(Tagged.of(X, y))

    def score(self, X: Rows, y: Rows) -> float:
        """Span F1, or token accuracy for plain tags, from 0 to 1."""
        return self.evaluate(X, y).score

    def save(self, path: PathLike) -> None:
        """Write the model to one file, which `fewlabel.load` opens."""
        container.write(path, self._stored())

    @classmethod
    def from_stored(cls, stored: container.Stored) -> Self:
        model = storage.from_stored(stored)
        tagger = cls(model.summary.method, random_state=model.summary.seed)
        tagger.model_ = model
        return tagger

    def _stored(self) -> container.Stored:
        return storage.to_stored(self._fitted)

    def __getstate__(self) -> dict[str, Any]:
        # The stored form is the one that later releases keep reading.
        return {**self.__dict__, "model_": self._stored()} if hasattr(self, "model_") else self.__dict__

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if "model_" in state:
            self.model_ = storage.from_stored(state["model_"])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    @property
    def _fitted(self) -> TaggerModel:
        if not hasattr(self, "model_"):
            raise NotFittedError("This Tagger is not fitted yet. Call fit, or open a model with fewlabel.load.")
        return self.model_

    classes_ = property(lambda self: np.array(self._fitted.scheme.tags, object))
    scheme_ = property(lambda self: self._fitted.scheme.name)
    tokenizer_ = property(lambda self: self._fitted.tokenizer)
    summary_ = property(lambda self: self._fitted.summary)
    history_ = property(lambda self: dict(self._fitted.summary.scores))
    n_iter_ = property(lambda self: self._fitted.summary.n_rounds)
    stop_reason_ = property(lambda self: self._fitted.summary.stop_reason)
