"""The classifier as a scikit-learn estimator."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from fewlabel.classifier import inputs, task
from fewlabel.classifier.answers import answers_of, least_confidence
from fewlabel.classifier.dataset import gather
from fewlabel.classifier.model import ClassifierModel
from fewlabel.classifier.options import ClassifierOptions
from fewlabel.classifier.validation import Validation, validate
from fewlabel.errors import InputError
from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.readers.files import PathLike
from fewlabel.io.readers.options import CLASSIFICATION
from fewlabel.io.readers.table_rows import is_frame
from fewlabel.metrics.classes import Confusions
from fewlabel.metrics.label_sets import LabelSetScores
from fewlabel.modelfile import container
from fewlabel.modelfile.pickling import PicklesAsStored
from fewlabel.numerics.seeds import seed_of


class Classifier(PicklesAsStored, ClassifierMixin, BaseEstimator):
    """Classify texts, or rows of features, after learning from a few labelled ones and many raw ones.

    Parameters
    ----------
    method
        "auto" needs no tuning, and its probabilities are calibrated. "mhle", "jess-cm", "nb-em", "mlr-mer",
        "tsvm", "nb", "mlr" and "svm" are the systems of Fujino, Ueda and Nagata (2011), as published.
    shift
        The labels come from another domain than the raw documents, so "auto" leans fully on the raw ones.
    binary
        Count a word once per document.
    class_weight
        "balanced", or a weight for some of the labels: how much a mistake on that class costs.
    min_overlap
        Use only the raw documents that have at least this share of their words in the labelled ones.
    settings
        Values for a published method's settings, such as `{"xi": 0.01}`.
    search
        Choose a published method's other settings from the paper's grid, by cross-validation. This is slow.
    n_jobs
        Threads to use; by default, all cores. The model does not depend on it.
    random_state
        The seed.

    Attributes
    ----------
    classes_
        The labels, in the order of `predict_proba`'s columns.
    history_
        A dict for the start and for each round: the objective, and the held-out accuracy of the whole model and of
        each half. For that accuracy a published method needs a dev set.
    n_iter_, stop_reason_
        The number of rounds, and why they ended.
    findings_
        What the fit settled: a published method's settings, or what "auto" made of the raw documents.
        If those were too many to hold, `n_raw_given` and `n_raw_sampled` say how many were used.

    Examples
    --------
    >>> texts = ["refund my card", "card was charged twice", "app crashes", "the app will not open"]
    >>> classifier = Classifier().fit(texts, ["billing", "billing", "bug", "bug"], raw=["charged a fee"])
    >>> classifier.predict(["it crashes when I open it"]).tolist()
    ['bug']
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        shift: bool = False,
        binary: bool = False,
        class_weight: Mapping[Any, float] | str | None = None,
        min_overlap: float = 0.0,
        settings: Mapping[str, float] | None = None,
        search: bool = False,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.method = method
        self.shift = shift
        self.binary = binary
        self.class_weight = class_weight
        self.min_overlap = min_overlap
        self.settings = settings
        self.search = search
        self.n_jobs = n_jobs
        self.random_state = random_state

    # With metadata routing on, pipelines and searches pass these along without being asked to.
    __metadata_request__fit = {"raw": True, "dev": True}  # noqa: RUF012

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        raw: Any = None,
        dev: Any = None,
        cross_validate: bool = False,
    ) -> Self:
        """Learn from the documents `X` with the labels `y`.

        Parameters
        ----------
        X
            Texts; a pandas or polars frame of texts, categories and numbers; or a sparse or dense feature matrix.
        y
            A string or a whole number for each document. For several labels a document, a list for each, which is
            empty if no label applies, or a matrix or frame of zeros and ones with a column for each label.
        sample_weight
            How many times each document counts.
        raw
            Unlabelled documents like those to be classified: a `Corpus`, a path, texts, or a table like `X`.
        dev
            `(documents, labels)` like those to be classified. They steer "auto", and are not trained on.
        cross_validate
            Keep the scores of `validate` for the report, as `fewlabel train` does. That takes about five more fits.
        """
        texts, matrix = inputs.texts_or_matrix(X, "X")
        for stale in ("n_features_in_", "feature_names_in_"):
            self.__dict__.pop(stale, None)
        X = validate_data(self, matrix, **inputs.MATRIX_CHECKS) if texts is None else texts
        data, held_out = (
            LabelledData.of((X, y), "X", CLASSIFICATION),
            None if dev is None else LabelledData.of(dev, "dev"),
        )
        more = {"sample_weight": sample_weight, "cross_validate": cross_validate}
        self._adopt(task.fit(data, raw, held_out, **self.get_params(), **more))
        if not self.model_.multilabel:
            inputs.warn_of_odd_labels(data.y)
        return self

    def validate(self, X: Any, y: Any, *, raw: Any = None, dev: Any = None) -> Validation:
        """Score these parameters with and without `raw`, on `dev` or by cross-validation. Nothing is kept."""
        options = self._options()
        return validate(gather(X, y, raw, dev, None, self.n_jobs, options.seed), options)

    def predict(self, X: Any, *, min_confidence: float = 0.0, precision: float | None = None) -> Any:
        """Each document's most probable label, or its list of labels if `y` held lists.

        Parameters
        ----------
        min_confidence
            Answer None where the label is less probable than this. A list loses such labels, and is None if it loses
            them all.
        precision
            Answer None as needed for this share of the answers to be right, going by the held-out labels of `fit`.
        """
        probabilities, model = self.predict_proba(X), self.model_
        least = least_confidence(model, min_confidence, precision)
        if model.multilabel and model.multilabel.one_hot:
            return (model.chosen(probabilities) & (probabilities >= least)).astype(int)
        if not (model.multilabel or min_confidence or precision):
            return self.classes_[probabilities.argmax(axis=1)]
        labels = answers_of(model, probabilities, least)[0]
        return labels if model.multilabel else np.array(labels, object)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each document's probability of each of `classes_`. Only "auto" calibrates them.

        With several labels a document, each column stands by itself, and a row need not sum to 1.
        """
        scores = self._scores(X)
        return self.model_.probabilities(scores)

    def explain(self, X: Any, n: int = 5) -> list[Any]:
        """For each text, up to `n` of its words that decided its answer, as `(word, weight)` with the strongest first.

        A weight is what the word adds to the answer's log odds. With several labels a text, each text gets a dict
        with such a list for each of its labels.
        """
        texts = self._texts(X)
        return task.explanations(self.model_, texts, self.predict_proba(texts), n)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy, or with several labels a document the micro-F1."""
        check_is_fitted(self, "model_")
        if not self.model_.multilabel:
            return super().score(X, y, sample_weight)
        counts = self.evaluate(X, y).item_counts
        correct, predicted, gold = inputs.checked_weights(sample_weight, len(counts)) @ counts
        return float(2 * correct / (predicted + gold)) if predicted + gold else 0.0

    def evaluate(self, X: Any, y: Any) -> Confusions | LabelSetScores:
        """Each class's precision, recall and F1, the overall scores, and precision against coverage."""
        check_is_fitted(self, "model_")
        return task.evaluate(self.model_, LabelledData.of((X, y), "X", CLASSIFICATION))

    def suggest(self, items: Any, n: int = 50, *, exclude: Any = None) -> Any:
        """Up to `n` of the unlabelled `items` that are most worth labelling next, best first and as they were given.

        `items` is like `fit`'s `raw`. So is `exclude`, which has the documents that are labelled already.
        """
        check_is_fitted(self, "model_")
        return task.suggest(self.model_, items, n, self.n_jobs, exclude)

    def save(self, path: PathLike, compact: bool = False) -> None:
        """Write the model to one file, which `fewlabel.load` opens. A `compact` one has rounded weights."""
        check_is_fitted(self, "model_")
        container.write(path, self.model_.to_stored(compact))

    @classmethod
    def from_stored(cls, stored: container.Stored) -> Self:
        model = ClassifierModel.from_stored(stored)
        return cls(**task.parameters(model))._adopt(model)

    def _to_stored(self) -> container.Stored:
        return self.model_.to_stored()

    def _restore(self, stored: container.Stored) -> None:
        self.model_ = ClassifierModel.from_stored(stored)

    def _options(self) -> ClassifierOptions:
        parameters = self.get_params()
        del parameters["n_jobs"]
        return ClassifierOptions(seed=seed_of(parameters.pop("random_state")), **parameters)

    def _adopt(self, model: ClassifierModel) -> Self:
        self.model_, self.classes_ = model, model.classes
        self.history_, self.findings_ = model.training["history"], model.training["findings"]
        self.n_iter_, self.stop_reason_ = max(len(self.history_) - 1, 0), model.training["stop_reason"]
        if model.terms is None:
            self.n_features_in_ = model.n_features
        return self

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "model_")
        if self.model_.terms is None and (matrix := inputs.texts_or_matrix(X, "X")[1]) is not None:
            rows = inputs.rows_of(validate_data(self, matrix, reset=False, **inputs.MATRIX_CHECKS), self.n_jobs)
            return self.model_.scores(rows)
        return self.model_.text_scores(self._texts(X), self.n_jobs)

    def _texts(self, X: Any) -> list[str]:
        check_is_fitted(self, "model_")
        if is_frame(X) or self.model_.terms is None:
            return task.texts_for(self.model_, X)
        if (texts := inputs.texts_or_matrix(X, "X")[0]) is None:
            raise InputError("This classifier was trained on texts, and X is not texts. Pass a list of strings.")
        return task.texts_for(self.model_, texts)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        # The published methods model proportions of words, which the checks' two-column blobs lack.
        tags.classifier_tags.poor_score = self.method != "auto"
        return tags
