"""The Methods page: which inverse method works where?"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from isingviz import plots
from isingviz.core.model import Model
from isingviz.core.recovery import Recovery, recovery
from isingviz.core.variable import binary_variables
from isingviz.inference.method import METHODS
from isingviz.plots import style
from isingviz.plots.networks import SHRINK_FOR_LABELS
from isingviz.views.framework import markup, panes
from isingviz.views.framework.method_section import method_titles
from isingviz.views.framework.page import Page
from isingviz.views.framework.sections import Section
from isingviz.views.pages.computing.methods import (
    CURVE_BETAS,
    CURVE_SAMPLE_COUNTS,
    QUICK_METHODS,
    HiddenSpins,
    HidingSettings,
    PathSettings,
    PenaltyPaths,
    RaceSettings,
    RaceTable,
    compute,
)

_QUICK_COLOURS = {
    key: style.SERIES[position]
    for key, position in zip(QUICK_METHODS, (0, 2, 6, 1, 8, 4, 7), strict=True)
}
_OTHER_COLOUR = "#a9aeb6"
_CURVE_HEIGHT = 240  # pixels
_WEAKEST_DRAWN = 0.01  # a hidden spin leaves faint couplings between all the rest
_LEAST_SCALE = 0.5  # the least strength that gets the widest line


class Methods(Page):
    """Every method on the same samples.

    Args:
        settings: the keys of the page's URL.

    Attributes:
        model: the one that is shown.
        table: a row for each method at each point so far.
    """

    slug = "methods"
    title = "Methods"
    summary = "All methods race on the same samples."
    compute = staticmethod(compute)

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.model: Model | None = None
        self.table: pd.DataFrame | None = None
        self._titles = method_titles(METHODS)
        self._hiding = HidingSettings()
        self._hidden_spins: HiddenSpins | None = None

        colours = {
            title: _QUICK_COLOURS.get(key, _OTHER_COLOUR) for key, title in self._titles.items()
        }
        self._errors = plots.BarPlot(
            colours, "error of the couplings", (0.001, 10), lambda error: f"{error:.1%}"
        )
        self._times = plots.BarPlot(
            colours, "seconds", (1e-4, 10), lambda seconds: f"{1000 * seconds:,.1f} ms"
        )
        self._by_beta = plots.CurvePlot(
            "inverse temperature β", "error", _QUICK_COLOURS, log_x=False, height=_CURVE_HEIGHT
        )
        self._by_beta.frame(CURVE_BETAS, np.array([0.02, 5]))
        self._by_samples = plots.CurvePlot("samples", "error", _QUICK_COLOURS, height=_CURVE_HEIGHT)
        self._by_samples.frame(CURVE_SAMPLE_COUNTS, np.array([0.002, 5]))
        self._paths = plots.PathPlot(height=_CURVE_HEIGHT)
        self._full = plots.NetworkPlot()
        self._full.figure.on_event("tap", self._toggle_nearest_spin)
        self._exact = plots.NetworkPlot()
        self._found = plots.NetworkPlot()
        self._notes = panes.live_text()

        sections = [
            Section("Simulated model", RaceSettings()),
            Section("Hidden spins", self._hiding),
            Section("Penalty path", PathSettings()),
        ]
        self.start(sections, self._content(), settings)

    def inputs(self) -> tuple[str, ...]:
        """The methods that have a bar. A notebook may define more after the page is built."""
        return tuple(self._titles)

    def draw(self, result: RaceTable | HiddenSpins | PenaltyPaths) -> None:
        if isinstance(result, RaceTable):
            self._draw_race(result)
        elif isinstance(result, HiddenSpins):
            self._draw_networks(result)
        else:
            self._draw_paths(result)

    def _draw_race(self, result: RaceTable) -> None:
        table = result.table
        self.table = table
        at_beta = table.beta == result.beta
        at_n_samples = table.n_samples == result.n_samples
        is_quick = table.method.isin(QUICK_METHODS)

        here = table[at_beta & at_n_samples]
        titles = [self._titles[key] for key in here.method]
        self._errors.show(dict(zip(titles, here.error, strict=True)))
        self._times.show(dict(zip(titles, here.seconds, strict=True)))
        self._by_beta.show_lines(_error_curves(table[is_quick & at_n_samples], "beta"))
        self._by_beta.mark(current=result.beta)
        self._by_samples.show_lines(_error_curves(table[is_quick & at_beta], "n_samples"))
        self._by_samples.mark(current=result.n_samples)

        notes = [
            (f"{title} gave no fit.", problem)
            for title, problem in zip(titles, here.problem, strict=True)
            if problem
        ]
        notes.extend(markup.method_note(METHODS[key]) for key in self._titles)
        self._notes.text = markup.notes(notes)

    def _draw_networks(self, result: HiddenSpins) -> None:
        self.model = result.full
        self._hidden_spins = result
        strengths = result.full.network().strength
        scale = style.round_up(np.abs(strengths).max(initial=_LEAST_SCALE))
        visible_layout = np.delete(result.layout, result.hidden, axis=0)
        self._full.show(_with_numbered_spins(result.full), result.layout, scale)
        self._exact.show(_with_numbered_spins(result.exact), visible_layout, scale)
        self._found.show(_with_numbered_spins(result.found), visible_layout, scale)
        self._full.ring(result.hidden)

    def _draw_paths(self, result: PenaltyPaths) -> None:
        pairs = np.array(result.table.columns.tolist(), int).reshape(-1, 2)
        is_edge = np.abs(result.truth.network().strength_of(pairs)) > _WEAKEST_DRAWN
        default_penalty = METHODS[result.method].param.penalty.default
        self._paths.show(result.table, is_edge, result.truth.names, default_penalty)

    def _toggle_nearest_spin(self, event: Any) -> None:
        shown = self._hidden_spins
        if shown is None:
            return
        offsets = SHRINK_FOR_LABELS * shown.layout - (event.x, event.y)
        spin = int(np.linalg.norm(offsets, axis=1).argmin())
        hidden = set(shown.hidden) if self._hiding.hide else set()
        hidden ^= {spin}
        self._hiding.param.update(hide=bool(hidden), hidden=", ".join(map(str, sorted(hidden))))

    def _content(self) -> list[Any]:
        introduction = panes.introduction(
            "Which method works where?", "Every method races on the same simulated samples."
        )
        bars = [
            panes.card(
                "Error",
                "The distance of all inferred couplings from the truth, as a share of its size.",
                self._errors.figure,
            ),
            panes.card(
                "Time",
                "Each with its default options, on one core. The closed form alone is told the "
                "graph.",
                self._times.figure,
            ),
        ]
        keys = [markup.key(colour, self._titles[key]) for key, colour in _QUICK_COLOURS.items()]
        return [
            introduction,
            panes.grid(bars, 2),
            panes.text(markup.tiles(keys, role="group")),
            panes.grid([*self._curve_cards(), *self._network_cards()], 3),
            self._notes,
        ]

    def _curve_cards(self) -> list[panes.Card]:
        pairs = markup.legend({"true edges": style.FOUND, "other pairs": style.MISSED})
        return [
            panes.card(
                "Mean field breaks in the cold",
                "Its bias grows with the couplings. RISE, RPLE and Auto lose theirs with enough "
                "samples, if no spin is hidden.",
                self._by_beta.figure,
            ),
            panes.card(
                "More samples cannot cure bias",
                "A method that is exact for this model keeps falling. A biased one levels off.",
                self._by_samples.figure,
            ),
            panes.card(
                "The penalty path",
                f"Weak estimates tend to die first. The dotted line is the default. {pairs}",
                self._paths.figure,
            ),
        ]

    def _network_cards(self) -> list[panes.Card]:
        return [
            panes.card(
                "The full model",
                "Click a spin to hide it, or to show it again. Hidden spins are ringed.",
                self._full.figure,
            ),
            panes.card(
                "What hidden spins leave behind",
                "The exact model of the rest: their neighbours gain couplings, and larger terms "
                "(squares).",
                self._exact.figure,
            ),
            panes.card(
                "What the data establish",
                "Auto with order 3, from the samples of the visible spins alone.",
                self._found.figure,
            ),
        ]


def _error_curves(rows: pd.DataFrame, against: str) -> pd.DataFrame:
    return pd.DataFrame({"series": rows.method, "x": rows[against], "y": rows.error})


def _with_numbered_spins(model: Model) -> Recovery:
    """The couplings to draw. Spins get their numbers as names, so that the plot prints them."""
    network = replace(model.network(), variables=binary_variables(map(str, model.names)))
    return recovery(network.take(np.abs(network.strength) > _WEAKEST_DRAWN))
