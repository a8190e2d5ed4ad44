"""The glyphs of a network figure. Each layer adds itself to a figure, on top of the earlier ones.

A glyph's colour is chosen by its `Ink`, a number in the column `kind`.
"""

from enum import IntEnum
from typing import Any

import numpy as np
from bokeh.models import CustomJS, CustomJSTransform, HoverTool
from bokeh.transform import transform

from isingviz.base.wording import term_label
from isingviz.core.network import Network
from isingviz.core.samples import Samples
from isingviz.models.layouts import term_positions
from isingviz.plots import style
from isingviz.plots.javascript import browser_code

_ANIMATED_SAMPLES = 100


class Ink(IntEnum):
    """How a node, a line or a square is drawn."""

    POSITIVE = 0
    NEGATIVE = 1
    FALSE = 2
    MISSED = 3  # dashed, too
    NEUTRAL = 4
    HOLLOW = 5


_FILLS = [style.POSITIVE, style.NEGATIVE, style.FALSE, style.MISSED, style.NEUTRAL, "#00000000"]
_OUTLINES = [style.NEUTRAL if ink == Ink.HOLLOW else "white" for ink in Ink]
_DASHES = "return Array.from(xs, is_dashed => is_dashed ? [3, 3] : [])"
_FAINT_OPACITY = 0.3


def ink_of_sign(values: np.ndarray) -> np.ndarray:
    return np.select([values > 0, values < 0], [Ink.POSITIVE, Ink.NEGATIVE], Ink.NEUTRAL)


class EdgeLayer:
    """A line for each pair."""

    def __init__(self, figure: Any) -> None:
        self.source = style.empty_source(
            "x0", "y0", "x1", "y1", "i", "j", "value", "width", "kind", "dashed", "opacity"
        )
        self.renderer = figure.segment(
            *style.SEGMENT_ENDS,
            source=self.source,
            line_width="width",
            line_color=style.colour_by_kind(_FILLS),
            line_dash=transform("dashed", CustomJSTransform(v_func=_DASHES)),
            line_alpha="opacity",
        )

    def show(
        self,
        pairs: Network,
        layout: np.ndarray,
        *,
        widths: np.ndarray,
        inks: np.ndarray,
        dashed: np.ndarray | bool = False,
        faint: np.ndarray | bool = False,
    ) -> None:
        """`dashed` and `faint` mark the lines to draw so. Missed ones are always dashed."""
        i, j = pairs.members[:, :2].T
        style.replace(
            self.source,
            **style.segments(layout[i], layout[j]),
            i=i,
            j=j,
            value=pairs.strength,
            width=widths,
            kind=inks,
            dashed=((inks == Ink.MISSED) | dashed).astype(float),
            opacity=np.where(faint, _FAINT_OPACITY, np.ones(len(inks))),
        )


class FactorLayer:
    """A square for each term of three spins or more, with a spoke to each, as in a factor graph."""

    def __init__(self, figure: Any, quantity: str) -> None:
        self._spokes = style.empty_source(*style.SEGMENT_ENDS)
        figure.segment(
            *style.SEGMENT_ENDS,
            source=self._spokes,
            line_color=style.MISSED,
            line_alpha=0.45,
            level="underlay",
        )
        self._squares = style.empty_source("x", "y", "size", "value", "kind", "spins", "opacity")
        self._squares.name = "squares"
        squares = figure.scatter(
            "x",
            "y",
            source=self._squares,
            marker="square",
            size="size",
            fill_color=style.colour_by_kind(_FILLS),
            fill_alpha="opacity",
            line_color=None,
        )
        tooltips = [("spins", "@spins"), (quantity, "@value")]
        figure.add_tools(HoverTool(renderers=[squares], tooltips=tooltips, visible=False, limit=1))

    def show(self, terms: Network, layout: np.ndarray, *, sizes: np.ndarray) -> None:
        centres = term_positions(terms, layout)
        style.replace(
            self._squares,
            x=centres[:, 0],
            y=centres[:, 1],
            size=sizes,
            value=terms.strength,
            kind=ink_of_sign(style.signs(terms)),
            opacity=np.where(terms.reliable, 1, _FAINT_OPACITY),
            spins=[term_label(term, terms.names, separator=", ") for term in terms.terms],
        )
        term, place = np.nonzero(terms.members >= 0)
        spin = terms.members[term, place]
        style.replace(self._spokes, **style.segments(centres[term], layout[spin]))


