"""The section on how training went."""

from typing import Any

from fewlabel.io.markup.blocks import Section, SideBySide
from fewlabel.io.markup.charts import LineChart, Series
from fewlabel.metrics.diagnostics import Curve
from fewlabel.reporting.report.model_info import ModelInfo


def training(info: ModelInfo) -> Section:
    parts: list[Any] = [
        _chart(curve, info.levels.get(curve.title)) for curve in info.curves if any(curve.lines.values())
    ]
    parts += [info.stages] if info.stages else []
    return Section("Training curve", [*([SideBySide(parts)] if parts else []), *info.on_curves])


def _chart(curve: Curve, level: float | None) -> LineChart:
    end = curve.first + max(map(len, curve.lines.values()))
    series = [Series(name, range(end - len(values), end), values) for name, values in curve.lines.items() if values]
    if level is not None:
        series.append(Series("finished model", [curve.first, end - 1], [level] * 2, is_reference=True))
    return LineChart(curve.title, curve.step, series)
