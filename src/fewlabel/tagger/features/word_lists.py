"""Gazetteer features: users' lists of names and terms, and the longest matches of their entries in text."""

import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from fewlabel.errors import InputError
from fewlabel.io.readers.files import PathLike
from fewlabel.io.readers.listing import Listing, lines_of
from fewlabel.kernels import fingerprints
from fewlabel.kernels.words import SPACE
from fewlabel.limits import MAX_FEATURE_COLUMNS
from fewlabel.text.characters import character_table
from fewlabel.text.keys import KeyTable
from fewlabel.text.normalisation import normalise
from fewlabel.text.sentences import Sentences

_LONGEST_ENTRY = 200  # characters
_TWO_COLUMNS = re.compile(r"\t|\S[,;|][^\s\d]")


def _letters(sentences: Sentences) -> np.ndarray:
    letters = np.empty((sentences.n_words, 2), np.uint64)
    fingerprints.spell_out(sentences.text, sentences.extents, character_table(), SPACE, letters)
    return letters


@dataclass(frozen=True, eq=False, repr=False)
class WordList:
    """An entry matches a run of whole tokens with the same characters, whatever the case and the spaces."""

    name: str
    keys: np.ndarray
    longest: int  # the length of the longest entry, in characters

    @classmethod
    def of(cls, name: str, source: Listing, encoding: str | None = None) -> "WordList":
        label = f"The word list {name!r}"
        lines = [line.strip() for line in lines_of(source, label, encoding)]
        if 2 * len(rows := list(filter(_TWO_COLUMNS.search, lines))) > sum(map(bool, lines)):
            raise InputError(f"{label} has more than one column, as in {rows[0][:60]!r}. Make a list of each kind.")
        entries = ["".join(line.split()) for line in lines]
        for number, entry in enumerate(entries, 1):
            if len(entry) > _LONGEST_ENTRY:
                raise InputError(f"{label}, line {number}: has over {_LONGEST_ENTRY} characters. Give an entry a line.")
        if not any(entries):
            raise InputError(f"{label} is empty. Give an entry a line.")
        # Tokens are normalised, except by the models of formats 1 and 2.
        entries += {unicodedata.normalize(form, e) for e in entries if not e.isascii() for form in ("NFC", "NFD")}
        entries += filter(None, {"".join(normalise(entry).split()) for entry in entries if not entry.isascii()})
        return cls(name, np.unique(_letters(Sentences.of_lists([entries]))[1:, 0]), max(map(len, entries)))

    @classmethod
    def packed(cls, name: str, source: "Source") -> "PathLike | Hashed":
        """The form in which a list is pickled: a path as it is, and entries as their hashes."""
        if isinstance(source, str | os.PathLike):
            return source
        word_list = _word_list(name, source)
        return {"hashes": word_list.keys.tolist(), "longest": word_list.longest}

    def __repr__(self) -> str:
        return f"<word list of {len(self.keys):,} entries>"

    @cached_property
    def _table(self) -> KeyTable:
        keys = np.empty_like(self.keys)
        fingerprints.finish_all(self.keys, keys)
        return KeyTable(keys)

    def roles(self, sentences: Sentences) -> np.ndarray:
        """Per token: its role, as in a tag scheme, in the longest entry that starts leftmost."""
        roles, lengths = np.zeros(sentences.n_tokens, np.uint64), np.diff(sentences.extents)[:, 0]
        fingerprints.mark_entries(
            sentences.words, sentences.starts, _letters(sentences), lengths, self._table.slots, self.longest, roles
        )
        return roles


Hashed = dict[str, Any]
Source = Listing | WordList | Hashed
WordLists = Mapping[str, Source] | Iterable[PathLike] | PathLike


def _word_list(name: str, source: Source, encoding: str | None = None) -> WordList:
    if isinstance(source, dict) and source.keys() == {"hashes", "longest"}:
        return WordList(name, np.array(source["hashes"], np.uint64), int(source["longest"]))
    return source if isinstance(source, WordList) else WordList.of(name, source, encoding)


def read_word_lists(given: WordLists, encoding: str | None = None) -> tuple[WordList, ...]:
    """Read lists from `{name: path or entries}`, or from paths, whose files then name the lists."""
    if not isinstance(given, Mapping):
        paths = [given] if isinstance(given, str | os.PathLike) or not isinstance(given, Iterable) else list(given)
        for path in paths:
            if not (isinstance(path, str | os.PathLike) and os.path.exists(path)):  # noqa: PTH110
                raise InputError(f"No word list is at {path!r:.80}. Give paths, or in Python {{name: entries}}.")
        names = [Path(path).name.partition(".")[0] for path in paths]
        names = [name + f" {names[:i].count(name) + 1}" * (name in names[:i]) for i, name in enumerate(names)]
        given = dict(zip(names, paths, strict=True))
    if len(given) > MAX_FEATURE_COLUMNS:
        raise InputError(f"There are more word lists than the limit of {MAX_FEATURE_COLUMNS}. Join some.")
    return tuple(_word_list(str(name), source, encoding) for name, source in given.items())
