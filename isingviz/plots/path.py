"""Each coupling against the penalty."""

import numpy as np
import pandas as pd
from bokeh.models import HoverTool, Range1d, Span

from isingviz.base.wording import term_label
from isingviz.core.names import Names
from isingviz.plots import style

_SMALLEST_LIMIT = 0.02
_HEADROOM = 1.05


class PathPlot:
    """A line for each pair, with the true edges on top."""

    def __init__(self, height: int = 270) -> None:
        self.figure = style.new_figure(
            x_axis_type="log",
            x_range=Range1d(0.01, 10),
            y_range=Range1d(-1, 1),
            x_axis_label="penalty c",
            y_axis_label="coupling",
            height=height,
        )
        self._current = Span(
            location=1, dimension="height", line_color=style.INK, line_dash="dotted"
        )
        self.figure.add_layout(self._current)
        self._lines = style.empty_source("xs", "ys", "colour", "pair")
        lines = self.figure.multi_line(
            "xs", "ys", source=self._lines, line_color="colour", line_width=1.3, line_alpha=0.7
        )
        hover = HoverTool(renderers=[lines], tooltips=[("pair", "@pair")], visible=False, limit=1)
        self.figure.add_tools(hover)

    def show(self, path: pd.DataFrame, is_edge: np.ndarray, names: Names, current: float) -> None:
        """Draw the path.

        Args:
            path: a row for each penalty and a column for each pair, as `penalty_path` gives it.
            is_edge: for each column, whether its pair is a true edge.
            names: of the spins.
            current: the penalty to mark.
        """
        edges_last = np.argsort(is_edge, kind="stable")
        penalties = path.index.to_numpy(np.float32)
        couplings = path.to_numpy()
        self._lines.data = {
            "xs": [penalties] * len(edges_last),
            "ys": list(couplings.astype(np.float32).T[edges_last]),
            "colour": [style.FOUND if edge else style.MISSED for edge in is_edge[edges_last]],
            "pair": [term_label(pair, names, separator=", ") for pair in path.columns[edges_last]],
        }
        self.figure.x_range.update(start=float(penalties.min()), end=float(penalties.max()))
        self.figure.y_range.update(start=-_limit_above(-couplings), end=_limit_above(couplings))
        self._current.location = current


def _limit_above(values: np.ndarray) -> float:
    return style.round_up(_HEADROOM * values.max(initial=_SMALLEST_LIMIT))
