"""A sheet as a HoloViews overlay, whose axes are in points."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import holoviews as hv

from isingviz.plots import style
from isingviz.plots.backends import styled
from isingviz.plots.sheet.marks import DASH, DASH_GAP, NAME_INK, NOTE_SIZE, Line, Shape, Sheet, Text
from isingviz.plots.sheet.screen import PIXELS_PER_POINT, bring_to_life

_NOTE_INK = "#30363d"
_OUTLINE_WIDTH = 0.7


def overlay_of(sheet: Sheet) -> Any:
    """Bokeh shows it, and matplotlib draws it, at its size in print."""
    painters: dict[str, Callable[[Any], Any]] = {
        "solid": partial(_lines, is_dashed=False),
        "dashed": partial(_lines, is_dashed=True),
        "symbols": _shapes,
        "outlines": _shapes,
        "nodes": partial(_texts, size=sheet.name_size, ink=NAME_INK, alignment="center"),
        "labels": partial(_texts, size=NOTE_SIZE, ink=_NOTE_INK, alignment="left"),
    }
    drawn = [
        painters[name](marks).opts(hooks=[partial(_name_source, name)], backend="bokeh")
        for name, marks in sheet.layers().items()
        if marks
    ]
    common = {
        "xlim": (sheet.left, sheet.right),
        "ylim": (sheet.bottom, sheet.top),
        "xaxis": None,
        "yaxis": None,
        "show_legend": False,
        "show_frame": False,
    }
    on_screen = {
        "frame_width": round(PIXELS_PER_POINT * sheet.width),
        "frame_height": round(PIXELS_PER_POINT * sheet.height),
        "border": 0,
        "shared_axes": False,
        "hooks": [partial(_finish_on_screen, sheet.name_size)],
    }
    in_print = {
        "fig_inches": (sheet.width / 72, sheet.height / 72),
        "fig_bounds": (0, 0, 1, 1),
        "aspect": "equal",
        "hooks": [_finish_in_print],
    }
    return styled(hv.Overlay(drawn), bokeh=common | on_screen, matplotlib=common | in_print)


def _lines(lines: Sequence[Line], *, is_dashed: bool) -> Any:
    paths = [
        {
            ("x", "y"): line.points,
            "colour": line.colour,
            "width": line.width,
            "opacity": line.opacity,
            "tip": line.tip,
        }
        for line in lines
    ]
    return styled(
        hv.Contours(paths, vdims=["colour", "width", "opacity", "tip"]),
        bokeh={
            "color": "colour",
            "line_width": PIXELS_PER_POINT * hv.dim("width"),
            "line_alpha": "opacity",
            "tools": ["hover"],
        },
        matplotlib={
            "color": "colour",
            "linewidth": "width",
            "hooks": [partial(_apply_strokes, is_dashed)],
        },
    )


def _apply_strokes(is_dashed: bool, plot: Any, lines: Any) -> None:
    """HoloViews gives matplotlib only one opacity and one dash for a whole layer."""
    artist = plot.handles["artist"]
    artist.set_alpha(lines.dimension_values("opacity", expanded=False))
    if is_dashed:
        # matplotlib measures dashes in widths of the line, so a short wide one would look solid.
        widths = lines.dimension_values("width", expanded=False)
        artist.set_linestyle([(0, (DASH / width, DASH_GAP / width)) for width in widths])


def _shapes(shapes: Sequence[Shape]) -> Any:
    paths = [
        {("x", "y"): shape.points, "fill": shape.fill, "outline": shape.outline, "tip": shape.tip}
        for shape in shapes
    ]
    return styled(
        hv.Polygons(paths, vdims=["fill", "outline", "tip"]),
        bokeh={"fill_color": "fill", "line_color": "outline", "tools": ["hover"]},
        matplotlib={
            "color": "white",
            "edgecolor": "outline",
            "linewidth": _OUTLINE_WIDTH,
            "hooks": [_apply_fills],
        },
    )


def _apply_fills(plot: Any, shapes: Any) -> None:
    """HoloViews would paint shapes that share one fill in a colour of its own."""
    plot.handles["artist"].set_facecolor(shapes.dimension_values("fill", expanded=False))


def _texts(texts: Sequence[Text], *, size: float, ink: str, alignment: str) -> Any:
    return styled(
        hv.Labels([tuple(text) for text in texts], ["x", "y"], "text"),
        bokeh={
            "text_font_size": f"{PIXELS_PER_POINT * size:.2f}px",
            "text_color": ink,
            "text_align": alignment,
            "text_baseline": "middle",
        },
        matplotlib={
            "size": size,
            "color": ink,
            "horizontalalignment": alignment,
            "verticalalignment": "center_baseline",
        },
    )


def _name_source(name: str, plot: Any, _: object) -> None:
    plot.handles["source"].name = name


def _finish_on_screen(name_size: float, plot: Any, _: object) -> None:
    figure = style.dress(plot.state)
    figure.grid.visible = False
    figure.update(output_backend="canvas", tools=[])
    bring_to_life(figure, name_size)
    figure.toolbar_inner = False  # where it covers no node


def _finish_in_print(plot: Any, _: object) -> None:
    from isingviz.plots.sheet.scaled_text import ScaledText  # only this backend needs it

    axes = plot.handles["axis"]
    axes.add_artist(ScaledText(axes.texts))