class NodeLayer:
    """A dot for each spin, rings around chosen places, and the spins' names."""

    def __init__(self, figure: Any, edges: EdgeLayer) -> None:
        self.source = style.empty_source("x", "y", "i", "size", "kind", "label")
        self.renderer = figure.scatter(
            "x",
            "y",
            source=self.source,
            size="size",
            fill_color=style.colour_by_kind(_FILLS),
            line_color=style.colour_by_kind(_OUTLINES),
        )
        self._rings = style.empty_source("x", "y")
        style.add_rings(figure, self._rings, size=26)
        self._add_labels(figure, edges)

    def show(
        self, layout: np.ndarray, *, sizes: np.ndarray, inks: np.ndarray, labels: list[str]
    ) -> None:
        style.replace(
            self.source,
            x=layout[:, 0],
            y=layout[:, 1],
            i=np.arange(len(layout)),
            size=sizes,
            kind=inks,
            label=labels,
        )

    @property
    def positions(self) -> np.ndarray:
        return np.column_stack([self.source.data["x"], self.source.data["y"]])

    def ring(self, places: np.ndarray) -> None:
        style.replace(self._rings, x=places[:, 0], y=places[:, 1])

    def _add_labels(self, figure: Any, edges: EdgeLayer) -> None:
        """The browser places the names, since only it knows the plot's size and zoom."""
        labels = style.empty_source("x", "y", "label")
        labels.update(name="labels", syncable=False)
        pointers = style.empty_source(*style.SEGMENT_ENDS)
        pointers.syncable = False
        figure.segment(*style.SEGMENT_ENDS, source=pointers, line_color=style.INK, line_dash=[1, 2])
        text = figure.text(
            "x",
            "y",
            "label",
            source=labels,
            text_align="center",
            text_baseline="middle",
            text_color=style.INK,
            text_font_size="12px",
            background_fill_color="white",
            border_radius=3,
        )
        style.follow_theme(figure, text)
        sources = {
            "nodes": self.source,
            "edges": edges.source,
            "labels": labels,
            "pointers": pointers,
        }
        place = CustomJS(
            args=sources | {"plot": figure, "text": text.glyph},
            code=browser_code("place_labels.js"),
        )
        self.source.js_on_change("data", place)
        figure.js_on_change("inner_width", place)
        figure.js_on_change("background_fill_color", place)
        figure.js_on_event("rangesupdate", place)
        figure.js_on_event("reset", place)


class SampleLayer:
    """Samples in turn, played by the browser: a node is filled while its spin is +1."""

    def __init__(self, figure: Any, nodes: NodeLayer) -> None:
        self._frames = style.empty_source("spin")
        current = style.empty_source("x", "y", "size", "fill")
        current.syncable = False
        figure.scatter(
            "x",
            "y",
            source=current,
            size="size",
            fill_color="fill",
            line_color=style.FOUND,
            line_width=2,
        )
        sources = {"nodes": nodes.source, "frames": self._frames, "current": current}
        play = CustomJS(
            args=sources | {"up_colour": style.FOUND}, code=browser_code("play_samples.js")
        )
        self._frames.js_on_change("data", play)
        figure.js_on_change("inner_width", play)  # which is first set when the figure appears

    def show(self, samples: Samples | None) -> None:
        if samples is None:
            style.replace(self._frames, spin=np.empty(0))
            return
        shares = samples.counts / samples.n_samples
        rows = np.random.default_rng(0).choice(len(shares), _ANIMATED_SAMPLES, p=shares)
        style.replace(self._frames, spin=samples.spins[rows].ravel())
