"""The strongest couplings, each with its interval."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from bokeh.models import CustomJSTickFormatter, FixedTicker

from isingviz.core.abbreviations import short_names
from isingviz.core.network import Network
from isingviz.core.variable import renamed
from isingviz.plots import style
from isingviz.plots.backends import dress_chart, styled
from isingviz.plots.look import Labels

MAX_PLOTTED_COUPLINGS = 30  # whose labels fit a screen's height
_X_LABEL = "coupling, in ±1 coding"
_X_MARGIN = 0.07  # of the axis's length
_FEWEST_ROWS = 4  # that the figure has room for
_ROW_PIXELS = (30, 14)  # for the fewest rows and for the most
_AXIS_PIXELS = 50
_ROW_INCHES = 0.16
_WIDTH_INCHES = 2.4  # with the labels, about a journal's column
_TOOLTIPS = [
    ("variables", "@variables"),
    ("coupling", "@coupling{0.000} (@low{0.000} to @high{0.000})"),
]


def edges_overlay(couplings: Network, table: pd.DataFrame, labels: Labels | None = None) -> Any:
    """The strongest is on top, and the dot of a doubtful one is hollow.

    `table` is an edge table, and `couplings` are its rows, as in an `Analysis`.
    """
    import holoviews as hv

    table = table[:MAX_PLOTTED_COUPLINGS]
    couplings = couplings.take(np.arange(len(table)))
    low, high = _interval(table)
    colours = style.sign_colours(style.signs(couplings))
    data = {
        "coupling": couplings.strength,
        "rank": np.arange(len(table)),
        "low": low,
        "high": high,
        "colour": np.array(colours, str),
        "fill": np.where(couplings.reliable, np.array(colours, str), "#ffffff"),
        "solidity": couplings.reliable.astype(float),
        "variables": np.array(couplings.labels, object),
    }
    ends = (low, data["rank"], high, data["rank"], data["colour"])
    layers = [
        styled(
            hv.VLine(0),
            bokeh={"color": style.INK, "line_width": 1},
            matplotlib={"color": style.INK, "linewidth": 0.6},
        ),
        styled(
            hv.Segments(ends, ["coupling", "rank", "high", "same_rank"], "colour"),
            bokeh={"color": "colour", "line_width": 2},
            matplotlib={"color": "colour", "linewidth": 1.2},
        ),
        styled(
            hv.Points(data, ["coupling", "rank"], list(data)[2:]),
            bokeh={
                "color": "colour",
                "fill_alpha": "solidity",
                "size": 8,
                "hover_tooltips": _TOOLTIPS,
            },
            matplotlib={"color": "fill", "edgecolors": "colour", "s": 18, "linewidth": 0.9},
        ),
    ]
    short = short_names(couplings.names, labels).labels.values()
    row_labels = replace(couplings, variables=renamed(couplings.variables, short)).labels
    return _framed(hv.Overlay(layers), row_labels, np.concatenate([low, high, data["coupling"]]))


def _framed(overlay: Any, row_labels: list[str], values: np.ndarray) -> Any:
    shown = np.append(values[np.isfinite(values)], 0)
    margin = _X_MARGIN * np.ptp(shown) or 1
    n_rows = max(len(row_labels), _FEWEST_ROWS)
    row_pixels = np.interp(n_rows, (_FEWEST_ROWS, MAX_PLOTTED_COUPLINGS), _ROW_PIXELS)
    common = {
        "xlabel": _X_LABEL,
        "ylabel": "",
        "xlim": (shown.min() - margin, shown.max() + margin),
        "ylim": (-0.7, n_rows - 0.3),
        "invert_yaxis": True,
        "show_legend": False,
    }
    on_screen = {
        "width": 480,
        "height": round(_AXIS_PIXELS + n_rows * row_pixels),
        "show_grid": True,
        "shared_axes": False,
        "hooks": [dress_chart, partial(_name_rows_on_screen, row_labels)],
    }
    in_print = {
        "fig_inches": (_WIDTH_INCHES, n_rows * _ROW_INCHES),
        "fig_bounds": (0, 0, 1, 1),
        "aspect": "auto",
        "hooks": [partial(_name_rows_in_print, row_labels)],
    }
    return styled(overlay, bokeh=common | on_screen, matplotlib=common | in_print)


def _name_rows_on_screen(labels: list[str], plot: Any, _: object) -> None:
    """Through a formatter, since Bokeh would read mathematics into the labels of fixed ticks."""
    plot.state.ygrid.visible = False
    plot.state.yaxis.update(
        ticker=FixedTicker(ticks=list(range(len(labels)))),
        formatter=CustomJSTickFormatter(args={"labels": labels}, code="return labels[tick]"),
        major_tick_line_color=None,
    )


def _name_rows_in_print(labels: list[str], plot: Any, _: object) -> None:
    axes = plot.handles["axis"]
    axes.set_yticks(range(len(labels)), labels, parse_math=False)
    axes.tick_params(axis="y", length=0)


def _interval(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The method's own interval, or else the bootstrap's, or else one of no length."""
    for low, high in (("low", "high"), ("boot_low", "boot_high")):
        if low in table:
            return table[low].to_numpy(float), table[high].to_numpy(float)
    return table.coupling.to_numpy(float), table.coupling.to_numpy(float)
