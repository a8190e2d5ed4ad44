"""The strongest couplings, each with its interval."""

from dataclasses import replace

import numpy as np
import pandas as pd
from bokeh.models import FactorRange, HoverTool, Span

from isingviz.core.network import Network
from isingviz.core.variable import renamed
from isingviz.plots import style

MAX_PLOTTED_COUPLINGS = 30  # whose labels fit the plot's height
_LONGEST_NAME = 18  # characters


class EdgePlot:
    """The dot of a doubtful coupling is hollow."""

    def __init__(self, height: int = 460) -> None:
        figure = style.new_figure(
            y_range=FactorRange(""), x_axis_label="coupling, in ±1 coding", height=height
        )
        figure.ygrid.visible = False
        figure.yaxis.major_tick_line_color = None
        figure.x_range.range_padding = 0.15
        figure.add_layout(Span(location=0, dimension="height", line_color=style.INK))
        source = style.empty_source("label", "coupling", "low", "high", "colour", "solidity")
        source.name = "couplings"
        figure.segment(
            "low", "label", "high", "label", source=source, line_color="colour", line_width=2
        )
        dots = figure.scatter(
            "coupling", "label", source=source, size=8, color="colour", fill_alpha="solidity"
        )
        figure.scatter([0], [""], alpha=0)  # without couplings, this gives the axis a range
        tooltips = [
            ("variables", "@label"),
            ("coupling", "@coupling{0.000} (@low{0.000} to @high{0.000})"),
        ]
        figure.add_tools(HoverTool(renderers=[dots], tooltips=tooltips, visible=False))
        self.figure = figure
        self._source = source

    def show(self, couplings: Network, table: pd.DataFrame) -> None:
        """`table` is an edge table, and `couplings` are its rows, as in an `Analysis`."""
        table = table[:MAX_PLOTTED_COUPLINGS]
        couplings = couplings.take(np.arange(len(table)))
        labels = _short_labels(couplings)
        low, high = _interval(table)
        self.figure.y_range.factors = labels[::-1] or [""]
        style.replace(
            self._source,
            label=labels,
            coupling=couplings.strength,
            low=low,
            high=high,
            colour=style.sign_colours(style.signs(couplings)),
            solidity=couplings.reliable.astype(float),
        )


def _short_labels(couplings: Network) -> list[str]:
    short_names = [str(name)[:_LONGEST_NAME] for name in couplings.names]
    labels = replace(couplings, variables=renamed(couplings.variables, short_names)).labels
    # An axis needs distinct labels, which shortening may have spoilt.
    return [label + "\N{ZERO WIDTH SPACE}" * row for row, label in enumerate(labels)]


def _interval(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The method's own interval, or else the bootstrap's, or else one of no length."""
    for low, high in (("low", "high"), ("boot_low", "boot_high")):
        if low in table:
            return table[low].to_numpy(float), table[high].to_numpy(float)
    return table.coupling.to_numpy(float), table.coupling.to_numpy(float)
