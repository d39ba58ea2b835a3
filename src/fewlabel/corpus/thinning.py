"""Subsampling the raw text evenly, for a learning curve."""

import functools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fewlabel.corpus.shards import Shard, Shards
from fewlabel.corpus.workspace import digest
from fewlabel.numerics.ragged import starts_of
from fewlabel.text.sentences import Sentences, Tokens


def thinned(raw: Shards, share: float) -> Shards:
    """Sample a share of every shard's sentences into shards of the usual size. Larger samples hold smaller ones."""
    if share >= 1:
        return raw
    n_shards = int(np.ceil(share * len(raw.shards)))
    shards = []
    for group in (raw.shards[first::n_shards] for first in range(n_shards)):
        path = raw.workspace.folder / f"{digest(share, [(s.path.name, s.left_out) for s in group])}.shard"
        shards.append(Shard.at(path, functools.partial(_sampled, group, share)))
    return replace(raw, shards=[shard for shard in shards if shard.n_tokens])


def _sampled(shards: Sequence[Shard], share: float) -> Sentences:
    parts = []
    for sentences in map(Shard.load, shards):
        chosen = np.random.default_rng(sentences.n_tokens).permutation(len(sentences))[: round(share * len(sentences))]
        parts.append(sentences.select(np.sort(chosen)))
    texts = [part.text for part in parts]
    extents = np.vstack(
        [p.extents[p.words[p.positions()]] + at for p, at in zip(parts, starts_of(texts), strict=False)]
    )
    text, starts = np.concatenate(texts), np.cumsum(np.concatenate([[0], *(np.diff(part.starts) for part in parts)]))
    text.flags.writeable = False  # the kernels are compiled for read-only text
    joined = Sentences.of(Tokens(text, extents[:, 0].copy(), extents[:, 1].copy(), starts))
    cells = [part.token_cells() for part in parts]
    if not (width := max(part.shape[1] for part in cells)):
        return joined
    return joined.with_cells(np.vstack([np.pad(part, ((0, 0), (0, width - part.shape[1]))) for part in cells]))
