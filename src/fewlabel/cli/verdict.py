"""What `train` says of a classifier: whether the raw text helped, and what was made of it."""

from collections.abc import Iterator

import numpy as np

from fewlabel.classifier.auto.domain import CLEAR_DISTANCE
from fewlabel.classifier.model import ClassifierModel
from fewlabel.classifier.options import Options
from fewlabel.classifier.training import uses_raw
from fewlabel.classifier.validation import Validation

_FEW_HELD_OUT = 30
_OTHER_MIX = 0.15  # the share of texts that would have to change class to turn one mix into the other


def verdict(model: ClassifierModel, options: Options, n_raw: int, validation: Validation) -> Iterator[str]:
    findings = model.training["findings"]
    if options.search:
        settings = ", ".join(f"{name}={value:g}" for name, value in findings["settings"].items())
        yield f"Chose {settings}, on the same labels that cross-validation scores."
    if n_raw and not uses_raw(options.method):
        yield f"The method {options.method} uses no raw text."
    elif options.min_overlap:
        yield f"{model.training['n_raw']:,} of the raw texts have enough overlap, and were used."
    if n_off_topic := findings.get("n_off_topic"):
        yield f"{n_off_topic:,} of the raw texts seem to be on other topics, and were set aside. --shift keeps them."
    if not len(validation.y):
        yield "There are too few labels to tell how well it does: a score needs two examples of a class."
        return
    yield from _scores(validation)
    if validation.on_dev:
        return
    if options.shift:
        yield "These scores describe the labels' domain only. For the raw text's domain, pass --dev."
    elif findings.get("domain_distance", 0) > CLEAR_DISTANCE:
        yield "The raw text seems to be of another domain, and these scores describe the labels' only. See --shift."
    elif "class_shares" in findings and validation.with_raw is not None:
        shares, sizes = np.array(findings["class_shares"]), np.bincount(validation.y, minlength=len(model.classes))
        if np.abs(shares - sizes / sizes.sum()).sum() / 2 > _OTHER_MIX:
            without, with_raw = (
                validation.accuracy_at(r, shares) for r in (validation.without_raw, validation.with_raw)
            )
            yield (
                f"The model is set for the raw text's class mix, which seems to differ from the labels' "
                f"({model.classes[shares.argmax()]}: {shares.max():.0%}). "
                f"At that mix the scores are {100 * without:.1f} without and {100 * with_raw:.1f} with it."
            )


def _scores(validation: Validation) -> Iterator[str]:
    n = len(validation.y)
    yield f"Accuracy on {n:,} dev texts" if validation.on_dev else f"Cross-validated accuracy on {n:,} labelled texts"
    yield f"  without raw text  {100 * validation.without_raw.mean():5.1f}"
    if validation.with_raw is None:
        if n < _FEW_HELD_OUT:
            yield "There are too few labels to tell whether that score would hold."
        return
    gain, margin = validation.gain()
    yield f"  with raw text     {100 * validation.with_raw.mean():5.1f}  ({100 * gain:+.1f} ± {100 * margin:.1f})"
    if n < _FEW_HELD_OUT or abs(gain) <= margin:
        yield "There are too few labels to tell whether the raw text helped."
    else:
        yield "The raw text helped." if gain > 0 else "On these texts, the model did better without the raw text."
