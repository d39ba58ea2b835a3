"""What a model or the user makes of the columns beside the words: which are features, and which may be tags."""

from collections.abc import Callable, Container, Iterable, Sequence

from fewlabel.errors import InputError
from fewlabel.io.readers import fields
from fewlabel.io.readers.grid import are_span_tags
from fewlabel.io.readers.options import NEXT_SPARE, FeatureColumn, ReadOptions
from fewlabel.text.numerals import as_feature

Values = Callable[[int], Sequence[str]]


def fit_model(values: Sequence[str], tags: Container[str], share: float = 0.5) -> bool:
    """Whether these are the tags that a model learnt, or pins (`A|B`) of them. O says nothing: most schemes have it."""
    telling = [value for value in values if value not in ("O", "_", "?", "")]
    return sum(value in tags or value.partition("|")[0] in tags for value in telling) > share * len(telling)


def _as_features(values: Values) -> Values:
    return lambda column: [as_feature(cell.strip(" ")) for cell in values(column)]


def unmoved(names: Sequence[str], values: Values, among: Iterable[int], columns: Sequence[FeatureColumn]) -> list[int]:
    """The columns that stand where one of a model's stood, and have its values."""
    values = _as_features(values)
    return [
        i
        for i in among
        for place, known in columns
        if known
        and fields.plain_name(str(place)) in (fields.plain_name(names[i]), str(i + 1))
        and (known.issuperset(values(i)) or fit_model(values(i), known, 0.9))
    ]


def tag_candidates(names: Sequence[str], values: Values, among: list[int], options: ReadOptions) -> list[int]:
    """Without the model's own feature columns, such as a gazetteer's, whose values may look like its tags."""
    own = unmoved(names, values, among, options.feature_columns)
    rest = [i for i in among if i not in own]
    return rest if any(fit_model(values(i), options.tags) or are_span_tags(values(i)) for i in rest) else among


def with_rivals(values: Values, fitting: list[int], usual: Iterable[int], options: ReadOptions) -> list[int]:
    """Where new tags may come, a column that fits the model may hold its old answers, and the `usual` one the truth."""
    kinds = {are_span_tags(values(i)) for i in fitting} if options.may_add_tags else set()
    return fitting + [i for i in usual if i not in fitting and are_span_tags(values(i)) in kinds]


def find(
    names: Sequence[str], values: Values, spare: Sequence[int], options: ReadOptions, file: str
) -> list[int | None]:
    """The index of each of `options.feature_columns` among the `spare` ones. A model's may be absent."""
    found: list[int | None] = []
    values = _as_features(values)
    for column in options.feature_columns:
        free = [i for i in spare if i not in found]
        if column.values is not None:
            # A column of the model's tags would give the answers away, unless the feature itself looks like that.
            own = unmoved(names, values, free, [column])
            safe = [i for i in free if i in own or not fit_model(values(i), options.tags)]
            found.append(_of_model(column, names, values, safe))
        elif column.place == NEXT_SPARE:
            if not free:
                raise InputError(
                    f"{file}: the templates read column {len(options.feature_columns)}, but beside its words and tags "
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
