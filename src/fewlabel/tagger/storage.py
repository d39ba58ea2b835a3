"""A tagger as a header and arrays, and back. `docs/reference/model-file.md` describes each entry."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fewlabel.io.readers.options import FeatureColumn, HashedValues
from fewlabel.kernels.chain import FORBIDDEN
from fewlabel.kernels.lanes import LANES, matrix, padded_width
from fewlabel.kernels.rows import N_VECTORS, WINDOW
from fewlabel.kernels.words import GAP, N_ATTRIBUTES
from fewlabel.metrics.diagnostics import diagnostics_in
from fewlabel.modelfile.container import Stored
from fewlabel.modelfile.quantised import quantised, restored
from fewlabel.tagger.compacting import VECTOR_STEP, WEIGHT_STEP, compacted
from fewlabel.tagger.features.config import WORDS_ONLY, Column, FeatureConfig
from fewlabel.tagger.features.crfpp import read_templates
from fewlabel.tagger.features.embeddings import NO_EMBEDDINGS, Embeddings
from fewlabel.tagger.features.index import N_UNKNOWN_ROWS, FeatureIndex
from fewlabel.tagger.features.templates import MAX_REACH, SKIP, Pattern, Templates
from fewlabel.tagger.features.word_lists import WordList
from fewlabel.tagger.imputers import ByTagger, ByWord
from fewlabel.tagger.model import TaggerModel
from fewlabel.tagger.scorer import Scorer, spills
from fewlabel.tagger.summary import Summary
from fewlabel.tagger.warm_start_state import WarmStartState
from fewlabel.text.schemes import Scheme
from fewlabel.text.tokenizer import Tokenizer

_SORTED_RUN = 16384  # features

Arrays = Mapping[str, np.ndarray]
Header = Mapping[str, Any]


def to_stored(model: TaggerModel, compact: bool = False) -> Stored:
    features = model.scorer.features
    header, arrays = _store_scorer(model.scorer, compact)
    header |= {
        "task": model.task,
        "scheme": model.scheme.as_dict(),
        "tokenizer": model.tokenizer.as_dict(),
        "summary": model.summary.as_dict(),
        "context_weight": model.context_weight,
    }
    arrays |= _store_embeddings(features.embeddings, compact)
    if features.config.n_cells or features.config.templates:
        header["design"], more = _store_config(features.config, compact)
        arrays |= more
    if compact or model.is_compact:
        header["compact"] = True
    elif warm_state := model.warm_state:
        header["lessons"] = {"bias": warm_state.bias}
        spare = _store_embeddings(warm_state.embeddings, False) if features.embeddings is NO_EMBEDDINGS else {}
        hmms = _under("hmms.", _store_hmms(warm_state.hmms, features))
        arrays |= _under("lessons.", {"marks": warm_state.marks, **spare, **hmms})
    return Stored(header, arrays | ({} if compact else dict(model.diagnostics)), is_packed=compact)


def _under(prefix: str, arrays: Arrays) -> dict[str, np.ndarray]:
    return {prefix + name: array for name, array in arrays.items()}


def _reordered(features: FeatureIndex) -> tuple[FeatureIndex, np.ndarray]:
    """The same features in the order of the file, and the former place of each row.

    Features are numbered in the order of the text, so someone with a dictionary could recover its first sentences.
    Sorting by key prevents that. It is done within long runs, so that common features still share pages of memory.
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
    scorer, n_labels = compacted(scorer) if compact else scorer, scorer.transitions.shape[1]
    features, rows = _reordered(scorer.features)
    weights = scorer.table[rows, :n_labels]
    arrays = {
        "feature_keys": np.concatenate(features.keys),
        "feature_counts": np.array([len(keys) for keys in features.keys], np.int64),
        **(quantised("weights", weights, WEIGHT_STEP) if compact else {"weights": weights}),
        "vector_weights": scorer.vector_weights[:, :n_labels],
        "moves": scorer.transitions,
    }
    return {"patterns": [p[:3] if p.reach is None else tuple(p) for p in features.templates.patterns]}, arrays


def _store_embeddings(embeddings: Embeddings, compact: bool) -> dict[str, np.ndarray]:
    if embeddings is NO_EMBEDDINGS:
        return {}
    vectors = (
        quantised("word_vectors", embeddings.vectors, VECTOR_STEP) if compact else {"word_vectors": embeddings.vectors}
    )
    return {
        "word_keys": embeddings.keys,
        "word_entries": embeddings.key_entries,
        "word_classes": embeddings.classes,
        **vectors,
    }


def _store_config(config: FeatureConfig, compact: bool) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    columns, arrays = [], {f"list{i}.keys": word_list.keys for i, word_list in enumerate(config.word_lists)}
    for i, (source, impute) in enumerate(config.columns):
        assert isinstance(impute, ByTagger | ByWord)
        header, parts = (
            _store_scorer(impute.scorer, compact) if isinstance(impute, ByTagger) else ({}, {"words": impute.words})
        )
        columns.append({"place": source.place, "values": source.values.hashes if source.values else (), **header})
        arrays |= _under(f"column{i}.", {"values": impute.values, **parts})
    header = {
        "columns": columns,
        "word_lists": [{"name": word_list.name, "longest": word_list.longest} for word_list in config.word_lists],
        "templates": config.templates and config.templates.lines,
        "only_templates": config.only_templates,
        "of_records": config.of_records,
    }
    return header, arrays


