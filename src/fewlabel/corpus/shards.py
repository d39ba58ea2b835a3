"""Shards: raw text as files of word ids. Every pass over them is a map-reduce, on threads or on a cluster."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from fewlabel import progress
from fewlabel.corpus.engine import Engine, in_groups
from fewlabel.corpus.workspace import Arrays, Workspace, digest, read_arrays, write_arrays
from fewlabel.errors import FewlabelError
from fewlabel.text.duplicates import Overlap
from fewlabel.text.sentences import Sentences

Result = TypeVar("Result")

_ANY_THREADS = 64


class Shard(NamedTuple):
    path: Path
    n_tokens: int
    left_out: tuple[int, ...] = ()  # the indices of the file's sentences that are skipped

    @classmethod
    def at(cls, path: Path, make: Callable[[], Sentences]) -> "Shard":
        """Write a shard, unless an earlier run has written it."""
        if (arrays := read_arrays(path)) is None:
            arrays = {name: array for name, array in vars(make().compact()).items() if array is not None}
            write_arrays(path, arrays)
        return cls(path, int(arrays["starts"][-1]))

    def load(self) -> Sentences:
        if (arrays := read_arrays(self.path)) is None:
            self.path.unlink(missing_ok=True)
            raise FewlabelError(f"{self.path}: is damaged or gone. Run the same command again, which writes it anew.")
        arrays["text"].flags.writeable = False
        sentences = Sentences(**arrays)
        return sentences.select(np.delete(np.arange(len(sentences)), self.left_out)) if self.left_out else sentences


@dataclass(frozen=True)
class Shards:
    """A tokenised corpus. `settings` is a digest of everything else that the run's results depend on."""

    shards: Sequence[Shard]
    engine: Engine
    workspace: Workspace
    settings: str = ""

    @property
    def n_tokens(self) -> int:
        return sum(shard.n_tokens for shard in self.shards)

    def sample(self, n_tokens: int) -> "Shards":
        """Evenly spaced shards with about `n_tokens` tokens in all."""
        n = min(len(self.shards), max(1, round(len(self.shards) * n_tokens / self.n_tokens)))
        return replace(self, shards=[self.shards[(2 * i + 1) * len(self.shards) // (2 * n)] for i in range(n)])

    def total(
        self,
        description: str,
        count: Callable[[Sentences], Result],
        add_up: Callable[[Iterable[Result]], Result],
        max_threads: int = _ANY_THREADS,
    ) -> Result:
        """Apply `count` to each shard, and `add_up` to the results. Both functions must be picklable."""
        return self.total_of_runs(description, functools.partial(_total, count, add_up), add_up, max_threads)

    def total_of_runs(
        self,
        description: str,
        count: Callable[[Iterator[Sentences]], Result],
        add_up: Callable[[Iterable[Result]], Result],
        max_threads: int,
    ) -> Result:
        """Like `total`, for a `count` that takes several shards in turn, and so can reuse its buffers."""
        return add_up(self._map(description, functools.partial(_loading, count), max_threads))

    def step(self, description: str, work: Callable[[], Arrays]) -> Arrays:
        """Return the result of `work`, and checkpoint it so that an interrupted run can resume."""
        return self.workspace.step(description, digest(self.settings, [s.path.name for s in self.shards]), work)

    def without(self, labelled: Overlap) -> "Shards":
        return self._changed("Skipping labelled text", functools.partial(_without, labelled))

    def rewritten(self, description: str, change: Callable[[Sentences], Sentences]) -> "Shards":
        return self._changed(description, functools.partial(_rewritten, change, digest(description, self.settings)))

    def _changed(self, description: str, change: Callable[[Shard], Shard]) -> "Shards":
        groups = self._map(description, functools.partial(_each, change), _ANY_THREADS)
        return replace(self, shards=[shard for shard in itertools.chain.from_iterable(groups) if shard.n_tokens])

    def _map(self, description: str, task: Callable[[Any], Result], max_threads: int) -> Iterator[Result]:
        groups = in_groups(self.shards)
        with progress.task(description, self.n_tokens, "words") as advance:
            for result, group in zip(self.engine.map(task, groups, max_threads), groups, strict=True):
                yield result
                advance(sum(shard.n_tokens for shard in group))


def _total(count: Callable[[Sentences], Result], add_up: Callable[..., Result], run: Iterator[Sentences]) -> Result:
    return add_up(map(count, run))


def _loading(count: Callable[[Iterator[Sentences]], Result], group: Sequence[Shard]) -> Result:
    return count(map(Shard.load, group))


def _each(change: Callable[[Shard], Shard], group: Sequence[Shard]) -> list[Shard]:
    return list(map(change, group))


def _without(labelled: Overlap, shard: Shard) -> Shard:
    matches = labelled.matches(sentences := shard._replace(left_out=()).load())
    matches[list(shard.left_out)] = True
    return Shard(shard.path, int(np.diff(sentences.starts)[~matches].sum()), tuple(np.flatnonzero(matches).tolist()))


def _rewritten(change: Callable[[Sentences], Sentences], key: str, shard: Shard) -> Shard:
    return Shard.at(shard.path.with_name(f"{digest(key, shard.path.name)}.shard"), lambda: change(shard.load()))
