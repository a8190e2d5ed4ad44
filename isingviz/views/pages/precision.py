"""The Precision page: how does a fit's error depend on the samples and the temperature?"""

from typing import Any

import pandas as pd

from isingviz import plots
from isingviz.core.model import Model
from isingviz.inference.method import METHODS
from isingviz.studies import PRESETS, Trial
from isingviz.views.framework import panes
from isingviz.views.framework.method_section import MethodSection
from isingviz.views.framework.page import Page
from isingviz.views.framework.sections import Section
from isingviz.views.pages.computing.precision import (
    FROZEN,
    PrecisionSettings,
    Variances,
    best_method,
    compute,
)
from isingviz.views.pages.precision_text import COLOURS, notes_on, score_of
from isingviz.views.pages.tally import CoverageTally

_SCORE_HEIGHT = 68  # pixels: two rows, so that the plots stay put when the simulated error comes
_PRESET_SPINS = 50  # as in Mastromatteo's figures
# The most decades of variance that a plot spans. Against beta it rises exponentially.
_MOST_DECADES = {"n_samples": 12, "beta": 6}


class _VariancePlot:
    """Variance against the column `varies`, which is "n_samples" or "beta", with the other held.

    With `per_unit_beta`, it is the variance of g / beta, and the best beta is marked.
    """

    def __init__(self, varies: str, *, per_unit_beta: bool = False) -> None:
        self._varies = varies
        self._held = "n_samples" if varies == "beta" else "beta"
        self._per_unit_beta = per_unit_beta
        x_label = "inverse temperature β" if varies == "beta" else "samples T"
        y_label = "variance of g / β" if per_unit_beta else "variance of g"
        self._plot = plots.CurvePlot(x_label, y_label, COLOURS)
        self.figure = self._plot.figure

    def show_predicted(self, result: Variances) -> None:
        """Draw the lines, and drop the points of the previous trial."""
        table = result.by_beta if self._varies == "beta" else result.by_samples
        x = table[self._varies]
        y = table.predicted / self._unit(table)
        frozen = x[table.unobserved > FROZEN]
        self._plot.show_points(None)
        self._plot.show_lines(pd.DataFrame({"series": table.terms, "x": x, "y": y}))
        self._plot.frame(x.to_numpy(), y.to_numpy(), most_decades=_MOST_DECADES[self._varies])
        self._plot.mark(
            current=getattr(result.trial, self._varies),
            shaded=(frozen.min(), frozen.max()) if len(frozen) else None,
            best=result.best_beta() if self._per_unit_beta else None,
        )

    def show_simulated(self, table: pd.DataFrame, trial: Trial) -> None:
        rows = table[table[self._held] == getattr(trial, self._held)]
        points = {
            "series": rows.terms,
            "x": rows[self._varies],
            "y": rows.variance / self._unit(rows),
            "spread": rows.variance_stderr / self._unit(rows),
        }
        self._plot.show_points(pd.DataFrame(points))

    def _unit(self, table: pd.DataFrame) -> "pd.Series | float":
        return table.beta**2 if self._per_unit_beta else 1.0


class Precision(Page):
    """Simulated variances over the Cramér-Rao prediction.

    Args:
        settings: the keys of the page's URL.

    Attributes:
        model: the one that is shown, at beta = 1.
        table: the simulated points so far.
        tally: the count of intervals that hold the truth.
    """

    slug = "precision"
    title = "Precision"
    summary = "Error against samples and temperature."
    compute = staticmethod(compute)

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.model: Model | None = None
        self.table: pd.DataFrame | None = None
        self.tally = CoverageTally(self.show_error)
        self.on_submit.append(self.tally.stop)
        self._by_samples = _VariancePlot("n_samples")
        self._by_beta = _VariancePlot("beta")
        self._per_unit_beta = _VariancePlot("beta", per_unit_beta=True)
        self._notes = panes.live_text()
        self.score.min_height = _SCORE_HEIGHT
        simulation = PrecisionSettings()
        self._methods = MethodSection(
            METHODS, best_method(simulation.family), omitted=["threshold"]
        )
        simulation.param.watch(self._follow_family, "family")
        sections = [Section("Simulated model", simulation), self._methods]
        self.start(sections, self._content(), settings, presets=_presets())

    def draw(self, result: Variances) -> None:
        trial = result.trial
        self.model = trial.model
        self.table = result.simulated
        self.score.text = score_of(result)
        variance_plots = (self._by_samples, self._by_beta, self._per_unit_beta)
        if result.simulated is None:
            for plot in variance_plots:
                plot.show_predicted(result)
            self._notes.text = notes_on(trial)
            self.tally.restart(trial)
            return
        for plot in variance_plots:
            plot.show_simulated(result.simulated, trial)
        self.tally.begin()

    def _follow_family(self, change: Any) -> None:
        """Each family opens on its best method, but another that the visitor chose stays."""
        choice = self._methods.options
        if choice.method == best_method(change.old):
            choice.method = best_method(change.new)

    def _content(self) -> list[Any]:
        introduction = panes.introduction(
            "How precisely can the couplings be known?",
            "A parameter g is a coupling or a field, times the inverse temperature β. Points are "
            "the variance of its estimate from T simulated samples, with 95% bars. Lines are the "
            "Cramér-Rao bound, which no unbiased method can beat.",
        )
        cards = [
            panes.card(
                "More samples lower the bound",
                "It falls as 1/T. Where a plot is shaded, most data sets miss some state.",
                self._by_samples.figure,
            ),
            panes.card(
                "Cold models are hard",
                "Rare states carry the information, and the cold makes them rarer.",
                self._by_beta.figure,
            ),
            panes.card(
                "There is a best temperature",
                "Per unit of β, a hot model hides its couplings too. The star marks the best β.",
                self._per_unit_beta.figure,
            ),
        ]
        tally = panes.grid([self.tally.card])
        return [introduction, self.score, panes.grid(cards, 3), tally, self._notes]


def _presets() -> dict[str, dict[str, Any]]:
    return {
        f"Fig. {name.removeprefix('figure-')}: {preset.title}": {
            "family": preset.family,
            "size": _PRESET_SPINS,
            "beta": preset.beta,
            "n_samples": preset.n_samples,
            "method": "closed-form",
        }
        for name, preset in PRESETS.items()
    }
