"""What `train` says of a classifier: whether the raw text helped, and what was made of it."""

from collections.abc import Iterator

from fewlabel.classifier.model import ClassifierModel
from fewlabel.classifier.options import Options
from fewlabel.classifier.record import remarks_on_fit, remarks_on_scores
from fewlabel.classifier.training import uses_raw
from fewlabel.classifier.validation import Validation
from fewlabel.io.markup.blocks import signed
from fewlabel.metrics.bootstrap import FEW_ITEMS
from fewlabel.metrics.outcomes import Trial


def verdict(model: ClassifierModel, options: Options, n_raw: int, validation: Validation) -> Iterator[str]:
    yield from remarks_on_fit(model)
    if n_raw and not uses_raw(options.method):
        yield f"The method {options.method} uses no raw text."
    if not validation.trial:
        yield "There are too few labels to tell how well it does: a score needs two examples of a class."
        return
    yield from _scores(validation, validation.trial)
    if not validation.on_dev:
        yield from remarks_on_scores(model, validation.trial)


def _scores(validation: Validation, trial: Trial) -> Iterator[str]:
    n = len(validation.y)
    yield f"Accuracy on {n:,} dev texts" if validation.on_dev else f"Cross-validated accuracy on {n:,} labelled texts"
    yield f"  without raw text  {100 * validation.without_raw.mean():5.1f}"
    if validation.with_raw is not None and (gain := trial.gain) and (found := trial.verdict):
        change = f"{signed(gain.value)}; {gain.ends(signed)}"
        yield f"  with raw text     {100 * validation.with_raw.mean():5.1f}  ({change})"
        yield found.text
    elif n < FEW_ITEMS:
        yield "There are too few labels to tell whether that score would hold."
