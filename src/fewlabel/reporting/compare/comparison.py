"""A finished comparison, as JSON, as tables and as a page."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from fewlabel.io.markup.blocks import (
    Bar,
    Heading,
    Headline,
    Section,
    SideBySide,
    Table,
    Text,
    capitalised,
    percent,
    signed,
)
from fewlabel.io.markup.charts import LineChart, Series, y_ticks_of
from fewlabel.metrics.bootstrap import Interval
from fewlabel.reporting.compare.advice import Advice, Recommendation, advise, recommend
from fewlabel.reporting.compare.experiment import Experiment, Resampling, Result, Setting
from fewlabel.reporting.page import Page, counted

_HELD_OUT = "Held-out labels"


class Plan(NamedTuple):
    """The curves are those of the first method, and the baseline is that method with no raw text."""

    first: Setting
    baseline: Setting
    others: list[Setting]
    label_shares: list[float]
    raw_shares: list[float]

    def table(self) -> list[Setting]:
        return list(dict.fromkeys([self.first, self.baseline, *self.others]))

    def by_labels(self, setting: Setting) -> list[Setting]:
        return [setting._replace(labels=share) for share in self.label_shares]

    def by_raw(self) -> list[Setting]:
        return [self.first._replace(raw=share) for share in (0.0, *self.raw_shares) if self.raw_shares]

    def settings(self) -> list[Setting]:
        curves = (*self.by_labels(self.first), *self.by_labels(self.baseline), *self.by_raw())
        return list(dict.fromkeys([*self.table(), *curves]))


class Point(NamedTuple):
    """A method with an amount of data. `gain` is over the first method with the same labels and no raw text."""

    method: str
    n_labelled: int
    n_raw: int
    score: Interval
    gain: Interval | None
    seconds: float


@dataclass(frozen=True, repr=False)
class Comparison(Page):
    """Shows itself in a notebook. `print` gives its tables, `as_dict()` its numbers, and `save(path)` the page."""

    task: str
    measure: str
    items: str
    raw_items: str
    source: str  # of the labels that are scored on
    n_held_out: int
    n_folds: int
    reading_seconds: float
    methods: list[Point]
    raw_curve: list[Point]
    label_curve: list[Point]
    label_curve_without_raw: list[Point]
    majority_baseline: float | None  # the score of always answering the commonest class, if the classes are uneven
    recommendation: Recommendation
    advice: Advice | None
    notes: list[str]

    title = "Methods and learning curves"

    @classmethod
    def of(
        cls, experiment: Experiment, plan: Plan, results: dict[Setting, Result], test_name: str | None, seconds: float
    ) -> "Comparison":
        resampling = Resampling(experiment.groups, experiment.strata)

        def point(setting: Setting) -> Point:
            result, base = results[setting], results[plan.baseline._replace(labels=setting.labels)]
            gain = None if result is base else resampling.gain(result, base)
            return Point(setting.method, result.n_labelled, result.n_raw, result.score, gain, result.seconds)

        parts = plan.by_labels(plan.first), plan.by_labels(plan.baseline), plan.by_raw()
        by_labels, labels_alone, by_raw = ([results[setting] for setting in part] for part in parts)
        units = experiment.items, experiment.raw_items
        return cls(
            experiment.task,
            experiment.measure,
            *units,
            test_name or _HELD_OUT,
            len(experiment.groups),
            experiment.n_folds,
            seconds,
            methods=sorted(map(point, plan.table()), key=lambda point: -point.score.value),
            raw_curve=list(map(point, parts[2])),
            label_curve=list(map(point, parts[0])) if plan.first.raw else [],
            label_curve_without_raw=list(map(point, parts[1])),
            majority_baseline=resampling.majority_baseline,
            recommendation=recommend({setting: results[setting] for setting in plan.table()}, resampling),
            advice=advise(by_labels, labels_alone, by_raw, resampling, *units) if by_labels else None,
            notes=experiment.notes,
        )

    def as_dict(self) -> dict[str, Any]:
        """What `compare --json` prints. Scores run from 0 to 1, with the ends of their 95 % intervals."""

        def plain(value: Any) -> Any:
            if hasattr(value, "_asdict"):
                return {name: plain(part) for name, part in value._asdict().items()}
            return list(map(plain, value)) if isinstance(value, list) else value

        return {name: plain(value) for name, value in vars(self).items()}

    def blocks(self) -> list[Any]:
        source = self.source
        blocks: list[Any] = [Heading(self.title, [self.task.title(), *self._facts()])]
        notes = [Text(note, "note") for note in (self._legend(), *self.notes)]
        choice = [Headline(self.recommendation.headline, "good"), Text(self.recommendation.reason)]
        blocks.append(Section("Which method?", [*choice, self._method_table(), *notes], source))
        if self.advice:
            tone = "unsure" if self.advice.choice == "unclear" else "good"
            answer = [Headline(self.advice.headline, tone), *map(Text, self.advice.reasons)]
            caveat = Text(
                f"This is for {self.label_curve_without_raw[0].method}. A curve usually flattens, so expect less from "
                "the next such step than from the last.",
                "note",
            )
            blocks.append(Section("More raw text, or more labels?", [*answer, caveat], source))
            tables = SideBySide(self._curve_tables())
            blocks.append(Section(self._curves_title(), [SideBySide(self._charts()), tables], source))
        return blocks

    def __repr__(self) -> str:
        parts = [[", ".join(self._facts())], self._method_table().lines(), [self._legend(), *self.notes]]
        parts.append([f"{self.recommendation.headline} {self.recommendation.reason}"])
        if self.advice:
            first, *others = (table.lines() for table in self._curve_tables())
            parts += [[self._curves_title(), *first], *others, [self.advice.headline, *self.advice.reasons]]
        return "\n\n".join("\n".join(lines) for lines in parts)

    def _facts(self) -> list[str]:
        scored = counted(self.n_held_out, f"{'held-out' if self.source == _HELD_OUT else 'test'} {self.items}")
        return [
            f"{self._measure()} on {scored}" + f" in {self.n_folds} folds" * (self.n_folds > 1),
            f"{counted(self.methods[0].n_labelled, f'labelled {self.items}')} a fit",
            counted(max(point.n_raw for point in self.methods), f"raw {self.raw_items}"),
        ]

    def _measure(self) -> str:
        return capitalised(self.measure)

    def _legend(self) -> str:
        baseline = next(point.method for point in self.methods if point.gain is None)
        return (
            f"Intervals are 95 % ones from a bootstrap, paired for the gain, which is over {baseline} with no raw text."
            f"\nSeconds are those of one fit; reading the data, once for all, took {self.reading_seconds:.1f} more."
        )

    def _curves_title(self) -> str:
        return f"Learning curves of {self.label_curve_without_raw[0].method}"

    def _method_table(self) -> Table:
        ends = [end for point in self.methods for end in (*point.score, self.majority_baseline) if end is not None]

        def bar(*values: float) -> Bar:
            return Bar(*((value - min(ends)) / max(max(ends) - min(ends), 1e-9) for value in values))

        rows = [
            [
                point.method,
                "yes" if point.n_raw else "no",
                percent(point.score.value),
                point.score.ends(),
                bar(*point.score),
                *((signed(point.gain.value), point.gain.ends(signed)) if point.gain else ("", "")),
                f"{point.seconds:.2f}",
            ]
            for point in self.methods
        ]
        if baseline := self.majority_baseline:
            rows.append(["majority class", "no", percent(baseline), "", bar(baseline, baseline, baseline), "", "", ""])
        return Table(["Method", "Raw text", self._measure(), "Interval", "", "Gain", "Interval", "Seconds"], rows, 2)

    def _curve_tables(self) -> list[Table]:
        def scores(point: Point) -> list[str]:
            return [percent(point.score.value), point.score.ends()]

        alone, labelled = self.label_curve_without_raw, f"Labelled {self.items}"
        if not self.raw_curve:
            return [
                Table([labelled, self._measure(), "Interval"], [[f"{p.n_labelled:,}", *scores(p)] for p in alone], 0)
            ]
        by_raw = [[f"{point.n_raw:,}", *scores(point)] for point in self.raw_curve]
        by_labels = [
            [f"{point.n_labelled:,}", percent(without.score.value), *scores(point)]
            for point, without in zip(self.label_curve, alone, strict=True)
        ]
        return [
            Table([f"Raw {self.raw_items}", self._measure(), "Interval"], by_raw, 0),
            Table([labelled, "No raw text", "All of it", "Interval"], by_labels, 0),
        ]

    def _charts(self) -> list[LineChart]:
        def series(name: str, xs: list[int], points: list[Point]) -> Series:
            bands = [(100 * point.score.low, 100 * point.score.high) for point in points]
            return Series(name, xs, [100 * point.score.value for point in points], bands)

        sizes = [point.n_labelled for point in self.label_curve_without_raw]
        curves = {"with raw text": self.label_curve, "without": self.label_curve_without_raw}
        by_labels = [series(name * bool(self.raw_curve), sizes, points) for name, points in curves.items() if points]
        charts = [("labels", f"labelled {self.items}", by_labels)]
        if self.raw_curve:
            none, *points = self.raw_curve
            amounts = [point.n_raw for point in points]
            level = Series("without", [amounts[0], amounts[-1]], [100 * none.score.value] * 2, is_reference=True)
            charts.insert(0, ("raw text", f"raw {self.raw_items}", [series("with raw text", amounts, points), level]))
        ticks = y_ticks_of([line for _, _, lines in charts for line in lines])  # the same, so that slopes compare
        return [
            LineChart(f"{self._measure()} against {name}", f"{unit} (log scale)", lines, log_x=True, y_ticks=ticks)
            for name, unit, lines in charts
        ]
