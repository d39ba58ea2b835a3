"""The feature configuration: the built-in templates, and the user's columns, word lists and templates."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from fewlabel.errors import InputError
from fewlabel.io.readers.listing import Listing
from fewlabel.io.readers.options import FeatureColumn
from fewlabel.kernels.words import BOUNDARY, N_ATTRIBUTES
from fewlabel.tagger.features import positions
from fewlabel.tagger.features.crfpp import TemplateFile, read_templates
from fewlabel.tagger.features.templates import STANDARD, Pattern, of_column, of_word_list
from fewlabel.tagger.features.word_lists import WordList, WordLists, read_word_lists
from fewlabel.text.cells import MISSING, blank_key
from fewlabel.text.sentences import Sentences


class Imputer(Protocol):
    """Predicts a feature column from the words alone. Each token's cell is one of `values`."""

    @property
    def values(self) -> np.ndarray: ...

    def __call__(self, sentences: Sentences) -> np.ndarray: ...


class Column(NamedTuple):
    source: FeatureColumn
    impute: Imputer

    def gaps(self, cells: np.ndarray) -> np.ndarray:
        """Which cells are missing. A blank is missing, unless the column had blanks in training, as a gazetteer has."""
        blanks = cells == blank_key()
        return (cells == MISSING) | (blanks & (blanks.any() and blank_key() not in self.impute.values))


@dataclass(frozen=True)
class FeatureConfig:
    """Which features a tagger reads. A word's attributes are followed by its columns' and word lists' cells."""

    columns: Sequence[Column] = ()
    word_lists: Sequence[WordList] = ()
    templates: TemplateFile | None = None
    only_templates: bool = False
    of_records: bool = False  # each sentence is a record of long fields, so the last cells are position features

    @classmethod
    def of(
        cls, templates: Listing | TemplateFile | None, only_templates: bool, word_lists: WordLists | None
    ) -> "FeatureConfig":
        """Build it from the estimator's parameters."""
        if only_templates and templates is None:
            raise InputError("With only_templates (--only-templates) and no templates, there would be no features.")
        lists = () if word_lists is None else read_word_lists(word_lists)
        return cls((), lists, None if templates is None else read_templates(templates), bool(only_templates))

    @functools.cached_property
    def n_cells(self) -> int:
        return len(self.columns) + len(self.word_lists) + len(positions.NAMES) * self.of_records

    @property
    def learns_transitions(self) -> bool:
        return not (self.only_templates and self.templates) or self.templates.has_transitions

    @property
    def patterns(self) -> list[Pattern]:
        patterns = [] if self.only_templates else list(STANDARD)
        for i in range(0 if self.only_templates else len(self.columns)):
            patterns += of_column(f"column {i + 1}", N_ATTRIBUTES + i)
        for i, word_list in enumerate(self.word_lists, len(self.columns)):
            patterns += of_word_list(f"list {word_list.name}", N_ATTRIBUTES + i)
        if self.of_records:
            patterns += positions.patterns(N_ATTRIBUTES + len(self.columns) + len(self.word_lists))
        return patterns + list(self.templates.patterns if self.templates else ())

    def check_columns(self, n_columns: int) -> None:
        if self.templates and (highest := self.templates.n_columns) > n_columns:
            raise InputError(
                f"A template reads column {highest}, but the tokens have columns 0 to {n_columns}, counting from the "
                "word and without the tags. Correct the template, or give the tokens that column."
            )

    def completed(self, sentences: Sentences) -> Sentences:
        """Fill in the cells of the word lists, and impute those of the columns that the tokens lack."""
        if not self.n_cells or self._is_complete(sentences):
            return sentences
        return self.filled(sentences)

    def _is_complete(self, sentences: Sentences) -> bool:
        if sentences.cells is None or sentences.cells.shape[1] != self.n_cells:
            return False
        if self.n_cells > len(self.columns):  # only `filled` adds the other cells, so it has run already
            return True
        return not any(map(np.any, map(Column.gaps, self.columns, sentences.cells[BOUNDARY + 1 :].T)))

    def filled(self, sentences: Sentences) -> Sentences:
        """Like `completed`, but always computes the cells that are not the columns' anew."""
        cells, given = np.full((sentences.n_tokens, self.n_cells), MISSING), sentences.token_cells()
        n_given = min(given.shape[1], len(self.columns))
        cells[:, :n_given] = given[:, :n_given]
        for cell, column in zip(cells.T, self.columns, strict=False):
            if (gaps := column.gaps(cell)).any():
                np.copyto(cell, column.impute(sentences), where=gaps)
        for cell, word_list in zip(cells.T[len(self.columns) :], self.word_lists, strict=False):
            cell[:] = word_list.roles(sentences)
        if self.of_records:
            cells[:, -len(positions.NAMES) :] = positions.cells(sentences)
        return sentences.with_cells(cells)


WORDS_ONLY = FeatureConfig()