def from_stored(stored: Stored) -> TaggerModel:
    header, arrays = stored.header, stored.arrays
    scheme = Scheme.from_dict(header["scheme"])
    _require(len(scheme.labels) == len(scheme.written) == len(scheme.written_touching) > 0)
    _require(0 <= (context_weight := float(header.get("context_weight", 0))) < 100)
    config = _config(header["design"], arrays) if "design" in header else WORDS_ONLY
    scorer = _scorer(header, arrays, scheme.allowed, _embeddings(arrays), config)
    return TaggerModel(
        scheme,
        Tokenizer.from_dict(header["tokenizer"]),
        scorer,
        Summary.from_dict(header["summary"]),
        _warm_state(header["lessons"], _within("lessons.", arrays), scorer) if "lessons" in header else None,
        bool(header.get("compact")),
        diagnostics_in(arrays),
        context_weight,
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


def _embeddings(arrays: Arrays) -> Embeddings:
    if "word_keys" not in arrays:
        return NO_EMBEDDINGS
    keys, vectors = _array(arrays, "word_keys", np.uint64, None), _padded(arrays, "word_vectors", None, None)
    entries = _array(arrays, "word_entries", np.int32, len(keys))
    _require(entries.min(initial=0) >= 0 and entries.max(initial=0) < len(vectors))
    return Embeddings(keys, entries, vectors, _array(arrays, "word_classes", np.uint16, len(vectors), None))


def _templates(header: Header, n_attributes: int) -> Templates:
    patterns = [Pattern(name, *(tuple(x) for x in parts if x is not None)) for name, *parts in header["patterns"]]
    for _, reads, offsets, reach in patterns:
        _require(all(read in range(SKIP if reach is None else 0, n_attributes) for read in reads))
        if reach is None:
            _require(reads and 0 < len(offsets) <= WINDOW)
            _require(all(at in range(-GAP, GAP + 2 - len(reads)) for at in offsets))
        else:
            _require(offsets == (0,) and len(reads) <= 2 * MAX_REACH + 1)
            _require(all(at in range(-MAX_REACH, MAX_REACH + 1) for at in reach))
    templates = Templates(patterns)
    _require(templates.patterns == patterns)
    return templates


def _keys(arrays: Arrays, prefix: str, templates: Templates) -> list[np.ndarray]:
    counts = _array(arrays, f"{prefix}counts", np.int64, len(templates.patterns))
    return np.split(_array(arrays, f"{prefix}keys", np.uint64, counts.sum()), np.cumsum(counts)[:-1])


def _scorer(
    header: Header, arrays: Arrays, allowed: np.ndarray, embeddings: Embeddings, config: FeatureConfig
) -> Scorer:
    templates = _templates(header, N_ATTRIBUTES + config.n_cells + embeddings.classes.shape[1])
    features, n_labels = (
        FeatureIndex(templates, embeddings, _keys(arrays, "feature_", templates), config),
        allowed.shape[1],
    )
    transitions = _array(arrays, "moves", np.float32, *allowed.shape)
    _require(n_labels and np.where(allowed, np.abs(transitions) < 1e6, transitions == np.float32(FORBIDDEN)).all())
    if spills(n_labels):
        weights = _check_weights(arrays, "weights", features.n_rows, n_labels)
        table = weights if weights.dtype == np.float32 else restored(arrays, "weights")
    else:
        table = _padded(arrays, "weights", features.n_rows, n_labels)
    return Scorer(
        features,
        table,
        _padded(arrays, "vector_weights", N_VECTORS * embeddings.vectors.shape[1], n_labels),
        transitions,
    )


def _config(header: Header, arrays: Arrays) -> FeatureConfig:
    columns = [_column(column, _within(f"column{i}.", arrays)) for i, column in enumerate(header["columns"])]
    word_lists = [
        WordList(str(entry["name"]), _array(arrays, f"list{i}.keys", np.uint64, None), min(int(entry["longest"]), 1000))
        for i, entry in enumerate(header["word_lists"])
    ]
    # Given one string, the reader would open a file of that name.
    templates = read_templates(list(header["templates"])) if header["templates"] else None
    return FeatureConfig(columns, word_lists, templates, bool(header["only_templates"]), bool(header.get("of_records")))


def _column(header: Header, arrays: Arrays) -> Column:
    _require(isinstance(header["place"], str | int))
    source = FeatureColumn(header["place"], HashedValues.of(header["values"]))
    values = _array(arrays, "values", np.uint64, None)
    if "patterns" not in header:
        return Column(source, ByWord(_array(arrays, "words", np.uint64, len(values)), values))
    allowed = np.ones((len(_array(arrays, "moves", np.float32, None, len(values))), len(values)), bool)
    _require(len(allowed) == len(values) + 2)
    return Column(source, ByTagger(_scorer(header, arrays, allowed, NO_EMBEDDINGS, WORDS_ONLY), values))


def _warm_state(header: Header, arrays: Arrays, scorer: Scorer) -> WarmStartState:
    features = scorer.features
    if hmms := _within("hmms.", arrays):
        emitted = replace(features, keys=_keys(hmms, "", features.templates))
        _check_weights(hmms, "log_theta", emitted.n_rows, scorer.transitions.shape[1])
    embeddings = _embeddings(arrays) if features.embeddings is NO_EMBEDDINGS else features.embeddings
    _require(abs(header["bias"]) < 1e6)
    return WarmStartState(_array(arrays, "marks", np.uint32, None), float(header["bias"]), embeddings, hmms)
