"""Learning the lexicon: word vectors from the words' neighbours, and clusters of those vectors."""

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np
from scipy import sparse

from fewlabel import progress
from fewlabel.corpus.shards import Shards
from fewlabel.engines.threads import ordered_map
from fewlabel.features.lexicon import Lexicon
from fewlabel.features.neighbours import N_CONTEXT_WORDS, Neighbours
from fewlabel.features.sparse import Rows
from fewlabel.features.templates import WHOLE_WINDOW, Pattern
from fewlabel.features.vocabulary import Entries, Vocabulary
from fewlabel.kernels.lanes import pad
from fewlabel.kernels.words import BOUNDARY, LOWERED, N_ATTRIBUTES
from fewlabel.text.keys import KeyTable, Tally
from fewlabel.text.sentences import Sentences

Result = TypeVar("Result")

_N_DIMENSIONS = 64
# The axes and the clusters' centres come from common words only: rare words would add noise, and time.
_WORDS_FOR_AXES = 8000
_WORDS_FOR_CLUSTERS = 30_000
_CLUSTERS = {64: WHOLE_WINDOW, 256: (-1, 0, 1), 1024: (-1, 0, 1)}  # how many, and the offsets that read them
_CAPITALISED_SHARES = (0.03, 0.15, 0.35, 0.65, 0.85, 0.97)


def learn_lexicon(raw: Shards, labelled: Sentences, rng: np.random.Generator) -> Lexicon:
    """From the raw text and the labelled sentences' words, without their tags."""

    def over_all_text(description: str, function: Callable[[Sentences], Result]) -> Iterator[Result]:
        return itertools.chain([function(labelled)], raw.map(description, function))

    vocabulary = Vocabulary.total(over_all_text("Counting words", Vocabulary.of))
    entries = Entries.of(vocabulary)
    blank = np.empty((len(entries.counts), 0), np.float32)
    lexicon = Lexicon(entries.keys, entries.key_entries, blank, blank)
    commonest = Tally.of(vocabulary.lowered, vocabulary.counts).commonest(N_CONTEXT_WORDS - 1).keys
    contexts = KeyTable(np.r_[labelled.attributes()[BOUNDARY, LOWERED], commonest])
    counter = functools.partial(Neighbours.of, lexicon=lexicon, contexts=contexts)
    counts = Neighbours.total(over_all_text("Counting neighbours", counter)).rows(raw.n_jobs)

    with progress.task("Learning word vectors", 2, "steps") as advance:
        vectors = _blend_casings(_embed(_associations(counts), rng), entries)
        advance(1)
        jobs = zip(_CLUSTERS, rng.spawn(len(_CLUSTERS)), strict=True)
        clusters = list(ordered_map(lambda job: _cluster(vectors, *job), jobs, raw.n_jobs))
        advance(1)
    capitalised = np.where(np.isnan(entries.capitalised), 0, 1 + np.digitize(entries.capitalised, _CAPITALISED_SHARES))
    read = [*((f"cluster of {n}", offsets) for n, offsets in _CLUSTERS.items()), ("capitalised", (-1, 0, 1))]
    return replace(
        lexicon,
        vectors=pad(vectors * (entries.counts / (entries.counts + 1))[:, None]),  # rare words say less
        classes=np.column_stack([*clusters, capitalised]).astype(np.uint16),
        patterns=tuple(Pattern(name, (N_ATTRIBUTES + i,), offsets) for i, (name, offsets) in enumerate(read)),
    )


def _scaled(rows: Rows, values: np.ndarray, row_power: float, totals_of: np.ndarray) -> Rows:
    """`values` in the place of the rows' own, each row times its total of `totals_of` to a power."""
    totals = replace(rows, values=totals_of).to_scipy().sum(axis=1) + np.float32(1e-12)
    return replace(rows, values=values * np.repeat(totals**row_power, np.diff(rows.starts)))


def _associations(counts: Rows) -> Rows:
    """Square roots of the counts, scaled by row and column totals as in canonical correlation analysis."""
    roots = replace(counts, values=np.sqrt(counts.values))
    by_column = (roots.to_scipy().sum(axis=0) + np.float32(1e-9)) ** -0.375
    return _scaled(roots, roots.values * by_column.take(roots.columns), -0.5, totals_of=roots.values)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), np.float32(1e-12))[:, None]


def _embed(associations: Rows, rng: np.random.Generator) -> np.ndarray:
    """Each row on the main axes of the common words' rows, which a randomised SVD finds."""
    common = associations[:_WORDS_FOR_AXES]
    common = _scaled(common, common.values, -0.25, totals_of=common.values**2)
    sketch = rng.standard_normal((len(common), _N_DIMENSIONS + 16), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(common.T @ sketch).Q
        sketch = common @ basis
    energies, rotation = np.linalg.eigh(sketch.T.astype(np.float64) @ sketch)
    energies, rotation = energies[::-1][:_N_DIMENSIONS], rotation[:, ::-1][:, :_N_DIMENSIONS]
    # Each axis ends up weighted by its singular value to the power 0.75.
    return _unit(associations @ (basis @ (rotation * np.maximum(energies, 1e-6) ** -0.125)))


def _blend_casings(vectors: np.ndarray, entries: Entries) -> np.ndarray:
    """Move each casing's vector toward that of its word in all casings."""
    casings = sparse.csr_array((np.sqrt(entries.counts, dtype=np.float32), (entries.words, np.arange(len(vectors)))))
    return _unit(vectors + np.float32(0.5) * _unit(casings @ vectors)[entries.words])


def _nearest(vectors: np.ndarray, centres: np.ndarray) -> np.ndarray:
    chunks = (vectors[start : start + 256] for start in range(0, len(vectors), 256))
    return np.concatenate([(chunk @ centres.T).argmax(axis=1) for chunk in chunks])


def _cluster(vectors: np.ndarray, n_clusters: int, rng: np.random.Generator) -> np.ndarray:
    """Spherical k-means, with clusters counted from 1. scikit-learn's gives other results on other threads."""
    common = vectors[:_WORDS_FOR_CLUSTERS]
    n = len(common)
    centres = common[rng.choice(n, min(n_clusters, 1 + n // 4), replace=False)]
    for _ in range(6):
        members = sparse.csr_array(
            (np.ones(n, np.float32), (_nearest(common, centres), np.arange(n))), (len(centres), n)
        )
        centres = _unit(members @ common)
    return np.r_[0, 1 + _nearest(vectors, centres)[1:]]
