"""Spins as points, couplings as lines, and larger terms as squares joined to their spins."""

from typing import Any

import numpy as np
from bokeh.models import CustomJS, CustomJSTransform, HoverTool
from bokeh.transform import linear_cmap, transform

from isingviz.core.model import Model
from isingviz.core.names import Names
from isingviz.core.network import Network
from isingviz.core.recovery import Recovery
from isingviz.core.samples import Samples
from isingviz.models.layouts import MAX_LAID_OUT, term_positions
from isingviz.plots import style
from isingviz.plots.linking import PairPlot

MAX_EDGES = 1500
_POSITIVE, _NEGATIVE, _FALSE, _MISSED, _PLAIN = range(5)
_EDGE_COLUMNS = ("x0", "y0", "x1", "y1", "i", "j", "value", "width", "kind")

_FRAMES = 100
_PLAY = """
clearInterval(now.timer)
let frame = 0
const step = () => {
  const {x, y, size} = nodes.data, all = frames.data.spin, start = frame++ * x.length % all.length
  const spins = Array.from(all.slice(start, start + x.length))
  const some = column => Array.from(column).slice(0, spins.length)
  now.data = {x: some(x), y: some(y), size: some(size).map(s => 1.4 * s), fill: spins.map(s => s > 0 ? up : "white")}
}
if (frames.data.spin.length) now.timer = setInterval(step, 450)
if (frames.data.spin.length || now.data.x.length) step()
"""
_PLACE_LABELS = """
const {x, y, label} = nodes.data
const {width, height} = Bokeh.index.find_one(plot)?.frame?.bbox ?? {width: 0, height: 0}
const shown = {x: [], y: [], label: [], align: [], dx: []}, taken = []
const pixel = (value, range, size) => (value - range.start) / (range.end - range.start) * size
label.forEach((text, k) => {
  const across = pixel(x[k], plot.x_range, width), up = pixel(y[k], plot.y_range, height)
  const length = 6.4 * text.length + 8
  if (!text || across < 0 || across > width || up < 0 || up > height) return
  const isFree = left => left > 0 && left + length < width - (plot.toolbar_location ? 30 : 0) &&
    !taken.some(([from, to, level]) => Math.abs(level - up) < 13 && left < to && left + length > from)
  const side = (across < width / 2 ? [-1, 1] : [1, -1]).find(side => isFree(side > 0 ? across : across - length))
  if (!side) return
  taken.push(side > 0 ? [across, across + length, up] : [across - length, across, up])
  const row = {x: x[k], y: y[k], label: text, align: side > 0 ? "left" : "right", dx: 8 * side}
  for (const column in row) shown[column].push(row[column])
})
if (taken.length || labels.data.x.length) labels.data = shown
"""


