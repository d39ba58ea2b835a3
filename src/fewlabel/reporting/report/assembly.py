"""From a model, and perhaps test data, to the report."""

import importlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from fewlabel.classifier.model import ClassifierModel
from fewlabel.corpus.documents import raw_documents
from fewlabel.corpus.source import Raw
from fewlabel.errors import InputError
from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.markup.blocks import Heading, signed
from fewlabel.metrics.bootstrap import Interval
from fewlabel.reporting.page import Page, caption_of
from fewlabel.reporting.report import scores, verdict, words
from fewlabel.reporting.report.model_info import ModelInfo, ScoredSet, TestResults, TopWords
from fewlabel.reporting.report.training import training
from fewlabel.tagger.model import TaggerModel

_RAW_CHARACTERS = 3_000_000  # enough to hold the common words of any text


def report(model: Any, test: Any = None, *, raw: Raw | None = None, title: str | None = None) -> "Report":
    """Whether the raw text helped a model, and where it still fails.

    Parameters
    ----------
    model
        A fitted `Tagger` or `Classifier`.
    test
        Labelled data that it was not trained on, for the sections that quote text: a pair `(X, y)`, or what
        `read` returns.
    raw
        More text, such as the raw text that the model learnt from. A model spells no word, so the lists of its
        strongest words are made from the words of `test` and of the start of `raw`.
    title
        Of the page.
    """
    plain = getattr(model, "model_", model)
    if not isinstance(plain, TaggerModel | ClassifierModel):
        remedy = "Open it with fewlabel.load." if isinstance(model, str | os.PathLike) else "Fit one first."
        raise InputError(f"report got {model!r:.60}, but takes a fitted Tagger or Classifier. {remedy}")
    # Only this task's modules are imported, since the other's are slow to load.
    name = f"{__package__}.{'tagger' if isinstance(plain, TaggerModel) else 'classifier'}"
    task, task_words = map(importlib.import_module, (name, f"{name}_words"))
    names = plain.columns.names if isinstance(plain, ClassifierModel) and plain.columns else ()
    info, results, caption, items = task.describe(plain), None, "", [] if raw is None else list(_start_of(raw, names))
    if test is not None:
        examples = LabelledData.of(test, "test")
        with examples.named_in_errors():
            results, caption = task.test(plain, info, examples), caption_of(examples)
        items += task_words.items_of(plain, examples) if isinstance(plain, ClassifierModel) else list(examples.X)
    return Report(title or info.kind, info, results, caption, task_words.look_up(plain, info, items))


def _start_of(raw: Raw, columns: Sequence[str]) -> Iterator[str]:
    size = 0
    for text in raw_documents(raw, columns):
        yield text[: _RAW_CHARACTERS - size]
        if (size := size + len(text)) >= _RAW_CHARACTERS:
            return


@dataclass(frozen=True, repr=False)
class Report(Page):
    """Shows itself in a notebook. `print` gives its verdict, `as_dict()` the numbers, and `save(path)` the page."""

    title: str
    _info: ModelInfo = field(compare=False)
    _results: TestResults | None = field(compare=False)
    _test_name: str
    _words: TopWords = field(compare=False)

    def blocks(self) -> list[Any]:
        info, results, (held_out, test) = self._info, self._results, self._scored()
        sources = [scored for scored in (test, held_out) if scored]
        if test and verdict.share_trained_on(info, test.paired):
            sources.reverse()
        test_name = test.name if test else ""
        return [
            Heading(self.title, info.facts),
            verdict.verdict(info, held_out),
            *([verdict.on_test_data(info, test, held_out, list(results.remarks))] if test and results else []),
            training(info),
            *(scores.section(title, blocks_of, info, sources) for title, blocks_of in scores.breakdowns(info, sources)),
            words.mistakes(info, results, test_name),
            words.strongest(info, self._words),
            words.raw_only(info, self._words),
            *([self._unseen_words(sources)] if info.kind == "Tagger" else []),
            words.overlaps(info),
        ]

    def as_dict(self) -> dict[str, Any]:
        """Scores run from 0 to 1, each as its `value` and the `low` and `high` end of its 95 % interval."""

        def numbers(**intervals: Interval | None) -> dict[str, Any]:
            return {name: interval and interval._asdict() for name, interval in intervals.items()}

        def details(scored: ScoredSet) -> dict[str, Any]:
            return {
                "n": len(scored.paired),
                "measure": scored.paired.measure(info.measure),
                "majority_baseline": scored.paired.majority_baseline,
                "average_precision": scored.outcomes.average_precisions,
            }

        info, (held_out, test) = self._info, self._scored()
        result: dict[str, Any] = {
            "verdict": verdict.headline(info).text,
            "measure": (first.paired.measure(info.measure) if (first := held_out or test) else info.measure),
            "uses_raw": info.uses_raw,
            "held_out": None,
            "test": None,
        }
        if held_out:
            paired = held_out.paired
            without, with_raw = (paired.score(side) if side else None for side in (paired.without_raw, paired.with_raw))
            result["held_out"] = details(held_out) | numbers(without_raw=without, with_raw=with_raw, gain=paired.gain)
        if test:
            result["test"] = {
                **details(test),
                **numbers(score=test.paired.score(test.outcomes)),
                "warnings": verdict.leakage_warnings(info, test.paired),
            }
        return result

    def __repr__(self) -> str:
        info = self._info
        lines = [verdict.headline(info).text]
        if info.held_out and (gain := info.held_out.gain):
            measure = info.held_out.measure(info.measure)
            lines[0] += f" Held-out {measure} changed by {gain.ends(signed)} points (95 % interval)."
        if info.has_raw and not info.uses_raw:
            lines[0] += " The model leaves the raw text out."
        if self._results:
            lines += (f"{self._test_name}. {text}" for text in verdict.leakage_warnings(info, self._results.paired))
        return "\n".join(lines)

    def _scored(self) -> tuple[ScoredSet | None, ScoredSet | None]:
        own, held_out, test = self._info.own, self._info.held_out, self._results
        return (
            ScoredSet("Held-out labels" + " of the earlier fit" * self._info.is_inherited, held_out, own(held_out), {})
            if held_out
            else None,
            ScoredSet(self._test_name, test.paired, own(test.paired), test.examples) if test else None,
        )

    def _unseen_words(self, sources: list[ScoredSet]) -> Any:
        # The held-out labels lead here, since only they have both sides of the paper's table.
        sources = sorted(sources, key=lambda scored: not (scored.paired.with_raw and scored.paired.without_raw))
        return scores.section("Sentences with unseen words", scores.unseen_words, self._info, sources)
