"""Finding a tagger's feature columns among the columns beside the words, and keeping them apart from the tags."""

from collections.abc import Container, Iterable, Sequence

from fewlabel.errors import InputError
from fewlabel.io.readers import fields
from fewlabel.io.readers.fields import Values
from fewlabel.io.readers.grid import are_span_tags
from fewlabel.io.readers.options import NEXT_SPARE, FeatureColumn, ReadOptions
from fewlabel.text.numerals import as_feature


def match_tags(values: Sequence[str], tags: Container[str], share: float = 0.5) -> bool:
    """Whether more than `share` of the values are among `tags`, or are pins (`A|B`) of them.

    O is ignored, since most schemes have it.
    """
    telling = [value for value in values if value not in ("O", "_", "?", "")]
    return sum(value in tags or value.partition("|")[0] in tags for value in telling) > share * len(telling)


def _as_features(values: Values) -> Values:
    return lambda column: [as_feature(cell.strip(" ")) for cell in values(column)]


def model_features(
    names: Sequence[str], values: Values, among: Iterable[int], columns: Sequence[FeatureColumn]
) -> list[int]:
    """The columns that have both the position and the values of one of the model's feature columns."""
    values = _as_features(values)
    return [
        i
        for i in among
        for place, known in columns
        if known
        and fields.plain_name(str(place)) in (fields.plain_name(names[i]), str(i + 1))
        and (known.issuperset(values(i)) or match_tags(values(i), known, 0.9))
    ]


def tag_candidates(names: Sequence[str], values: Values, among: list[int], options: ReadOptions) -> list[int]:
    """The columns that may hold the tags. A feature column is left out, since a gazetteer's may look like tags."""
    own = model_features(names, values, among, options.feature_columns)
    rest = [i for i in among if i not in own]
    return rest if any(match_tags(values(i), options.tags) or are_span_tags(values(i)) for i in rest) else among


def with_rivals(values: Values, fitting: list[int], usual: Iterable[int], options: ReadOptions) -> list[int]:
    """Add the `usual` tag columns to those `fitting` the model, if the file is to be trained on.

    A column that fits the model may hold its old predictions, while the usual column holds the true tags.
    """
    kinds = {are_span_tags(values(i)) for i in fitting} if options.may_add_tags else set()
    return fitting + [i for i in usual if i not in fitting and are_span_tags(values(i)) in kinds]


def find(
    names: Sequence[str], values: Values, spare: Sequence[int], options: ReadOptions, file: str
) -> list[int | None]:
    """Find each of `options.feature_columns` among the `spare` columns. One that a model asks for may be None."""
    found: list[int | None] = []
    values = _as_features(values)
    for column in options.feature_columns:
        free = [i for i in spare if i not in found]
        if column.values is not None:
            # A column of the model's tags would give the answers away, unless the feature itself looks like that.
            own = model_features(names, values, free, [column])
            safe = [i for i in free if i in own or not match_tags(values(i), options.tags)]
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
    """Find a model's feature column: by its values if it has few, wherever it stands, or else by name or number."""
    place, known = fields.plain_name(str(column.place)), column.values
    in_place = [i for i in free if fields.plain_name(names[i]) == place]
    if fields.is_number(place) and not known and all(map(fields.is_number, names)):
        return next(iter(in_place), None)
    in_place = in_place or [i for i in free if known and str(i + 1) == place]
    if not known or (in_place and (not fields.is_number(place) or known.issuperset(values(in_place[0])))):
        return next(iter(in_place), None)
    return next((i for i in [*in_place, *free] if match_tags(values(i), known)), None)
