"""Reading labelled files that belong together, each in its own format: dev files, and more training files."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from fewlabel.errors import InputError
from fewlabel.io.labelled.data import LabelledData, alike, gather
from fewlabel.io.readers.files import suffix_of
from fewlabel.io.readers.options import TAGGING, ReadOptions
from fewlabel.io.readers.records import Notes
from fewlabel.io.readers.table_rows import columns_of
from fewlabel.text import schemes


def _tags(data: LabelledData) -> frozenset[str]:
    return frozenset(itertools.chain.from_iterable(data.y)) - {None} if data.task == TAGGING else frozenset()


def read_like(path: str, data: LabelledData, options: ReadOptions) -> LabelledData:
    """Read a file with the task, tags, feature columns and tokenizer of the training data."""
    options = replace(options, task=data.task, tags=_tags(data), feature_columns=data.learnt_columns())
    if data.task != TAGGING:
        multilabel = data.is_multilabel or (None if options.may_add_tags else False)
        options = replace(options, classes=list(map(str, set(data.labels))), multilabel=multilabel)
        options = replace(options, text_column=columns_of(data.X) or options.text_column)
    return gather(path, options, tokenizer=data.tokenizer if data.task == TAGGING else None)


def with_more(data: LabelledData, paths: Sequence[str], options: ReadOptions) -> LabelledData:
    """Append more files to `data`. The layout in `options` applies only to those with the first file's suffix."""
    by_content = ReadOptions(label_names=options.label_names, unknown_tag=options.unknown_tag)
    first = data
    for path in paths:
        layout = options if suffix_of(path) == suffix_of(first.name) else by_content
        more = read_like(path, first, replace(layout, may_add_tags=True))
        if len({schemes.marks_spans(list(tags)) for tags in (_tags(first), _tags(more)) if tags - {"O"}}) > 1:
            raise InputError(f"{more.name} and {first.name}: only one has span tags, such as B-PER. Tag them alike.")
        topics = data.notes | more.notes
        data = replace(
            data,
            name=f"{data.name} and {more.name}",
            format=data.format if more.format == first.format else f"{data.format} and {more.format}",
            X=data.X + more.X,
            y=data.y + more.y if data.task == TAGGING else alike(data.y + more.y),
            places=data.places + more.places,
            unlabelled=data.unlabelled + more.unlabelled,
            notes=Notes({topic: data.notes.get(topic, []) + more.notes.get(topic, []) for topic in topics}),
            documents=[*data.documents, *more.documents] if data.documents and more.documents else (),
        )
    if not paths or not (old := data.alignment):
        return data
    if not data.documents:  # some file has tokens, so all count as tokens
        return replace(data, alignment=None)
    return data.cut_anew(old.tokenizer if old.splitter is None else None, data.splitter, old.plain_tags)
