"""A sheet as a HoloViews overlay, whose axes are in points."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import holoviews as hv
from bokeh.core.properties import value
from bokeh.models import CustomJS, HoverTool

from isingviz.plots import style
from isingviz.plots.backends import styled
from isingviz.plots.fonts import FAMILIES
from isingviz.plots.javascript import browser_code
from isingviz.plots.sheet.marks import NOTE_SIZE, Line, Shape, Sheet, Text

_NAME_INK = "#14181d"
_NOTE_INK = "#30363d"  # in print; on a screen the notes follow the theme
_OUTLINE_WIDTH = 0.7
_PIXELS_PER_POINT = 4 / 3  # as in CSS
_DASH_PIXELS = [6, 4]
_DASH_WIDTHS = (2.6, 1.5)  # matplotlib measures dashes and gaps in widths of the line
_CSS_FONT = ", ".join([*FAMILIES, "sans-serif"])


def overlay_of(sheet: Sheet) -> Any:
    """Bokeh shows it, and matplotlib draws it, at its size in print."""
    layers = {
        "solid": _lines([line for line in sheet.lines if not line.is_dashed], is_dashed=False),
        "dashed": _lines([line for line in sheet.lines if line.is_dashed], is_dashed=True),
        "symbols": _shapes(sheet.symbols),
        "outlines": _shapes(sheet.nodes),
        "nodes": _texts(sheet.names, sheet.name_size, _NAME_INK, "center"),
        "labels": _texts(sheet.notes, NOTE_SIZE, _NOTE_INK, "left"),
    }
    drawn = [
        layer.opts(hooks=[partial(_name_source, name)], backend="bokeh")
        for name, layer in layers.items()
        if len(layer)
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
        "frame_width": round(_PIXELS_PER_POINT * sheet.width),
        "frame_height": round(_PIXELS_PER_POINT * sheet.height),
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
            "line_width": _PIXELS_PER_POINT * hv.dim("width"),
            "line_alpha": "opacity",
            "line_dash": _DASH_PIXELS if is_dashed else "solid",
            "tools": ["hover"],
        },
        matplotlib={
            "color": "colour",
            "linewidth": "width",
            "linestyle": (0, _DASH_WIDTHS) if is_dashed else "solid",
            "hooks": [_apply_opacity],
        },
    )


def _apply_opacity(plot: Any, lines: Any) -> None:
    """HoloViews gives matplotlib only one opacity for a whole layer."""
    plot.handles["artist"].set_alpha(lines.dimension_values("opacity", expanded=False))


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


def _texts(texts: Sequence[Text], size: float, ink: str, alignment: str) -> Any:
    return styled(
        hv.Labels([tuple(text) for text in texts], ["x", "y"], "text"),
        bokeh={
            "text_font_size": f"{_PIXELS_PER_POINT * size:.2f}px",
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
    figure.output_backend = "canvas"
    figure.tools = []
    renderers = {renderer.data_source.name: renderer for renderer in figure.renderers}
    names = renderers.pop("nodes")
    notes = renderers.pop("labels")
    for renderer in figure.renderers:
        renderer.update(hover_glyph=None, selection_glyph=None, nonselection_glyph=None)
    for texts in (names, notes):
        texts.glyph.text_font = value(_CSS_FONT)
    notes.glyph.text_color = style.INK
    style.follow_theme(figure, notes)
    style.add_zoom(figure)
    _add_tooltips(figure, renderers)

    scale_text = CustomJS(
        args={
            "plot": figure,
            "glyphs": [names.glyph, notes.glyph],
            "sizes": [name_size, NOTE_SIZE],
        },
        code=browser_code("scale_text.js"),
    )
    figure.js_on_change("inner_width", scale_text)
    figure.js_on_change("inner_height", scale_text)
    figure.y_range.js_on_change("end", scale_text)
    figure.js_on_event("rangesupdate", scale_text)


def _add_tooltips(figure: Any, renderers: dict[str, Any]) -> None:
    """Only the topmost mark under the pointer has one. The legend's marks have none."""
    above: list[Any] = []
    for renderer in reversed(renderers.values()):
        is_on_top = CustomJS(args={"above": list(above)}, code=_HAS_TIP_AND_IS_ON_TOP)
        hover = HoverTool(
            renderers=[renderer],
            tooltips="@tip",
            filters={"@tip": is_on_top},
            line_policy="interp",
            visible=False,
            limit=1,
        )
        figure.add_tools(hover)
        above.append(renderer.data_source)


_HAS_TIP_AND_IS_ON_TOP = """
export default ({above}, _, {value}) => !!value && above.every(each => each.inspected.is_empty())
"""


def _finish_in_print(plot: Any, _: object) -> None:
    from isingviz.plots.sheet.scaled_text import ScaledText  # only this backend needs it

    axes = plot.handles["axis"]
    axes.add_artist(ScaledText(axes.texts))
