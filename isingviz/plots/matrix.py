"""A square matrix as an image."""

import numpy as np
from bokeh.models import BasicTicker, BoxAnnotation, ColorBar, CustomJSTickFormatter, Range1d

from isingviz.core.names import Names
from isingviz.plots import style
from isingviz.plots.linking import PairPlot
from isingviz.plots.tooltips import SpinTooltips

_LONGEST_TICK = 14  # characters
_NAME_OF_TICK = f"return String(names.data.name[tick] ?? '').slice(0, {_LONGEST_TICK})"
_NAME_SLANT = 0.9  # radians
_NUMBERED_TICKS = 5


class MatrixPlot(PairPlot):
    """The cell of row i and column j is centred on x = j and y = i, with y running downwards.

    Args:
        quantity: what tooltips call the values.
        axis: what the rows and columns stand for.
        height: in pixels.
        contrast: under 1, it strengthens the colour of small values.
    """

    hover_script = "hover_matrix.js"

    def __init__(
        self,
        quantity: str = "coupling",
        axis: str = "spin",
        height: int = style.HEIGHT,
        contrast: float = 1.0,
    ) -> None:
        figure = style.new_figure(
            x_range=Range1d(0, 1),
            y_range=Range1d(1, 0),
            x_axis_label=axis,
            y_axis_label=axis,
            height=height,
        )
        figure.outline_line_color = style.FAINT
        figure.grid.visible = False
        self._cells = style.empty_source("image", "size")
        super().__init__(figure, style.empty_source("x", "y"), cells=self._cells)
        self._tooltips = SpinTooltips(figure)
        self._add_ticks()
        self._add_image(quantity, contrast)
        self._add_marks()

    def show(
        self, matrix: np.ndarray, names: Names, scale: float = 1.0, column: int | None = None
    ) -> None:
        """Values of size `scale` get the full colour, and `column` is outlined."""
        size = len(matrix)
        self._tooltips.set_names(names)
        if style.has_labels(names):
            self._ticker.desired_num_ticks = 2 * size  # more than enough for one on each spin
            self.figure.xaxis.major_label_orientation = _NAME_SLANT
        else:
            self._ticker.desired_num_ticks = _NUMBERED_TICKS
            self.figure.xaxis.major_label_orientation = 0
        if column is not None:
            self._column.update(left=column - 0.5, right=column + 0.5, visible=True)
        self._colours.update(low=-scale, high=scale)
        self.figure.x_range.update(start=-0.5, end=size - 0.5)
        self.figure.y_range.update(start=size - 0.5, end=-0.5)
        style.replace(self._cells, image=[matrix.astype(np.float32)], size=[size])

    def _add_ticks(self) -> None:
        self._ticker = BasicTicker(min_interval=1)
        self.figure.axis.ticker = self._ticker
        self.figure.axis.formatter = CustomJSTickFormatter(
            args={"names": self._tooltips.names}, code=_NAME_OF_TICK
        )

    def _add_image(self, quantity: str, contrast: float) -> None:
        self._colours = style.coupling_colours(contrast)
        image = self.figure.image(
            "image",
            x=-0.5,
            y=-0.5,
            dw="size",
            dh="size",
            source=self._cells,
            color_mapper=self._colours,
        )
        self._tooltips.add(image, "pair", ["$y", "$x"], rows=[(quantity, "@image{0.000}")])
        bar = ColorBar(
            color_mapper=self._colours,
            width=8,
            padding=4,
            background_fill_color=None,
            major_tick_line_color=None,
            major_label_text_color=style.INK,
            ticker=BasicTicker(desired_num_ticks=4),
        )
        self.figure.add_layout(bar, "right")

    def _add_marks(self) -> None:
        style.add_rings(self.figure, self.marks, size=13, marker="square")
        self._column = BoxAnnotation(
            left=0,
            right=0,
            fill_alpha=0,
            line_color=style.HIGHLIGHT,
            line_width=2,
            line_alpha=1,
            visible=False,
        )
        self.figure.add_layout(self._column)
