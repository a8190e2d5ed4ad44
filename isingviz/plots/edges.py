"""The strongest edges, each with its interval."""

import numpy as np
import pandas as pd
from bokeh.models import FactorRange, HoverTool, Span

from isingviz.plots import style

MAX_SHOWN = 30


class EdgePlot:
    """A dot is as solid as its edge is stable."""

    def __init__(self, height: int = 460) -> None:
        self.figure = figure = style.new_figure(
            y_range=FactorRange(""), x_axis_label="coupling, in ±1 coding", height=height
        )
        figure.ygrid.visible, figure.yaxis.major_tick_line_color = False, None
        self._edges = style.empty_source("pair", "coupling", "low", "high", "colour", "solidity")
        figure.add_layout(Span(location=0, dimension="height", line_color=style.INK))
        figure.segment(
            "low", "pair", "high", "pair", source=self._edges, line_color="colour", line_width=2
        )
        dots = figure.scatter(
            "coupling", "pair", source=self._edges, size=8, color="colour", fill_alpha="solidity"
        )
        figure.x_range.range_padding = 0.15
        figure.scatter([0], [""], alpha=0)  # keeps zero in view
        tooltips = [
            ("pair", "@pair"),
            ("coupling", "@coupling{0.000} (@low{0.000} to @high{0.000})"),
        ]
        figure.add_tools(HoverTool(renderers=[dots], tooltips=tooltips, visible=False))

    def show(self, edges: pd.DataFrame) -> None:
        edges = edges[:MAX_SHOWN]
        # Invisible spaces keep shortened names distinct.
        names = zip(edges.spin_1.map(str), edges.spin_2.map(str), strict=True)
        pairs = [
            f"{one[:18]} \N{EN DASH} {other[:18]}" + "\u200b" * k
            for k, (one, other) in enumerate(names)
        ]
        low, high = (
            edges.get(end, edges.get(f"boot_{end}", edges.coupling)).to_numpy(float)
            for end in ("low", "high")
        )
        self.figure.y_range.factors = pairs[::-1] or [""]
        style.replace(
            self._edges,
            pair=pairs,
            coupling=edges.coupling.to_numpy(float),
            low=low,
            high=high,
            colour=[style.POSITIVE if value > 0 else style.NEGATIVE for value in edges.coupling],
            solidity=np.asarray(edges.get("stability", np.ones(len(edges)))) ** 2,
        )
