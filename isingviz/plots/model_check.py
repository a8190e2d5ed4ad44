"""The statistics of a model check, in the data and in the model."""

from typing import Any

import numpy as np
import pandas as pd
from bokeh.models import FixedTicker

from isingviz.plots import style
from isingviz.plots.backends import dress_chart, styled
from isingviz.plots.curves import BAR_STDERRS
from isingviz.validation.statistics import ACTIVE_COUNT

CHECK_TITLES = {
    "means": "Means",
    "pairs": "Pair correlations",
    "triples": "Triple correlations",
    ACTIVE_COUNT: "Active variables",
}
_MOST_WITH_BARS = 60  # points; more bars would hide each other
_POWERS_OF_TEN = [10.0**power for power in range(-12, 2)]  # as far down as a share is drawn
_MARGIN = 0.06  # of an axis's length
_LEAST_MARGIN = 1e-3  # gives an axis a length when all its values are equal
_SHARE_MARGIN = 1.5  # the factor by which the axis of shares goes beyond its powers of ten
_SIDE_INCHES = 2.0
_TOOLTIPS = [("point", "@label"), ("data", "@data{0.000[000]}"), ("model", "@model{0.000[000]}")]


def check_overlay(rows: pd.DataFrame, title: str = "") -> Any:
    """The data as points and the model as a line, for one kind in the table of a `ModelCheck`.

    Points that are off are squares of another colour.
    """
    import holoviews as hv

    reach = BAR_STDERRS * rows.stderr if len(rows) <= _MOST_WITH_BARS else 0.0
    points = rows.assign(low=rows.data - reach, high=rows.data + reach)
    is_of_counts = (rows.kind == ACTIVE_COUNT).any()
    points, line, axes = _shares(points) if is_of_counts else _agreement(points)

    layers = [
        styled(
            hv.Curve(line, "x", "data"),
            bokeh={"color": style.INK, "line_width": 1.5},
            matplotlib={"color": style.INK, "linewidth": 0.8},
        ),
        *_points(points[~points.off], style.FOUND, is_square=False),
        *_points(points[points.off], style.FALSE, is_square=True),
    ]
    common = axes | {"title": title, "show_legend": False}
    on_screen = {
        "width": 300,
        "height": 210,
        "show_grid": True,
        "shared_axes": False,
        "hooks": [dress_chart, _thin_ticks],
    }
    in_print = {"fig_inches": _SIDE_INCHES, "fig_bounds": (0, 0, 1, 1), "aspect": "auto"}
    return styled(hv.Overlay(layers), bokeh=common | on_screen, matplotlib=common | in_print)


def _agreement(points: pd.DataFrame) -> tuple[pd.DataFrame, Any, dict[str, Any]]:
    """The data against the model, the diagonal on which they would agree, and the axes."""
    drawn = points[["model", "low", "high"]].to_numpy().ravel() if len(points) else np.zeros(1)
    margin = max(_MARGIN * np.ptp(drawn), _LEAST_MARGIN)
    ends = (drawn.min() - margin, drawn.max() + margin)
    axes = {"xlabel": "model", "ylabel": "data", "xlim": ends, "ylim": ends}
    return points.assign(x=points.model), (ends, ends), axes


def _shares(points: pd.DataFrame) -> tuple[pd.DataFrame, Any, dict[str, Any]]:
    """The share of rows that have each number of variables at +1, the model's, and the axes."""
    points = points.assign(x=points.label.astype(float))
    line = (points.x, points.model.where(points.model > 0))
    seen = points[points.data > 0]  # a logarithmic axis has no place for the others
    bottom = 10 ** np.floor(np.log10(seen.data.min())) / _SHARE_MARGIN
    axes = {
        "xlabel": "variables at +1",
        "ylabel": "share of rows",
        "logy": True,
        "xlim": (-0.5, points.x.max() + 0.5),
        "ylim": (bottom, _SHARE_MARGIN),
    }
    return seen.assign(low=seen.low.clip(lower=bottom)), line, axes


def _points(points: pd.DataFrame, colour: str, *, is_square: bool) -> list[Any]:
    """The layers of these points and of their error bars."""
    import holoviews as hv

    if points.empty:
        return []
    barred = points[points.low < points.high]
    bars = styled(
        hv.Segments((barred.x, barred.low, barred.x, barred.high), ["x", "data", "x1", "high"]),
        bokeh={"color": colour},
        matplotlib={"color": colour, "linewidth": 0.7},
    )
    dots = styled(
        hv.Points(points, ["x", "data"], ["model", "label"]),
        bokeh={
            "color": colour,
            "marker": "square" if is_square else "circle",
            "size": 6,
            "hover_tooltips": _TOOLTIPS,
        },
        matplotlib={"color": colour, "marker": "s" if is_square else "o", "s": 9},
    )
    return [bars, dots]


def _thin_ticks(plot: Any, _: object) -> None:
    figure = plot.state
    figure.xaxis.ticker.desired_num_ticks = 4
    if plot.logy:
        # Over two decades or fewer Bokeh ticks at equal steps, which crowd at the top of the axis.
        ticker = FixedTicker(ticks=_POWERS_OF_TEN)
        figure.yaxis.ticker = ticker
        figure.ygrid.ticker = ticker
