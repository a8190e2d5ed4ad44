"""The sizes of the inferred couplings, with the threshold and the gap that it should fall in."""

import numpy as np
from bokeh.models import BoxAnnotation, FixedTicker, Range1d, Span

from isingviz.core.recovery import Recovery
from isingviz.plots import style
from isingviz.plots.linking import PairPlot

_N_BINS = 40
_FLOOR = 0.6  # where bars start on the logarithmic axis


class HistogramPlot(PairPlot):
    FIND = ""
    MARK = """
    const p = pairs.data
    const meant = k => i == j ? p.i[k] == i || p.j[k] == i : p.i[k] == Math.min(i, j) && p.j[k] == Math.max(i, j)
    return {x: Array.from(p.size).filter((_, k) => meant(k))}
    """

    def __init__(self, height: int = style.HEIGHT) -> None:
        figure = style.new_figure(
            x_range=Range1d(0, 1),
            y_range=Range1d(_FLOOR, 1000),
            y_axis_type="log",
            x_axis_label="size of the inferred coupling",
            y_axis_label="pairs",
            height=height,
        )
        figure.yaxis.ticker = figure.ygrid.ticker = FixedTicker(
            ticks=[10**power for power in range(9)]
        )
        self._bars = style.empty_source("left", "right", "edges", "all")
        self._pairs = style.empty_source("i", "j", "size")
        super().__init__(figure, style.empty_source("x"), pairs=self._pairs)
        self._gap = BoxAnnotation(
            left=0,
            right=0,
            fill_color=style.FOUND,
            fill_alpha=0.12,
            line_color=None,
            level="underlay",
        )
        self._threshold = Span(
            location=0, dimension="height", line_color=style.INK, line_dash="dashed", line_width=2
        )
        figure.add_layout(self._gap)
        figure.add_layout(self._threshold)
        for top, colour in (("all", "#b4b8bf"), ("edges", style.FOUND)):
            figure.quad(
                left="left",
                right="right",
                bottom=_FLOOR,
                top=top,
                source=self._bars,
                fill_color=colour,
                line_color=None,
            )
        figure.vspan(x="x", source=self.marks, line_color=style.HIGHLIGHT, line_width=3)

    def show(self, result: Recovery, threshold: float) -> None:
        result, n_spins = result.pairs(), len(result.network.variables)
        sizes, n_pairs = np.abs(result.estimates), n_spins * (n_spins - 1) // 2
        limit = style.round_up(max(sizes.max(initial=0), threshold, 0.1))
        bins = np.linspace(0, limit, _N_BINS + 1)
        everything, edges = (
            np.histogram(sizes, bins)[0],
            np.histogram(sizes[result.is_true], bins)[0],
        )
        everything[0] += n_pairs - len(sizes)
        style.replace(
            self._bars,
            left=bins[:-1],
            right=bins[1:] - 0.15 * bins[1],
            edges=np.maximum(edges, _FLOOR),
            all=np.maximum(everything, _FLOOR),
        )
        listed = result.kept | result.is_true
        style.replace(
            self._pairs,
            i=result.network.members[listed, 0],
            j=result.network.members[listed, 1],
            size=sizes[listed],
        )
        low, high = result.gap or (0, 0)
        self._gap.update(left=low, right=high)
        self._threshold.location = threshold
        self.figure.x_range.end, self.figure.y_range.end = limit, 1.5 * max(n_pairs, 10)
