"""Raw text tokenised once, into files of word ids. Every later pass maps over these and sums."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import safetensors.numpy

from fewlabel import progress
from fewlabel.corpus.overlap import Overlap
from fewlabel.corpus.source import Corpus, Raw, as_source
from fewlabel.engines.threads import ordered_map, thread_count
from fewlabel.errors import InputError
from fewlabel.text.sentences import Sentences, Tokens, tokens_of_lines, tokens_of_lists
from fewlabel.text.tokenizer import Tokenizer, in_pieces

Result = TypeVar("Result")

# About a million words. Cuts depend on the text alone, so the files' sizes and the threads change nothing.
SHARD_CHARACTERS = 5_000_000


class Shard(NamedTuple):
    path: Path
    n_tokens: int

    def load(self) -> Sentences:
        arrays = safetensors.numpy.load_file(self.path)
        arrays["text"].flags.writeable = False
        return Sentences(**arrays)


@dataclass(frozen=True)
class Shards:
    shards: Sequence[Shard]
    n_jobs: int | None

    @property
    def n_tokens(self) -> int:
        return sum(shard.n_tokens for shard in self.shards)

    def sample(self, n_tokens: int) -> "Shards":
        """Evenly spaced shards with about that many tokens."""
        n = min(len(self.shards), max(1, round(len(self.shards) * n_tokens / self.n_tokens)))
        return replace(self, shards=[self.shards[(2 * i + 1) * len(self.shards) // (2 * n)] for i in range(n)])

    def map(
        self, description: str, function: Callable[[Sentences], Result], most_threads: int = 64
    ) -> Iterator[Result]:
        """`function` of each shard, in order."""
        n_threads = min(thread_count(self.n_jobs), most_threads)
        with progress.task(description, self.n_tokens, "words") as advance:
            results = ordered_map(lambda shard: function(shard.load()), self.shards, n_threads)
            for result, shard in zip(results, self.shards, strict=True):
                yield result
                advance(shard.n_tokens)


@contextmanager
def sharded(raw: Raw, tokenizer: Tokenizer, labelled: Overlap, n_jobs: int | None) -> Iterator[Shards]:
    """Tokenise `raw`, less the labelled sentences, into a private temporary folder, which is removed afterwards."""
    source = as_source(raw)
    cut_text = tokens_of_lines if isinstance(source, Corpus) and source.tokenized else tokenizer.cut

    with tempfile.TemporaryDirectory(prefix="fewlabel-") as folder:

        def write(job: tuple[int, str | list[Sequence[str]]]) -> Shard:
            path, batch = Path(folder, f"{job[0]}.shard"), job[1]
            tokens = cut_text(batch) if isinstance(batch, str) else _tokens_of_raw_lists(batch)
            sentences = Sentences.of(in_pieces(tokens))
            kept = np.flatnonzero((np.diff(sentences.starts) > 0) & ~labelled.matches(sentences))
            sentences = sentences.select(kept).compact()
            path.write_bytes(safetensors.numpy.save(vars(sentences)))
            return Shard(path, sentences.n_tokens)

        items = source.items() if isinstance(source, Corpus) else source
        shards = [shard for shard in ordered_map(write, enumerate(_batches(items)), n_jobs) if shard.n_tokens]
        yield Shards(shards, n_jobs)


def _tokens_of_raw_lists(batch: list[Sequence[str]]) -> Tokens:
    try:
        return tokens_of_lists(batch)
    except TypeError:
        item = next(item for item in batch if not all(isinstance(token, str) for token in item))
        raise InputError(f"raw holds {item!r:.80}. Each item must be a text or a list of strings.") from None


def _batches(items: Iterable[str | Sequence[str]]) -> Iterator[str | list[Sequence[str]]]:
    """A shard's worth at a time: lines joined into one text, or token lists."""
    texts: list[str] = []
    lists: list[Sequence[str]] = []
    n_characters = n_tokens = 0
    for item in items:
        if not isinstance(item, str):
            lists.append(item)
            n_tokens += len(item) + 1
            if n_tokens >= SHARD_CHARACTERS // 5:
                yield lists
                lists, n_tokens = [], 0
            continue
        begin = 0
        while n_characters + len(item) - begin >= SHARD_CHARACTERS and begin < len(item):
            end = _line_end(item, begin + SHARD_CHARACTERS - n_characters)
            yield "\n".join([*texts, item[begin:end]])
            texts, n_characters, begin = [], 0, end + 1
        if begin < len(item):
            texts.append(item[begin:])
            n_characters += len(item) - begin + 1
    yield from filter(None, ("\n".join(texts), lists))


def _line_end(text: str, start: int) -> int:
    """The next line end. In a line too long for any shard, a space has to do."""
    limit = start + SHARD_CHARACTERS // 4
    end = text.find("\n", start, limit)
    if end < 0 and limit < len(text):
        end = text.find(" ", start, limit)
    return end if end >= 0 else min(limit, len(text))
