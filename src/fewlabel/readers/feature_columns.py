"""Which columns beside the words are read as features."""

from collections.abc import Callable, Container, Sequence

from fewlabel.errors import InputError
from fewlabel.readers import fields
from fewlabel.readers.choices import NEXT_SPARE, Choices, FeatureColumn

Values = Callable[[int], Sequence[str]]


def fit_model(values: Sequence[str], tags: Container[str]) -> bool:
    """Whether these are the tags that a model learnt. O says nothing, since every span scheme has it."""
    telling = [value for value in values if value not in ("O", "_", "?", "")]
    return 2 * sum(value in tags for value in telling) > len(telling)


def find(names: Sequence[str], values: Values, spare: Sequence[int], choices: Choices, file: str) -> list[int | None]:
    """The index of each of `choices.feature_columns` among the `spare` ones. A model's may be absent."""
    found: list[int | None] = []
    for column in choices.feature_columns:
        free = [i for i in spare if i not in found]
        if column.values is not None:
            found.append(_of_model(column, names, values, [i for i in free if not fit_model(values(i), choices.tags)]))
        elif column.place == NEXT_SPARE:
            if not free:
                raise InputError(
                    f"{file}: the templates read column {len(choices.feature_columns)}, but beside its words and tags "
                    f"the file has {len(spare)}. The word is column 0, and the tags cannot be read."
                )
            found.append(free[0])
        elif (index := fields.position(column.place, names, "--feature-columns", file)) in free:
            found.append(index)
        else:
            raise InputError(
                f"{file}: the column {column.place!r} is empty, holds the words or tags, or is given twice. "
                f"Give --feature-columns some of: {fields.listed([names[i] for i in spare]) or 'none, in this file'}."
            )
    return found


def _of_model(column: FeatureColumn, names: Sequence[str], values: Values, free: list[int]) -> int | None:
    """A column with few values is known by them, wherever it stands; any other by its name or number."""
    place, known = fields.plain_name(str(column.place)), column.values
    in_place = [i for i in free if fields.plain_name(names[i]) == place]
    if fields.is_number(place) and not known and all(map(fields.is_number, names)):
        return next(iter(in_place), None)
    in_place = in_place or [i for i in free if known and str(i + 1) == place]
    if not known or (in_place and (not fields.is_number(place) or known.issuperset(values(in_place[0])))):
        return next(iter(in_place), None)
    return next((i for i in [*in_place, *free] if fit_model(values(i), known)), None)
