"""The commands, for classifiers. Each returns the lines of its result."""

import csv
import io
import itertools
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from fewlabel.classifier.model import ClassifierModel
from fewlabel.corpus.source import Corpus
from fewlabel.errors import InputError
from fewlabel.metrics.classes import Confusions
from fewlabel.modelfile import container
from fewlabel.readers.documents import Table, is_table, parse_table, read_table
from fewlabel.readers.files import name_of, read_text

_MISTAKES_SHOWN = 15
_FORMULA = re.compile(r"\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def train(
    table: Table,
    dev: str | None,
    raw: Corpus | None,
    output: Path,
    choices: dict[str, Any],
    threads: int | None,
    encoding: str | None,
) -> list[str]:
    """`choices` are the fields of `Options`."""
    # Predicting should not wait for these imports, which bring scikit-learn.
    from fewlabel.classifier import training
    from fewlabel.classifier.dataset import gather
    from fewlabel.classifier.options import Options
    from fewlabel.classifier.validation import validate
    from fewlabel.cli.verdict import verdict
    from fewlabel.corpus.documents import raw_documents

    options = Options(**choices)
    texts, labels, unlabelled = table.split()
    held_out = _labelled(read_table(dev, encoding), labels) if dev else None
    data = gather(texts, labels, itertools.chain(unlabelled, raw_documents(raw or ())), held_out, None, threads)
    model = training.train(data, options)
    container.write(output, model.to_stored())
    return [
        f"Trained on {len(texts):,} labelled texts ({len(model.classes)} classes) "
        f"and {len(data.raw):,} raw texts. Saved {output}",
        *verdict(model, options, len(data.raw), validate(data, options.settled(model.training["findings"]))),
    ]


def _labelled(table: Table, known: Sequence[Any]) -> tuple[list[str], list[Any]]:
    """The labelled rows. A label is matched by how it is written, since a CSV cannot tell 1 from "1"."""
    texts, labels, _ = table.split()
    by_name = {str(label): label for label in known}
    if by_name.keys().isdisjoint(map(str, labels)):
        raise InputError(
            f"{table.name}: has labels such as {labels[0]!r}, and none of the model's, such as {known[0]!r}. "
            "Use the training data's labels."
        )
    return texts, [by_name.get(str(label), str(label)) for label in labels]


def predict(
    model: ClassifierModel,
    paths: Sequence[str],
    format: str,
    confidence: bool,
    threads: int | None,
    encoding: str | None,
) -> Iterator[str]:
    encode, last_header = json.JSONEncoder(ensure_ascii=False).encode, None
    for path in paths:
        text = read_text(path, encoding)
        if text.strip() and (format == "columns" or (format == "auto" and is_table(path, text))):
            table = parse_table(text, name_of(path))
            answers = _answers(model, table.texts, threads)
            names = _new_names(table, ["prediction", "confidence"][: 1 + confidence])
            if table.separator is None:
                for record, answer in zip(table.records, answers, strict=True):
                    yield encode(record | dict(zip(names, answer, strict=False)))
                continue
            rows = (
                [*cells, _as_cell(label), sure][: len(cells) + len(names)]
                for cells, (label, sure) in zip(table.records, answers, strict=True)
            )
            header = [*table.header, *names]
            yield from _csv_lines(rows if header == last_header else itertools.chain([header], rows), table.separator)
            last_header = header
        else:
            lines = text.removesuffix("\n").split("\n") if text else []
            for line, (label, sure) in zip(lines, _answers(model, lines, threads), strict=True):
                yield encode({"text": line, "label": label, "confidence": sure})


def _answers(model: ClassifierModel, texts: list[str], threads: int | None) -> list[tuple[Any, float]]:
    """Each text's label and its probability."""
    found = model.probabilities(model.text_scores(texts, threads))
    return list(zip(model.classes[found.argmax(axis=1)].tolist(), found.max(axis=1).round(4).tolist(), strict=True))


def _new_names(table: Table, names: list[str]) -> list[str]:
    """The names, numbered if the table has them already, so that nothing of the user's is replaced."""
    taken = set(table.header) if table.separator else set().union(*table.records)
    numbered = ([f"{name}_{n}" for name in names] for n in itertools.count(2))
    return next(choice for choice in itertools.chain([names], numbered) if taken.isdisjoint(choice))


def _as_cell(label: object) -> str:
    """A leading apostrophe makes a spreadsheet show a label that it would otherwise run."""
    cell = str(label)
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def _csv_lines(rows: Iterable[Sequence[object]], separator: str) -> Iterator[str]:
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=separator)
    for row in rows:
        buffer.seek(0)
        buffer.truncate()
        writer.writerow(row)
        yield buffer.getvalue().removesuffix("\r\n")


def evaluate(model: ClassifierModel, path: str, as_json: bool, encoding: str | None) -> list[str]:
    texts, labels = _labelled(read_table(path, encoding), model.classes.tolist())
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
