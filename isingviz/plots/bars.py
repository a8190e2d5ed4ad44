"""One labelled bar for each of a fixed set of names, on a logarithmic axis."""

from collections.abc import Callable, Mapping

import numpy as np
from bokeh.models import FactorRange, Range1d

from isingviz.plots import style


class BarPlot:
    def __init__(
        self,
        colours: Mapping[str, str],
        label: str,
        limits: tuple[float, float],
        shown: Callable[[float], str],
    ) -> None:
        self._colours, self._limits, self._shown = colours, limits, shown
        self.figure = style.new_figure(
            y_range=FactorRange(*reversed(list(colours))),
            x_range=Range1d(limits[0], limits[1] * (limits[1] / limits[0]) ** 0.2),
            x_axis_type="log",
            x_axis_label=label,
            height=17 * len(colours) + 45,
        )
        self.figure.ygrid.visible = False
        self.figure.yaxis.major_tick_line_color = None
        self._bars = style.empty_source("name", "end", "colour", "text")
        self.figure.hbar(
            "name",
            0.7,
            left=limits[0],
            right="end",
            source=self._bars,
            color="colour",
            line_color=None,
        )
        font = {"text_font_size": "11px", "text_color": style.INK, "text_baseline": "middle"}
        self.figure.text("end", "name", "text", source=self._bars, x_offset=4, **font)

    def show(self, values: Mapping[str, float]) -> None:
        """A name without a value is still awaited, and one with NaN has none."""
        sizes = np.array([values.get(name, 0.0) for name in self._colours])
        texts = [
            "…" if name not in values else "see the notes" if np.isnan(size) else self._shown(size)
            for name, size in zip(self._colours, sizes, strict=True)
        ]
        ends = np.clip(np.nan_to_num(sizes), *self._limits)
        style.replace(
            self._bars,
            name=list(self._colours),
            end=ends,
            colour=list(self._colours.values()),
            text=texts,
        )
