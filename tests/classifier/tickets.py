"""Invented tickets, whose labels follow from a few key words among filler."""

import numpy as np
import pandas as pd

KEYWORDS = {
    "price": ["costly", "fee", "expensive"],
    "delivery": ["courier", "parcel", "late"],
    "quality": ["broken", "flimsy", "scratched"],
}
FILLER = [a + b + c for a in "bdgkmnt" for b in ("ao", "ui", "eu") for c in "vxz"]


def text(rng, labels, n_filler=6):
    words = [*rng.choice(FILLER, n_filler), *(rng.choice(KEYWORDS[label]) for label in labels)]
    return " ".join(rng.permutation(words))


def with_label_sets(n, seed):
    rng = np.random.default_rng(seed)
    y = [[label for label in KEYWORDS if rng.random() < 0.35] for _ in range(n)]
    return [text(rng, labels) for labels in y], y


def with_noise(n, seed):
    """One label a text. A third of the texts have no key word, and so can only be guessed."""
    rng = np.random.default_rng(seed)
    y = rng.choice(list(KEYWORDS), n).tolist()
    return [text(rng, [label] * (rng.random() > 1 / 3)) for label in y], y


def with_columns(n, seed, decider):
    """A frame whose columns are all noise but one, and its labels."""
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=n)
    own = {name: y if name == decider else rng.integers(3, size=n) for name in ("subject", "body", "channel", "amount")}
    names = np.array(list(KEYWORDS))
    frame = {
        "subject": [text(rng, [label], 2) for label in names[own["subject"]]],
        "body": [text(rng, [label], 25) for label in names[own["body"]]],
        "channel": np.array(["carrier pigeon", "telegraph", "semaphore"])[own["channel"]],
        "amount": 10.0 ** (own["amount"] + rng.random(n)),
    }
    return pd.DataFrame(frame), names[y].tolist()
