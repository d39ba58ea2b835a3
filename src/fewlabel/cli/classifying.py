"""The commands, for classifiers. Each returns the lines of its result."""

import itertools
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from fewlabel.classifier.model import ClassifierModel
from fewlabel.cli.understood import say_understood
from fewlabel.corpus.source import Corpus
from fewlabel.errors import InputError
from fewlabel.io.atomic import is_stream
from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.readers.records import Record
from fewlabel.io.writers.answers import Answer
from fewlabel.metrics.classes import Confusions
from fewlabel.modelfile import container

_MISTAKES_SHOWN = 15


def train(
    labelled: LabelledData,
    dev: LabelledData | None,
    raw: Corpus | None,
    output: Path,
    choices: dict[str, Any],
    threads: int | None,
    compact: bool = False,
) -> list[str]:
    """`choices` are the fields of `Options`."""
    # Predicting should not wait for these imports, which bring scikit-learn.
    from fewlabel.classifier import training
    from fewlabel.classifier.dataset import gather
    from fewlabel.classifier.diagnostics import with_diagnostics
    from fewlabel.classifier.options import Options
    from fewlabel.classifier.validation import validate
    from fewlabel.cli.verdict import verdict
    from fewlabel.corpus.documents import raw_documents

    options = Options(**choices)
    texts, labels, unlabelled = labelled.X, labelled.y, labelled.unlabelled
    held_out = _labelled(dev, labels) if dev else None
    if len(counts := Counter(map(str, labels))) > 1:  # one class is about to be refused
        say_understood(labelled, dev, f"{len(counts)} classes", counts)
    data = gather(
        texts, labels, itertools.chain(unlabelled, raw_documents(raw or ())), held_out, None, threads, options.seed
    )
    fitted = training.fit(data, options)
    # Saved first, so that nothing is lost if the longer scoring is cut short. A pipe can take only one model.
    if not is_stream(output):
        container.write(output, fitted.model.to_stored(compact))
    validation = validate(data, options.settled(fitted.model.training["findings"]))
    model = with_diagnostics(fitted, data, validation)
    container.write(output, model.to_stored(compact))
    n_raw = f"{data.n_raw_given:,} raw texts"
    if len(data.raw) < data.n_raw_given:
        n_raw = f"a random {len(data.raw):,} of the {n_raw}"
    return [
        f"Trained on {len(texts):,} labelled texts ({len(model.classes)} classes) and {n_raw}. Saved {output}",
        *verdict(model, options, len(data.raw), validation),
    ]


def _labelled(data: LabelledData, known: Sequence[Any]) -> tuple[list[str], list[Any]]:
    """The labelled rows. A label is matched by how it is written, since a CSV cannot tell 1 from "1"."""
    texts, labels = data.X, data.y
    by_name = {str(label): label for label in known}
    if by_name.keys().isdisjoint(map(str, labels)):
        raise InputError(
            f"{data.name}: has labels such as {labels[0]!r}, and none of the model's, such as {known[0]!r}. "
            "Use the training data's labels."
        )
    return texts, [by_name.get(str(label), str(label)) for label in labels]


def answers(model: ClassifierModel, threads: int | None, records: list[Record]) -> Iterator[Answer]:
    return (Answer("label", *pair) for pair in _answers(model, [record.as_text() for record in records], threads))


def _answers(model: ClassifierModel, texts: list[str], threads: int | None) -> list[tuple[Any, float]]:
    """Each text's label and its probability."""
    found = model.probabilities(model.text_scores(texts, threads))
    return list(zip(model.classes[found.argmax(axis=1)].tolist(), found.max(axis=1).round(4).tolist(), strict=True))


def evaluate(model: ClassifierModel, data: LabelledData, as_json: bool) -> list[str]:
    texts, labels = _labelled(data, model.classes.tolist())
    confusions = Confusions.of(map(str, labels), (str(label) for label, _ in _answers(model, texts, None)))
    if as_json:
        return [json.dumps(confusions.as_dict(), ensure_ascii=False)]
    classes, mistakes = confusions.per_class(), confusions.mistakes()
    width, known = max(map(len, classes)), set(map(str, model.classes.tolist()))
    return [
        f"{'':{width}}  precision  recall      F1    gold",
        *(
            f"{name:{width}}  {100 * c['precision']:9.2f}  {100 * c['recall']:6.2f}  {100 * c['f1']:6.2f}  "
            f"{c['gold']:6}{'' if name in known else '  (not a class of the model)'}"
            for name, c in classes.items()
        ),
        "",
        f"accuracy  {100 * confusions.accuracy:6.2f}  of {len(texts):,}",
        f"macro-F1  {100 * confusions.macro_f1:6.2f}",
        *(["", "Commonest confusions (gold -> predicted; --json has them all)"] if mistakes else []),
        *(f"{n:6}  {label} -> {answer}" for label, answer, n in mistakes[:_MISTAKES_SHOWN]),
    ]
