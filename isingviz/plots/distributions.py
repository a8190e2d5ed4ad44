"""A few histograms on top of each other."""

from collections.abc import Mapping

import numpy as np
from bokeh.models import Range1d

from isingviz.plots import style


class DistributionPlot:
    def __init__(
        self, x_label: str, y_label: str, colours: Mapping[str, str], height: int = 220
    ) -> None:
        self.figure = style.new_figure(
            x_axis_label=x_label, y_axis_label=y_label, height=height, x_range=Range1d(0, 1)
        )
        self.figure.y_range.start, self.figure.xaxis.ticker.desired_num_ticks = 0, 5
        self._colours, self._bars = colours, style.empty_source("left", "right", "top", "colour")
        self.figure.quad(
            "left",
            "right",
            "top",
            0,
            source=self._bars,
            fill_color="colour",
            fill_alpha=0.65,
            line_color=None,
        )

    def show(
        self, values: Mapping[str, np.ndarray], low: float, high: float, n_bins: int = 61
    ) -> None:
        """Values beyond the ends go into the end bins."""
        edges = np.linspace(low, high, n_bins + 1)
        tops = [
            np.histogram(np.clip(each[np.isfinite(each)], low, high), edges)[0]
            for each in values.values()
        ]
        self.figure.x_range.update(start=low, end=high)
        style.replace(
            self._bars,
            left=np.tile(edges[:-1], len(tops)),
            right=np.tile(edges[1:], len(tops)),
            top=np.ravel(tops),
            colour=[self._colours[name] for name in values for _ in range(n_bins)],
        )
