"""The figures of one analysis, for the page and the report alike."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from bokeh.layouts import column

from isingviz.plots.backends import bokeh_figure
from isingviz.plots.edges import MAX_PLOTTED_COUPLINGS, edges_overlay
from isingviz.plots.look import Look
from isingviz.plots.model_check import CHECK_TITLES, check_overlay
from isingviz.plots.saving import save_buttons
from isingviz.plots.sheet.colouring import colours_for
from isingviz.plots.sheet.geometry import network_sheet, roomy_layout
from isingviz.plots.sheet.screen import sheet_figure
from isingviz.validation.analysis import Analysis
from isingviz.validation.statistics import ACTIVE_COUNT

_MOST_WITH_KEY = 120  # variables; a longer key would fill screens, and tooltips have the names


class Figure(NamedTuple):
    """A figure as a paper has it. The title and caption are HTML, and `layout` is Bokeh's."""

    title: str
    caption: str
    layout: Any


class _Slot:
    """A place for a figure, over buttons that save it under `name`."""

    def __init__(self, name: str) -> None:
        self.buttons = save_buttons(name)
        self.layout = column(self.buttons, sizing_mode="stretch_width")
        self._subject: object = None
        self._choices = ""

    def show(self, subject: object, draw: Callable[[], Any], choices: object = None) -> None:
        """Most steps of an analysis leave a figure's subject as it was, and need no new drawing."""
        if subject is self._subject and repr(choices) == self._choices:
            return
        figures = [] if subject is None else [draw()]
        self.layout.children = [*figures, self.buttons]
        self._subject = subject
        self._choices = repr(choices)


class ResultPlots:
    """The figures of an `Analysis`, each in a Bokeh column with buttons that save it.

    The columns stay, and `show` puts new figures into them.

    Args:
        pairs_only: word the captions for fits without larger terms. By default they suit any fit.

    Attributes:
        main: the network, and the strongest couplings.
        checks: a figure for each kind of statistic in the model check.
    """

    def __init__(self, *, pairs_only: bool = False) -> None:
        captions = _captions(pairs_only)
        self._slots = {name: _Slot(name) for name in captions}
        figures = {name: Figure(*captions[name], self._slots[name].layout) for name in captions}
        self.main = [figures["network"], figures["edges"]]
        self.checks = [figures[kind] for kind in CHECK_TITLES]

    def show(
        self, analysis: Analysis, *, all_couplings: bool = False, look: Look | None = None
    ) -> None:
        """With `all_couplings`, the network has the pairs that are not established too."""
        look = look or Look()
        look = replace(look, colours=colours_for(analysis, look.colours))
        draw_network = partial(_network, analysis, look, all_couplings)
        self._slots["network"].show(analysis.fit, draw_network, (look, all_couplings))
        self._slots["edges"].show(analysis.edges, partial(_edges, analysis, look), look.labels)
        for kind in CHECK_TITLES:
            self._slots[kind].show(analysis.check, partial(_check, analysis.check, kind))


def _network(analysis: Analysis, look: Look, all_couplings: bool) -> Any:
    network = analysis.fit.network
    if look.layout is None:
        look = replace(look, layout=roomy_layout(network, look.labels, start=analysis.layout))
    with_key = len(network.names) <= _MOST_WITH_KEY
    sheet = network_sheet(network, look, all_couplings=all_couplings, with_key=with_key)
    return sheet_figure(sheet)


def _edges(analysis: Analysis, look: Look) -> Any:
    return bokeh_figure(edges_overlay(analysis.couplings, analysis.edges, look.labels))


def _check(check: Any, kind: str) -> Any:
    return bokeh_figure(check_overlay(check.table[check.table.kind == kind]))


def _captions(pairs_only: bool) -> dict[str, tuple[str, str]]:
    """The title and caption of each figure, under the name that it is saved by."""
    lines = "Solid orange pairs tend to agree and dashed blue ones to differ, given all the rest."
    zoom = "Point at a node or a line to read it, or zoom in."
    strongest = f"The {MAX_PLOTTED_COUPLINGS} strongest at most, with 95% intervals."
    if pairs_only:
        network = f"{lines} {zoom}"
        edges = ("The edges", f"{strongest} A hollow dot is a doubtful edge.")
        triples = "Pairs alone have to explain these."
    else:
        network = f"{lines} A square joins a larger term's variables. {zoom}"
        edges = ("The couplings", f"{strongest} A hollow dot is a doubtful one.")
        triples = "Pairs, and any larger terms, have to explain these."
    checks = {
        "means": "A good model puts each on the line.",
        "pairs": "Purple squares are off by more than chance.",
        "triples": triples,
        ACTIVE_COUNT: "The data as points, the model as a line.",
    }
    titled = {kind: (CHECK_TITLES[kind], caption) for kind, caption in checks.items()}
    return {"network": ("The network", network), "edges": edges, **titled}
