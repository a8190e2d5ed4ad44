"""Simulated points with their uncertainty, over predicted curves."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from bokeh.models import (
    BoxAnnotation,
    CustomJS,
    FixedTicker,
    HoverTool,
    PrintfTickFormatter,
    Range1d,
    Span,
    TapTool,
)

from isingviz.plots import style
from isingviz.plots.javascript import browser_code
from isingviz.plots.saving import SHARES_KEY

BAR_STDERRS = 2  # how far an error bar reaches each way

# The room around the values: a share of their range, or decades on a logarithmic y.
_X_MARGIN = 0.03
_Y_MARGIN = 0.05
_Y_MARGIN_DECADES = 0.1

_PARKED = 1  # where an unused mark waits; 0 is not on a logarithmic axis


class CurvePlot:
    """Lines and points, from tables with the columns `series`, `x` and `y`.

    Args:
        x_label, y_label: the titles of the axes.
        colours: of each series.
        log_x, log_y: whether each axis is logarithmic.
        height: in pixels.
    """

    def __init__(
        self,
        x_label: str,
        y_label: str,
        colours: Mapping[str, str],
        *,
        log_x: bool = True,
        log_y: bool = True,
        height: int = 270,
    ) -> None:
        self._colours = colours
        self._log_x = log_x
        self._log_y = log_y
        self.figure = style.new_figure(
            x_axis_type="log" if log_x else "linear",
            y_axis_type="log" if log_y else "linear",
            x_range=Range1d(1, 10),
            y_range=Range1d(1, 10),
            x_axis_label=x_label,
            y_axis_label=y_label,
            height=height,
            tags=[SHARES_KEY],
        )
        self._add_lines()
        dots = self._add_points()
        self._add_marks()
        self._add_tools(dots, x_label, y_label)

    def show_lines(self, table: pd.DataFrame) -> None:
        """A line for each series, or several if the table has a `curve` column to split it."""
        keys = ["series", "curve"] if "curve" in table else ["series"]
        curves = list(self._drawable(table).sort_values("x").groupby(keys, sort=False))
        self._lines.data = {
            "xs": [curve.x.to_numpy(np.float32) for _, curve in curves],
            "ys": [curve.y.to_numpy(np.float32) for _, curve in curves],
            "colour": [self._colours[series] for (series, *_), _ in curves],
        }

    def show_points(self, table: pd.DataFrame | None) -> None:
        """A point for each row, or with None no points.

        A bar reaches from `low` to `high`, or else two standard errors `spread` each way. A point
        shows its `label` when hovered, and opens its `link` when clicked. All these are optional.
        """
        if table is None:
            style.replace(self._points, **{column: [] for column in self._points.data})
            return
        table = self._drawable(table)
        low, high = self._bar_ends(table)
        style.replace(
            self._points,
            x=table.x.to_numpy(float),
            y=table.y.to_numpy(float),
            low=low,
            high=high,
            link=list(table.get("link", [""] * len(table))),
            colour=[self._colours[series] for series in table.series],
            label=list(table.get("label", table.series)),
        )

    def frame(self, x: np.ndarray, y: np.ndarray, most_decades: int = 12) -> None:
        """Fit the axes to these values. A logarithmic y gets whole decades, so it seldom moves."""
        start, end = _log_limits(x) if self._log_x else _linear_limits(x, _X_MARGIN)
        self.figure.x_range.update(start=start, end=end)
        limits = _whole_decades(y, most_decades) if self._log_y else _linear_limits(y, _Y_MARGIN)
        if limits is not None:
            start, end = limits
            self.figure.y_range.update(start=start, end=end)

    def tick_at(self, values: Iterable[float]) -> None:
        """For a logarithmic axis that spans too little for round ticks of its own."""
        ticker = FixedTicker(ticks=sorted(set(values)))
        self.figure.xaxis.ticker = ticker
        self.figure.xgrid.ticker = ticker
        self.figure.xaxis.formatter = PrintfTickFormatter(format="%g")

    def mark(
        self,
        *,
        current: float | None = None,
        shaded: tuple[float, float] | None = None,
        best: tuple[float, float] | None = None,
    ) -> None:
        """Show only these: a line at the `current` x, a `shaded` range of x, a star at `best`."""
        location = _PARKED if current is None else current
        self._current.update(location=location, visible=current is not None)
        left, right = shaded or (_PARKED, _PARKED)
        self._shade.update(left=float(left), right=float(right))
        x, y = np.reshape(best or (), (2, -1))
        style.replace(self._best, x=x, y=y)

    def _add_lines(self) -> None:
        self._lines = style.empty_source("xs", "ys", "colour")
        self.figure.multi_line(
            "xs", "ys", source=self._lines, line_color="colour", line_width=2, line_alpha=0.85
        )

    def _add_points(self) -> Any:
        self._points = style.empty_source("x", "y", "low", "high", "colour", "link", "label")
        self._points.name = "points"
        self.figure.segment(
            "x", "low", "x", "high", source=self._points, line_color="colour", line_width=1.5
        )
        return self.figure.scatter(
            "x", "y", source=self._points, fill_color="colour", line_color=None, size=6.5
        )

    def _add_marks(self) -> None:
        self._shade = BoxAnnotation(
            left=_PARKED,
            right=_PARKED,
            fill_color=style.MISSED,
            fill_alpha=0.18,
            line_color=None,
            level="underlay",
        )
        self.figure.add_layout(self._shade)
        self._current = Span(
            location=_PARKED,
            dimension="height",
            line_color=style.INK,
            line_dash="dotted",
            visible=False,
        )
        self.figure.add_layout(self._current)
        self._best = style.empty_source("x", "y")
        self.figure.scatter(
            "x",
            "y",
            source=self._best,
            marker="star",
            size=17,
            fill_color=style.HIGHLIGHT,
            line_color=style.INK,
        )

    def _add_tools(self, dots: Any, x_label: str, y_label: str) -> None:
        arguments = {"plot": self.figure, "points": self._points}
        follow_link = CustomJS(args=arguments, code=browser_code("follow_link.js"))
        tap = TapTool(renderers=[dots], behavior="inspect", callback=follow_link, visible=False)
        hover = HoverTool(
            renderers=[dots],
            tooltips=[("point", "@label"), (x_label, "@x{%.3g}"), (y_label, "@y{%.3g}")],
            formatters={"@x": "printf", "@y": "printf"},
            visible=False,
        )
        self.figure.add_tools(tap, hover)

    def _drawable(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows whose y has a place on the axis."""
        has_place = np.isfinite(table.y)
        if self._log_y:
            has_place &= table.y > 0
        return table[has_place]

    def _bar_ends(self, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        y = table.y.to_numpy(float)
        reach = BAR_STDERRS * np.asarray(table.get("spread", 0.0))
        low = y - reach
        if self._log_y:
            low = np.maximum(low, y / 10)  # a bar that would reach 0 stops a decade down
        return np.asarray(table.get("low", low)), np.asarray(table.get("high", y + reach))


def _linear_limits(values: np.ndarray, margin_share: float) -> tuple[float, float]:
    low = float(np.nanmin(values))
    high = float(np.nanmax(values))
    margin = margin_share * (high - low)
    return low - margin, high + margin


def _log_limits(values: np.ndarray) -> tuple[float, float]:
    margin = (values.max() / values.min()) ** _X_MARGIN
    return float(values.min() / margin), float(values.max() * margin)


def _whole_decades(values: np.ndarray, most_decades: int) -> tuple[float, float] | None:
    """Powers of ten around the positive values, if there are any."""
    decades = np.log10(values[np.isfinite(values) & (values > 0)])
    if not len(decades):
        return None
    low = np.floor(decades.min() - _Y_MARGIN_DECADES)
    high = np.ceil(decades.max() + _Y_MARGIN_DECADES)
    return 10**low, 10 ** min(high, low + most_decades)
