"""sklearn-crfsuite's arguments. Each one is either honoured, or refused with advice on what to use."""

import functools
import numbers
import warnings
from dataclasses import dataclass, fields
from typing import Any

from fewlabel.errors import InputError
from fewlabel.numerics.threads import thread_count

LBFGS = "lbfgs"
_ONLINE = {"l2sgd", "ap", "averaged-perceptron", "pa", "passive-aggressive", "arow"}
_OF_LBFGS = {"c1", "c2", "num_memories", "epsilon", "period", "delta", "linesearch", "max_linesearch"}
# The integer options, with their least values.
_WHOLE = {"max_iterations": 0, "num_memories": 1, "period": 0, "max_linesearch": 1, "random_state": 0}

_NO_FILE = "Leave it out. To keep a model, call save(path) and fewlabel.load(path), or pickle it."
_NO_SETTING = (
    "It belongs to one of CRFsuite's own online trainers. Leave it out; for a penalty, use lbfgs with c1 or c2."
)
_REFUSED = {
    "model_filename": _NO_FILE,
    "keep_tempfiles": _NO_FILE,
    "trainer_cls": "Leave it out. To follow the training, use verbose=True or training_log_.",
    "linesearch": 'Leave it out, or use "Backtracking", which reaches the same optimum.',
}


@dataclass(frozen=True)
class CrfOptions:
    """The options, with CRFsuite's defaults. For the online trainer, both `all_possible_*` default to True."""

    algorithm: str = LBFGS
    min_freq: float = 0
    all_possible_states: bool = False
    all_possible_transitions: bool = False
    c1: float = 0
    c2: float = 1.0
    max_iterations: int = 0  # no limit
    num_memories: int = 6
    epsilon: float = 1e-5
    period: int = 10
    delta: float = 1e-5
    max_linesearch: int = 20
    verbose: bool = False
    n_jobs: int | None = None
    random_state: int = 0

    @classmethod
    def of(cls, arguments: dict[str, Any]) -> "CrfOptions":
        given = {name: value for name, value in arguments.items() if value is not None}
        algorithm = given["algorithm"] = str(given.get("algorithm", LBFGS)).lower()
        if algorithm != LBFGS and algorithm not in _ONLINE:
            raise InputError(f"There is no algorithm {algorithm!r}. Choose from lbfgs, l2sgd, ap, pa and arow.")
        if not given.get("keep_tempfiles"):
            given.pop("keep_tempfiles", None)
        if algorithm == LBFGS and given.get("linesearch") == "Backtracking":
            del given["linesearch"]
        thread_count(given.get("n_jobs"))
        honoured = {field.name for field in fields(cls)}
        for name, value in given.items():
            if name in _OF_LBFGS and algorithm != LBFGS:
                raise InputError(
                    f"{algorithm} runs on fewlabel's online trainer, which does not take {name}={value!r}. "
                    'Leave it out, or use algorithm="lbfgs".'
                )
            if name not in honoured:
                raise InputError(f"CRF does not take {name}={value!r:.60}. {_REFUSED.get(name, _NO_SETTING)}")
            if name in _WHOLE or name in ("min_freq", "c1", "c2", "epsilon", "delta"):
                given[name] = _checked(name, value)
        if algorithm != LBFGS:
            _say_online()
            given = {"all_possible_states": True, "all_possible_transitions": True} | given
        return cls(**given)


def _checked(name: str, value: Any) -> float:
    least = _WHOLE.get(name, 0)
    if not (isinstance(value, numbers.Real) and least <= float(value) < 1e30) or (name in _WHOLE and value % 1):
        raise InputError(f"{name} is {value!r}. Give a {'whole ' * (name in _WHOLE)}number from {least} up.")
    return int(float(value)) if name in _WHOLE else float(value)


@functools.cache
def _say_online() -> None:
    message = (
        "l2sgd, ap, pa and arow all run on fewlabel's online trainer (AdaGrad), so weights differ from CRFsuite's."
    )
    warnings.warn(message, UserWarning, stacklevel=4)
