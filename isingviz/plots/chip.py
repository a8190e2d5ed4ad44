"""A chip in its own layout, with qubits and couplers coloured on one fixed scale."""

from typing import TYPE_CHECKING, Any

import numpy as np
from bokeh.models import BasicTicker, ColorBar, HoverTool, LinearColorMapper
from bokeh.palettes import interp_palette
from bokeh.transform import transform

from isingviz.plots import style
from isingviz.plots.tooltips import SpinTooltips

if TYPE_CHECKING:  # the annealer's libraries are slow to import, and no other plot needs them
    from isingviz.annealer.wiring import Wiring

_FULL_COLOUR = 0.04  # the size of a value that gets it; fixed, so that maps can be compared
_ZERO_COLOUR = "#b9bdc455"
_SMALLEST_CROSS = 7  # pixels


class ChipPlot:
    """Dead qubits are crosses, and dead couplers dotted.

    Args:
        quantity: what the colour bar and the tooltips call the values.
        height: in pixels.
        beside: another map, with which this one pans and zooms.
    """

    def __init__(
        self, quantity: str = "bias", height: int = 440, beside: "ChipPlot | None" = None
    ) -> None:
        ranges = {}
        if beside is not None:
            ranges = {"x_range": beside.figure.x_range, "y_range": beside.figure.y_range}
        figure = style.new_figure(x_axis_type=None, y_axis_type=None, height=height, **ranges)
        figure.match_aspect = True
        figure.x_range.range_padding = 0.05
        figure.y_range.range_padding = 0.05
        style.add_zoom(figure)
        self.figure: Any = figure
        self._wiring: Wiring | None = None
        self._add_working(quantity)
        self._add_dead()

    def show(self, wiring: "Wiring", values: np.ndarray, stderr: np.ndarray) -> None:
        """Vectors of `wiring`; what is NaN is faint. The same chip is sent only its new values."""
        fields, couplers = wiring.kinds.values()
        qubit_columns = {"value": values[fields], "stderr": stderr[fields]}
        coupler_columns = {"value": values[couplers], "stderr": stderr[couplers]}
        if not self._is_drawn(wiring):
            self._wiring = wiring
            places = wiring.drawing.qubits
            one, other = wiring.pairs.T
            qubit_columns |= {"x": places[:, 0], "y": places[:, 1]}
            coupler_columns |= style.segments(places[one], places[other])
            coupler_columns |= {"one": one, "other": other}
            self._tooltips.set_names(wiring.qubits)
            self._show_dead(wiring)
            self._fit_glyphs(wiring)
            style.show_whole(self.figure, places.tobytes())
        style.replace(self._qubits, **qubit_columns)
        style.replace(self._couplers, **coupler_columns)

    def _add_working(self, quantity: str) -> None:
        mapper = LinearColorMapper(
            palette=interp_palette([style.NEGATIVE, _ZERO_COLOUR, style.POSITIVE], 65),
            low=-_FULL_COLOUR,
            high=_FULL_COLOUR,
            nan_color=style.FAINT,
        )
        colours = transform("value", mapper)
        self._couplers = style.empty_source(*style.SEGMENT_ENDS, "one", "other", "value", "stderr")
        self._lines = self.figure.segment(
            *style.SEGMENT_ENDS, source=self._couplers, line_color=colours
        )
        self._qubits = style.empty_source("x", "y", "value", "stderr")
        self._qubits.name = "qubits"
        self._dots = self.figure.scatter(
            "x", "y", source=self._qubits, fill_color=colours, line_color=None
        )
        self.figure.add_layout(_colour_bar(mapper, quantity), "below")

        measured = [(quantity, "@value{+0.0000} ± @stderr{0.0000}")]
        self._tooltips = SpinTooltips(self.figure)
        self._tooltips.add(self._dots, "qubit", ["$index"], rows=measured)
        self._tooltips.add(
            self._lines,
            "coupler",
            ["@one", "@other"],
            rows=measured,
            line_policy="interp",
            yields_to=self._dots,
        )

    def _add_dead(self) -> None:
        self._dead_couplers = style.empty_source(*style.SEGMENT_ENDS)
        self.figure.segment(
            *style.SEGMENT_ENDS,
            source=self._dead_couplers,
            line_color=style.FALSE,
            line_dash="dotted",
            line_width=1.5,
        )
        self._dead_qubits = style.empty_source("x", "y", "label")
        self._crosses = self.figure.scatter(
            "x", "y", source=self._dead_qubits, marker="x", line_color=style.FALSE, line_width=2
        )
        tooltips = [("not working", "@label")]
        hover = HoverTool(renderers=[self._crosses], tooltips=tooltips, visible=False, limit=1)
        self.figure.add_tools(hover)

    def _is_drawn(self, wiring: "Wiring") -> bool:
        if self._wiring is None:
            return False
        return wiring is self._wiring or wiring.terms == self._wiring.terms

    def _show_dead(self, wiring: "Wiring") -> None:
        drawing = wiring.drawing
        x, y = drawing.dead_qubits.T
        labels = [str(label) for label in drawing.dead_labels]
        style.replace(self._dead_qubits, x=x, y=y, label=labels)
        ends = drawing.dead_couplers.reshape(-1, 2, 2)
        style.replace(self._dead_couplers, **style.segments(ends[:, 0], ends[:, 1]))

    def _fit_glyphs(self, wiring: "Wiring") -> None:
        """The more there are, the smaller they are drawn. Sizes are in pixels."""
        size = float(np.clip(150 / np.sqrt(wiring.n_qubits), 2.5, 14))
        self._dots.glyph.size = size
        self._crosses.glyph.size = max(size, _SMALLEST_CROSS)
        self._lines.glyph.line_width = float(np.clip(60 / np.sqrt(len(wiring.pairs) + 1), 0.25, 3))


def _colour_bar(mapper: LinearColorMapper, title: str) -> ColorBar:
    return ColorBar(
        color_mapper=mapper,
        ticker=BasicTicker(desired_num_ticks=4),  # as many as a phone has room for
        height=8,
        padding=2,
        title=title,
        background_fill_color=None,
        title_text_font_style="normal",
        title_text_color=style.INK,
        major_label_text_color=style.INK,
    )
