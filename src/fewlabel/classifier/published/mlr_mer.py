"""MLR/MER (Grandvalet and Bengio, 2005): logistic regression that also wants to be sure of raw documents."""

from fewlabel import progress
from fewlabel.classifier.problem import Problem, Solution
from fewlabel.classifier.published.objectives import minimum_entropy_loss
from fewlabel.classifier.published.supervised import mlr
from fewlabel.numerics.lbfgs import minimize

_MAX_STEPS = 200


def mlr_mer(problem: Problem, sigma2: float, raw_weight: float) -> Solution:
    start = mlr(problem, sigma2)
    loss = minimum_entropy_loss(problem.rows, problem.targets, raw_weight, sigma2)
    with progress.task("Learning from raw text", _MAX_STEPS, "steps") as advance:
        found = minimize(loss, start.weights.ravel(), _MAX_STEPS, 1e-4, lambda: advance(1))
    return Solution(
        found.weights.reshape(start.weights.shape),
        start.bias,
        [{"objective": -value} for value in found.losses],
        "converged" if found.converged else "reached the last round",
    )
