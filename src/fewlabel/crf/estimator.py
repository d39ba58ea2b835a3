"""`CRF`, with the interface of `sklearn_crfsuite.CRF`."""

import functools
from collections.abc import Iterable
from typing import Any, NoReturn, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from fewlabel.chain.constraints import Allowed
from fewlabel.chain.decoding import check_n_best
from fewlabel.chain.tags import TagRows
from fewlabel.crf.dicts import Dicts, Features
from fewlabel.crf.log import TrainingLog
from fewlabel.crf.model import CrfModel
from fewlabel.crf.options import CrfOptions
from fewlabel.crf.training import train
from fewlabel.errors import InputError
from fewlabel.io.readers.files import PathLike
from fewlabel.metrics import flat_accuracy_score
from fewlabel.modelfile import container
from fewlabel.modelfile.pickling import PicklesAsStored


class Predictions(list[Any]):
    """A list with one list per sentence. NumPy sees a flat array of those lists, even if they all have one length."""

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.fromiter(self, object, len(self))

    def tolist(self) -> list[Any]:
        return list(self)


class CRF(PicklesAsStored, BaseEstimator):
    """A linear-chain CRF over your own feature dicts, which can replace `sklearn_crfsuite.CRF`.

    The parameters are that class's, with its defaults, and `n_jobs` and `random_state`. `fit` refuses one that it
    cannot honour, and says what to use.

    Examples
    --------
    >>> X = [[{"word": "ada", "title": True}, {"word": "flew", "length": 4}]]
    >>> CRF(c1=0.1, c2=0.1).fit(X, [["PER", "O"]]).predict(X)
    [['PER', 'O']]
    """

    def __init__(
        self,
        algorithm: str | None = None,
        min_freq: float | None = None,
        all_possible_states: bool | None = None,
        all_possible_transitions: bool | None = None,
        c1: float | None = None,
        c2: float | None = None,
        max_iterations: int | None = None,
        num_memories: int | None = None,
        epsilon: float | None = None,
        period: int | None = None,
        delta: float | None = None,
        linesearch: str | None = None,
        max_linesearch: int | None = None,
        calibration_eta: float | None = None,
        calibration_rate: float | None = None,
        calibration_samples: int | None = None,
        calibration_candidates: int | None = None,
        calibration_max_trials: int | None = None,
        pa_type: int | None = None,
        c: float | None = None,
        error_sensitive: bool | None = None,
        averaging: bool | None = None,
        variance: float | None = None,
        gamma: float | None = None,
        verbose: bool = False,
        model_filename: str | None = None,
        keep_tempfiles: bool = False,
        trainer_cls: type | None = None,
        *,
        n_jobs: int | None = None,
        random_state: int = 0,
    ) -> None:
        self.__dict__.update({name: value for name, value in locals().items() if name != "self"})

    def fit(
        self,
        X: Dicts,
        y: TagRows,
        X_dev: Dicts | None = None,
        y_dev: TagRows | None = None,
        *,
        raw: Dicts | None = None,
    ) -> Self:
        """Learn from a list of feature dicts and a list of labels per sentence. A label of None is unknown.

        The dev data is scored in `training_log_`. `raw` has unlabelled sentences with the same features, from
        which JESS-CM learns an HMM for each key whose values are strings or booleans.
        """
        if (X_dev is None) != (y_dev is None):
            raise InputError("Pass both X_dev and y_dev, or neither.")
        dev = None if X_dev is None or y_dev is None else (X_dev, y_dev)
        self.model_, self._log = train(X, y, dev, raw, CrfOptions.of(self.get_params()))
        return self

    def predict(self, X: Dicts, *, allowed: Allowed | None = None) -> list[list[str]]:
        """Each sentence's best labels. For `allowed`, see `Tagger.predict`."""
        return Predictions(self._fitted.decode(self._fitted.decoder.best_tags, X, allowed))

    def predict_marginals(self, X: Dicts, *, allowed: Allowed | None = None) -> list[list[dict[str, float]]]:
        """For each token of each sentence, the probability of every label."""
        return Predictions(self._fitted.decode(self._fitted.decoder.marginals, X, allowed))

    def predict_nbest(
        self, X: Dicts, n: int = 5, *, allowed: Allowed | None = None
    ) -> list[list[tuple[list[str], float]]]:
        """Each sentence's `n` best lists of labels, with their probabilities. No tag scheme restricts them."""
        check_n_best(n)
        return self._fitted.decode(functools.partial(self._fitted.decoder.ranked_tags, n), X, allowed)

    def predict_single(self, xseq: Iterable[Features]) -> list[str]:
        return self.predict([xseq])[0]

    def predict_marginals_single(self, xseq: Iterable[Features]) -> list[dict[str, float]]:
        return self.predict_marginals([xseq])[0]

    def score(self, X: Dicts, y: TagRows) -> float:
        """The share of tokens whose label is predicted correctly."""
        return flat_accuracy_score(y, self.predict(X))

    def save(self, path: PathLike) -> None:
        """Write the model to one file, which `fewlabel.load` opens."""
        stored = self._fitted.to_stored()
        given = {
            name: value.item() if isinstance(value, np.generic) else value for name, value in self.get_params().items()
        }
        container.write(path, container.Stored(stored.header | {"parameters": given | {"n_jobs": None}}, stored.arrays))

    @classmethod
    def from_stored(cls, stored: container.Stored) -> Self:
        crf = cls(**stored.header["parameters"])
        crf.model_ = CrfModel.from_stored(stored)
        return crf

    def _to_stored(self) -> container.Stored:
        return self.model_.to_stored()

    def _restore(self, stored: container.Stored) -> None:
        self.model_ = CrfModel.from_stored(stored)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | ({"_log": self._log.as_dict()} if hasattr(self, "_log") else {})

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if isinstance(log := state.get("_log"), dict):
            self._log = TrainingLog.from_dict(log)

    @property
    def _fitted(self) -> CrfModel:
        if not hasattr(self, "model_"):
            raise NotFittedError("This CRF is not fitted yet. Call fit, or open a model with fewlabel.load.")
        return self.model_

    # As in sklearn-crfsuite, these attributes are None until the model is fitted.

    @property
    def classes_(self) -> list[str] | None:
        """The labels, in the order in which they were first seen."""
        return list(self.model_.labels) if hasattr(self, "model_") else None

    @property
    def attributes_(self) -> list[str] | None:
        """The attributes that have a weight."""
        return list(self.model_.names) if hasattr(self, "model_") else None

    @property
    def num_attributes_(self) -> int | None:
        return len(self.model_.names) if hasattr(self, "model_") else None

    @property
    def size_(self) -> int | None:
        """The size of the stored model, in bytes."""
        return (
            sum(array.nbytes for array in self.model_.to_stored().arrays.values()) if hasattr(self, "model_") else None
        )

    @property
    def state_features_(self) -> dict[tuple[str, str], float] | None:
        """`{(attribute, label): weight}`, for the weights that are not 0."""
        return self.model_.state_features if hasattr(self, "model_") else None

    @property
    def transition_features_(self) -> dict[tuple[str, str], float] | None:
        """`{(label, next label): weight}`, for the weights that are not 0."""
        return self.model_.transition_features if hasattr(self, "model_") else None

    @property
    def training_log_(self) -> TrainingLog | None:
        """The log of the fit. Its `iterations` has a dict for each iteration, and `stop_reason` says why they ended."""
        return getattr(self, "_log", None)

    @property
    def tagger_(self) -> NoReturn:
        raise AttributeError("CRF has no tagger_. Use predict_single, predict_marginals_single or predict_nbest.")
