"""The tagger as a scikit-learn estimator."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from fewlabel.chain.constraints import Allowed
from fewlabel.chain.tags import as_rows
from fewlabel.corpus.source import Raw
from fewlabel.errors import InputError
from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.labelled.documents import as_texts, holds_texts
from fewlabel.io.readers.files import PathLike
from fewlabel.io.readers.listing import Listing
from fewlabel.io.readers.options import TAGGING
from fewlabel.io.writers.spans import field_columns, span_types, table_columns
from fewlabel.metrics.tagging import Evaluation
from fewlabel.modelfile import container
from fewlabel.modelfile.pickling import PicklesAsStored
from fewlabel.tagger import task
from fewlabel.tagger.data import TokenRows
from fewlabel.tagger.features.word_lists import WordList, WordLists
from fewlabel.tagger.model import TaggerModel
from fewlabel.tagger.notebook import shown_spans, shown_tags
from fewlabel.tagger.prose import Span

# A pickle of format 2 names the class of its word lists by this path.
sys.modules["fewlabel.features.word_lists"] = sys.modules[WordList.__module__]

Items = Iterable[str] | TokenRows
Labels = Iterable[Iterable[Any]]  # each text's spans, or each sentence's tags


class Tagger(PicklesAsStored, BaseEstimator):
    """Finds spans in texts, or tags tokens, having learnt from a few labelled examples and any raw text.

    Parameters
    ----------
    method : "auto", "jess-cm" or "crf"
        The default is the most accurate. The others are Suzuki and Isozaki's (2008) method and its baseline.
    splitter : "auto", "ja" or "none"
        Whether Japanese text is split into words, which needs the `ja` extra. By default it is, if the labelled
        tokens are Japanese words and the extra is installed.
    templates
        A CRF++ template file, or its lines. Its features are added to the built-in ones.
    only_templates
        Leave out the built-in templates, as CRF++ would.
    word_lists
        Lists of names or terms: `{name: path or entries}`, or paths of files with an entry a line.
    warm_start
        A later `fit` keeps what was learnt from the raw text, and so takes seconds.
    n_jobs
        How many threads to use; by default, all cores. The model does not depend on it.
    random_state
        The same data and seed give the same model.

    Attributes
    ----------
    classes_ : the tags that an answer can hold
    scheme_ : "IOB1", "IOB2", "IO", "BIOES", "BILOU" or "plain"
    tokenizer_ : the rules, learnt from the labelled data, by which any text is cut
    summary_ : how training went; `summary_.without_raw` and `summary_.with_raw` are held-out scores
    history_ : the held-out score of each stage
    n_iter_ : the rounds of HMM training in the model
    stop_reason_ : why training ended there

    Examples
    --------
    >>> tagger = Tagger().fit(["Ada flew to Oslo"], [[(0, 3, "PER"), (12, 16, "LOC")]])
    >>> [(span.text, span.label) for span in tagger.predict_spans(["Bo flew to Rome"])[0]]
    [('Bo', 'PER'), ('Rome', 'LOC')]
    >>> tagger = Tagger().fit([["Ada", "flew", "to", "Oslo"]], [["B-PER", "O", "O", "B-LOC"]])
    >>> tagger.predict([["Bo", "flew", "to", "Rome"]])
    [['B-PER', 'O', 'O', 'B-LOC']]
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        splitter: str = "auto",
        templates: Listing | None = None,
        only_templates: bool = False,
        word_lists: WordLists | None = None,
        warm_start: bool = False,
        n_jobs: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.method = method
        self.splitter = splitter
        self.templates = templates
        self.only_templates = only_templates
        self.word_lists = word_lists
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(
        self,
        X: Items,
        y: Labels,
        raw: Raw | None = None,
        dev: tuple[Items, Labels] | LabelledData | None = None,
        *,
        scheduler: Any = None,
        work_dir: PathLike | None = None,
    ) -> Self:
        """Learn from texts and their spans, or from lists of tokens and their tags.

        Parameters
        ----------
        X
            Texts, or lists of tokens. A token is a word, or a tuple of a word and more columns: `("flew", "VBD")`.
        y
            For each text, its spans: `(start, end, label)`, `Span`s, or dicts with those keys. For each list of
            tokens, its tags, where None is a tag that is not known.
        raw
            A `Corpus`, a path, or an iterable of texts or token lists. It is read once.
        dev
            A pair like `(X, y)` on which to choose the stages, in place of a held-out part of `X`.
        scheduler
            A Dask client or a scheduler's address, to run the passes over `raw` on its workers.
        work_dir
            A folder in which to keep the tokenised raw text for later fits.
        """
        parameters = self.get_params() | {"warm_start": getattr(self, "model_", None) if self.warm_start else None}
        data, held_out = LabelledData.of((X, y), "X", TAGGING), None if dev is None else LabelledData.of(dev, "dev")
        self.model_ = task.fit(data, raw, held_out, scheduler=scheduler, work_dir=work_dir, **parameters)
        return self

    def predict(self, X: Items, *, allowed: Allowed | None = None, min_confidence: float = 0.0) -> list[list[Any]]:
        """For each list of tokens, its best tags in the scheme of the training tags. For each text, its spans.

        Parameters
        ----------
        allowed
            Per sentence, a list or `{position: ...}` that gives each token a tag, a set of tags, or None for any.
        min_confidence
            Spans that are less probable become O, or None if the model has no O.
        """
        model = self._fitted
        rows: Any = X
        if type(X) is not list or (X and isinstance(X[0], str)):
            if holds_texts(rows := list(X) if isinstance(X, Iterator) else X):
                return self._predict_texts(as_texts(rows, "X"), allowed, min_confidence)
            rows = as_rows(rows, "X")
        return shown_tags(rows, model.predict(rows, self.n_jobs, allowed, min_confidence), model.scheme)

    def _predict_texts(self, texts: list[str], allowed: Allowed | None, min_confidence: float) -> list[list[Span]]:
        if allowed is not None:
            raise InputError("allowed restricts the tags of tokens, and X holds texts. Give lists of tokens.")
        return self.predict_spans(texts, min_confidence=min_confidence)

    def predict_marginals(self, X: TokenRows, *, allowed: Allowed | None = None) -> list[list[dict[str, float]]]:
        """For each token of each list of tokens, the probability of every tag, given what is `allowed`."""
        return self._fitted.predict_marginals(X, self.n_jobs, allowed)

    def predict_nbest(
        self, X: TokenRows, n: int = 5, *, allowed: Allowed | None = None
    ) -> list[list[tuple[list[str], float]]]:
        """For each list of tokens, its `n` best lists of tags with their probabilities; fewer if there are no more."""
        return self._fitted.predict_nbest(X, n, self.n_jobs, allowed)

    def predict_spans(self, texts: Iterable[str], *, min_confidence: float = 0.0) -> list[list[Span]]:
        """The spans in each untokenised text, with character offsets. With plain tags, each token is a span."""
        texts = texts if isinstance(texts, list) else as_texts(texts)
        return shown_spans(texts, self._fitted.predict_spans(texts, self.n_jobs, min_confidence))

    def predict_table(self, texts: Iterable[str], *, min_confidence: float = 0.0) -> dict[str, Any]:
        """A row per span, as columns for a data frame: `text_index` (from 0), and then the fields of `Span`."""
        return table_columns(self._spans_as_dicts(as_texts(texts), min_confidence))

    def predict_fields(self, texts: Iterable[str], *, min_confidence: float = 0.0) -> dict[str, Any]:
        """A row per text, as columns for a data frame: `text`, and for each type its spans with "; " between them."""
        texts = as_texts(texts)
        return field_columns(texts, self._spans_as_dicts(texts, min_confidence), span_types(self._fitted.scheme))

    def _spans_as_dicts(self, texts: list[str], min_confidence: float) -> Iterable[Iterable[dict[str, Any]]]:
        return (map(Span._asdict, spans) for spans in self._fitted.predict_spans(texts, self.n_jobs, min_confidence))

    def evaluate(self, X: Items | LabelledData, y: Labels | None = None) -> Evaluation:
        """Precision, recall and F1 per type, on `X` and `y` as `fit` takes them, or on what `read` returned.

        Texts are scored on exactly what `predict_spans` returns: a span is right if its offsets and label are.
        Tags are scored as conlleval does.
        """
        data = X if isinstance(X, LabelledData) and y is None else (X, y)
        return task.evaluate(self._fitted, LabelledData.of(data, "X", TAGGING))

    def score(self, X: Items | LabelledData, y: Labels | None = None) -> float:
        """Span F1, or token accuracy for plain tags, from 0 to 1."""
        return self.evaluate(X, y).score

    def suggest(self, items: Any, n: int = 50, *, exclude: Any = None) -> list[Any]:
        """Up to `n` of the unlabelled `items` that are most worth labelling next, best first and as they were given.

        `items` is like `fit`'s `raw`. So is `exclude`, which has the sentences that are labelled already.
        """
        return list(task.suggest(self._fitted, items, n, self.n_jobs, exclude))

    def save(self, path: PathLike, compact: bool = False) -> None:
        """Write the model to one file, which `fewlabel.load` opens. A `compact` one is smaller, and only predicts."""
        container.write(path, task.to_stored(self._fitted, compact))

    @classmethod
    def from_stored(cls, stored: container.Stored) -> Self:
        model = task.from_stored(stored)
        tagger = cls(**task.parameters(model))
        tagger.model_ = model
        return tagger

    def _to_stored(self) -> container.Stored:
        return task.to_stored(self.model_)

    def _restore(self, stored: container.Stored) -> None:
        self.model_ = task.from_stored(stored)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if isinstance(lists := self.word_lists, Mapping):  # a fitted tagger spells no entry of its lists
            state["word_lists"] = {
                name: WordList.packed(name, source) if "model_" in state or isinstance(source, WordList) else source
                for name, source in lists.items()
            }
        return state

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
