"""A chip in its own layout, with qubits and couplers coloured on one fixed scale."""

from typing import Any

import numpy as np
from bokeh.models import ColorBar, CustomJSHover, HoverTool, LinearColorMapper
from bokeh.palettes import interp_palette
from bokeh.transform import transform

from isingviz.annealer.wiring import Wiring
from isingviz.plots import style

LIMIT = 0.04


class ChipPlot:
    """Dead qubits are crosses, and dead couplers dotted. A map made with `beside` zooms together with that one."""

    def __init__(
        self, quantity: str = "bias", height: int = 440, beside: "ChipPlot | None" = None
    ) -> None:
        ranges = (
            {"x_range": beside.figure.x_range, "y_range": beside.figure.y_range} if beside else {}
        )
        self.figure: Any = style.new_figure(
            x_axis_type=None, y_axis_type=None, height=height, **ranges
        )
        figure = self.figure
        figure.match_aspect = True
        figure.x_range.range_padding = figure.y_range.range_padding = 0.05
        style.add_zoom(figure)
        palette = interp_palette([style.NEGATIVE, "#b9bdc455", style.POSITIVE], 65)
        colours = transform(
            "value",
            LinearColorMapper(palette=palette, low=-LIMIT, high=LIMIT, nan_color=style.FAINT),
        )
        self._qubits = style.empty_source("x", "y", "value", "stderr")
        self._couplers = style.empty_source(
            "x0", "y0", "x1", "y1", "one", "other", "value", "stderr"
        )
        self._dead, self._cut = (
            style.empty_source("x", "y", "label"),
            style.empty_source("x0", "y0", "x1", "y1"),
        )
        self._qubits.name, self._names = "qubits", style.empty_source("name")
        self._lines = figure.segment(
            "x0", "y0", "x1", "y1", source=self._couplers, line_color=colours
        )
        self._points = figure.scatter(
            "x", "y", source=self._qubits, fill_color=colours, line_color=None
        )
        figure.segment(
            "x0",
            "y0",
            "x1",
            "y1",
            source=self._cut,
            line_color=style.FALSE,
            line_dash="dotted",
            line_width=1.5,
        )
        self._crosses = figure.scatter(
            "x", "y", source=self._dead, marker="x", line_color=style.FALSE, line_width=2
        )
        bar = {
            "title_text_font_style": "normal",
            "title_text_color": style.INK,
            "major_label_text_color": style.INK,
        }
        figure.add_layout(
            ColorBar(
                color_mapper=colours.transform,
                height=8,
                padding=2,
                title=quantity,
                background_fill_color=None,
                **bar,
            ),
            "below",
        )
        named = CustomJSHover(
            args={"names": self._names}, code="return names.data.name[Math.round(value)] ?? ''"
        )
        measured = (quantity, "@value{+0.0000} ± @stderr{0.0000}")
        for renderer, tooltips in (
            (self._points, [("qubit", "$index{name}"), measured]),
            (self._lines, [("coupler", "@one{name} \N{EN DASH} @other{name}"), measured]),
            (self._crosses, [("not working", "@label")]),
        ):
            formatters = dict.fromkeys(["$index", "@one", "@other"], named)
            figure.add_tools(
                HoverTool(
                    renderers=[renderer],
                    tooltips=tooltips,
                    formatters=formatters,
                    visible=False,
                    limit=1,
                    line_policy="interp",
                )
            )
        self._wiring: Wiring | None = None

    def show(self, wiring: Wiring, values: np.ndarray, stderr: np.ndarray) -> None:
        """Vectors of `wiring`; what is NaN is faint. The same chip is sent only its new values."""
        fields, couplers = (
            {"value": values[part], "stderr": stderr[part]} for part in wiring.kinds.values()
        )
        if self._wiring is not None and (
            wiring is self._wiring or wiring.terms == self._wiring.terms
        ):
            style.replace(self._qubits, **fields)
            style.replace(self._couplers, **couplers)
            return
        self._wiring, drawing = wiring, wiring.drawing
        (x, y), (one, other), (dead_x, dead_y) = (
            drawing.qubits.T,
            wiring.pairs.T,
            drawing.dead_qubits.T,
        )
        style.replace(self._names, name=[str(qubit) for qubit in wiring.qubits])
        style.replace(self._qubits, x=x, y=y, **fields)
        style.replace(
            self._couplers,
            x0=x[one],
            y0=y[one],
            x1=x[other],
            y1=y[other],
            one=one,
            other=other,
            **couplers,
        )
        style.replace(
            self._dead, x=dead_x, y=dead_y, label=[str(label) for label in drawing.dead_labels]
        )
        style.replace(
            self._cut,
            **dict(
                zip(("x0", "y0", "x1", "y1"), drawing.dead_couplers.reshape(-1, 4).T, strict=True)
            ),
        )
        size = float(np.clip(150 / np.sqrt(wiring.n_qubits), 2.5, 14))
        self._points.glyph.size, self._crosses.glyph.size = size, max(size, 7)
        self._lines.glyph.line_width = float(np.clip(60 / np.sqrt(len(wiring.pairs) + 1), 0.25, 3))
