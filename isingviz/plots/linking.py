"""Hovering over a spin or a pair in one plot marks it in all. It happens in the browser alone."""

from collections.abc import Iterable
from typing import Any, ClassVar

from bokeh.models import ColumnDataSource, CustomJS

from isingviz.plots.javascript import browser_code


class PairPlot:
    """A plot of spins or pairs, which `link_hover` can link to others.

    A subclass names its `hover_script`, a file in javascript/ that defines two functions.
    `pairAt(x, y)` gives the pair [i, j] under the pointer, with i == j for one spin, or null.
    `marksOf(i, j)` gives the data of `marks` for that pair.

    Args:
        marks: the source of the glyphs that show the hovered pair.
        sources: those that the script reads, under the names by which it knows them.
    """

    hover_script: ClassVar[str]

    def __init__(self, figure: Any, marks: ColumnDataSource, **sources: ColumnDataSource) -> None:
        self.figure = figure
        self.marks = marks
        self.sources = sources
        marks.syncable = False  # the server need not hear of each move of the pointer
        for name, source in sources.items():
            source.name = name


def link_hover(plots: Iterable[PairPlot]) -> None:
    """Whatever is hovered in one of these plots is marked in each."""
    plots = list(plots)
    markers = [_callback(plot, "mark_pair.js", marks=plot.marks) for plot in plots]
    for plot in plots:
        finder = _callback(plot, "find_pair.js", markers=markers, plot=plot.figure)
        plot.figure.js_on_event("mousemove", finder)
        plot.figure.js_on_event("mouseleave", finder)


def _callback(plot: PairPlot, script: str, /, **arguments: Any) -> CustomJS:
    return CustomJS(args=plot.sources | arguments, code=browser_code(plot.hover_script, script))
