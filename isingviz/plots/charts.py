"""The parts of a plain HoloViews chart, styled alike for the screen and for print."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from bokeh.models import FixedTicker, PlainText

from isingviz.plots import style
from isingviz.plots.backends import load_backends, styled

Ticks = Sequence[tuple[float, str]]

ROW_PIXELS = 18  # of a chart that has a named row for each thing
_PIXELS_PER_INCH = 110  # at which a row holds a line of 8-point text
_MARGIN_PIXELS = 70  # for an axis and its label
_LEGEND_PIXELS = 34
# While a figure is saved, Bokeh would give each mark of its legend 500 pixels.
_LEGEND_CSS = "svg { width: 20px; height: 20px; }"
_PRINT_GRID = "#e3e5e8"
# Bokeh's name and matplotlib's. Shapes tell series apart without their colours.
_MARKERS = (
    ("circle", "o"),
    ("square", "s"),
    ("triangle", "^"),
    ("diamond", "d"),
    ("inverted_triangle", "v"),
    ("hex", "h"),
    ("star", "*"),
    ("plus", "P"),
)


class Axis(NamedTuple):
    """Without `ticks`, it chooses its own."""

    label: str
    limits: tuple[float, float]
    ticks: Ticks | None = None


def holoviews(*, for_print: bool) -> Any:
    """The library, which is slow to import. `for_print` loads matplotlib's backend too."""
    import holoviews as hv

    if for_print:
        load_backends()
    return hv


def named_rows(names: Sequence[str], headroom: float = 0) -> Axis:
    """An axis with the first name at 0, and the others below it at -1, -2 and so on."""
    ticks = [(-row, name) for row, name in enumerate(names)]
    return Axis("", (0.4 - max(len(names), 1), 0.6 + headroom), ticks)


def dots(element: Any, series: int = 0, tooltips: Sequence[tuple[str, str]] = ()) -> Any:
    """Points in the colour and shape of this series."""
    colour = style.SERIES[series]
    on_screen, in_print = _MARKERS[series % len(_MARKERS)]
    hover = {"hover_tooltips": list(tooltips)} if tooltips else {}
    return styled(
        element,
        bokeh={"color": colour, "marker": on_screen, "size": 7, **hover},
        matplotlib={"color": colour, "marker": in_print, "s": 16},
    )


def lines(element: Any, colour: str, width: float = 1.5, dash: str = "solid") -> Any:
    return styled(
        element,
        bokeh={"color": colour, "line_width": width, "line_dash": dash},
        matplotlib={"color": colour, "linewidth": 0.7 * width, "linestyle": dash},
    )


def words(element: Any, align: str = "left") -> Any:
    return styled(
        element,
        bokeh={"text_color": style.INK, "text_font_size": "12px", "text_align": align},
        matplotlib={"color": "black", "size": 8, "horizontalalignment": align},
    )


def chart(
    layers: list[Any],
    x: Axis,
    y: Axis,
    *,
    pixels: int,
    inches: float,
    has_legend: bool = False,
    x_rotation: int = 0,
) -> Any:
    """The layers within axes that are `pixels` high on the screen, and `inches` wide in print."""
    import holoviews as hv

    def finish_on_screen(plot: Any, _: object) -> None:
        figure = style.dress(plot.state)
        figure.output_backend = "canvas"
        sides = ((figure.xaxis[0], figure.xgrid[0], x), (figure.yaxis[0], figure.ygrid[0], y))
        for drawn, grid, axis in sides:
            if axis.ticks is not None:
                drawn.ticker = grid.ticker = FixedTicker(ticks=[place for place, _ in axis.ticks])
                # Bokeh would read a bare text between dollar signs as mathematics.
                drawn.major_label_overrides = {place: PlainText(text) for place, text in axis.ticks}
        for legend in figure.legend:
            legend.update(background_fill_color=None, border_line_color=None, padding=0, spacing=12)
            legend.update(label_text_color=style.INK, label_text_font_size="11px", margin=4)
            legend.stylesheets = [_LEGEND_CSS]

    def finish_in_print(plot: Any, _: object) -> None:
        axes = plot.handles["axis"]
        for drawn, axis in ((axes.xaxis, x), (axes.yaxis, y)):
            if axis.ticks is not None:
                drawn.set_ticks(
                    [place for place, _ in axis.ticks], [text for _, text in axis.ticks]
                )
        axes.tick_params(labelsize=8, length=2, color=style.MISSED)
        axes.spines[:].set_color(style.MISSED)
        axes.grid(color=_PRINT_GRID, linewidth=0.5)
        axes.set_axisbelow(True)

    shared = {
        "xlabel": x.label,
        "ylabel": y.label,
        "xlim": x.limits,
        "ylim": y.limits,
        "xrotation": x_rotation,
        "show_legend": has_legend,
        "show_grid": True,
        "title": "",
    }
    height = pixels + _MARGIN_PIXELS + _LEGEND_PIXELS * has_legend
    on_screen = {
        "responsive": True,
        "height": height,
        "toolbar": None,
        "active_tools": [],
        "shared_axes": False,
        "legend_position": "top",
        "hooks": [finish_on_screen],
    }
    in_print = {
        "fig_inches": (inches, pixels / _PIXELS_PER_INCH),
        "fig_bounds": (0, 0, 1, 1),
        "aspect": "auto",
        "fontsize": 8,
        "show_frame": False,
        "legend_position": "right",
        "legend_opts": {"frameon": False},
        "hooks": [finish_in_print],
    }
    return styled(hv.Overlay(layers), bokeh=shared | on_screen, matplotlib=shared | in_print)
