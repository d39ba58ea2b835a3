"""Each published system with its default settings, and the paper's choice of settings by cross-validation."""

import dataclasses
import itertools
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from fewlabel import progress
from fewlabel.classifier.problem import Problem, Solution, accuracy
from fewlabel.classifier.published.jess_cm import jess_cm
from fewlabel.classifier.published.mhle import mhle
from fewlabel.classifier.published.mlr_mer import mlr_mer
from fewlabel.classifier.published.nb_em import nb_em
from fewlabel.classifier.published.supervised import mlr, nb, svm
from fewlabel.classifier.published.tsvm import tsvm
from fewlabel.errors import InputError
from fewlabel.metrics.folds import held_out_masks
from fewlabel.numerics.threads import ordered_map

_PAPER_N_RAW = 2500
_COUNTS_OF_A_LARGE_FIT = 1_000_000


@dataclass(frozen=True)
class System:
    """`settings` gives each setting's default, and its candidates in section 4.2 of the paper."""

    solve: Callable[..., Solution]
    settings: dict[str, tuple[float, Sequence[float]]]
    norm: int = 1
    uses_raw: bool = True


def _powers(first: int, last: int, factors: Sequence[int] = (1,)) -> list[float]:
    return [float(f"{factor}e{power}") for power in range(first, last + 1) for factor in factors]


_SIGMA2, _XI, _C = _powers(-1, 6), _powers(-4, -1), _powers(-2, 5)
_NB_XI = [*_powers(-3, -1, (1, 2, 5)), 1.0]
_NB_LAMBDA = [0.01, 0.02, 0.05, *(n / 10 for n in range(1, 10)), 1.0, 2.0, 5.0]

SYSTEMS = {
    "mhle": System(mhle, {"sigma2": (1e3, _SIGMA2), "xi": (1e-3, _XI), "beta": (0.5, _powers(-1, 2, (5,)))}),
    "jess-cm": System(jess_cm, {"sigma2": (1e3, _SIGMA2), "xi": (1e-3, _XI)}),
    "nb-em": System(nb_em, {"xi": (0.01, _NB_XI), "raw_weight": (0.1, _NB_LAMBDA)}, norm=0),
    "mlr-mer": System(mlr_mer, {"sigma2": (1e5, _SIGMA2), "raw_weight": (1e-5, _powers(-5, 0, (1, 2, 5)))}),
    "tsvm": System(tsvm, {"c": (1e3, _C), "raw_weight": (0.01, _powers(-3, 2)), "s": (-0.3, (-0.5, -0.4, -0.3, -0.2))}),
    "nb": System(nb, {"xi": (0.02, _NB_XI)}, norm=0, uses_raw=False),
    "mlr": System(mlr, {"sigma2": (1e5, _SIGMA2)}, uses_raw=False),
    "svm": System(svm, {"c": (1e3, _C)}, uses_raw=False),
}


def solve(problem: Problem, system: System, fixed: Mapping[str, float], search: bool) -> Solution:
    """Fit with the `fixed` settings. The others take their defaults, or with `search` their best values."""
    settings = {name: default for name, (default, _) in system.settings.items()}
    if "raw_weight" in settings:  # or enough raw documents would drown the labels
        settings["raw_weight"] *= _PAPER_N_RAW / max(len(problem.raw), _PAPER_N_RAW)
    settings |= {name: float(value) for name, value in fixed.items()}
    # scikit-learn warns of few labels a class, which are the point, and of not converging at the grids' far ends.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", category=UserWarning, module="sklearn")
        if search:
            settings = _best(problem, system, _candidates(system, settings, fixed))
        return dataclasses.replace(system.solve(problem, **settings), findings={"settings": settings})


def _candidates(system: System, settings: dict[str, float], fixed: Mapping[str, float]) -> list[dict[str, float]]:
    """Those nearest to the defaults come first, and so win a tie, which is common with few labels."""
    grid = {name: [settings[name]] if name in fixed else system.settings[name][1] for name in settings}
    axes = [
        sorted(values, key=lambda v: max(v / d, d / v))
        for values, d in zip(grid.values(), settings.values(), strict=True)
    ]
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*axes)]


def _best(problem: Problem, system: System, candidates: list[dict[str, float]]) -> dict[str, float]:
    """The candidate with the best mean accuracy over five folds, each with all of the raw documents."""
    labelled = problem.labelled
    masks = held_out_masks(problem.folds())
    if not masks:
        raise InputError("A search needs a class with two examples or more. Label more, or do not search.")
    splits = [(dataclasses.replace(problem, labelled=labelled.select(~mask)), labelled.select(mask)) for mask in masks]

    def score(settings: dict[str, float]) -> float:
        with progress.shown_by(progress.silent):
            solutions = [(system.solve(part, **settings), held_out) for part, held_out in splits]
        advance(1)
        return sum(accuracy(held_out.rows @ fit.weights + fit.bias, held_out) for fit, held_out in solutions)

    with progress.task("Choosing settings", len(candidates), "settings") as advance:
        # Large fits take turns, or each thread would hold one. They use the threads themselves.
        n_jobs = labelled.rows.n_jobs if len(problem.raw.values) < _COUNTS_OF_A_LARGE_FIT else 1
        scores = list(ordered_map(score, candidates, n_jobs))
    return candidates[scores.index(max(scores))]
