"""Inferred against true couplings."""

import numpy as np
from bokeh.models import Range1d, Slope

from isingviz.core.recovery import Recovery
from isingviz.plots import style
from isingviz.plots.linking import PairPlot
from isingviz.plots.tooltips import SpinTooltips

_MOST_NON_EDGES = 200  # they lie on one vertical line, which the largest of them show well enough

_REJECTED, _FOUND, _FALSE, _MISSED = range(4)  # positions in the palette
_PALETTE = [style.MISSED + "55", style.FOUND + "cc", style.FALSE, style.MISSED]

_SMALLEST_LIMIT = 0.5
_HEADROOM = 1.05
# Axes that need little room below zero get only this share of their length above it.
_SHORT_NEGATIVE_SIDE = 0.2
_FITS_SHORT_SIDE = 0.18


class ScatterPlot(PairPlot):
    """A point for each pair. A perfect estimate lies on the diagonal."""

    hover_script = "hover_scatter.js"

    def __init__(self) -> None:
        figure = style.new_figure(
            x_range=Range1d(-1, 1),
            y_range=Range1d(-1, 1),
            x_axis_label="true coupling",
            y_axis_label="inferred coupling",
        )
        self._points = style.empty_source("x", "y", "i", "j", "kind")
        super().__init__(figure, style.empty_source("x", "y"), points=self._points)
        diagonal = Slope(gradient=1, y_intercept=0, line_color=style.MISSED, level="underlay")
        figure.add_layout(diagonal)
        colours = style.colour_by_kind(_PALETTE)
        dots = figure.scatter(
            "x", "y", source=self._points, size=6, fill_color=colours, line_color=None
        )
        style.add_rings(figure, self.marks, size=14)
        self._tooltips = SpinTooltips(figure)
        values = [("true", "@x{0.000}"), ("inferred", "@y{0.000}")]
        self._tooltips.add(dots, "pair", ["@i", "@j"], rows=values)

    def show(self, result: Recovery) -> None:
        result = result.pairs()
        if result.true is None:
            raise ValueError("This plot needs the true couplings.")
        drawn = _drawing_order(result)
        true = result.true[drawn]
        inferred = result.estimates[drawn]
        i, j = result.network.members[drawn, :2].T
        kinds = np.select(
            [result.found, result.false, result.missed], [_FOUND, _FALSE, _MISSED], _REJECTED
        )
        self._frame(np.concatenate([true, inferred]))
        self._tooltips.set_names(result.network.names)
        style.replace(self._points, x=true, y=inferred, i=i, j=j, kind=kinds[drawn])

    def _frame(self, values: np.ndarray) -> None:
        end = _HEADROOM * style.round_up(np.abs(values).max(initial=_SMALLEST_LIMIT))
        needs_negative_side = values.min(initial=0) < -_FITS_SHORT_SIDE * end
        start = -end if needs_negative_side else -_SHORT_NEGATIVE_SIDE * end
        self.figure.x_range.update(start=start, end=end)
        self.figure.y_range.update(start=start, end=end)


def _drawing_order(result: Recovery) -> np.ndarray:
    """The largest of the pairs that are truly 0, and on top of them every true edge."""
    non_edges = np.flatnonzero(~result.is_true)
    largest = np.argsort(np.abs(result.estimates[non_edges]))[-_MOST_NON_EDGES:]
    return np.concatenate([non_edges[largest], np.flatnonzero(result.is_true)])
