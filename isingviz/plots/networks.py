"""Spins as points, couplings as lines, and larger terms as squares joined to their spins.

Sizes and widths are in pixels, and were chosen for their looks.
"""

from typing import Self

import numpy as np

from isingviz.core.abbreviations import short_names
from isingviz.core.model import Model
from isingviz.core.names import Names
from isingviz.core.network import Network
from isingviz.core.recovery import Recovery
from isingviz.core.samples import Samples
from isingviz.models.layouts import MAX_LAID_OUT, term_positions
from isingviz.plots import style
from isingviz.plots.linking import PairPlot
from isingviz.plots.network_layers import (
    EdgeLayer,
    FactorLayer,
    Ink,
    NodeLayer,
    SampleLayer,
    ink_of_sign,
)
from isingviz.plots.tooltips import SpinTooltips

# Limits on the browser's work. A square has three spokes or more.
MAX_EDGES = 1500
_MOST_SQUARES = MAX_EDGES // 3

SHRINK_FOR_LABELS = 0.88  # leaves the names a margin
_THINNEST_LINE = 0.3
_MISSED_WIDTH = 1.6
_COMPRESSION = 0.4  # the power of a value that sets a size, where small values must show too


class NetworkPlot(PairPlot):
    """Lines are as wide as their value is large, and coloured by its sign if it has one.

    False edges have their own colour, and missed ones are dashed. Where no truth is known, the
    dashes mark doubtful edges instead. Hidden variables are hollow.

    Args:
        quantity: what tooltips call the values.
        height: in pixels.
    """

    hover_script = "hover_network.js"

    def __init__(self, quantity: str = "coupling", height: int = style.HEIGHT) -> None:
        figure = style.new_figure(
            x_range=(-1.12, 1.12),
            y_range=(-1.1, 1.14),
            x_axis_type=None,
            y_axis_type=None,
            height=height,
        )
        marks = style.empty_source("x", "y")
        figure.line("x", "y", source=marks, color=style.HIGHLIGHT, width=10, alpha=0.6)
        figure.scatter("x", "y", source=marks, color=style.HIGHLIGHT, size=17)
        self._edges = EdgeLayer(figure)
        self._factors = FactorLayer(figure, quantity)
        self._nodes = NodeLayer(figure, self._edges)
        self._samples: SampleLayer | None = None
        self._can_zoom = False
        super().__init__(figure, marks, nodes=self._nodes.source, edges=self._edges.source)

        self._tooltips = SpinTooltips(figure)
        self._tooltips.add(self._nodes.renderer, "spin", ["@i"])
        value = (quantity, "@value")
        self._tooltips.add(
            self._edges.renderer,
            "pair",
            ["@i", "@j"],
            rows=[value],
            line_policy="interp",
            yields_to=self._nodes.renderer,
        )

    def explore(self) -> Self:
        """Allow panning and zooming."""
        style.add_zoom(self.figure)
        self._can_zoom = True
        return self

    def with_animation(self) -> Self:
        """Allow `animate`."""
        self._samples = SampleLayer(self.figure, self._nodes)
        return self

    def show(
        self,
        result: Recovery,
        layout: np.ndarray,
        scale: float = 1.0,
        *,
        missed: bool = True,
        all_couplings: bool = False,
    ) -> None:
        """Draw the kept couplings.

        Args:
            result: the couplings, and which of them are true if that is known.
            layout: (x, y) for each spin, from -1 to 1.
            scale: the strength that gets the widest line and the largest square.
            missed: whether to draw the true pairs that were not kept.
            all_couplings: whether to draw, faintly, all other pairs that have an estimate.
        """
        network = result.network
        if style.has_labels(network.names):
            layout = SHRINK_FOR_LABELS * layout
        n_spins = len(layout)
        self._show_nodes(
            network.names,
            layout,
            sizes=np.full(n_spins, np.clip(55 / np.sqrt(n_spins), 3, 10)),
            inks=np.where(network.hidden, Ink.HOLLOW, Ink.NEUTRAL),
        )
        pairs = result.pairs()
        self._show_pairs(pairs, layout, scale, is_missed=pairs.missed & missed, weak=all_couplings)
        larger = _drawn_as_squares(network.larger().strongest())
        self._factors.show(larger, layout, sizes=3 + 10 * _compressed(larger.strength, scale))

    def show_terms(self, model: Model, layout: np.ndarray, scale: float, chosen: int) -> None:
        """Draw every term, fields too, on a compressed scale so that small ones show.

        `layout` and `scale` are as for `show`. The term at position `chosen` gets a ring.
        """
        network = model.network()
        self._show_nodes(
            tuple(range(len(layout))),
            layout,
            sizes=7 + 13 * _compressed(network.fields, scale),
            inks=ink_of_sign(network.fields),
        )
        pairs = network.pairs()
        widths = 1 + 8 * _compressed(pairs.strength, scale)
        self._edges.show(pairs, layout, widths=widths, inks=ink_of_sign(style.signs(pairs)))
        larger = _drawn_as_squares(network.larger())
        self._factors.show(larger, layout, sizes=5 + 12 * _compressed(larger.strength, scale))
        self._nodes.ring(term_positions(model, layout)[[chosen]])

    def ring(self, spins: list[int]) -> None:
        """Draw a ring around each of these spins, and around nothing else."""
        self._nodes.ring(self._nodes.positions[spins])

    def animate(self, samples: Samples | None) -> None:
        """Show some of the samples in turn, or with None stop."""
        if self._samples is not None:
            self._samples.show(samples)

    def _show_nodes(
        self, names: Names, layout: np.ndarray, *, sizes: np.ndarray, inks: np.ndarray
    ) -> None:
        if style.has_labels(names) or (self._can_zoom and len(names) <= MAX_LAID_OUT):
            labels = list(short_names(names).labels.values())
        else:
            labels = [""] * len(names)
        if self._can_zoom:
            style.show_whole(self.figure, layout.tobytes())
        self._tooltips.set_names(names)
        self._nodes.show(layout, sizes=sizes, inks=inks, labels=labels)

    def _show_pairs(
        self,
        result: Recovery,
        layout: np.ndarray,
        scale: float,
        *,
        is_missed: np.ndarray,
        weak: bool,
    ) -> None:
        drawn = _drawing_order(result, is_missed, weak)
        pairs = result.network.take(drawn)
        is_missed = is_missed[drawn]
        inks = ink_of_sign(style.signs(pairs))
        inks[result.false[drawn]] = Ink.FALSE
        inks[is_missed] = Ink.MISSED
        widest = np.clip(30 / np.sqrt(len(layout)), 2, 5)
        widths = _THINNEST_LINE + widest * _share_of_scale(pairs.strength, scale)
        widths[is_missed] = _MISSED_WIDTH
        self._edges.show(
            pairs,
            layout,
            widths=widths,
            inks=inks,
            dashed=pairs.established & ~pairs.reliable & (result.true is None),
            faint=~pairs.established & ~is_missed,
        )


def _drawing_order(result: Recovery, is_missed: np.ndarray, with_weak: bool) -> np.ndarray:
    """The pairs to draw, from the bottom up: weak and kept ones, each by size, then missed."""
    is_drawn = result.kept | is_missed
    if with_weak:
        is_drawn |= result.estimates != 0
    drawn = np.flatnonzero(is_drawn)
    priority = np.abs(result.estimates[drawn])
    priority += result.kept[drawn] * priority.max(initial=0)
    priority[is_missed[drawn]] = np.inf
    return drawn[np.argsort(priority)[-MAX_EDGES:]]


def _drawn_as_squares(terms: Network) -> Network:
    """As many of the strongest as may be drawn, with the strongest last, to lie on top."""
    return terms.take(np.argsort(np.abs(terms.strength))[-_MOST_SQUARES:])


def _share_of_scale(values: np.ndarray, scale: float) -> np.ndarray:
    return np.minimum(np.abs(values) / scale, 1)


def _compressed(values: np.ndarray, scale: float) -> np.ndarray:
    return _share_of_scale(values, scale) ** _COMPRESSION
