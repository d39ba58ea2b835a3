"""A tagger as a header and arrays, and back. `docs/model-file.md` describes each entry."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fewlabel.features.crfpp import read_templates
from fewlabel.features.design import WORDS_ONLY, Column, Design
from fewlabel.features.index import N_UNKNOWN_ROWS, FeatureIndex
from fewlabel.features.lexicon import NO_LEXICON, Lexicon
from fewlabel.features.templates import MOST_REACH, SKIP, Pattern, Templates
from fewlabel.features.word_lists import WordList
from fewlabel.kernels.chain import FORBIDDEN
from fewlabel.kernels.lanes import LANES, matrix, padded_width
from fewlabel.kernels.rows import N_VECTORS, WINDOW
from fewlabel.kernels.words import GAP, N_ATTRIBUTES
from fewlabel.metrics.evidence import evidence_in
from fewlabel.modelfile.container import Stored
from fewlabel.modelfile.quantised import quantised, restored
from fewlabel.readers.choices import FeatureColumn, HashedValues
from fewlabel.schemes import Scheme
from fewlabel.tagger.compacting import VECTOR_STEP, WEIGHT_STEP, compacted
from fewlabel.tagger.guessers import ByTagger, ByWord
from fewlabel.tagger.lessons import Lessons
from fewlabel.tagger.model import TaggerModel
from fewlabel.tagger.scorer import Scorer, spills
from fewlabel.tagger.summary import Summary
from fewlabel.text.tokenizer import Tokenizer

TASK = "tagging"
_SORTED_RUN = 16384  # features

Arrays = Mapping[str, np.ndarray]
Header = Mapping[str, Any]


def to_stored(model: TaggerModel, compact: bool = False) -> Stored:
    features = model.scorer.features
    header, arrays = _store_scorer(model.scorer, compact)
    header |= {
        "task": TASK,
        "scheme": model.scheme.as_dict(),
        "tokenizer": model.tokenizer.as_dict(),
        "summary": model.summary.as_dict(),
    }
    arrays |= _store_lexicon(features.lexicon, compact)
    if features.design.n_cells or features.design.templates:
        header["design"], more = _store_design(features.design, compact)
        arrays |= more
    if compact or model.is_compact:
        header["compact"] = True
    elif lessons := model.lessons:
        header["lessons"] = {"bias": lessons.bias}
        spare = _store_lexicon(lessons.lexicon, False) if features.lexicon is NO_LEXICON else {}
        hmms = _under("hmms.", _store_hmms(lessons.hmms, features))
        arrays |= _under("lessons.", {"marks": lessons.marks, **spare, **hmms})
    return Stored(header, arrays | ({} if compact else dict(model.evidence)), is_packed=compact)


def _under(prefix: str, arrays: Arrays) -> dict[str, np.ndarray]:
    return {prefix + name: array for name, array in arrays.items()}


def _reordered(features: FeatureIndex) -> tuple[FeatureIndex, np.ndarray]:
    """The same features in the order of the file, and the former place of each row.

    They are numbered as the text brought them, from which a dictionary would spell out its first sentences. So
    they are sorted by key; but only within long runs, since common features gain from sharing pages of memory.
    """
    orders = [
        np.concatenate([at + np.argsort(keys[at : at + _SORTED_RUN]) for at in range(0, len(keys) + 1, _SORTED_RUN)])
        for keys in features.keys
    ]
    blocks = features.blocks(np.arange(features.n_rows)[:, None])
    rows = [np.arange(N_UNKNOWN_ROWS), *(block[order].ravel() for block, order in zip(blocks, orders, strict=True))]
    keys = [keys[order] for keys, order in zip(features.keys, orders, strict=True)]
    return replace(features, keys=keys), np.concatenate(rows)


def _store_hmms(hmms: Arrays, features: FeatureIndex) -> Arrays:
    if not hmms:
        return {}
    emitted, rows = _reordered(replace(features, keys=_keys(hmms, "", features.templates)))
    by_row = {name: hmms[name][rows] for name in hmms if name.startswith("log_theta")}
    return {**hmms, "keys": np.concatenate(emitted.keys), **by_row}


def _store_scorer(scorer: Scorer, compact: bool) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    scorer, n_labels = compacted(scorer) if compact else scorer, scorer.moves.shape[1]
    features, rows = _reordered(scorer.features)
    weights = scorer.table[rows, :n_labels]
    arrays = {
        "feature_keys": np.concatenate(features.keys),
        "feature_counts": np.array([len(keys) for keys in features.keys], np.int64),
        **(quantised("weights", weights, WEIGHT_STEP) if compact else {"weights": weights}),
        "vector_weights": scorer.vector_weights[:, :n_labels],
        "moves": scorer.moves,
    }
    return {"patterns": [p[:3] if p.reach is None else tuple(p) for p in features.templates.patterns]}, arrays


def _store_lexicon(lexicon: Lexicon, compact: bool) -> dict[str, np.ndarray]:
    if lexicon is NO_LEXICON:
        return {}
    vectors = quantised("word_vectors", lexicon.vectors, VECTOR_STEP) if compact else {"word_vectors": lexicon.vectors}
    return {"word_keys": lexicon.keys, "word_entries": lexicon.key_entries, "word_classes": lexicon.classes, **vectors}


def _store_design(design: Design, compact: bool) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    columns, arrays = [], {f"list{i}.keys": word_list.keys for i, word_list in enumerate(design.word_lists)}
    for i, (source, guess) in enumerate(design.columns):
        assert isinstance(guess, ByTagger | ByWord)
        header, parts = (
            _store_scorer(guess.scorer, compact) if isinstance(guess, ByTagger) else ({}, {"words": guess.words})
        )
        columns.append({"place": source.place, "values": source.values.hashes if source.values else (), **header})
        arrays |= _under(f"column{i}.", {"values": guess.values, **parts})
    header = {
        "columns": columns,
        "word_lists": [{"name": word_list.name, "longest": word_list.longest} for word_list in design.word_lists],
        "templates": design.templates and design.templates.lines,
        "only_templates": design.only_templates,
    }
    return header, arrays


def from_stored(stored: Stored) -> TaggerModel:
    header, arrays = stored.header, stored.arrays
    scheme = Scheme.from_dict(header["scheme"])
    _require(len(scheme.labels) == len(scheme.written) == len(scheme.written_touching) > 0)
    design = _design(header["design"], arrays) if "design" in header else WORDS_ONLY
    scorer = _scorer(header, arrays, scheme.allowed, _lexicon(arrays), design)
    return TaggerModel(
        scheme,
        Tokenizer.from_dict(header["tokenizer"]),
        scorer,
        Summary.from_dict(header["summary"]),
        _lessons(header["lessons"], _within("lessons.", arrays), scorer) if "lessons" in header else None,
        bool(header.get("compact")),
        evidence_in(arrays),
    )


def _require(condition: object) -> None:
    """Kernels do not check their indices, so a file whose parts do not fit must never reach them."""
    if not condition:
        raise ValueError("the model's parts do not fit together")


def _within(prefix: str, arrays: Arrays) -> dict[str, np.ndarray]:
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


def _array(arrays: Arrays, name: str, dtype: type, *shape: int | None) -> np.ndarray:
    array = arrays[name]
    _require(array.dtype == dtype and array.ndim == len(shape))
    _require(all(expected in (None, actual) for expected, actual in zip(shape, array.shape, strict=True)))
    return array


def _check_weights(arrays: Arrays, name: str, n_rows: int | None, n_columns: int | None) -> np.ndarray:
    is_quantised = arrays[name].dtype == np.int8
    weights = _array(arrays, name, np.int8 if is_quantised else np.float32, n_rows, n_columns)
    sizes = _array(arrays, f"{name}_scales", np.float32, len(weights)) if is_quantised else weights
    _require(sizes.min(initial=0) > -1e6 and sizes.max(initial=0) < 1e6)
    return weights


def _padded(arrays: Arrays, name: str, n_rows: int | None, n_columns: int | None) -> np.ndarray:
    weights = _check_weights(arrays, name, n_rows, n_columns)
    if weights.dtype == np.float32 and weights.shape[1] % LANES == 0:
        return weights
    padded = matrix(len(weights), padded_width(weights.shape[1]))
    restored(arrays, name, padded[:, : weights.shape[1]])
    return padded


def _lexicon(arrays: Arrays) -> Lexicon:
    if "word_keys" not in arrays:
        return NO_LEXICON
    keys, vectors = _array(arrays, "word_keys", np.uint64, None), _padded(arrays, "word_vectors", None, None)
    entries = _array(arrays, "word_entries", np.int32, len(keys))
    _require(entries.min(initial=0) >= 0 and entries.max(initial=0) < len(vectors))
    return Lexicon(keys, entries, vectors, _array(arrays, "word_classes", np.uint16, len(vectors), None))


def _templates(header: Header, n_attributes: int) -> Templates:
    patterns = [Pattern(name, *(tuple(x) for x in parts if x is not None)) for name, *parts in header["patterns"]]
    for _, reads, offsets, reach in patterns:
        _require(all(read in range(SKIP if reach is None else 0, n_attributes) for read in reads))
        if reach is None:
            _require(reads and 0 < len(offsets) <= WINDOW)
            _require(all(at in range(-GAP, GAP + 2 - len(reads)) for at in offsets))
        else:
            _require(offsets == (0,) and len(reads) <= 2 * MOST_REACH + 1)
            _require(all(at in range(-MOST_REACH, MOST_REACH + 1) for at in reach))
    templates = Templates(patterns)
    _require(templates.patterns == patterns)
    return templates


def _keys(arrays: Arrays, prefix: str, templates: Templates) -> list[np.ndarray]:
    counts = _array(arrays, f"{prefix}counts", np.int64, len(templates.patterns))
    return np.split(_array(arrays, f"{prefix}keys", np.uint64, counts.sum()), np.cumsum(counts)[:-1])


def _scorer(header: Header, arrays: Arrays, allowed: np.ndarray, lexicon: Lexicon, design: Design) -> Scorer:
    templates = _templates(header, N_ATTRIBUTES + design.n_cells + lexicon.classes.shape[1])
    features, n_labels = (
        FeatureIndex(templates, lexicon, _keys(arrays, "feature_", templates), design),
        allowed.shape[1],
    )
    moves = _array(arrays, "moves", np.float32, *allowed.shape)
    _require(n_labels and np.where(allowed, np.abs(moves) < 1e6, moves == np.float32(FORBIDDEN)).all())
    if spills(n_labels):
        weights = _check_weights(arrays, "weights", features.n_rows, n_labels)
        table = weights if weights.dtype == np.float32 else restored(arrays, "weights")
    else:
        table = _padded(arrays, "weights", features.n_rows, n_labels)
    return Scorer(
        features, table, _padded(arrays, "vector_weights", N_VECTORS * lexicon.vectors.shape[1], n_labels), moves
    )


def _design(header: Header, arrays: Arrays) -> Design:
    columns = [_column(column, _within(f"column{i}.", arrays)) for i, column in enumerate(header["columns"])]
    word_lists = [
        WordList(str(entry["name"]), _array(arrays, f"list{i}.keys", np.uint64, None), min(int(entry["longest"]), 1000))
        for i, entry in enumerate(header["word_lists"])
    ]
    # Given one string, the reader would open a file of that name.
    templates = read_templates(list(header["templates"])) if header["templates"] else None
    return Design(columns, word_lists, templates, bool(header["only_templates"]))


def _column(header: Header, arrays: Arrays) -> Column:
    _require(isinstance(header["place"], str | int))
    source = FeatureColumn(header["place"], HashedValues.of(header["values"]))
    values = _array(arrays, "values", np.uint64, None)
    if "patterns" not in header:
        return Column(source, ByWord(_array(arrays, "words", np.uint64, len(values)), values))
    allowed = np.ones((len(_array(arrays, "moves", np.float32, None, len(values))), len(values)), bool)
    _require(len(allowed) == len(values) + 2)
    return Column(source, ByTagger(_scorer(header, arrays, allowed, NO_LEXICON, WORDS_ONLY), values))


def _lessons(header: Header, arrays: Arrays, scorer: Scorer) -> Lessons:
    features = scorer.features
    if hmms := _within("hmms.", arrays):
        emitted = replace(features, keys=_keys(hmms, "", features.templates))
        _check_weights(hmms, "log_theta", emitted.n_rows, scorer.moves.shape[1])
    lexicon = _lexicon(arrays) if features.lexicon is NO_LEXICON else features.lexicon
    _require(abs(header["bias"]) < 1e6)
    return Lessons(_array(arrays, "marks", np.uint32, None), float(header["bias"]), lexicon, hmms)
