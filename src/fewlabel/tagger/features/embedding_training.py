"""Word embeddings by an SVD of the words' co-occurrence counts, and k-means clusters of those embeddings."""

import functools
from dataclasses import replace

import numpy as np
from scipy import sparse

from fewlabel import progress
from fewlabel.corpus.shards import Shards
from fewlabel.corpus.workspace import Arrays
from fewlabel.kernels.lanes import pad
from fewlabel.kernels.words import BOUNDARY, LOWERED
from fewlabel.numerics.csr import CSRMatrix
from fewlabel.numerics.svd import randomized_svd
from fewlabel.numerics.threads import ordered_map
from fewlabel.tagger.features.cooccurrences import N_CONTEXT_WORDS, Cooccurrences, blocks_of
from fewlabel.tagger.features.embeddings import CLUSTERS, Embeddings
from fewlabel.tagger.features.vocabulary import Entries, WordCounts
from fewlabel.text.keys import KeyTable, Tally
from fewlabel.text.sentences import Sentences

_N_DIMENSIONS = 64
_OVERSAMPLING, _POWER_ITERATIONS = 16, 2  # of the SVD
_MAX_TOKENS = 2_000_000_000  # by then even the vocabulary's rarest words have been seen often
# The axes and the clusters' centres come from common words only: rare words would add noise, and time.
_WORDS_FOR_AXES = 8000
_WORDS_FOR_CLUSTERS = 30_000
_CAPITALISED_SHARES = (0.03, 0.15, 0.35, 0.65, 0.85, 0.97)
_MAX_THREADS = 8  # for counting co-occurrences; each thread holds several hundred MB


def learn_embeddings(raw: Shards, labelled: Sentences, seed: int, n_jobs: int | None) -> Embeddings:
    """Learn embeddings from the raw text and from the labelled sentences' words, without their tags."""
    raw = raw.sample(_MAX_TOKENS)

    def count_words() -> Arrays:
        parts = WordCounts.of(labelled), raw.total("Counting words", WordCounts.of, WordCounts.total)
        return vars(WordCounts.total(parts).commonest())

    def learn() -> Arrays:
        vocabulary = WordCounts(**raw.step("Counting words", count_words))
        return _learn(vocabulary, raw, labelled, np.random.default_rng(seed), n_jobs)

    arrays = raw.step("Learning word features", learn)
    return Embeddings(arrays["keys"], arrays["key_entries"], pad(arrays["vectors"]), arrays["classes"])


def _learn(
    vocabulary: WordCounts, raw: Shards, labelled: Sentences, rng: np.random.Generator, n_jobs: int | None
) -> Arrays:
    entries = Entries.of(vocabulary)
    blank = np.empty((len(entries.counts), 0), np.float32)
    embeddings = Embeddings(entries.keys, entries.key_entries, blank, blank)
    commonest = Tally.of(vocabulary.lowered, vocabulary.counts).commonest(N_CONTEXT_WORDS - 1).keys
    contexts = KeyTable(np.r_[labelled.attributes()[BOUNDARY, LOWERED], commonest])

    # A pass per block of words keeps memory bounded. The first block has the common words, which set the axes.
    parts, by_column, axes = [], None, None
    for block in blocks_of(entries.counts):
        count = functools.partial(Cooccurrences.of, embeddings=embeddings, contexts=contexts, block=block)
        rows = Cooccurrences.total(
            [count(labelled), raw.total("Counting neighbours", count, Cooccurrences.total, _MAX_THREADS)]
        ).rows(n_jobs)
        with progress.task("Learning word vectors", None, "steps"):
            by_column = _associate(rows, by_column)
            axes = _main_axes(rows, rng) if axes is None else axes
            parts.append(_unit(rows @ axes))
        del rows
    with progress.task("Clustering words", None, "steps"):
        vectors = _blend_casings(np.concatenate(parts), entries)
        jobs = zip(CLUSTERS, rng.spawn(len(CLUSTERS)), strict=True)
        clusters = list(ordered_map(lambda job: _cluster(vectors, *job), jobs, n_jobs))
    capitalised = np.where(np.isnan(entries.capitalised), 0, 1 + np.digitize(entries.capitalised, _CAPITALISED_SHARES))
    shrinkage = entries.counts / (entries.counts + 1)  # a rare word's vector is less reliable
    return {
        "keys": entries.keys,
        "key_entries": entries.key_entries,
        "vectors": (vectors * shrinkage[:, None]).astype(np.float32),
        "classes": np.column_stack([*clusters, capitalised]).astype(np.uint16),
    }


def _by_row(rows: CSRMatrix, totals: np.ndarray, power: float) -> np.ndarray:
    """Per stored value, its row's total to the given power."""
    return np.repeat((totals + np.float32(1e-12)) ** power, np.diff(rows.starts))


def _associate(counts: CSRMatrix, by_column: np.ndarray | None) -> np.ndarray:
    """In place: square roots of the counts, scaled by row and column totals as in canonical correlation analysis.

    Returns the columns' scales, which are worked out unless given.
    """
    values = np.sqrt(counts.values, out=counts.values)
    totals = counts.to_scipy().sum(axis=1)
    if by_column is None:
        by_column = (counts.to_scipy().sum(axis=0) + np.float32(1e-9)) ** -0.375
    values *= by_column[counts.columns]
    values *= _by_row(counts, totals, -0.5)
    return by_column


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), np.float32(1e-12))[:, None]


def _main_axes(associations: CSRMatrix, rng: np.random.Generator) -> np.ndarray:
    """The leading singular vectors of the common words' rows, as columns. Small texts may leave the last ones 0."""
    common = associations[:_WORDS_FOR_AXES]
    squares = replace(common, values=common.values**2).to_scipy().sum(axis=1)
    common = replace(common, values=common.values * _by_row(common, squares, -0.25))
    axes, strengths = randomized_svd(common, _N_DIMENSIONS + _OVERSAMPLING, _POWER_ITERATIONS, rng)
    # In the words' vectors, each axis ends up weighted by its singular value to the power 0.75.
    axes = (axes * strengths**-0.25)[:, :_N_DIMENSIONS]
    return np.pad(axes, ((0, 0), (0, _N_DIMENSIONS - axes.shape[1])))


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
