import numpy as np
import pytest

from fewlabel.kernels import online
from fewlabel.kernels.chain import Lattice, chain_of
from fewlabel.kernels.lanes import matrix, pad
from tests.oracles import enumerate_paths, slope

N_LABELS, N_TEMPLATES, N_DIMENSIONS = 18, 4, 16
LABELS = np.int32([17, 0, 5])
ROWS = np.arange(len(LABELS) * N_TEMPLATES, dtype=np.uint32).reshape(-1, N_TEMPLATES)


@pytest.mark.parametrize("is_general", [False, True], ids=["plain", "with values and unknown labels"])
@pytest.mark.parametrize("name", ["weights", "vector_weights", "trust", "moves"])
def test_a_step_follows_the_finite_difference_gradient(name, is_general):
    """One AdaGrad step is -rate * g / sqrt(g² + 0.1), where g is the gradient under that step's dropout."""
    rng = np.random.default_rng(0)
    shapes = {
        "weights": (ROWS.size, N_LABELS),
        "vector_weights": (6 * N_DIMENSIONS, N_LABELS),
        "trust": (1, N_TEMPLATES),
        "moves": (N_LABELS + 2, N_LABELS),
    }
    start = {key: rng.normal(0, 0.3, shape) for key, shape in shapes.items()}
    log_theta, vectors = -rng.random((ROWS.size, N_LABELS)), rng.normal(0, 0.3, (4, N_DIMENSIONS))
    vectors[0] = 0
    entries, margins = rng.integers(0, 4, (len(LABELS), 6), np.int32), 1 - np.eye(N_LABELS)
    kept, hmms_kept = np.uint16([[0, 2, 3]]), np.uint16([[1, 2]])
    labels, values = LABELS, None
    if is_general:  # the middle token may have any of the first four labels
        labels, margins = np.int32([17, N_LABELS, 5]), np.vstack([margins, np.arange(N_LABELS) >= 4])
        values = rng.normal(size=ROWS.shape).astype(np.float32)
    factors = np.ones(ROWS.shape) if values is None else values
    features = (ROWS, None)
    if is_general:
        features = ROWS.reshape(1, -1), online.Ragged(np.arange(4) * 4, values.ravel(), np.int32(ROWS.ravel() % 4))

    def loss(value):
        now = {**start, name: value}
        scores = 1.5 * (now["weights"][ROWS] * factors[..., None])[:, kept[0]].sum(axis=1) + margins[labels]
        scores += 2 * np.einsum("j,tjy->ty", now["trust"][0, hmms_kept[0]], log_theta[ROWS[:, hmms_kept[0]]])
        scores += vectors[entries].reshape(len(LABELS), -1) @ now["vector_weights"]
        paths, probabilities, _ = enumerate_paths(scores, now["moves"])
        return -np.log(probabilities[~margins[labels, paths].any(axis=1)].sum())

    chain = chain_of(start["moves"])
    weights = {**{key: pad(value) for key, value in start.items()}, "moves": chain.transitions}
    shared = [online.Shared(v, matrix(*v.shape), matrix(*v.shape), 0.1) for v in list(weights.values())[1:]]
    dropouts = online.Dropout(kept, np.float32(1.5)), online.Dropout(hmms_kept, np.float32(2))
    learner = online.Learner(weights["weights"], matrix(*weights["weights"].shape), 0.1, *shared, *dropouts)
    examples = online.Examples(np.array([0, 3]), labels, *features, entries, pad(vectors), pad(log_theta), pad(margins))
    lattices = [Lattice(*(matrix(3, 32) for _ in range(3))) for _ in range(2)]
    online.train(
        examples,
        np.array([0]),
        np.zeros(3, np.uint16),
        learner,
        chain,
        *lattices,
        np.zeros(3, np.float32),
        np.zeros(2, np.int64),
    )

    steps = (weights[name][:, : shapes[name][1]] - start[name]).ravel()
    for index in [*np.argsort(-abs(steps))[:8], *rng.choice(len(steps), 8)]:
        gradient = slope(loss, start[name], np.eye(1, len(steps), index).reshape(shapes[name]), 1e-4)
        assert steps[index] == pytest.approx(-0.1 * gradient / np.sqrt(gradient**2 + 0.1), abs=1e-5)
