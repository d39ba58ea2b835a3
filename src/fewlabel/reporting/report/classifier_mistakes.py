"""Error analysis for a classifier: its outcomes on test data, and its mistakes with the misleading words marked."""

from dataclasses import replace

import numpy as np

from fewlabel.classifier import task
from fewlabel.classifier.model import ClassifierModel
from fewlabel.classifier.record import remark_on_missed_classes
from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.markup.blocks import Quote, TextRun, pieces_of
from fewlabel.io.readers.table_rows import TableRow
from fewlabel.metrics.imbalance import is_uneven
from fewlabel.metrics.outcomes import Outcomes
from fewlabel.reporting.page import counted
from fewlabel.reporting.report.classifier_words import located
from fewlabel.reporting.report.model_info import (
    CLASSES_SHOWN,
    ModelInfo,
    TestResults,
    confidence_text,
    weakest_first,
    worst_first,
)
from fewlabel.text.normalisation import fold_case

_CHARACTERS_QUOTED = 420
_WORDS_MARKED = 4


def test(model: ClassifierModel, info: ModelInfo, examples: LabelledData) -> TestResults:
    """`gold`, `given` and `found` are [text, class], whether a text has one label or several."""
    texts = [] if model.terms is None else task.texts_for(model, examples.X)
    probabilities = model.probabilities(task.scores(model, texts or examples.X))
    names, y = task.gold_labels(model.classes, bool(model.multilabel), examples.y, len(probabilities))
    n_known, groups = len(model.classes), task.duplicate_keys(model.joined(texts) or examples.X)
    gold = y if model.multilabel else y[:, None] == np.arange(len(names))
    given, found = (
        np.pad(a, [(0, 0), (0, len(names) - n_known)]) for a in (model.chosen(probabilities), probabilities)
    )
    missed, extra = gold & ~given, given & ~gold

    outcomes = Outcomes.of_classifier(names, y, given, probabilities)
    paired = info.paired_of(outcomes, groups)
    if not model.multilabel and (is_uneven(y) or (info.held_out and info.held_out.strata is not None)):
        paired = replace(paired, strata=y)  # It is also judged as the held-out labels are, so that the scores compare.

    # How sure the model was of each of its mistakes. With one label a text, that is the confidence of its answer.
    errors = np.where(extra, found, missed * (1 - found) if model.multilabel else 0)
    errors[:, n_known:] *= 1e-3  # Labels that the model has never seen would crowd out its own mistakes.

    def quote(i: int, error: int) -> Quote:
        sides = {"Missed": missed, "Wrong": extra} if model.multilabel else {"Gold": gold, "Answer": given}
        details = [
            f"{heading}: {names[label]}" + " (not a class of the model)" * bool(label >= n_known)
            for heading, side in sides.items()
            for label in sorted(np.flatnonzero(side[i]), key=lambda label: -errors[i, label])
        ]
        details += [confidence_text(errors[i, error])] * (error < n_known)
        if not texts:
            return Quote([], [*details, examples.place(i)])
        words = _misleading_words(model, texts[i], error, missed[i, :n_known]) if extra[i, error] else []
        cells = _other_cells(model, texts[i])
        return Quote([("", _marked(model, model.joined([texts[i]])[0], words))], [*details, *cells, examples.place(i)])

    def typical_mistake(label: int) -> Quote:
        """The surest miss, of the class's commonest confusion. If none was missed, the surest false alarm."""
        if model.multilabel or not missed[:, label].any():
            return quote(int(errors[:, label].argmax()), label)
        rival = int(extra[missed[:, label]].sum(axis=0).argmax())
        return quote(int((errors[:, rival] * missed[:, label]).argmax()), rival)

    remarks = remark_on_missed_classes(outcomes) if paired.strata is not None else []
    if n_unknown := int(gold[:, n_known:].any(axis=1).sum()):
        remarks.insert(0, f"The model has no class for a label of {counted(n_unknown, 'texts')}, and gets those wrong.")
    weakest = [label for label, counts in weakest_first(outcomes).items() if counts.f1 < 1][:CLASSES_SHOWN]
    return TestResults(
        paired,
        [quote(i, int(errors[i].argmax())) for i in worst_first(errors.max(axis=1), groups)],
        remarks,
        {label: typical_mistake(names.index(label)) for label in weakest},
    )


def _misleading_words(model: ClassifierModel, document: str, answer: int, missed: np.ndarray) -> list[str]:
    """The words that `explain` gives for a wrong answer, as if its only rival were the gold class."""
    probabilities = (missed if missed.any() else np.ones(len(missed))) * (not model.multilabel) / len(missed) / 2
    probabilities[answer] = 1
    (words,) = task.explanations(model, [document], probabilities[None], _WORDS_MARKED)
    return [fold_case(word) for word, _ in (next(iter(words.values())) if model.multilabel else words)]


def _other_cells(model: ClassifierModel, document: str) -> list[str]:
    """The categories and numbers of a table's row, which its text does not show."""
    if not (model.columns and isinstance(document, TableRow)):
        return []
    return [f"{c.name}: {cell}" for c in model.columns.columns if not c.joined and (cell := document.cell(c.name))]


def _marked(model: ClassifierModel, text: str, words: list[str]) -> list[TextRun]:
    """The part of a text around the first of these words, with each of them marked."""
    text, _, extents = located(model, text)
    places = [(a, b, word) for a, b in np.unique(extents, axis=0).tolist() if (word := fold_case(text[a:b])) in words]
    focus = min(places, key=lambda place: words.index(place[2]))[0] if places else 0
    start = max(min(focus - _CHARACTERS_QUOTED // 3, len(text) - _CHARACTERS_QUOTED), 0)
    start = start and max(text.find(" ", start, min(start + 20, focus)) + 1, start)
    end = start + _CHARACTERS_QUOTED
    before, after = "… " * (start > 0), " …" * (end < len(text))
    marks: list[list[int]] = []
    for first, last in (
        (a - start + len(before), b - start + len(before)) for a, b, _ in places if start <= a < b <= end
    ):
        if marks and first <= marks[-1][1]:  # Pairs of characters overlap.
            marks[-1][1] = max(marks[-1][1], last)
        else:
            marks.append([first, last])
    return pieces_of(before + text[start:end] + after, ((first, last, "", "wrong") for first, last in marks))
