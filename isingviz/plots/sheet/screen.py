"""A sheet in the browser: text that scales with the drawing, tooltips, and zoom."""

from typing import Any

import numpy as np
from bokeh.core.properties import value
from bokeh.models import ColumnDataSource, CustomJS, HoverTool

from isingviz.plots import style
from isingviz.plots.fonts import FAMILIES
from isingviz.plots.javascript import browser_code
from isingviz.plots.sheet.marks import DASH, DASH_GAP, NAME_INK, NOTE_SIZE, Sheet

PIXELS_PER_POINT = 4 / 3  # as in CSS
_MOST_PIXELS_PER_POINT = 1.6  # or the names of a small network would dwarf the page's text
_TOOLBAR_SHARE = 0.07  # of the width, which keeps the zoom buttons off the nodes on a phone too
_DASH_PIXELS = [round(PIXELS_PER_POINT * length) for length in (DASH, DASH_GAP)]
_CSS_FONT = ", ".join([*FAMILIES, "sans-serif"])
_HAS_TIP_AND_IS_ON_TOP = """
export default ({above}, _, {value}) => !!value && above.every(each => each.inspected.is_empty())
"""


def sheet_figure(sheet: Sheet) -> Any:
    """A Bokeh figure that is as wide as its place.

    A page uses it because HoloViews takes some milliseconds for each line and node. Each sheet gets
    a new one, since Bokeh can paint outlines half-updated if the figure's size changes with them.
    """
    width = sheet.width / (1 - _TOOLBAR_SHARE)
    figure = style.new_figure(
        x_range=(sheet.left, sheet.left + width),
        y_range=(sheet.bottom, sheet.top),
        x_axis_type=None,
        y_axis_type=None,
        min_border=0,
        aspect_ratio=width / sheet.height,
        max_width=round(_MOST_PIXELS_PER_POINT * width),
        align="center",
    )
    figure.height = None
    layers = sheet.layers()

    def source(name: str, *columns: str) -> ColumnDataSource:
        return ColumnDataSource({each: _column(layers[name], each) for each in columns}, name=name)

    for name in ("solid", "dashed"):
        lines = source(name, "xs", "ys", "colour", "width", "opacity", "tip")
        figure.multi_line(
            source=lines, line_color="colour", line_width="width", line_alpha="opacity"
        )
    for name in ("symbols", "outlines"):
        shapes = source(name, "xs", "ys", "fill", "outline", "tip")
        figure.patches(source=shapes, fill_color="fill", line_color="outline")
    for name, alignment in (("nodes", "center"), ("labels", "left")):
        texts = source(name, "x", "y", "text")
        figure.text(source=texts, text_align=alignment, text_baseline="middle")
    bring_to_life(figure, sheet.name_size)
    return figure


def bring_to_life(figure: Any, name_size: float) -> None:
    """Finish a figure whose sources are named as a sheet's layers. Empty ones may be absent."""
    renderers = {renderer.data_source.name: renderer for renderer in figure.renderers}
    names = renderers.pop("nodes")
    notes = renderers.pop("labels")
    if "dashed" in renderers:
        renderers["dashed"].glyph.line_dash = _DASH_PIXELS
    names.glyph.update(text_font=value(_CSS_FONT), text_color=NAME_INK, tags=[name_size])
    notes.glyph.update(text_font=value(_CSS_FONT), text_color=style.INK, tags=[NOTE_SIZE])
    style.follow_theme(figure, notes)
    style.add_zoom(figure)
    _add_tooltips(figure, list(renderers.values()))

    glyphs = [names.glyph, notes.glyph]
    scale_text = CustomJS(
        args={"plot": figure, "glyphs": glyphs}, code=browser_code("scale_text.js")
    )
    for size in ("inner_width", "inner_height"):
        figure.js_on_change(size, scale_text)
    for axis in (figure.x_range, figure.y_range):
        axis.js_on_change("start", scale_text)
        axis.js_on_change("end", scale_text)


def _column(marks: list[Any], column: str) -> list[Any]:
    if column in ("xs", "ys"):
        axis = ("xs", "ys").index(column)
        return [mark.points[:, axis].round(1).tolist() for mark in marks]
    values = [getattr(mark, column) for mark in marks]
    return np.multiply(values, PIXELS_PER_POINT).tolist() if column == "width" else values


def _add_tooltips(figure: Any, renderers: list[Any]) -> None:
    """Only the topmost mark under the pointer has one. The legend's marks have none."""
    for place, renderer in reversed(list(enumerate(renderers))):
        renderer.update(hover_glyph=None, selection_glyph=None, nonselection_glyph=None)
        above = [each.data_source for each in renderers[place + 1 :]]
        heading = "variable" if renderer.data_source.name == "outlines" else "coupling"
        hover = HoverTool(
            renderers=[renderer],
            tooltips=[(heading, "@tip")],
            attachment="vertical",
            filters={"@tip": CustomJS(args={"above": above}, code=_HAS_TIP_AND_IS_ON_TOP)},
            line_policy="interp",
            visible=False,
            limit=1,
        )
        figure.add_tools(hover)
