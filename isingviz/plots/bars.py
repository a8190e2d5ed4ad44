"""One labelled bar for each of a fixed set of names, on a logarithmic axis."""

from collections.abc import Callable, Mapping

import numpy as np
from bokeh.models import FactorRange, Range1d

from isingviz.plots import style

_ROOM_FOR_TEXT = 0.2  # beyond the longest bar, as a share of its length
_ROW_HEIGHT = 17  # pixels
_AXIS_HEIGHT = 45


class BarPlot:
    """Each bar ends in its value, as text.

    Args:
        colours: of each name's bar, from the top down.
        label: the title of the axis.
        limits: the values of the shortest and the longest bar.
        shown: writes a value as text.
    """

    def __init__(
        self,
        colours: Mapping[str, str],
        label: str,
        limits: tuple[float, float],
        shown: Callable[[float], str],
    ) -> None:
        self._colours = colours
        self._limits = limits
        self._shown = shown
        shortest, longest = limits
        self.figure = style.new_figure(
            y_range=FactorRange(*reversed(list(colours))),
            x_range=Range1d(shortest, longest * (longest / shortest) ** _ROOM_FOR_TEXT),
            x_axis_type="log",
            x_axis_label=label,
            height=_ROW_HEIGHT * len(colours) + _AXIS_HEIGHT,
        )
        self.figure.ygrid.visible = False
        self.figure.yaxis.major_tick_line_color = None
        self._bars = style.empty_source("name", "end", "colour", "text")
        self.figure.hbar(
            y="name",
            height=0.7,
            left=shortest,
            right="end",
            source=self._bars,
            color="colour",
            line_color=None,
        )
        values = self.figure.text(
            x="end",
            y="name",
            text="text",
            source=self._bars,
            x_offset=4,
            text_baseline="middle",
            text_color=style.INK,
            text_font_size="11px",
        )
        style.follow_theme(self.figure, values)

    def show(self, values: Mapping[str, float]) -> None:
        """A name without a value is still awaited, and one with NaN has none."""
        names = list(self._colours)
        sizes = np.nan_to_num([values.get(name, 0.0) for name in names])
        style.replace(
            self._bars,
            name=names,
            end=np.clip(sizes, *self._limits),
            colour=list(self._colours.values()),
            text=[self._text(values.get(name)) for name in names],
        )

    def _text(self, value: float | None) -> str:
        if value is None:
            return "\N{HORIZONTAL ELLIPSIS}"
        if np.isnan(value):
            return "see the notes"
        return self._shown(value)
