"""The sizes of the inferred couplings, with the threshold and the gap that it should fall in."""

from math import comb

import numpy as np
from bokeh.models import BoxAnnotation, FixedTicker, Range1d, Span

from isingviz.core.recovery import Recovery
from isingviz.plots import style
from isingviz.plots.linking import PairPlot

_N_BINS = 40
_BAR_SPACING = 0.15  # as a share of a bin
_FLOOR = 0.6  # where bars start on the logarithmic axis, so that a count of 1 shows
_ALL_PAIRS_COLOUR = "#b4b8bf"

# The axes reach at least this far.
_SMALLEST_X_LIMIT = 0.1
_FEWEST_PAIRS = 10
_HEADROOM = 1.5


class HistogramPlot(PairPlot):
    """Bars of all pairs, with those of the true edges in front."""

    hover_script = "hover_histogram.js"

    def __init__(self, height: int = style.HEIGHT) -> None:
        figure = style.new_figure(
            x_range=Range1d(0, 1),
            y_range=Range1d(_FLOOR, 1000),
            y_axis_type="log",
            x_axis_label="size of the inferred coupling",
            y_axis_label="pairs",
            height=height,
        )
        decades = FixedTicker(ticks=[10**power for power in range(9)])
        figure.yaxis.ticker = decades
        figure.ygrid.ticker = decades
        self._pairs = style.empty_source("i", "j", "size")
        super().__init__(figure, style.empty_source("x"), pairs=self._pairs)
        self._add_bars()
        self._add_marks()

    def show(self, result: Recovery, threshold: float, candidates: Recovery | None = None) -> None:
        """The shaded gap is that of the `candidates`, if a threshold may keep only those."""
        result = result.pairs()
        sizes = np.abs(result.estimates)
        n_pairs = comb(len(result.network.variables), 2)
        limit = style.round_up(max(sizes.max(initial=0), threshold, _SMALLEST_X_LIMIT))

        bins = np.linspace(0, limit, _N_BINS + 1)
        n_edges, _ = np.histogram(sizes[result.is_true], bins)
        n_all, _ = np.histogram(sizes, bins)
        n_all[0] += n_pairs - len(sizes)  # a recovery leaves out the pairs that are exactly 0
        style.replace(
            self._bars,
            left=bins[:-1],
            right=bins[1:] - _BAR_SPACING * bins[1],
            edges=np.maximum(n_edges, _FLOOR),
            all=np.maximum(n_all, _FLOOR),
        )

        can_be_marked = result.kept | result.is_true
        i, j = result.network.members[can_be_marked, :2].T
        style.replace(self._pairs, i=i, j=j, size=sizes[can_be_marked])

        left, right = (candidates or result).gap or (0, 0)
        self._gap.update(left=left, right=right)
        self._threshold.location = threshold
        self.figure.x_range.end = limit
        self.figure.y_range.end = _HEADROOM * max(n_pairs, _FEWEST_PAIRS)

    def _add_bars(self) -> None:
        self._bars = style.empty_source("left", "right", "edges", "all")
        for top, colour in (("all", _ALL_PAIRS_COLOUR), ("edges", style.FOUND)):
            self.figure.quad(
                left="left",
                right="right",
                bottom=_FLOOR,
                top=top,
                source=self._bars,
                fill_color=colour,
                line_color=None,
            )

    def _add_marks(self) -> None:
        self._gap = BoxAnnotation(
            left=0,
            right=0,
            fill_color=style.FOUND,
            fill_alpha=0.12,
            line_color=None,
            level="underlay",
        )
        self.figure.add_layout(self._gap)
        self._threshold = Span(
            location=0, dimension="height", line_color=style.INK, line_dash="dashed", line_width=2
        )
        self.figure.add_layout(self._threshold)
        self.figure.vspan(x="x", source=self.marks, line_color=style.HIGHLIGHT, line_width=3)
