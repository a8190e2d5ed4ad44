"""Hovering over a spin or a pair in one plot marks it in all. It happens in the browser alone."""

from collections.abc import Iterable
from typing import Any

from bokeh.models import ColumnDataSource, CustomJS, CustomJSHover, HoverTool

from isingviz.core.names import Names
from isingviz.plots.style import empty_source, replace


class PairPlot:
    """A plot of spins or pairs. Its `marks` show the hovered pair.

    A subclass gives two pieces of JavaScript: `FIND` sets `i` and `j` (equal for one spin) from the pointer's
    `x` and `y`, and `MARK` returns the data of `marks` for them. Both see the sources in `sources`.
    """

    FIND: str
    MARK: str

    def __init__(self, figure: Any, marks: ColumnDataSource, **sources: ColumnDataSource) -> None:
        self.figure, self.marks, self.sources = figure, marks, sources
        self.marks.syncable = False
        for name, source in sources.items():
            source.name = name
        self._names = empty_source("name")

    def _show_names(self, names: Names) -> None:
        replace(self._names, name=[str(name) for name in names])

    def _add_tooltip(
        self, renderers: list[Any], rows: list[tuple[str, str]], *spins: str, **options: Any
    ) -> None:
        """`spins` are the fields that hold spin numbers, to be shown as names. Bokeh escapes them."""
        named = CustomJSHover(
            args={"names": self._names}, code="return names.data.name[Math.round(value)] ?? ''"
        )
        label = "pair" if len(spins) > 1 else "spin"
        tooltips = [(label, " \N{EN DASH} ".join(f"{spin}{{name}}" for spin in spins)), *rows]
        formatters = dict.fromkeys(spins, named)
        self.figure.add_tools(
            HoverTool(
                renderers=renderers,
                tooltips=tooltips,
                formatters=formatters,
                visible=False,
                limit=1,
                **options,
            )
        )


def link_hover(plots: Iterable[PairPlot]) -> None:
    plots = list(plots)
    markers = [
        CustomJS(
            args={"marks": plot.marks, **plot.sources},
            code=f"""
            const {{i, j}} = cb_data
            const none = Object.fromEntries(Object.keys(marks.data).map(column => [column, []]))
            const data = i < 0 ? none : (() => {{ {plot.MARK} }})()
            if (JSON.stringify(data) != JSON.stringify(marks.data)) marks.data = data
            """,
        )
        for plot in plots
    ]
    tell = "for (const marker of markers) marker.execute(cb_obj, {i, j})"
    for plot in plots:
        find = f"const {{x, y}} = cb_obj; let i = -1, j = -1; {plot.FIND}; {tell}"
        plot.figure.js_on_event(
            "mousemove",
            CustomJS(args={"markers": markers, "plot": plot.figure, **plot.sources}, code=find),
        )
        plot.figure.js_on_event(
            "mouseleave", CustomJS(args={"markers": markers}, code=f"const i = -1, j = -1; {tell}")
        )