class NetworkPlot(PairPlot):
    """Lines are as wide as their value is large. False edges have their own colour; missed ones are dashed."""

    FIND = """
    const {x: xs, y: ys} = nodes.data, e = edges.data
    let nearest = 0.06
    xs.forEach((_, k) => {
      const distance = Math.hypot(xs[k] - x, ys[k] - y)
      if (distance < nearest) { nearest = distance; i = j = k }
    })
    if (nearest > 0.035) e.i.forEach((_, k) => {
      const dx = e.x1[k] - e.x0[k], dy = e.y1[k] - e.y0[k]
      const t = Math.max(0, Math.min(1, ((x - e.x0[k]) * dx + (y - e.y0[k]) * dy) / (dx * dx + dy * dy)))
      const distance = Math.hypot(e.x0[k] + t * dx - x, e.y0[k] + t * dy - y)
      if (distance < nearest) { nearest = distance; i = e.i[k]; j = e.j[k] }
    })
    """
    MARK = "const {x, y} = nodes.data; return {x: [x[i], x[j]], y: [y[i], y[j]]}"

    def __init__(self, quantity: str = "coupling", height: int = style.HEIGHT) -> None:
        figure = style.new_figure(
            x_range=(-1.12, 1.12),
            y_range=(-1.1, 1.14),
            x_axis_type=None,
            y_axis_type=None,
            height=height,
        )
        self._nodes = style.empty_source("x", "y", "i", "size", "kind", "label")
        self._edges = style.empty_source(*_EDGE_COLUMNS)
        super().__init__(figure, style.empty_source("x", "y"), nodes=self._nodes, edges=self._edges)
        figure.line("x", "y", source=self.marks, color=style.HIGHLIGHT, width=10, alpha=0.6)
        figure.scatter("x", "y", source=self.marks, color=style.HIGHLIGHT, size=17)
        colours = linear_cmap(
            "kind",
            [style.POSITIVE, style.NEGATIVE, style.FALSE, style.MISSED, "#6b7480"],
            -0.5,
            4.5,
        )
        dashes = transform(
            "kind",
            CustomJSTransform(v_func="return Array.from(xs, kind => kind == 3 ? [3, 3] : [])"),
        )
        lines = figure.segment(
            "x0",
            "y0",
            "x1",
            "y1",
            source=self._edges,
            line_width="width",
            line_color=colours,
            line_dash=dashes,
        )
        self._factors, self._spokes = (
            style.empty_source("x", "y", "size", "value", "kind", "spins"),
            style.empty_source("x0", "y0", "x1", "y1"),
        )
        self._frames: Any = None
        self._most_labels = 0  # beyond the few that any plot shows
        self._chosen = style.empty_source("x", "y")
        figure.segment(
            "x0",
            "y0",
            "x1",
            "y1",
            source=self._spokes,
            line_color=style.MISSED,
            line_alpha=0.45,
            level="underlay",
        )
        squares = figure.scatter(
            "x",
            "y",
            source=self._factors,
            marker="square",
            size="size",
            fill_color=colours,
            line_color=None,
        )
        points = figure.scatter(
            "x", "y", source=self._nodes, size="size", fill_color=colours, line_color="white"
        )
        figure.scatter(
            "x",
            "y",
            source=self._chosen,
            size=26,
            fill_color=None,
            line_color=style.HIGHLIGHT,
            line_width=3,
        )
        figure.add_tools(
            HoverTool(
                renderers=[squares],
                tooltips=[("spins", "@spins"), (quantity, "@value")],
                visible=False,
                limit=1,
            )
        )
        self._add_labels()
        self._add_tooltip([points], [], "@i")
        self._add_tooltip([lines], [(quantity, "@value")], "@i", "@j", line_policy="interp")

    def _add_labels(self) -> None:
        """As many names as fit without overlap, chosen in the browser, so that zooming in shows more."""
        figure, labels = self.figure, style.empty_source("x", "y", "label", "align", "dx")
        labels.syncable, labels.name = False, "labels"
        font = {
            "text_font_size": "12px",
            "text_color": style.INK,
            "text_baseline": "middle",
            "text_align": "align",
        }
        figure.text("x", "y", "label", source=labels, x_offset="dx", y_offset=-7, **font)
        place = CustomJS(
            args={"plot": figure, "nodes": self._nodes, "labels": labels}, code=_PLACE_LABELS
        )
        self._nodes.js_on_change("data", place)
        figure.js_on_change("inner_width", place)
        figure.js_on_event("rangesupdate", place)
        figure.js_on_event("reset", place)

    def animate(self, samples: Samples | None) -> None:
        """Show some of the samples in turn, or with None stop."""
        if self._frames is None:
            return
        rows = np.empty(0)
        if samples is not None:
            rows = samples.spins[
                np.random.default_rng(0).choice(
                    len(samples.spins), _FRAMES, p=samples.counts / samples.n_samples
                )
            ]
        style.replace(self._frames, spin=rows.ravel())

    def with_animation(self) -> "NetworkPlot":
        self._frames, now = style.empty_source("spin"), style.empty_source("x", "y", "size", "fill")
        now.syncable = False
        self.figure.scatter(
            "x",
            "y",
            source=now,
            size="size",
            fill_color="fill",
            line_color=style.FOUND,
            line_width=2,
        )
        play = CustomJS(
            args={"nodes": self._nodes, "frames": self._frames, "now": now, "up": style.FOUND},
            code=_PLAY,
        )
        self._frames.js_on_change("data", play)
        self.figure.js_on_change("inner_width", play)
        return self

    def explore(self) -> "NetworkPlot":
        """Allow panning and zooming."""
        style.add_zoom(self.figure)
        self._most_labels = MAX_LAID_OUT
        return self

    def show(
        self,
        result: Recovery,
        layout: np.ndarray,
        scale: float = 1.0,
        *,
        missed: bool = True,
    ) -> None:
        """Draw the kept pairs, and the kept larger terms as squares. `scale` gets the widest line."""
        names, larger = result.network.names, result.larger().network.strongest()
        result = result.pairs()
        layout = layout * (0.88 if style.has_labels(names) else 1)
        n_spins = len(layout)
        self._draw_nodes(
            layout,
            names,
            np.full(n_spins, np.clip(55 / np.sqrt(n_spins), 3, 10)),
            np.full(n_spins, _PLAIN),
        )
        kinds = np.select(
            [result.false, result.missed], [_FALSE, _MISSED], _signs(result.estimates)
        )
        drawn = np.flatnonzero(result.kept | (result.missed & missed))
        drawn = drawn[
            np.argsort(np.where(result.missed, np.inf, np.abs(result.estimates))[drawn])[
                -MAX_EDGES:
            ]
        ]
        values, kinds = result.estimates[drawn], kinds[drawn]
        widths = np.clip(np.abs(values) / scale, 0, 1) * np.clip(30 / np.sqrt(n_spins), 2, 5) + 0.3
        self._draw_edges(
            layout,
            result.network.members[drawn, :2],
            values,
            np.where(kinds == _MISSED, 1.6, widths),
            kinds,
        )

        self._draw_factors(
            larger, layout, 3 + 10 * np.clip(np.abs(larger.strength) / scale, 0, 1) ** 0.4
        )

    def show_terms(self, model: Model, layout: np.ndarray, scale: float, chosen: int) -> None:
        """Draw every term, fields too, on a compressed scale so that small ones show, and ring the `chosen` one."""
        strength = np.clip(np.abs(model.values) / scale, 0, 1) ** 0.4
        fields, pairs = np.clip(np.abs(model.h) / scale, 0, 1) ** 0.4, model.orders == 2
        self._draw_nodes(layout, tuple(range(model.n_spins)), 7 + 13 * fields, _signs(model.h))
        self._draw_edges(
            layout,
            model.members[pairs, :2],
            model.values[pairs],
            1 + 8 * strength[pairs],
            _signs(model.values[pairs]),
        )
        self._draw_factors(model.network(), layout, 5 + 12 * strength[model.orders > 1])
        x, y = term_positions(model, layout)[[chosen]].T
        style.replace(self._chosen, x=x, y=y)

    def ring(self, spins: list[int]) -> None:
        style.replace(
            self._chosen, **{axis: np.asarray(self._nodes.data[axis])[spins] for axis in "xy"}
        )

    def _draw_nodes(
        self, layout: np.ndarray, names: Names, sizes: np.ndarray, kinds: np.ndarray
    ) -> None:
        labelled = style.has_labels(names) or len(names) <= self._most_labels
        labels = [str(name)[:24] if labelled else "" for name in names]
        self._show_names(names)
        style.replace(
            self._nodes,
            x=layout[:, 0],
            y=layout[:, 1],
            i=np.arange(len(names)),
            size=sizes,
            kind=kinds,
            label=labels,
        )

    def _draw_edges(
        self,
        layout: np.ndarray,
        pairs: np.ndarray,
        values: np.ndarray,
        widths: np.ndarray,
        kinds: np.ndarray,
    ) -> None:
        (x0, x1), (y0, y1) = layout[pairs].T
        style.replace(
            self._edges,
            x0=x0,
            y0=y0,
            x1=x1,
            y1=y1,
            i=pairs[:, 0],
            j=pairs[:, 1],
            value=values,
            width=widths,
            kind=kinds,
        )

    def _draw_factors(self, network: Network, layout: np.ndarray, sizes: np.ndarray) -> None:
        drawn = np.flatnonzero(network.orders > 2)
        drawn = drawn[np.argsort(np.abs(network.strength[drawn]))[-MAX_EDGES // 3 :]]
        network = network.take(drawn)
        (x, y), (term, slot) = term_positions(network, layout).T, np.nonzero(network.members >= 0)
        spins = [", ".join(str(network.names[spin]) for spin in term) for term in network.terms]
        style.replace(
            self._factors,
            x=x,
            y=y,
            size=sizes[drawn],
            value=network.strength,
            kind=_signs(network.strength),
            spins=spins,
        )
        ends = layout[network.members[term, slot]]
        style.replace(self._spokes, x0=x[term], y0=y[term], x1=ends[:, 0], y1=ends[:, 1])


def _signs(values: np.ndarray) -> np.ndarray:
    return np.select([values > 0, values < 0], [_POSITIVE, _NEGATIVE], _PLAIN)
