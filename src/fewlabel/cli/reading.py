"""The options that say how to read a file, which every command shares."""

from dataclasses import dataclass
from typing import Annotated

from cyclopts import Parameter

from fewlabel.readers.choices import Choices, Format, Purpose


@Parameter(name="*", group="Reading")
@dataclass(frozen=True)
class ReadingOptions:
    """Needed only where a file's content is not enough.

    Parameters
    ----------
    format
        How to read the input. By default, its content decides.
    text_column
        The column or key with the texts or words: a name, or a number from 1.
    label_column
        The column or key with the labels or tags: a name, or a number from 1.
    label_names
        The names of the labels 0, 1, 2 and so on, with commas between them.
    sheet
        Of a workbook.
    encoding
        Of the input files, if not UTF-8, UTF-16 or Windows-1252.
    """

    format: Format = "auto"
    text_column: Annotated[str | None, Parameter(alias="--word-column")] = None
    label_column: Annotated[str | None, Parameter(alias="--tag-column")] = None
    label_names: str | None = None
    sheet: str | None = None
    encoding: str | None = None

    def choices(self, purpose: Purpose = Purpose.LABELLED) -> Choices:
        names = [name.strip() for name in self.label_names.split(",")] if self.label_names else []
        return Choices(self.format, self.text_column, self.label_column, names, self.sheet, self.encoding, purpose)
