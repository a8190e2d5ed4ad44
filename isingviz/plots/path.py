"""Each coupling against the penalty."""

import numpy as np
import pandas as pd
from bokeh.models import HoverTool, Range1d, Span

from isingviz.plots import style


class PathPlot:
    def __init__(self, height: int = 270) -> None:
        self.figure = figure = style.new_figure(
            x_axis_type="log",
            x_range=Range1d(0.01, 10),
            y_range=Range1d(-1, 1),
            x_axis_label="penalty c",
            y_axis_label="coupling",
            height=height,
        )
        self._lines = style.empty_source("xs", "ys", "colour", "pair")
        self._current = Span(
            location=1, dimension="height", line_color=style.INK, line_dash="dotted"
        )
        figure.add_layout(self._current)
        lines = figure.multi_line(
            "xs", "ys", source=self._lines, line_color="colour", line_width=1.3, line_alpha=0.7
        )
        figure.add_tools(
            HoverTool(renderers=[lines], tooltips=[("pair", "@pair")], visible=False, limit=1)
        )

    def show(self, path: pd.DataFrame, is_edge: np.ndarray, names: tuple, current: float) -> None:
        """`path` is as `studies.penalty_path` gives it, and `is_edge` marks its columns."""
        order, penalties = np.argsort(is_edge, kind="stable"), path.index.to_numpy(np.float32)
        self._lines.data = {
            "xs": [penalties] * len(order),
            "ys": list(path.to_numpy(np.float32).T[order]),
            "colour": [style.FOUND if edge else style.MISSED for edge in is_edge[order]],
            "pair": [f"{names[i]}, {names[j]}" for i, j in path.columns[order]],
        }
        low, high = (
            style.round_up(1.05 * (sign * path.to_numpy()).max(initial=0.02)) for sign in (-1, 1)
        )
        self.figure.x_range.update(start=float(penalties.min()), end=float(penalties.max()))
        self.figure.y_range.update(start=-low, end=high)
        self._current.location = current
