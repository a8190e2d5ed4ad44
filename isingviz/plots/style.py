"""One visual language. The colours stay apart under colour blindness, on light and on dark."""

from typing import Any

import numpy as np
from bokeh.models import ColumnDataSource, LinearColorMapper, SaveTool
from bokeh.palettes import interp_palette
from bokeh.plotting import figure

from isingviz.core.names import Names

POSITIVE, NEGATIVE = "#c2571a", "#1f6fb2"
FOUND, MISSED, FALSE = "#12897a", "#8a8f98", "#b83bb0"
INK, FAINT, HIGHLIGHT = "#6f7782", "#8a8f9833", "#f2b705"
HEIGHT = 250
# Transparent at zero, so that one scale serves both themes.
DIVERGING = [
    *interp_palette([NEGATIVE + "ff", NEGATIVE + "00"], 50),
    "#00000000",
    *interp_palette([POSITIVE + "00", POSITIVE + "ff"], 50),
]


def new_figure(**options: Any) -> figure:
    plot = figure(
        **{"height": HEIGHT, "sizing_mode": "stretch_width", "tools": [SaveTool()], "min_border": 4, **options},
        toolbar_location=None, background_fill_color=None, border_fill_color=None,
        outline_line_color=None,
    )  # fmt: skip
    for grid in plot.grid:
        grid.grid_line_color = FAINT
    for axis in plot.axis:
        axis.update(
            axis_line_color=MISSED, major_tick_line_color=MISSED, minor_tick_line_color=None, major_tick_in=0,
            axis_label_text_font_style="normal", axis_label_text_font_size="12px", axis_label_text_color=INK,
            major_label_text_color=INK, major_label_text_font_size="11px",
        )  # fmt: skip
    return plot


def coupling_colours() -> LinearColorMapper:
    return LinearColorMapper(palette=DIVERGING, low=-1, high=1)


def empty_source(*columns: str) -> ColumnDataSource:
    return ColumnDataSource({column: [] for column in columns})


def replace(source: ColumnDataSource, **columns: Any) -> None:
    """Send arrays as float32, and nothing at all if the browser has these data already."""
    data = {
        name: column.astype(np.float32) if isinstance(column, np.ndarray) else column
        for name, column in columns.items()
    }
    if any(not np.array_equal(column, source.data[name]) for name, column in data.items()):
        source.data = data


def has_labels(names: Names) -> bool:
    """Whether the spins have names, and few enough to print."""
    return len(names) <= 24 and names != tuple(range(len(names)))


def round_up(value: float) -> float:
    """An axis limit from a coarse ladder, so that axes stay put while a slider moves."""
    power = 10 ** np.floor(np.log10(max(value, 1e-3)))
    return float(power * next(step for step in (1, 1.5, 2, 3, 5, 10) if step * power >= value))
