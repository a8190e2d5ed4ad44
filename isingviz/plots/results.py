"""The figures of one analysis, for the page and the report alike."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from isingviz.core.recovery import recovery
from isingviz.plots import style
from isingviz.plots.curves import CurvePlot
from isingviz.plots.edges import MAX_SHOWN, EdgePlot
from isingviz.plots.networks import MAX_EDGES, NetworkPlot
from isingviz.plots.saving import with_save_buttons
from isingviz.validation.analysis import Analysis
from isingviz.validation.checks import ACTIVE, KINDS

_COLOURS = {"data": style.FOUND, "off": style.FALSE, "model": style.INK}


class Figure(NamedTuple):
    title: str
    caption: str
    layout: Any


class ResultPlots:
    """`main` and `checks` are the figures, each with buttons that save it."""

    def __init__(self) -> None:
        self._network, self._edges = NetworkPlot(height=460).explore(), EdgePlot()
        self._checks = {
            kind: CurvePlot("model", "data", _COLOURS, log_x=False, log_y=False, height=210)
            for kind in KINDS
        }
        self._checks[ACTIVE] = CurvePlot(
            "variables at +1", "share of rows", _COLOURS, log_x=False, height=210
        )
        for plot in self._checks.values():
            plot.figure.xaxis.ticker.desired_num_ticks = 4
        network = f"Orange pairs tend to agree and blue ones to differ, given all the rest; at most {MAX_EDGES:,} are drawn."
        edges = f"The {MAX_SHOWN} strongest at most, with 95% intervals. A pale dot is an edge that resamples often lose."
        self.main = [
            Figure(
                "The network",
                f"{network} Zoom in for more names.",
                with_save_buttons(self._network.figure, "network"),
            ),
            Figure("The edges", edges, with_save_buttons(self._edges.figure, "edges")),
        ]
        titles = {
            "means": ("Means", "A good model puts each on the line."),
            "pairs": ("Pair correlations", "Purple ones are off by more than chance."),
            "triples": ("Triple correlations", "Pairs alone have to explain these."),
            ACTIVE: ("Active variables", "The data as points, the model as a line."),
        }
        self.checks = [
            Figure(*titles[kind], with_save_buttons(plot.figure, kind))
            for kind, plot in self._checks.items()
        ]

    def show(self, analysis: Analysis) -> None:
        network = analysis.fit.network
        scale = style.round_up(np.abs(network.strength).max(initial=0.01))
        self._network.show(recovery(network), analysis.layout, scale)
        self._edges.show(analysis.edges)
        for kind, plot in self._checks.items():
            rows = (
                analysis.check.table[analysis.check.table.kind == kind] if analysis.check else None
            )
            if rows is None or rows.empty:
                plot.show_points(None)
                plot.show_lines(pd.DataFrame({"series": [], "x": [], "y": []}))
                continue
            x = rows.label.astype(float) if kind == ACTIVE else rows.model
            spread = rows.stderr * (len(rows) <= 60)
            points = rows.assign(
                series=np.where(rows.off, "off", "data"), x=x, y=rows.data, spread=spread
            ).sort_values("off")
            both = np.concatenate([rows.model, rows.data - 2 * spread, rows.data + 2 * spread])
            ends = np.array([both.min() - 1e-6, both.max() + 1e-6])
            line = {"x": x, "y": rows.model} if kind == ACTIVE else {"x": ends, "y": ends}
            plot.show_points(points)
            plot.show_lines(pd.DataFrame(line).assign(series="model"))
            plot.frame(
                *(
                    (np.array([0, x.max() + 1]), rows.data.to_numpy())
                    if kind == ACTIVE
                    else (ends, ends)
                )
            )
