"""Line charts: the positions of points and ticks in an SVG picture that is narrow enough for a phone."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

_MAX_DOTS = 16
_TICK_SPACING = 34  # Closer numbers would overlap.


class Series(NamedTuple):
    """One line of a chart. `bands` has a low and a high value for each point, or is empty."""

    name: str
    xs: Sequence[float]
    ys: Sequence[float]
    bands: Sequence[tuple[float, float]] = ()
    is_reference: bool = False


def round_ticks(low: float, high: float, least_step: float = 0) -> list[float]:
    """Three to seven round numbers that enclose both values."""
    if high - low <= 1e-9 * max(abs(high), 1):
        low, high = low - (low > 0) * max(least_step, abs(low) / 100), high + max(least_step, abs(high) / 100) or 1
    rough = max((high - low) / 5, least_step)
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    return [step * i for i in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)]


def y_ticks_of(lines: Sequence[Series]) -> list[float]:
    ys = [y for series in lines for y in itertools.chain(series.ys, *series.bands)]
    return round_ticks(min(ys), max(ys))


def amount(value: float, digits: int = 3) -> str:
    size, prefix = next((pair for pair in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if abs(value) >= pair[0]), (1, ""))
    return f"{float(f'{value / size:.{digits}g}'):g}{prefix}".replace("-", "−", value < 0)


@dataclass(frozen=True)
class LineChart:
    """A line chart. On a log axis the ticks stand at the first series' points. `y_ticks` fixes the y axis."""

    title: str
    x_title: str
    series: Sequence[Series]
    log_x: bool = False
    y_ticks: Sequence[float] = ()

    width, height = 360, 228
    left, right, top, bottom = 44, 342, 10, 184

    def layout(self) -> dict[str, list]:
        """The ticks as (position, text), and each series with its line, its band and its dots."""
        xs = [x for series in self.series for x in series.xs]
        x_ticks = self.series[0].xs if self.log_x else round_ticks(min(xs), max(xs), least_step=1)
        y_ticks = self.y_ticks or y_ticks_of(self.series)
        stretch = math.log if self.log_x else float
        first, last = stretch(min(xs)), stretch(max(xs))

        def across(x: float) -> float:
            share = (stretch(x) - first) / (last - first) if last > first else 0.5
            return round(self.left + share * (self.right - self.left), 1)

        def down(y: float) -> float:
            return round(self.bottom - (y - y_ticks[0]) / (y_ticks[-1] - y_ticks[0]) * (self.bottom - self.top), 1)

        def path(points: Sequence[tuple[float, float]]) -> str:
            return " ".join(f"{across(x)},{down(y)}" for x, y in points)

        drawn = []
        for series in self.series:
            points = list(zip(series.xs, series.ys, strict=True))
            lows, highs = ([(x, band[i]) for x, band in zip(series.xs, series.bands, strict=False)] for i in (0, 1))
            has_dots = len(points) <= _MAX_DOTS and not series.is_reference
            dots = [(across(x), down(y), f"{amount(x)}: {amount(y)}") for x, y in points if has_dots]
            drawn.append((series, path(points), path(lows + highs[::-1]), dots))
        spaced: list[tuple[float, str]] = []
        for x in sorted((x for x in x_ticks if min(xs) <= x <= max(xs)), reverse=True):
            if not spaced or spaced[-1][0] - across(x) >= _TICK_SPACING:
                spaced.append((across(x), amount(x)))
        return {
            "x_ticks": spaced[::-1],
            "y_ticks": [(down(y), amount(y, 5)) for y in y_ticks],
            "series": drawn,
        }
