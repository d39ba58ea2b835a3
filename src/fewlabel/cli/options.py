"""The options that several commands share."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

from cyclopts import Parameter

from fewlabel.io.readers.options import FeatureColumn, Format, Purpose, ReadOptions

Output = Parameter(name=["--output", "-o"])
Classifiers = Parameter(group="For classifiers")
Taggers = Parameter(group="For taggers")


@Parameter(name="*", group="Reading")
@dataclass(frozen=True)
class ReadingOptions:
    """Options that are needed only where a file's content is not enough.

    Parameters
    ----------
    format
        How to read the input. By default, its content decides.
    text_column
        The column or key with the texts or words: a name, or a number from 1. A classifier may read several, of
        text, categories or numbers, with commas between them.
    label_column
        The column or key with the labels or tags: a name, or a number from 1. Several, with commas between them, are
        a label each, and hold 1 or 0.
    label_names
        The names of the labels 0, 1, 2 and so on, with commas between them.
    feature_columns
        More columns for a tagger to read, such as parts of speech: names or numbers, with commas between them.
    unknown_tag
        The tag that stands for "not labelled". Among span tags, _ and ? always do.
    sheet
        The sheet of a workbook to read.
    encoding
        The encoding of the input files that are neither UTF-8 nor start with a byte order mark, such as cp932.
        By default it is guessed, with a warning.
    """

    format: Format = "auto"
    text_column: Annotated[str | None, Parameter(alias="--word-column")] = None
    label_column: Annotated[str | None, Parameter(alias="--tag-column")] = None
    label_names: str | None = None
    feature_columns: str | None = None
    unknown_tag: str | None = None
    sheet: str | None = None
    encoding: str | None = None

    def options(self, purpose: Purpose = Purpose.LABELLED) -> ReadOptions:
        options = ReadOptions(
            self.format,
            self.text_column,
            self.label_column,
            _listed(self.label_names),
            self.sheet,
            self.encoding,
            purpose,
        )
        columns = [FeatureColumn(place) for place in _listed(self.feature_columns)]
        return replace(options, feature_columns=columns, unknown_tag=self.unknown_tag)


def _listed(names: str | None) -> list[str]:
    return [name.strip() for name in names.split(",")] if names else []


BY_CONTENT = ReadingOptions()


def given(**options: Any) -> dict[str, Any]:
    """The options that the user set. The others are left out, since the task may not have them."""
    return {name: value for name, value in options.items() if value and value != "auto"}
