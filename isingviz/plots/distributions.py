"""A few histograms on top of each other."""

from collections.abc import Mapping

import numpy as np
from bokeh.models import Range1d

from isingviz.plots import style


class DistributionPlot:
    """Translucent histograms with the same bins.

    Args:
        x_label, y_label: the titles of the axes.
        colours: of each histogram, by its name.
        height: in pixels.
    """

    def __init__(
        self, x_label: str, y_label: str, colours: Mapping[str, str], height: int = 220
    ) -> None:
        self._colours = colours
        self.figure = style.new_figure(
            x_axis_label=x_label, y_axis_label=y_label, height=height, x_range=Range1d(0, 1)
        )
        self.figure.y_range.start = 0
        self.figure.xaxis.ticker.desired_num_ticks = 5
        self._bars = style.empty_source("left", "right", "top", "colour")
        self.figure.quad(
            left="left",
            right="right",
            top="top",
            bottom=0,
            source=self._bars,
            fill_color="colour",
            fill_alpha=0.65,
            line_color=None,
        )

    def show(
        self, values: Mapping[str, np.ndarray], low: float, high: float, n_bins: int = 61
    ) -> None:
        """A histogram for each name, from `low` to `high`. Values beyond go into the end bins."""
        bins = np.linspace(low, high, n_bins + 1)
        counts = [_counts(each, bins) for each in values.values()]
        self.figure.x_range.update(start=low, end=high)
        style.replace(
            self._bars,
            left=np.tile(bins[:-1], len(values)),
            right=np.tile(bins[1:], len(values)),
            top=np.ravel(counts),
            colour=[self._colours[name] for name in values for _ in range(n_bins)],
        )


def _counts(values: np.ndarray, bins: np.ndarray) -> np.ndarray:
    within = np.clip(values[np.isfinite(values)], bins[0], bins[-1])
    counts, _ = np.histogram(within, bins)
    return counts
