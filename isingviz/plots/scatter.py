"""Inferred against true couplings."""

import numpy as np
from bokeh.models import Range1d, Slope
from bokeh.transform import linear_cmap

from isingviz.core.recovery import Recovery
from isingviz.plots import style
from isingviz.plots.linking import PairPlot

_MAX_NON_EDGES = 200  # they lie on one vertical line, which the largest of them show well enough


class ScatterPlot(PairPlot):
    FIND = """
    const p = points.data, span = range => range.end - range.start
    let nearest = 0.04
    p.i.forEach((_, k) => {
      const distance = Math.hypot((p.x[k] - x) / span(plot.x_range), (p.y[k] - y) / span(plot.y_range))
      if (distance < nearest) { nearest = distance; i = p.i[k]; j = p.j[k] }
    })
    """
    MARK = """
    const p = points.data
    const meant = k => i == j ? p.i[k] == i || p.j[k] == i : p.i[k] == Math.min(i, j) && p.j[k] == Math.max(i, j)
    return {x: Array.from(p.x).filter((_, k) => meant(k)), y: Array.from(p.y).filter((_, k) => meant(k))}
    """

    def __init__(self) -> None:
        figure = style.new_figure(
            x_range=Range1d(-1, 1),
            y_range=Range1d(-1, 1),
            x_axis_label="true coupling",
            y_axis_label="inferred coupling",
        )
        self._points = style.empty_source("x", "y", "i", "j", "kind")
        super().__init__(figure, style.empty_source("x", "y"), points=self._points)
        figure.add_layout(
            Slope(gradient=1, y_intercept=0, line_color=style.MISSED, level="underlay")
        )
        colours = linear_cmap(
            "kind", [style.MISSED + "55", style.FOUND + "cc", style.FALSE, style.MISSED], -0.5, 3.5
        )
        points = figure.scatter(
            "x", "y", source=self._points, size=6, fill_color=colours, line_color=None
        )
        figure.scatter(
            "x",
            "y",
            source=self.marks,
            size=14,
            fill_color=None,
            line_color=style.HIGHLIGHT,
            line_width=3,
        )
        self._add_tooltip([points], [("true", "@x{0.000}"), ("inferred", "@y{0.000}")], "@i", "@j")

    def show(self, result: Recovery) -> None:
        result, names = result.pairs(), result.network.names
        if result.true is None:
            raise ValueError("This plot needs the true couplings.")
        others = np.flatnonzero(~result.is_true)
        others = others[np.argsort(np.abs(result.estimates[others]))[-_MAX_NON_EDGES:]]
        drawn = np.concatenate([others, np.flatnonzero(result.is_true)])
        x, y, (i, j) = (
            result.true[drawn],
            result.estimates[drawn],
            result.network.members[drawn, :2].T,
        )
        kinds = np.select([result.found, result.false, result.missed], [1, 2, 3], 0)[drawn]
        both = np.concatenate([x, y, [0]])
        limit = 1.05 * style.round_up(max(np.abs(both).max(), 0.5))
        for axis in (self.figure.x_range, self.figure.y_range):
            axis.update(start=-limit if both.min() < -0.18 * limit else -0.2 * limit, end=limit)
        self._show_names(names)
        style.replace(self._points, x=x, y=y, i=i, j=j, kind=kinds)
