"""A square matrix as an image."""

import numpy as np
from bokeh.models import BasicTicker, BoxAnnotation, ColorBar, CustomJSTickFormatter, Range1d

from isingviz.core.names import Names
from isingviz.plots import style
from isingviz.plots.linking import PairPlot


class MatrixPlot(PairPlot):
    FIND = """
    const row = Math.round(y), column = Math.round(x), size = cells.data.size[0]
    if (Math.min(row, column) >= 0 && Math.max(row, column) < size) { i = row; j = column }
    """
    MARK = "return {x: [i, j], y: [j, i]}"

    def __init__(
        self,
        quantity: str = "coupling",
        axis: str = "spin",
        height: int = style.HEIGHT,
        contrast: float = 1.0,
    ) -> None:
        """A `contrast` under 1 strengthens the colour of small values."""
        figure = style.new_figure(
            x_range=Range1d(0, 1),
            y_range=Range1d(1, 0),
            x_axis_label=axis,
            y_axis_label=axis,
            height=height,
        )
        figure.update(outline_line_color=style.FAINT)
        figure.grid.visible = False
        self._ticker = figure.axis.ticker = BasicTicker(min_interval=1)
        self._cells = style.empty_source("image", "size")
        super().__init__(figure, style.empty_source("x", "y"), cells=self._cells)
        name = "return String(names.data.name[tick] ?? '').slice(0, 14)"
        figure.axis.formatter = CustomJSTickFormatter(args={"names": self._names}, code=name)
        self._colours = style.coupling_colours(contrast)
        self._column = BoxAnnotation(
            left=0,
            right=0,
            fill_alpha=0,
            line_color=style.HIGHLIGHT,
            line_width=2,
            line_alpha=1,
            visible=False,
        )
        figure.add_layout(self._column)
        image = figure.image(
            "image",
            x=-0.5,
            y=-0.5,
            dw="size",
            dh="size",
            source=self._cells,
            color_mapper=self._colours,
        )
        figure.scatter(
            "x",
            "y",
            source=self.marks,
            marker="square",
            size=13,
            fill_color=None,
            line_color=style.HIGHLIGHT,
            line_width=3,
        )
        bar = ColorBar(
            color_mapper=self._colours,
            width=8,
            padding=4,
            background_fill_color=None,
            major_tick_line_color=None,
            major_label_text_color=style.INK,
            ticker=BasicTicker(desired_num_ticks=4),
        )
        figure.add_layout(bar, "right")
        self._add_tooltip([image], [(quantity, "@image{0.000}")], "$y", "$x")

    def show(
        self, matrix: np.ndarray, names: Names, scale: float = 1.0, column: int | None = None
    ) -> None:
        """Values of size `scale` get the full colour, and `column` is outlined."""
        size = len(matrix)
        self._show_names(names)
        self._ticker.desired_num_ticks = 2 * size if style.has_labels(names) else 5
        self.figure.xaxis.major_label_orientation = 0.9 if style.has_labels(names) else 0
        if column is not None:
            self._column.update(left=column - 0.5, right=column + 0.5, visible=True)
        self._colours.update(low=-scale, high=scale)
        self.figure.x_range.update(start=-0.5, end=size - 0.5)
        self.figure.y_range.update(start=size - 0.5, end=-0.5)
        style.replace(self._cells, image=[matrix.astype(np.float32)], size=[size])
