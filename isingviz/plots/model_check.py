"""The statistics of a model check, in the data and in the model."""

import numpy as np
import pandas as pd
from bokeh.models import FixedTicker

from isingviz.plots import style
from isingviz.plots.curves import BAR_STDERRS, CurvePlot

_COLOURS = {"data": style.FOUND, "off": style.FALSE, "model": style.INK}
_MOST_WITH_BARS = 60  # points; more bars would hide each other
_POWERS_OF_TEN = [10.0**power for power in range(-12, 2)]  # as far down as a share is drawn
_LEAST_MARGIN = 1e-6  # gives an axis a length when all its values are equal


class CheckPlot:
    """One kind of statistic: the data as points, and the model as a line."""

    def __init__(self, x_label: str, y_label: str, *, log_y: bool) -> None:
        self._plot = CurvePlot(x_label, y_label, _COLOURS, log_x=False, log_y=log_y, height=210)
        self.figure = self._plot.figure
        self.figure.xaxis.ticker.desired_num_ticks = 4

    def show(self, rows: pd.DataFrame) -> None:
        """`rows` are those of one kind in the table of a `ModelCheck`."""
        if rows.empty:
            self.clear()
            return
        points = rows.assign(
            series=np.where(rows.off, "off", "data"),
            y=rows.data,
            spread=rows.stderr if len(rows) <= _MOST_WITH_BARS else 0.0,
        )
        self._draw(points)

    def clear(self) -> None:
        self._plot.show_points(None)
        self._show_line(np.empty(0), np.empty(0))

    def _draw(self, points: pd.DataFrame) -> None:
        raise NotImplementedError

    def _show_points(self, points: pd.DataFrame, x: np.ndarray) -> None:
        """Those that are off come last, and so lie on top."""
        self._plot.show_points(points.assign(x=x).sort_values("off"))

    def _show_line(self, x: np.ndarray, y: np.ndarray) -> None:
        self._plot.show_lines(pd.DataFrame({"x": x, "y": y}).assign(series="model"))


class AgreementPlot(CheckPlot):
    """The data against the model, with the diagonal on which they would agree."""

    def __init__(self) -> None:
        super().__init__("model", "data", log_y=False)

    def _draw(self, points: pd.DataFrame) -> None:
        reach = BAR_STDERRS * points.spread
        drawn = np.concatenate([points.model, points.data - reach, points.data + reach])
        ends = np.array([drawn.min() - _LEAST_MARGIN, drawn.max() + _LEAST_MARGIN])
        self._show_points(points, points.model.to_numpy())
        self._show_line(ends, ends)
        self._plot.frame(ends, ends)


class ActiveCountPlot(CheckPlot):
    """The share of rows that have each number of variables at +1."""

    def __init__(self) -> None:
        super().__init__("variables at +1", "share of rows", log_y=True)
        # Over two decades or fewer Bokeh ticks at equal steps, which crowd at the top of the axis.
        ticker = FixedTicker(ticks=_POWERS_OF_TEN)
        self.figure.yaxis.ticker = ticker
        self.figure.ygrid.ticker = ticker

    def _draw(self, points: pd.DataFrame) -> None:
        n_active = points.label.astype(float).to_numpy()
        self._show_points(points, n_active)
        self._show_line(n_active, points.model.to_numpy())
        self._plot.frame(np.array([0, n_active.max() + 1]), points.data.to_numpy())
