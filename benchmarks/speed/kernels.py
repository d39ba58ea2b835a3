"""The main kernels on one thread, each beside the limit of this machine that bounds it, measured in the same run."""

from functools import partial

import numba
import numpy as np

import fewlabel
from benchmarks.classifier.data import collection
from benchmarks.speed.bench import Bench, figure
from benchmarks.tagger.data import print_head, print_row, read
from fewlabel.chain.inference import best_labels, forward_backward
from fewlabel.kernels.chain import chain_of
from fewlabel.kernels.lanes import LANES, load, matrix, pad, prefetch, splat, total
from fewlabel.numerics.csr import CSRMatrix
from fewlabel.text import terms

_N_STEPS, _N_LINES = 2_000_000, 1 << 22  # 256 MB, which is past any laptop's caches
_compiled = numba.njit(fastmath={"contract"})


@_compiled
def _multiply_add(x, n_steps):
    """Eight chains, so that no unit waits for a result."""
    a, b, c, d, e, f, g, h = splat(1), splat(2), splat(3), splat(4), splat(5), splat(6), splat(7), splat(8)
    for _ in range(n_steps):
        a, b, c, d, e, f, g, h = a * x + x, b * x + x, c * x + x, d * x + x, e * x + x, f * x + x, g * x + x, h * x + x
    return total(a + b + c + d + e + f + g + h)


@_compiled
def _read_lines(table, order):
    lines = splat(0)
    for i in range(len(order) - 32):
        prefetch(table, order[i + 32], 0)
        lines += load(table, order[i], 0)
    return total(lines)


def main(bench: Bench) -> None:
    random = np.random.default_rng(0)

    def rate(amount: float, work, fresh=None) -> float:
        """Of the best run, as a limit is. The first compiles."""
        return amount / min(bench.seconds(work, fresh, patience=0) for _ in range(3 if bench.quick else 15))

    table, order = matrix(_N_LINES, LANES, np.ones), np.arange(_N_LINES, dtype=np.int32)
    limits = {
        "multiply-adds": rate(8 * LANES * _N_STEPS, partial(_multiply_add, np.float32(0.5), _N_STEPS)),
        "bytes in order": rate(table.nbytes, partial(_read_lines, table, order)),
        "cache lines at random": rate(_N_LINES, partial(_read_lines, table, random.permutation(order))),
    }
    print_head("This machine, one thread", "Billions a second")
    for name, limit in limits.items():
        print_row(name.capitalize(), figure(limit / 1e9))
    print_head("Kernel", "Millions a second", "Least work for each", "Share of that limit")

    def row(name: str, unit: str, per_second: float, work: float, limit: str) -> None:
        share = per_second * work / limits[limit]
        print_row(name, f"{figure(per_second / 1e6)} {unit}", f"{work:,.0f} {limit}", f"{100 * share:.0f} %")

    starts = np.arange(0, 5001, 25)
    for n_labels in (5, 17, 48, 200):
        chain = chain_of(random.normal(size=(n_labels + 2, n_labels)).astype(np.float32))
        scores = partial(pad, random.normal(size=(starts[-1], n_labels)))
        # Per transition, Viterbi's add and compare count as one multiply-add; forward-backward has one each way.
        for name, kernel, n_ways in (("Viterbi", best_labels, 1), ("Forward-backward", forward_backward, 2)):
            tokens = rate(starts[-1], partial(kernel, starts=starts, chain=chain), scores)
            row(f"{name}, {n_labels} labels", "tokens", tokens, n_ways * n_labels**2, "multiply-adds")

    scorer = (model := fewlabel.Tagger().fit(*map(bench.some, read(bench.data, "conll2003", "train"))).model_).scorer
    sentences, _ = model.sentences_of(read(bench.data, "conll2003", "test").sentences)
    encoded = scorer.features.encode(sentences)
    tokens = rate(sentences.n_tokens, lambda: sum(1 for _ in scorer.scored(encoded)))
    # A row for each of the window's five words, and for each of the eight templates that read several.
    row("Scoring tokens, 17 labels", "tokens", tokens, 13 * (scorer.table.shape[1] // LANES), "cache lines at random")

    texts = bench.some([document["text"] for document in collection(bench.data, "20news")[:8000]])
    batches = list(terms.batches(texts))
    characters = rate(sum(map(len, texts)), lambda: [len(terms.keys_of(batch)) for batch in batches])
    row("Cutting texts into terms", "characters", characters, 4, "bytes in order")
    n_entries = 1_000_000
    columns = random.integers(_N_LINES, size=n_entries, dtype=np.int32)
    rows = CSRMatrix(np.arange(0, n_entries + 1, 100), columns, np.ones(n_entries, np.float32), _N_LINES, 1)
    row(
        "Sparse rows times weights, 16 classes",
        "terms",
        rate(n_entries, lambda: rows @ table),
        1,
        "cache lines at random",
    )
