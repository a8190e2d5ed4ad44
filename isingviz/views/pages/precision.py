"""The Precision page: how does a fit's error depend on the samples and the temperature?"""

from typing import Any

import numpy as np
import pandas as pd

from isingviz import plots
from isingviz.core.model import Model
from isingviz.inference.method import METHODS
from isingviz.plots import style
from isingviz.studies import PRESETS, Trial
from isingviz.studies.trial import uses_counts
from isingviz.views.framework import markup, panes
from isingviz.views.framework.method_section import MethodSection
from isingviz.views.framework.page import Page
from isingviz.views.framework.sections import Section
from isingviz.views.pages.computing.precision import PrecisionSettings, Variances, compute
from isingviz.views.pages.tally import CoverageTally

_COLOURS = {"couplings": style.NEGATIVE, "fields": style.POSITIVE, "all": style.FOUND}
_FROZEN = np.log(2)  # unobserved states expected, when half of all data sets have one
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
        self._plot = plots.CurvePlot(x_label, y_label, _COLOURS)
        self.figure = self._plot.figure

    def show_predicted(self, table: pd.DataFrame, trial: Trial) -> None:
        """Draw the lines, and drop the points of the previous trial."""
        x = table[self._varies]
        y = table.predicted / self._unit(table)
        frozen = x[table.unobserved > _FROZEN]
        self._plot.show_points(None)
        self._plot.show_lines(pd.DataFrame({"series": table.terms, "x": x, "y": y}))
        self._plot.frame(x.to_numpy(), y.to_numpy(), most_decades=_MOST_DECADES[self._varies])
        self._plot.mark(
            current=getattr(trial, self._varies),
            shaded=(frozen.min(), frozen.max()) if len(frozen) else None,
            best=_best_beta(table) if self._per_unit_beta else None,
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
        sections = [
            Section("Simulated model", PrecisionSettings()),
            MethodSection(METHODS, "closed-form", omitted=["threshold"]),
        ]
        self.start(sections, self._content(), settings, presets=_presets())

    def draw(self, result: Variances) -> None:
        trial = result.trial
        self.model = trial.model
        self.table = result.simulated
        if result.simulated is None:
            self._by_samples.show_predicted(result.by_samples, trial)
            self._by_beta.show_predicted(result.by_beta, trial)
            self._per_unit_beta.show_predicted(result.by_beta, trial)
            self.score.text = _score(result)
            self._notes.text = _notes(trial)
            self.tally.restart(trial)
            return
        for plot in (self._by_samples, self._by_beta, self._per_unit_beta):
            plot.show_simulated(result.simulated, trial)
        self.tally.begin()

    def _content(self) -> list[Any]:
        introduction = panes.introduction(
            "How precisely can the couplings be known?",
            "Points are the variance of the inferred parameters g over simulated data sets, with "
            "95% bars. Lines are the Cramér-Rao prediction, which no unbiased method can beat.",
        )
        cards = [
            panes.card(
                "More samples always help",
                "The variance falls as 1/T, once there are enough samples to see every state.",
                self._by_samples.figure,
            ),
            panes.card(
                "Cold models are hard",
                "Rare states carry the information, and in the shaded region some never occur.",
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


def _without_fields(table: pd.DataFrame) -> pd.DataFrame:
    return table[table.terms != "fields"]


def _best_beta(by_beta: pd.DataFrame) -> tuple[float, float]:
    """The beta at which couplings are known best for their size, and their variance there."""
    rows = _without_fields(by_beta)
    scaled = rows.predicted / rows.beta**2
    return float(rows.beta[scaled.idxmin()]), float(scaled.min())


def _score(result: Variances) -> str:
    trial = result.trial
    best_beta, _ = _best_beta(result.by_beta)
    items = [markup.tile(f"{best_beta:.2f}", "is the best β")]

    error = np.sqrt(_without_fields(result.here).predicted.iloc[0]) / trial.beta
    if np.isfinite(error):
        meaning = f"is the error of g / β at β = {trial.beta:g}"
        items.append(markup.tile(f"±{error:.2g}", meaning, style.NEGATIVE))

    frozen = result.by_beta.beta[result.by_beta.unobserved > _FROZEN]
    if len(frozen):
        meaning = "is where states go unobserved"
        items.append(markup.tile(f"{frozen.min():.2f}", meaning, style.MISSED))

    for kind in result.by_beta.terms.unique():
        items.append(markup.key(_COLOURS[kind], "all parameters" if kind == "all" else kind))

    size = f"{trial.model.n_spins} spins, T = {trial.n_samples:,}"
    if result.is_capped:
        size += ", the most where whole samples are needed"
    return markup.tiles([*items, markup.quiet_remark(size)])


def _notes(trial: Trial) -> str:
    if uses_counts(trial.model, trial.method):
        how = (
            "The counts of each cluster are drawn directly, so a billion samples cost no more than "
            "a hundred."
        )
    else:
        how = "Whole samples are drawn exactly, and each data set is fitted."
    unobserved = (
        "Where states go unobserved, smoothing or a penalty holds the estimates, so points fall "
        "below the line at the price of bias."
    )
    notes = [
        markup.method_note(METHODS[trial.method]),
        ("Simulation.", f"{how} {unobserved}"),
        ("Presets.", "They give Figures 2 to 5 of Mastromatteo (2013)."),
    ]
    return markup.notes(notes)
