"""Simulated points with their uncertainty, over predicted curves."""

from collections.abc import Iterable, Mapping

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


class CurvePlot:
    """Tables have the columns `series`, `x` and `y`; points also have a standard error `spread`, or `low` and `high`.

    A `curve` column splits a series into several lines, and a point with a `link` opens it when clicked.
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
        self.figure = figure = style.new_figure(
            x_axis_type="log" if log_x else "linear",
            y_axis_type="log" if log_y else "linear",
            x_range=Range1d(1, 10),
            y_range=Range1d(1, 10),
            x_axis_label=x_label,
            y_axis_label=y_label,
            height=height,
        )
        self._colours, self._log_x, self._log_y = colours, log_x, log_y
        self._lines = style.empty_source("xs", "ys", "colour")
        self._points = style.empty_source("x", "y", "low", "high", "colour", "link", "label")
        self._best = style.empty_source("x", "y")
        self._shade = BoxAnnotation(
            left=1,
            right=1,
            fill_color=style.MISSED,
            fill_alpha=0.18,
            line_color=None,
            level="underlay",
        )
        self._current = Span(
            location=1, dimension="height", line_color=style.INK, line_dash="dotted", visible=False
        )
        figure.add_layout(self._shade)
        figure.add_layout(self._current)
        figure.multi_line(
            "xs", "ys", source=self._lines, line_color="colour", line_width=2, line_alpha=0.6
        )
        figure.segment(
            "x", "low", "x", "high", source=self._points, line_color="colour", line_width=1.5
        )
        points = figure.scatter(
            "x", "y", source=self._points, fill_color="colour", line_color=None, size=6.5
        )
        figure.scatter(
            "x",
            "y",
            source=self._best,
            marker="star",
            size=17,
            fill_color=style.HIGHLIGHT,
            line_color=style.INK,
        )
        self._points.name = "points"
        follow = "const link = points.data.link[cb_data.source.inspected.indices[0]]; if (link) window.open(link)"
        figure.add_tools(
            TapTool(
                renderers=[points],
                behavior="inspect",
                callback=CustomJS(args={"points": self._points}, code=follow),
                visible=False,
            )
        )
        tooltips = [("point", "@label"), (x_label, "@x{%.3g}"), (y_label, "@y{%.3g}")]
        figure.add_tools(
            HoverTool(
                renderers=[points],
                tooltips=tooltips,
                formatters={"@x": "printf", "@y": "printf"},
                visible=False,
            )
        )

    def show_lines(self, table: pd.DataFrame) -> None:
        table = table[np.isfinite(table.y) & ((table.y > 0) | (not self._log_y))]
        curves = dict(
            iter(table.sort_values("x").groupby(["series", *{"curve"} & {*table}], sort=False))
        )
        self._lines.data = {
            "xs": [curve.x.to_numpy(np.float32) for curve in curves.values()],
            "ys": [curve.y.to_numpy(np.float32) for curve in curves.values()],
            "colour": [self._colours[key[0]] for key in curves],
        }

    def show_points(self, table: pd.DataFrame | None) -> None:
        """Bars reach two standard errors each way."""
        if table is None:
            style.replace(self._points, **{column: [] for column in self._points.data})
            return
        table = table[np.isfinite(table.y) & ((table.y > 0) | (not self._log_y))]
        x, y, spread = (
            table.x.to_numpy(float),
            table.y.to_numpy(float),
            np.asarray(table.get("spread", 0.0)),
        )
        style.replace(
            self._points,
            x=x,
            y=y,
            low=np.asarray(
                table.get("low", np.maximum(y - 2 * spread, y / 10 if self._log_y else -np.inf))
            ),
            high=np.asarray(table.get("high", y + 2 * spread)),
            link=list(table.get("link", [""] * len(table))),
            colour=[self._colours[series] for series in table.series],
            label=list(table.get("label", table.series)),
        )

    def frame(self, x: np.ndarray, y: np.ndarray, most_decades: int = 12) -> None:
        """Fit the axes to these values, in whole decades of a logarithmic y so that they seldom move."""
        margin = (x.max() / x.min()) ** 0.03 if self._log_x else 0.03 * np.ptp(x)
        start, end = (
            (x.min() / margin, x.max() * margin)
            if self._log_x
            else (x.min() - margin, x.max() + margin)
        )
        self.figure.x_range.update(start=float(start), end=float(end))
        decades = np.log10(y[np.isfinite(y) & (y > 0)])
        if not self._log_y:
            low, high = np.nanmin(y), np.nanmax(y)
            self.figure.y_range.update(
                start=low - 0.05 * (high - low), end=high + 0.05 * (high - low)
            )
        elif len(decades):
            low = np.floor(decades.min() - 0.1)
            self.figure.y_range.update(
                start=10**low, end=10 ** min(np.ceil(decades.max() + 0.1), low + most_decades)
            )

    def tick_at(self, values: Iterable[float]) -> None:
        """For a logarithmic axis that spans too little for round ticks of its own."""
        self.figure.xaxis.ticker = self.figure.xgrid.ticker = FixedTicker(ticks=sorted(set(values)))
        self.figure.xaxis.formatter = PrintfTickFormatter(format="%g")

    def mark(
        self,
        *,
        current: float | None = None,
        shaded: tuple[float, float] | None = None,
        best: tuple[float, float] | None = None,
    ) -> None:
        self._current.update(location=current or 1, visible=current is not None)
        left, right = shaded or (1, 1)
        self._shade.update(left=float(left), right=float(right))
        style.replace(
            self._best, x=np.array(best[:1] if best else []), y=np.array(best[1:] if best else [])
        )
