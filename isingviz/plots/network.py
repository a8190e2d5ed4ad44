"""Spins as points and couplings as lines."""

import numpy as np
from bokeh.models import CustomJSTransform
from bokeh.transform import linear_cmap, transform

from isingviz.core.names import Names
from isingviz.plots import style
from isingviz.plots.linking import PairPlot
from isingviz.studies import Recovery

MAX_EDGES = 1500
_EDGE_COLUMNS = ("x0", "y0", "x1", "y1", "i", "j", "value", "width", "kind")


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
            x_range=(-1.12, 1.12), y_range=(-1.1, 1.14), x_axis_type=None, y_axis_type=None, height=height
        )
        self._nodes = style.empty_source("x", "y", "i", "size", "label")
        self._edges = style.empty_source(*_EDGE_COLUMNS)
        super().__init__(figure, style.empty_source("x", "y"), nodes=self._nodes, edges=self._edges)
        figure.line("x", "y", source=self.marks, color=style.HIGHLIGHT, width=10, alpha=0.6)
        figure.scatter("x", "y", source=self.marks, color=style.HIGHLIGHT, size=17)
        colours = linear_cmap("kind", [style.POSITIVE, style.NEGATIVE, style.FALSE, style.MISSED], -0.5, 3.5)
        dashes = transform("kind", CustomJSTransform(v_func="return Array.from(xs, kind => kind == 3 ? [3, 3] : [])"))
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
        points = figure.scatter("x", "y", source=self._nodes, size="size", fill_color="#59616c", line_color="white")
        figure.text(
            "x", "y", "label", source=self._nodes, text_font_size="12px", text_color=style.INK, text_align="center",
            y_offset=-5,
        )  # fmt: skip
        self._add_tooltip([points], [], "@i")
        self._add_tooltip([lines], [(quantity, "@value{0.000}")], "@i", "@j", line_policy="interp")

    def show(
        self, result: Recovery, layout: np.ndarray, names: Names, scale: float = 1.0, *, missed: bool = True
    ) -> None:
        """Draw the kept pairs, the strongest first if there are too many. `scale` gets the widest line."""
        n_spins = len(layout)
        labelled = style.has_labels(names)
        layout = layout * (0.88 if labelled else 1)
        self._show_names(names)
        style.replace(
            self._nodes, x=layout[:, 0], y=layout[:, 1], i=np.arange(n_spins),
            size=np.full(n_spins, np.clip(55 / np.sqrt(n_spins), 3, 10)),
            label=[str(name)[:14] if labelled else "" for name in names],
        )  # fmt: skip
        kinds = np.select([result.false, result.missed, result.estimates < 0], [2, 3, 1], 0)
        drawn = np.flatnonzero(result.kept | (result.missed & missed))
        drawn = drawn[np.argsort(np.where(result.missed, np.inf, np.abs(result.estimates))[drawn])[-MAX_EDGES:]]
        (i, j), values, kinds = result.pairs[drawn].T, result.estimates[drawn], kinds[drawn]
        widths = np.clip(np.abs(values) / scale, 0, 1) * np.clip(30 / np.sqrt(n_spins), 2, 5) + 0.3
        style.replace(
            self._edges, x0=layout[i, 0], y0=layout[i, 1], x1=layout[j, 0], y1=layout[j, 1], i=i, j=j, value=values,
            width=np.where(kinds == 3, 1.6, widths), kind=kinds,
        )  # fmt: skip
