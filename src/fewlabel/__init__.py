"""Sequence taggers and text classifiers from a few labelled examples and a pile of raw text."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fewlabel.classifier.estimator import Classifier
    from fewlabel.classifier.overlap import document_overlap, vocabulary_overlap
    from fewlabel.cli.display import show_progress
    from fewlabel.corpus.source import Corpus
    from fewlabel.crf.estimator import CRF
    from fewlabel.errors import ClusterError, FewlabelError, InputError, ModelFileError
    from fewlabel.io.labelled.data import LabelledData, read, read_columns
    from fewlabel.loading import load
    from fewlabel.reporting.compare.planning import compare
    from fewlabel.reporting.report.assembly import report
    from fewlabel.tagger.estimator import Tagger
    from fewlabel.tagger.prose import Span

__all__ = [
    "CRF",
    "Classifier",
    "ClusterError",
    "Corpus",
    "FewlabelError",
    "InputError",
    "LabelledData",
    "ModelFileError",
    "Span",
    "Tagger",
    "compare",
    "document_overlap",
    "load",
    "read",
    "read_columns",
    "report",
    "show_progress",
    "vocabulary_overlap",
]

# Names load on first use, so that `fewlabel --help` waits for neither Numba nor scikit-learn.
_HOMES = {
    "CRF": "crf.estimator",
    "Classifier": "classifier.estimator",
    "ClusterError": "errors",
    "Corpus": "corpus.source",
    "FewlabelError": "errors",
    "InputError": "errors",
    "LabelledData": "io.labelled.data",
    "ModelFileError": "errors",
    "Span": "tagger.prose",
    "Tagger": "tagger.estimator",
    "compare": "reporting.compare.planning",
    "document_overlap": "classifier.overlap",
    "load": "loading",
    "read": "io.labelled.data",
    "read_columns": "io.labelled.data",
    "report": "reporting.report.assembly",
    "show_progress": "cli.display",
    "vocabulary_overlap": "classifier.overlap",
}


def __getattr__(name: str) -> Any:
    if name in ("api", "metrics", "scorers"):
        return importlib.import_module(f"fewlabel.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'fewlabel' has no attribute {name!r}")
    return getattr(importlib.import_module(f"fewlabel.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
