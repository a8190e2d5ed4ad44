"""Intervals from repeated draws, beside the truth."""

from typing import Any

import numpy as np

from isingviz.core.network import Z_95
from isingviz.plots import style

_MOST_DRAWS = 100  # the latest, which fill the plot's width
_Y_REACH = 2.6  # of the axis, each way from the truth, in half-widths of an interval


def interval_plot(estimates: np.ndarray, stderr: np.ndarray, true: float) -> Any:
    """A HoloViews overlay of the latest draws' 95% intervals. Those that miss the truth stand out.

    Args:
        estimates, stderr: one of each for every draw so far.
        true: the value that they estimate.
    """
    import holoviews as hv  # slow to import, and only this figure needs it

    hv.renderer("bokeh")  # loads the backend whose options are set below
    draws = np.arange(1, len(estimates) + 1)[-_MOST_DRAWS:]
    estimates = estimates[-_MOST_DRAWS:]
    half_widths = Z_95 * stderr[-_MOST_DRAWS:]
    covers = np.abs(estimates - true) <= half_widths

    layers = [hv.HLine(true).opts(color=style.INK, line_width=1, backend="bokeh")]
    for rows, colour in ((covers, style.FOUND), (~covers, style.FALSE)):
        x = draws[rows]
        y = estimates[rows]
        ends = (x, y - half_widths[rows], x, y + half_widths[rows])
        bars = hv.Segments(ends, ["draw", "estimate", "x1", "y1"])
        dots = hv.Scatter((x, y), "draw", "estimate")
        layers.append(bars.opts(color=colour, line_width=2, backend="bokeh"))
        layers.append(dots.opts(color=colour, size=4, backend="bokeh"))

    last_draw = int(draws.max(initial=_MOST_DRAWS))
    reach = _Y_REACH * float(half_widths.mean()) if len(draws) else 1.0

    def finish(plot: Any, _: object) -> None:
        figure = style.dress(plot.state)
        figure.output_backend = "canvas"
        figure.x_range.update(start=last_draw - _MOST_DRAWS, end=last_draw + 1)
        figure.y_range.update(start=true - reach, end=true + reach)

    return hv.Overlay(layers).opts(
        xlabel="draw",
        ylabel="estimate",
        responsive=True,
        height=200,
        toolbar=None,
        active_tools=[],
        default_tools=[],
        shared_axes=False,
        hooks=[finish],
        backend="bokeh",
    )
