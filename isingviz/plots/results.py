"""The figures of one analysis, for the page and the report alike."""

from typing import Any, NamedTuple

from bokeh.models import Button

from isingviz.core.recovery import recovery
from isingviz.plots import style
from isingviz.plots.edges import MAX_PLOTTED_COUPLINGS, EdgePlot
from isingviz.plots.model_check import ActiveCountPlot, AgreementPlot, CheckPlot
from isingviz.plots.networks import MAX_EDGES, NetworkPlot
from isingviz.plots.saving import with_save_buttons
from isingviz.validation.analysis import Analysis
from isingviz.validation.statistics import ACTIVE_COUNT

_MAIN_HEIGHT = 460


class Figure(NamedTuple):
    """A figure as a paper has it. The title and caption are HTML, and `layout` is Bokeh's."""

    title: str
    caption: str
    layout: Any


class ResultPlots:
    """The figures of an `Analysis`, each with buttons that save it.

    Args:
        pairs_only: word the captions for fits without larger terms. By default they suit any fit.

    Attributes:
        main: the network, and the strongest couplings.
        checks: a figure for each kind of statistic in the model check.
    """

    def __init__(self, *, pairs_only: bool = False) -> None:
        self._network = NetworkPlot(height=_MAIN_HEIGHT).explore()
        self._edges = EdgePlot(height=_MAIN_HEIGHT)
        self._checks: dict[str, CheckPlot] = {
            "means": AgreementPlot(),
            "pairs": AgreementPlot(),
            "triples": AgreementPlot(),
            ACTIVE_COUNT: ActiveCountPlot(),
        }
        captions = _captions(pairs_only)

        def saveable(name: str, plot: Any) -> Figure:
            title, caption = captions[name]
            return Figure(title, caption, with_save_buttons(plot.figure, name))

        self.main = [saveable("network", self._network), saveable("edges", self._edges)]
        self.checks = [saveable(kind, plot) for kind, plot in self._checks.items()]
        self._save_buttons = [
            button
            for figure in (*self.main, *self.checks)
            for button in figure.layout.select({"type": Button})
        ]

    def allow_saving(self, is_allowed: bool) -> None:
        for button in self._save_buttons:
            button.disabled = not is_allowed

    def show(self, analysis: Analysis, *, all_couplings: bool = False) -> None:
        """With `all_couplings`, the network has the pairs that are not established too."""
        network = analysis.fit.network
        self._network.show(
            recovery(network),
            analysis.layout,
            style.strength_scale(network),
            all_couplings=all_couplings,
        )
        self._edges.show(analysis.couplings, analysis.edges)
        for kind, plot in self._checks.items():
            if analysis.check is None:
                plot.clear()
            else:
                table = analysis.check.table
                plot.show(table[table.kind == kind])


def _captions(pairs_only: bool) -> dict[str, tuple[str, str]]:
    """The title and caption of each figure, under the name that it is saved by."""
    lines = (
        "Orange pairs tend to agree and blue ones to differ, given all the rest; at most "
        f"{MAX_EDGES:,} are drawn. Dashed ones are doubtful, and any faint ones not established."
    )
    zoom = "Zoom in for more names."
    strongest = f"The {MAX_PLOTTED_COUPLINGS} strongest at most, with 95% intervals."
    if pairs_only:
        network = f"{lines} {zoom}"
        edges = ("The edges", f"{strongest} A hollow dot is a doubtful edge.")
        triples = "Pairs alone have to explain these."
    else:
        network = (
            f"{lines} A square joins a larger term's variables, and is pale if doubtful. {zoom}"
        )
        edges = ("The couplings", f"{strongest} A hollow dot is a doubtful one.")
        triples = "Pairs, and any larger terms, have to explain these."
    return {
        "network": ("The network", network),
        "edges": edges,
        "means": ("Means", "A good model puts each on the line."),
        "pairs": ("Pair correlations", "Purple ones are off by more than chance."),
        "triples": ("Triple correlations", triples),
        ACTIVE_COUNT: ("Active variables", "The data as points, the model as a line."),
    }
