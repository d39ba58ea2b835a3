"""Sharding: tokenising raw text once, into files of word ids."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from fewlabel.corpus.shards import Shard
from fewlabel.corpus.source import Corpus
from fewlabel.corpus.workspace import Workspace, digest, read_arrays, write_arrays
from fewlabel.errors import InputError
from fewlabel.numerics.ragged import starts_of
from fewlabel.numerics.threads import ordered_map
from fewlabel.text.cells import is_token, tokens_with_cells
from fewlabel.text.characters import code_points
from fewlabel.text.normalisation import normalise
from fewlabel.text.sentences import Sentences, Tokens, tokens_of_lines
from fewlabel.text.tokenizer import Tokenizer, in_pieces

# This is about a million words. The cuts depend only on the text, and not on the files' sizes or the threads.
SHARD_CHARACTERS = 5_000_000
_MAX_THREADS = 8  # each holds about 200 MB, and the reading thread cannot feed more

_log = logging.getLogger(__name__)


class _Texts(list[str]):
    """A batch of texts, as opposed to one of token lists."""


def tokenise(source: Corpus | Iterable[Any], tokenizer: Tokenizer, work: Workspace, n_threads: int) -> list[Shard]:
    """Tokenise raw text. Shards from an earlier run are reused, and unchanged files are not even read again."""
    is_tokenised = isinstance(source, Corpus) and source.tokenized
    rules = tokenizer.normalises if is_tokenised else tokenizer.as_dict()
    stamp = source.stamp() if isinstance(source, Corpus) else None
    listing = work.folder / f"{digest(rules, stamp)}.list"
    shards = _listed(work, read_arrays(listing)) if stamp else []
    if shards:
        _log.info("The raw text was tokenised in an earlier run.")
    else:

        def cut(texts: _Texts) -> Tokens:
            if not is_tokenised:
                return tokenizer.cut(tokenizer.cleaned(texts).text)  # the cuts of `segment`, without offsets
            return tokens_of_lines(normalise("\n".join(texts)) if tokenizer.normalises else "\n".join(texts))

        def write(batch: _Texts | list[Sequence[Any]]) -> Shard:
            if isinstance(batch, _Texts):
                key = digest(rules, code_points("\n".join(batch)), None if is_tokenised else starts_of(batch))
                return Shard.at(work.folder / f"{key}.shard", lambda: _sentences(cut(batch), None))
            tokens, cells = _tokens_of_raw_lists(batch, tokenizer.normalises)
            return Shard.at(work.folder / f"{digest(*tokens, cells)}.shard", lambda: _sentences(tokens, cells))

        batches = _batches(source.items() if isinstance(source, Corpus) else source)
        shards = [shard for shard in ordered_map(write, batches, min(n_threads, _MAX_THREADS)) if shard.n_tokens]
        if stamp:
            keys = np.array([[*bytes.fromhex(shard.path.stem)] for shard in shards], np.uint8)
            write_arrays(listing, {"keys": keys, "sizes": np.array([shard.n_tokens for shard in shards], np.int64)})
    work.worth_keeping |= {listing.name, *(shard.path.name for shard in shards)}
    return shards


def _listed(work: Workspace, listing: dict[str, np.ndarray] | None) -> list[Shard]:
    pairs = zip(listing["keys"], listing["sizes"].tolist(), strict=True) if listing else ()
    shards = [Shard(work.folder / f"{key.tobytes().hex()}.shard", size) for key, size in pairs]
    return shards if all(shard.path.exists() for shard in shards) else []


def _sentences(tokens: Tokens, cells: np.ndarray | None) -> Sentences:
    sentences = Sentences.of(in_pieces(tokens._replace(starts=np.unique(tokens.starts))))
    return sentences if cells is None else sentences.with_cells(cells)


def _tokens_of_raw_lists(batch: list[Sequence[Any]], normalises: bool) -> tuple[Tokens, np.ndarray | None]:
    try:
        return tokens_with_cells(batch, normalises)
    except TypeError:
        item = next(item for item in batch if not all(map(is_token, item)))
        raise InputError(f"raw holds {item!r:.80}. Each item must be a text or a list of strings.") from None


def _batches(items: Iterable[str | Sequence[str]]) -> Iterator[_Texts | list[Sequence[str]]]:
    """Yield one shard's worth of texts, or of token lists, at a time. A long text is divided at a line end."""
    texts = _Texts()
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
            yield _Texts([*texts, item[begin:end]])
            texts, n_characters, begin = _Texts(), 0, end + 1
        if begin < len(item):
            texts.append(item[begin:])
            n_characters += len(item) - begin + 1
    yield from filter(None, (texts, lists))


def _line_end(text: str, start: int) -> int:
    """Find the next line end. In a line that is too long for a shard, the next space serves instead."""
    limit = start + SHARD_CHARACTERS // 4
    end = text.find("\n", start, limit)
    if end < 0 and limit < len(text):
        end = text.find(" ", start, limit)
    return end if end >= 0 else min(limit, len(text))
