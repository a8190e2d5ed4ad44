"""One visual language. The colours stay apart under colour blindness, on light and on dark."""

from typing import Any

import numpy as np
from bokeh.models import (
    ColumnDataSource,
    LinearColorMapper,
    PanTool,
    ResetTool,
    WheelZoomTool,
    ZoomInTool,
    ZoomOutTool,
)
from bokeh.plotting import figure

from isingviz.core.names import Names

POSITIVE, NEGATIVE = "#c2571a", "#1f6fb2"
FOUND, MISSED, FALSE = "#12897a", "#8a8f98", "#b83bb0"
INK, FAINT, HIGHLIGHT = "#6f7782", "#8a8f9833", "#f2b705"
HEIGHT = 250
SERIES = [
    FOUND,
    POSITIVE,
    NEGATIVE,
    FALSE,
    "#b8920a",
    "#6b7480",
    "#4aa3df",
    "#7a4fd0",
    "#d1495b",
    "#5c8a1d",
]


def new_figure(**options: Any) -> figure:
    defaults = {"height": HEIGHT, "sizing_mode": "stretch_width", "tools": [], "min_border": 4}
    return dress(figure(**defaults | options, toolbar_location=None))


def add_zoom(plot: figure) -> None:
    """Dragging pans. The wheel zooms only with Ctrl, so that the page still scrolls."""
    wheel = WheelZoomTool(modifiers={"ctrl": True}, visible=False)
    plot.add_tools(
        PanTool(visible=False), wheel, ZoomInTool(factor=0.4), ZoomOutTool(factor=0.4), ResetTool()
    )
    plot.update(toolbar_location="right", toolbar_inner=True)
    plot.toolbar.update(
        logo=None, active_scroll=wheel, stylesheets=[":host { background: none !important; }"]
    )


def dress(plot: figure) -> figure:
    plot.update(background_fill_color=None, border_fill_color=None, outline_line_color=None)
    for grid in plot.grid:
        grid.grid_line_color = FAINT
    for axis in plot.axis:
        axis.update(
            axis_line_color=MISSED,
            major_tick_line_color=MISSED,
            minor_tick_line_color=None,
            major_tick_in=0,
            axis_label_text_font_style="normal",
            axis_label_text_font_size="12px",
            axis_label_text_color=INK,
            major_label_text_color=INK,
            major_label_text_font_size="11px",
        )
    return plot


def coupling_colours(contrast: float = 1.0) -> LinearColorMapper:
    """Transparent at zero, so that one scale serves both themes."""
    values = np.linspace(-1, 1, 101 if contrast == 1 else 1001)
    palette = [
        f"{POSITIVE if value > 0 else NEGATIVE}{round(255 * abs(value) ** contrast):02x}"
        for value in values
    ]
    return LinearColorMapper(palette=palette, low=-1, high=1)


def empty_source(*columns: str) -> ColumnDataSource:
    return ColumnDataSource({column: [] for column in columns})


def replace(source: ColumnDataSource, **columns: Any) -> None:
    """Send arrays as float32, and only the columns that the browser does not have already."""
    data = {
        name: column.astype(np.float32) if isinstance(column, np.ndarray) else column
        for name, column in columns.items()
    }
    changed = {
        name: column for name, column in data.items() if not _same(column, source.data[name])
    }
    if any(len(column) != len(source.data[name]) for name, column in changed.items()):
        source.data = data
    elif changed:
        source.data.update(changed)


def _same(new: Any, old: Any) -> bool:
    return np.array_equal(
        new, old, equal_nan=isinstance(new, np.ndarray) and isinstance(old, np.ndarray)
    )


def has_labels(names: Names) -> bool:
    """Whether the spins have names, and few enough to print."""
    return len(names) <= 24 and names != tuple(range(len(names)))


def round_up(value: float) -> float:
    """An axis limit from a coarse ladder, so that axes stay put while a slider moves."""
    power = 10 ** np.floor(np.log10(max(value, 1e-3)))
    return float(power * next(step for step in (1, 1.5, 2, 3, 5, 10) if step * power >= value))
