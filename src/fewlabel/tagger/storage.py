"""A tagger as a header and arrays, and back. `docs/model-file.md` describes each entry."""

import numpy as np

from fewlabel.features.index import FeatureIndex
from fewlabel.features.lexicon import NO_LEXICON, Lexicon
from fewlabel.features.templates import SKIP, Pattern, Templates
from fewlabel.kernels.chain import FORBIDDEN
from fewlabel.kernels.lanes import LANES, pad
from fewlabel.kernels.rows import N_VECTORS, WINDOW
from fewlabel.kernels.words import GAP, N_ATTRIBUTES
from fewlabel.modelfile.container import Stored
from fewlabel.schemes import Scheme
from fewlabel.tagger.model import TaggerModel
from fewlabel.tagger.scorer import Scorer
from fewlabel.tagger.summary import Summary
from fewlabel.text.tokenizer import Tokenizer

TASK = "tagging"


def to_stored(model: TaggerModel) -> Stored:
    scorer, features, n_labels = model.scorer, model.scorer.features, len(model.scheme.labels)
    header = {
        "task": TASK,
        "scheme": model.scheme.as_dict(),
        "tokenizer": model.tokenizer.as_dict(),
        "patterns": features.templates.patterns,
        "summary": model.summary.as_dict(),
    }
    arrays = {
        "feature_keys": np.concatenate(features.keys),
        "feature_counts": np.array([len(keys) for keys in features.keys], np.int64),
        "weights": scorer.table[:, :n_labels],
        "vector_weights": scorer.vector_weights[:, :n_labels],
        "moves": scorer.moves,
    }
    if features.lexicon is not NO_LEXICON:
        arrays["word_keys"], arrays["word_entries"] = features.lexicon.keys, features.lexicon.key_entries
        arrays["word_vectors"], arrays["word_classes"] = features.lexicon.vectors, features.lexicon.classes
    return Stored(header, arrays)


def _require(condition: object) -> None:
    """Kernels do not check their indices, so a file whose parts do not fit must never reach them."""
    if not condition:
        raise ValueError("the model's parts do not fit together")


def _array(stored: Stored, name: str, dtype: type, *shape: int | None) -> np.ndarray:
    array = stored.arrays[name]
    _require(array.dtype == dtype and array.ndim == len(shape))
    _require(all(expected in (None, actual) for expected, actual in zip(shape, array.shape, strict=True)))
    if dtype is np.float32 and name != "moves":
        _require(array.min(initial=0) > -1e6 and array.max(initial=0) < 1e6)
    return array


def _lexicon(stored: Stored) -> Lexicon:
    if "word_keys" not in stored.arrays:
        return NO_LEXICON
    keys, vectors = (
        _array(stored, "word_keys", np.uint64, None),
        _array(stored, "word_vectors", np.float32, None, None),
    )
    entries = _array(stored, "word_entries", np.int32, len(keys))
    _require(entries.min(initial=0) >= 0 and entries.max(initial=0) < len(vectors) and vectors.shape[1] % LANES == 0)
    return Lexicon(keys, entries, vectors, _array(stored, "word_classes", np.uint16, len(vectors), None))


def _templates(stored: Stored, lexicon: Lexicon) -> Templates:
    patterns = [Pattern(name, tuple(reads), tuple(offsets)) for name, reads, offsets in stored.header["patterns"]]
    for _, reads, offsets in patterns:
        _require(reads and all(read in range(SKIP, N_ATTRIBUTES + lexicon.classes.shape[1]) for read in reads))
        _require(0 < len(offsets) <= WINDOW and all(at in range(-GAP, GAP + 2 - len(reads)) for at in offsets))
    templates = Templates(patterns)
    _require(templates.patterns == patterns)
    return templates


def from_stored(stored: Stored) -> TaggerModel:
    scheme, lexicon = Scheme.from_dict(stored.header["scheme"]), _lexicon(stored)
    templates, n_labels = _templates(stored, lexicon), len(scheme.labels)
    counts = _array(stored, "feature_counts", np.int64, len(templates.patterns))
    keys = _array(stored, "feature_keys", np.uint64, counts.sum())
    features = FeatureIndex(templates, lexicon, np.split(keys, np.cumsum(counts)[:-1]))
    moves = _array(stored, "moves", np.float32, n_labels + 2, n_labels)
    _require(n_labels == len(scheme.written) == len(scheme.written_touching) > 0)
    _require(np.where(scheme.allowed, np.abs(moves) < 1e6, moves == np.float32(FORBIDDEN)).all())
    scorer = Scorer(
        features,
        pad(_array(stored, "weights", np.float32, features.n_rows, n_labels)),
        pad(_array(stored, "vector_weights", np.float32, N_VECTORS * lexicon.vectors.shape[1], n_labels)),
        moves,
    )
    return TaggerModel(
        scheme,
        Tokenizer.from_dict(stored.header["tokenizer"]),
        scorer,
        Summary.from_dict(stored.header["summary"]),
    )
