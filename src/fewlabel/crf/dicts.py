"""Feature dicts as flat arrays, read as python-crfsuite reads them: `{"a": "b"}` is the attribute `a:b`."""

import itertools
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from fewlabel.errors import InputError
from fewlabel.io.readers.records import check_length
from fewlabel.kernels.attributes import FALSE, NUMBER, TEXT, TRUE, key_attributes
from fewlabel.limits import MAX_ATTRIBUTES
from fewlabel.numerics.ragged import starts_of

Features = Mapping[str, Any] | Iterable[str]  # for one token
Dicts = Iterable[Iterable[Features]]

# False has the value 0, so it does not train its attribute's weights. An HMM must still emit it, so it becomes a second
# attribute, whose key is the first one's XOR this salt.
FALSE_SALT = np.uint64(0x2545F4914F6CDD1D)

_TOKENS_PER_BATCH = 1000  # so few that their strings stay in the CPU's cache between sweeps
_NESTED = 9
_KINDS = {str: TEXT, np.str_: TEXT, bool: TRUE, np.bool_: TRUE}
_KINDS |= dict.fromkeys([int, float, np.float32, np.float64, np.int32, np.int64], NUMBER)
_LARGEST = 1e12  # scores are float32


class AttributeBatch(NamedTuple):
    """An entry per attribute of each token. Sentence k has tokens `starts[k] : starts[k + 1]`."""

    starts: np.ndarray
    token_starts: np.ndarray
    keys: np.ndarray
    values: np.ndarray
    kinds: np.ndarray
    names: list[str]  # the dicts' own keys
    given: list[Any]  # the dicts' own values


def batches(sentences: Dicts, argument: str) -> Iterator[AttributeBatch]:
    """Read `sentences` once, and yield at least one batch."""
    if isinstance(sentences, str | Mapping) or not isinstance(sentences, Iterable):
        raise InputError(f"{argument} is {sentences!r:.60}. Pass a list with a list of feature dicts per sentence.")
    held: list[Sequence[Features]] = []
    first = n_tokens = 0
    for index, sentence in enumerate(sentences):
        if type(sentence) is not list:
            sentence = _as_list(sentence, f"{argument}[{index}]")
        held.append(sentence)
        if (n_tokens := n_tokens + len(sentence)) >= _TOKENS_PER_BATCH:
            check_length(len(sentence), f"{argument}[{index}]")
            yield _batch(held, argument, first)
            held, first, n_tokens = [], index + 1, 0
    if held or not first:
        yield _batch(held, argument, first)


def _as_list(sentence: Any, place: str) -> list[Features]:
    if isinstance(sentence, str | bytes | Mapping) or not (
        isinstance(sentence, Iterable) or hasattr(sentence, "items")
    ):
        raise InputError(f"{place} is {sentence!r:.60}, but each sentence must be a list with a dict per token.")
    # A pycrfsuite.ItemSequence has items().
    return list(sentence if isinstance(sentence, Iterable) else sentence.items())


def _batch(sentences: list[Sequence[Features]], argument: str, first: int) -> AttributeBatch:
    tokens: list[Any] = list(itertools.chain.from_iterable(sentences))
    kinds = set(map(type, tokens))
    if kinds <= {dict} or kinds <= {list, tuple}:
        names = list(itertools.chain.from_iterable(tokens))
        given = list(itertools.chain.from_iterable(map(dict.values, tokens))) if dict in kinds else [1] * len(names)
        if batch := _flat_batch(sentences, tokens, names, given):
            return batch
    # The slow path handles nested values, and reports wrong ones.
    places = ((f"{argument}[{first + i}][{j}]", x) for i, row in enumerate(sentences) for j, x in enumerate(row))
    tokens = [list(_pairs_of(token, place)) for place, token in places]
    pairs = list(itertools.chain.from_iterable(tokens))
    batch = _flat_batch(sentences, tokens, [name for name, _ in pairs], [value for _, value in pairs])
    assert batch is not None
    return batch


