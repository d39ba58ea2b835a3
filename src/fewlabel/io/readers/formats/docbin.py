"""spaCy's `.spacy` files. A DocBin is compressed MessagePack, which holds data and no code."""

import zlib
from collections.abc import Iterator
from typing import Any

from fewlabel.errors import InputError
from fewlabel.io.readers import classes, fields
from fewlabel.io.readers.feature_columns import match_tags
from fewlabel.io.readers.files import Source
from fewlabel.io.readers.options import CLASSIFICATION, ReadOptions
from fewlabel.io.readers.records import UNKNOWN, Mark, Notes, Object, Reading, Record, brief, check_length

_TAGS = ("tag", "pos")


def fits(source: Source) -> bool:
    try:
        start = zlib.decompressobj().decompress(source.start[:4096], 16)
    except zlib.error:
        return False
    return start[1:].startswith((b"\xa7version", b"\xa5attrs"))


def read(source: Source, options: ReadOptions) -> Reading:
    docs, notes = _docs(source), Notes()
    places = [f"{source.name}, document {number}" for number in range(1, len(docs) + 1)]
    texts = (doc.text for doc in docs)
    records = [Record(p, text, original=Object({"text": text}, None)) for p, text in zip(places, texts, strict=True)]
    if not options.labelled or not docs:
        return Reading("a spaCy file", iter(records), text_column="text")
    layer = _layer(docs, source.name, options, notes)
    if layer == "cats":
        classes.set_labels(records, [doc.cats for doc in docs], options.label_names)
    elif layer in _TAGS:
        records = [record for doc, place in zip(docs, places, strict=True) for record in _tagged(doc, layer, place)]
    else:
        for doc, record in zip(docs, records, strict=True):
            record.marks = _marks(doc, layer, record.place)
    return Reading(f"a spaCy file (labels under {layer!r})", iter(records), notes)


def _docs(source: Source) -> list[Any]:
    try:
        from spacy.tokens import DocBin
        from spacy.vocab import Vocab
    except ImportError:
        raise InputError(
            f"{source.name}: is a spaCy file, which needs the spacy extra: pip install 'fewlabel[spacy]'."
        ) from None
    content = b"".join(source.chunks())
    try:
        stored = DocBin().from_bytes(content)
        stored.user_data = []
        docs = list(stored.get_docs(Vocab()))
        for doc in docs:  # a damaged file may lack a string, or have a span outside its text
            _ = doc.text, [span.label_ for spans in (doc.ents, *doc.spans.values()) for span in spans]
    except Exception as error:  # spaCy checks little, so damage comes up as any error
        raise InputError(f"{source.name}: is not a whole spaCy file ({brief(str(error))}). Save it again.") from None
    return docs


def _layer(docs: list[Any], file: str, options: ReadOptions, notes: Notes) -> str:
    """Choose the annotation layer: entities, span groups, categories and then tags, unless a model needs another."""
    layers = ["ents"] * any(doc.ents for doc in docs)
    layers += list(dict.fromkeys(str(name) for doc in docs for name, spans in doc.spans.items() if len(spans)))
    layers += ["cats"] * any(doc.cats for doc in docs)
    layers += [name for name in _TAGS if any(doc.has_annotation(name.upper()) for doc in docs)]
    if not layers and options.task and any(doc.has_annotation("ENT_IOB") for doc in docs):
        layers = ["ents"]
    if not layers:
        raise InputError(f"{file}: has no entities, span groups, categories or tags. Unlabelled text goes after --raw.")
    if options.label_column is not None:
        return layers[fields.position(options.label_column, layers, "--label-column", file)]

    def suits_model(layer: str) -> bool:
        if layer in _TAGS:
            return match_tags([getattr(token, f"{layer}_") for doc in docs[:200] for token in doc], options.tags)
        return layer == "cats" and options.task == CLASSIFICATION

    usable = [layer for layer in layers if layer != "cats" or options.task is None] or layers
    layer = next(filter(suits_model, layers), usable[0])
    for other in layers if options.task is None else ():
        if other != layer:
            notes.add_unread(file, other, [layer])
    return layer


def _marks(doc: Any, layer: str, place: str) -> list[Mark] | None:
    """A document's spans. A token with no entity annotation is unknown, as it is to spaCy."""
    if layer == "ents":
        spans, missing = doc.ents, [token for token in doc if not token.ent_iob]
    else:
        spans, missing = doc.spans.get(layer), []
    if spans is None or len(missing) == len(doc):
        return None
    if not all(span.label_ for span in spans):
        raise InputError(f"{place}: has a span with no label under {brief(layer)}. Give each span a label.")
    marks = [Mark(span.start_char, span.end_char, span.label_, place) for span in spans]
    return marks + [Mark(t.idx, t.idx + len(t), UNKNOWN, place) for t in missing if t.text.strip()]


def _tagged(doc: Any, layer: str, place: str) -> Iterator[Record]:
    for sentence in doc.sents if len(doc) and doc.has_annotation("SENT_START") else [doc]:
        tokens = [token for token in sentence if token.text.strip()]
        check_length(len(tokens), place)
        yield Record(place, tokens=[t.text for t in tokens], tags=[getattr(t, f"{layer}_") or None for t in tokens])
