"""One visual language. The colours stay apart under colour blindness, on light and on dark."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from bokeh.models import (
    ColumnDataSource,
    CustomJS,
    LinearColorMapper,
    PanTool,
    ResetTool,
    WheelZoomTool,
    ZoomInTool,
    ZoomOutTool,
)
from bokeh.plotting import figure
from bokeh.transform import linear_cmap

from isingviz.core.names import Names, is_unnamed
from isingviz.core.network import Network
from isingviz.plots.javascript import browser_code

# The sign of a value.
POSITIVE = "#c2571a"
NEGATIVE = "#1f6fb2"
NEUTRAL = "#6b7480"

# An estimate beside the truth.
FOUND = "#12897a"
MISSED = "#8a8f98"
FALSE = "#b83bb0"

INK = "#6f7782"  # text and guides
INK_ON_DARK = "#c9ced6"  # for text that the app's theme does not recolour itself
FAINT = "#8a8f9833"  # grids and borders
HIGHLIGHT = "#f2b705"  # what is hovered or chosen

# For curves that have no meaning of their own.
SERIES = [
    FOUND,
    POSITIVE,
    NEGATIVE,
    FALSE,
    "#b8920a",
    NEUTRAL,
    "#4aa3df",
    "#7a4fd0",
    "#d1495b",
    "#5c8a1d",
]

HEIGHT = 250  # of a plot, in pixels, unless it is given another
SEGMENT_ENDS = ("x0", "y0", "x1", "y1")

_COLOUR_OF_SIGN = {1: POSITIVE, -1: NEGATIVE, 0: NEUTRAL}
_MOST_LABELS = 24  # that fit along a plot
_ZOOM_STEP = 0.4
_LIMIT_STEPS = (1, 1.5, 2, 3, 5, 10)  # times a power of ten
_SMALLEST_LIMIT = 1e-3
_SMALLEST_SCALE = 0.01


def new_figure(**options: Any) -> figure:
    """A figure without tools that fills its width. `options` are Bokeh's."""
    defaults = {"height": HEIGHT, "sizing_mode": "stretch_width", "tools": [], "min_border": 4}
    return dress(figure(**defaults | options, toolbar_location=None))


def dress(plot: figure) -> figure:
    """Make a figure transparent, with quiet axes, so that it suits both themes."""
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


def follow_theme(plot: figure, text: Any) -> None:
    """Lighten the glyph of a text renderer while the plot's background is dark."""
    arguments = {"plot": plot, "text": text.glyph, "on_light": INK, "on_dark": INK_ON_DARK}
    recolour = CustomJS(args=arguments, code=browser_code("follow_theme.js"))
    plot.js_on_change("background_fill_color", recolour)


def add_zoom(plot: figure) -> None:
    """Dragging pans. The wheel zooms only with Ctrl, so that the page still scrolls."""
    wheel = WheelZoomTool(modifiers={"ctrl": True}, visible=False)
    plot.add_tools(
        PanTool(visible=False),
        wheel,
        ZoomInTool(factor=_ZOOM_STEP),
        ZoomOutTool(factor=_ZOOM_STEP),
        ResetTool(),
    )
    plot.toolbar_location = "right"
    transparent = ":host { background: none !important; }"
    plot.toolbar.update(logo=None, active_scroll=wheel, stylesheets=[transparent])
    # Only the browser can reset a plot, so `show_whole` tells it through the tags.
    plot.js_on_change("tags", CustomJS(code="cb_obj.reset.emit()"))


def show_whole(plot: figure, subject: Hashable) -> None:
    """Undo the zoom of a plot with `add_zoom`, if it has come to show another subject."""
    plot.tags = [str(hash(subject))]


def add_rings(plot: figure, source: ColumnDataSource, size: int, marker: str = "circle") -> None:
    """Highlight the `x` and `y` of a source with outlines."""
    plot.scatter(
        "x",
        "y",
        source=source,
        marker=marker,
        size=size,
        fill_color=None,
        line_color=HIGHLIGHT,
        line_width=3,
    )


def segments(starts: np.ndarray, ends: np.ndarray) -> dict[str, np.ndarray]:
    """The columns `SEGMENT_ENDS` of lines between these points."""
    return dict(zip(SEGMENT_ENDS, [*starts.T, *ends.T], strict=True))


def signs(network: Network) -> np.ndarray:
    """The sign of each coupling, which is 0 for one that has none."""
    return np.where(network.signed, np.sign(network.strength), 0)


def sign_colours(values: np.ndarray) -> list[str]:
    return [_COLOUR_OF_SIGN.get(sign, NEUTRAL) for sign in np.sign(values).tolist()]


def colour_by_kind(palette: list[str]) -> Any:
    """Colours each glyph by its column `kind`, a position in the palette.

    Numbers travel to the browser more quickly than a text for each glyph would.
    """
    return linear_cmap("kind", palette, low=-0.5, high=len(palette) - 0.5)


def coupling_colours(contrast: float = 1.0) -> LinearColorMapper:
    """Transparent at zero, so that one scale serves both themes.

    A `contrast` under 1 strengthens the colour of small values, which then need finer steps.
    """
    n_steps = 101 if contrast == 1 else 1001
    palette = []
    for value in np.linspace(-1, 1, n_steps):
        colour = POSITIVE if value > 0 else NEGATIVE
        opacity = round(255 * abs(value) ** contrast)
        palette.append(f"{colour}{opacity:02x}")
    return LinearColorMapper(palette=palette, low=-1, high=1)


def empty_source(*columns: str) -> ColumnDataSource:
    return ColumnDataSource({column: [] for column in columns})


def replace(source: ColumnDataSource, **columns: Any) -> None:
    """Send arrays as float32, and only the columns that the browser does not have already.

    Columns may be left out only if the number of rows stays the same.
    """
    data = {name: _compact(column) for name, column in columns.items()}
    old = source.data
    changed = {name: column for name, column in data.items() if not _is_same(column, old[name])}
    if any(len(column) != len(old[name]) for name, column in changed.items()):
        source.data = data
    elif changed:
        source.data.update(changed)


def has_labels(names: Names) -> bool:
    """Whether the spins have names, and few enough to print."""
    return len(names) <= _MOST_LABELS and not is_unnamed(names)


def round_up(value: float) -> float:
    """An axis limit from a coarse ladder, so that axes stay put while a slider moves."""
    power = 10 ** np.floor(np.log10(max(value, _SMALLEST_LIMIT)))
    step = next(step for step in _LIMIT_STEPS if step * power >= value)
    return float(power * step)


def strength_scale(network: Network) -> float:
    """A round strength that no coupling exceeds, to be drawn at full width."""
    return round_up(np.abs(network.strength).max(initial=_SMALLEST_SCALE))


def _compact(column: Any) -> Any:
    return column.astype(np.float32) if isinstance(column, np.ndarray) else column


def _is_same(new: Any, old: Any) -> bool:
    are_numbers = isinstance(new, np.ndarray) and isinstance(old, np.ndarray)
    return np.array_equal(new, old, equal_nan=are_numbers)
