"""Intervals from repeated draws, beside the truth."""

from typing import Any

import numpy as np

from isingviz.plots import style

MAX_DRAWN = 100


def interval_plot(estimates: np.ndarray, stderr: np.ndarray, true: float) -> Any:
    """A HoloViews overlay of the latest draws' 95% intervals, with those that miss the truth marked."""
    import holoviews as hv  # slow to import, and only this figure needs it

    hv.renderer("bokeh")
    draws = np.arange(1, len(estimates) + 1)[-MAX_DRAWN:]
    estimates, reach = estimates[-MAX_DRAWN:], 1.96 * stderr[-MAX_DRAWN:]
    holds = np.abs(estimates - true) <= reach
    layers = [hv.HLine(true).opts(color=style.INK, line_width=1, backend="bokeh")]
    for rows, colour in ((holds, style.FOUND), (~holds, style.FALSE)):
        x, y = draws[rows], estimates[rows]
        bars = hv.Segments(
            (x, y - reach[rows], x, y + reach[rows]), ["draw", "estimate", "x1", "y1"]
        )
        layers.append(bars.opts(color=colour, line_width=2, backend="bokeh"))
        layers.append(
            hv.Scatter((x, y), "draw", "estimate").opts(color=colour, size=4, backend="bokeh")
        )
    end, half = int(draws.max(initial=MAX_DRAWN)), 2.6 * float(reach.mean()) if len(reach) else 1.0

    def finish(plot: Any, _: object) -> None:
        style.dress(plot.state).output_backend = "canvas"
        plot.state.x_range.update(start=end - MAX_DRAWN, end=end + 1)
        plot.state.y_range.update(start=true - half, end=true + half)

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