def _flat_batch(sentences: list[Any], tokens: list[Any], names: list[Any], given: list[Any]) -> AttributeBatch | None:
    """The fast path. It returns None unless all names are strings, and all values strings, booleans or moderate
    numbers.
    """
    values = np.ones(len(given), np.float32)
    try:
        kinds, texts = np.zeros(len(given), np.uint8), _terminated(given)
    except TypeError:
        kinds = np.frombuffer(bytearray(map(_KINDS.get, map(type, given), itertools.repeat(_NESTED))), np.uint8)
        if kinds.max() == _NESTED:
            return None
        texts, others = _terminated(list(itertools.compress(given, (kinds == TEXT).tobytes()))), np.flatnonzero(kinds)
        try:
            numeric = np.fromiter(itertools.compress(given, kinds.tobytes()), np.float64, len(others))
        except OverflowError:
            return None
        if not np.abs(numeric).max() <= _LARGEST:
            return None
        values[others] = numeric
        kinds[others] += (kinds[others] == TRUE) & (numeric == 0)
    try:
        is_whole = key_attributes(_terminated(names), texts, kinds, keys := np.empty(len(names), np.uint64))
    except TypeError:
        return None
    token_starts = starts_of(tokens)
    if not is_whole or (len(names) > MAX_ATTRIBUTES and np.diff(token_starts).max() > MAX_ATTRIBUTES):
        return None
    falses = np.flatnonzero(kinds == FALSE)
    keys[falses] ^= FALSE_SALT
    values[falses] = 1
    return AttributeBatch(starts_of(sentences), token_starts, keys, values, kinds, names, given)


def _terminated(strings: list[str]) -> np.ndarray:
    return np.frombuffer(("\0".join(strings) + "\0" * bool(strings)).encode(errors="surrogatepass"), np.uint8)


def _pairs_of(token: Any, place: str) -> list[tuple[str, Any]]:
    if isinstance(token, str | bytes) or not isinstance(token, Iterable):
        raise InputError(f"{place} is {token!r:.60}. Give each token a dict of features, or a list of their names.")
    items = token.items() if isinstance(token, Mapping) else zip(token, itertools.repeat(1))
    pairs = [pair for name, value in items for pair in _pairs(_text(name, place), value, place, 0)]
    if len(pairs) > MAX_ATTRIBUTES:
        raise InputError(f"{place}: has more attributes than the limit of {MAX_ATTRIBUTES:,}. Give it fewer.")
    return pairs


def _text(text: Any, place: str) -> str:
    if not isinstance(text, str | bytes):
        raise InputError(f"{place} has {text!r:.60} as a feature's name. Names must be strings.")
    return str(text if isinstance(text, str) else text.decode(errors="surrogateescape")).replace("\0", "\ufffd")


def _pairs(name: str, value: Any, place: str, depth: int) -> Iterator[tuple[str, Any]]:
    if isinstance(value, str | bytes):
        yield name, _text(value, place)
    elif isinstance(value, bool | np.bool_):
        yield name, bool(value)
    elif isinstance(value, int | float | np.integer | np.floating) and -_LARGEST <= value <= _LARGEST:
        yield name, float(value)
    elif isinstance(value, Mapping) and depth < 50:
        for inner, part in value.items():
            yield from _pairs(f"{name}:{_text(inner, place)}", part, place, depth + 1)
    elif isinstance(value, set | frozenset) and all(isinstance(part, str | bytes) for part in value):
        yield from sorted((name, _text(part, place)) for part in value)  # a set's order differs from run to run
    elif (isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim)) and depth < 50:
        for index, part in enumerate(value):  # strings are a bag, and numbers a vector
            yield from _pairs(name if isinstance(part, str | bytes) else f"{name}:{index}", part, place, depth + 1)
    else:
        raise InputError(
            f"{place}[{name!r}] is {value!r:.60}. Give a string, a boolean, a finite number up to {_LARGEST:g}, "
            "or a list or dict of those; or leave the key out."
        )


def picked(items: list[Any], indices: np.ndarray) -> Sequence[Any]:
    chosen = indices.tolist()
    return operator.itemgetter(*chosen)(items) if len(chosen) > 1 else [items[i] for i in chosen]
