"""The Precision page: how does the error of the inferred parameters depend on samples and temperature?"""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import param

from isingviz.base.errors import InputError
from isingviz.base.options import Options
from isingviz.base.wording import listing
from isingviz.core.model import Model
from isingviz.inference.method import METHODS
from isingviz.plots import style
from isingviz.plots.curves import CurvePlot
from isingviz.studies import PRESETS, Theory, Trial, stream
from isingviz.studies.presets import FAMILIES, beta_grid, sample_grid, study_model
from isingviz.studies.trial import uses_counts
from isingviz.views.framework import markup
from isingviz.views.framework.page import Page
from isingviz.views.framework.runner import LastResult
from isingviz.views.framework.state import MethodSection, Section
from isingviz.views.pages.tally import Tally

MAX_COUNTED, MAX_SAMPLED = 10**9, 20_000
_COLOURS = {"couplings": style.NEGATIVE, "fields": style.POSITIVE, "all": style.FOUND}
_FROZEN = np.log(2)  # unobserved states expected, when half of all data sets have one


class Experiment(Options):
    family = param.Selector(
        objects=FAMILIES, doc="Couplings and fields are drawn uniformly from 0 to 1."
    )
    size = param.Integer(
        50,
        bounds=(8, 200),
        softbounds=(8, 200),
        label="Spins",
        doc="A lattice is square, and at most 7 by 7.",
    )
    beta = param.Number(
        0.6,
        bounds=(0.001, 10),
        softbounds=(0.01, 2.5),
        step=0.01,
        label="Inverse temperature β",
        doc="Multiplies every coupling and field. It is held at this value in the first plot.",
    )
    n_samples = param.Integer(
        10**5,
        bounds=(10, MAX_COUNTED),
        softbounds=(100, MAX_COUNTED),
        label="Samples T",
        doc=f"Held at this value in the plots against β. Where whole samples are needed, at most {MAX_SAMPLED:,}.",
    )
    repeats = param.Integer(
        200,
        bounds=(0, 5000),
        softbounds=(0, 1000),
        step=10,
        doc="Data sets simulated for each point; 0 for none.",
    )
    seed = param.Integer(1, bounds=(0, 2**32), doc="The same seed gives the same model and data.")


@dataclass(frozen=True)
class Curves:
    """Tables against the sample count and against beta; `simulated` holds both kinds of point."""

    trial: Trial
    capped: bool
    by_samples: pd.DataFrame
    by_beta: pd.DataFrame
    here: pd.DataFrame
    simulated: pd.DataFrame | None = None


class Precision(Page):
    """`model` is the present model at beta = 1, and `table` holds the simulated points so far."""

    slug = "precision"
    title = "Precision"
    summary = "Error against samples and temperature."

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.model: Model | None = None
        self.table: pd.DataFrame | None = None
        self._theories = LastResult()
        self._tallied: Trial | None = None
        self._by_samples = CurvePlot("samples T", "variance of g", _COLOURS)
        self._by_beta = CurvePlot("inverse temperature β", "variance of g", _COLOURS)
        self._scaled = CurvePlot("inverse temperature β", "variance of g / β", _COLOURS)
        self.tally = Tally(self._fail)
        self.score, self._notes = markup.live_text(min_height=32), markup.live_text()
        cards = [
            (
                "More samples always help",
                "The variance falls as 1/T, once there are enough samples to see every state.",
                self._by_samples,
            ),
            (
                "Cold models are hard",
                "Rare states carry the information, and in the shaded region some never occur.",
                self._by_beta,
            ),
            (
                "There is a best temperature",
                "Per unit of β, a hot model hides its couplings too. The star marks the best β.",
                self._scaled,
            ),
        ]
        explanation = (
            "Points are the variance of the inferred parameters g over simulated data sets, with 95% bars. Lines "
            "are the Cramér-Rao prediction, which no unbiased method can beat."
        )
        content = [
            markup.introduction("How precisely can the couplings be known?", explanation),
            self.score,
            markup.grid(
                (markup.card(title, caption, plot.figure) for title, caption, plot in cards), 3
            ),
            markup.grid([self.tally.panel], 1),
            self._notes,
        ]
        presets = {
            f"Fig. {name[-1]}: {preset.title}": {
                "family": preset.family,
                "size": 50,
                "beta": preset.beta,
                "n_samples": preset.n_samples,
                "method": "closed-form",
            }
            for name, preset in PRESETS.items()
        }
        sections = [
            Section("Simulated model", Experiment()),
            MethodSection(METHODS, "closed-form", hidden=["threshold"]),
        ]
        self.start(sections, content, settings, presets)

    def compute(
        self, state: dict[str, Any], cancel: threading.Event, progress: Callable[[float], None]
    ) -> Iterator[Curves]:
        self.tally.stop()
        family, method, beta = state["family"], state["method"], state["beta"]
        key = (
            family,
            min(state["size"], 49) if family == "lattice" else state["size"],
            state["seed"],
        )
        model, theory = self._theories.get(key, lambda: (built := study_model(*key), Theory(built)))
        suited = [name for name, other in METHODS.items() if other.suits(model)]
        if method not in suited:
            raise InputError(
                f"{METHODS[method].title} does not suit this model; "
                f"{listing(METHODS[name].title for name in suited)} would."
            )
        options = {name: state[name] for name in METHODS[method].described() if name in state}
        most = MAX_COUNTED if uses_counts(model, method) else MAX_SAMPLED
        n_samples = min(state["n_samples"], most)
        trial = Trial(model, beta, n_samples, method, options, seed=state["seed"])
        sizes, betas = sample_grid(most), beta_grid(family)
        # A lattice's prediction is slow, so it is made only at the simulated points.
        fine = betas if family == "lattice" else beta_grid(family, 58)
        curves = Curves(
            trial,
            n_samples < state["n_samples"],
            theory.table(beta, sample_grid(most, 58)),
            theory.table(fine, n_samples, cancel),
            theory.table(beta, n_samples),
        )
        yield curves
        if state["repeats"] < 2 or self.is_superseded(cancel):
            return
        points = list(
            chain(((beta, size) for size in sizes), ((one_beta, n_samples) for one_beta in betas))
        )
        for table in stream(
            model,
            beta=[point[0] for point in points],
            n_samples=[point[1] for point in points],
            method=method,
            repeats=state["repeats"],
            seed=state["seed"],
            theory=theory,
            progress=progress,
            cancel=cancel,
            **options,
        ):
            yield replace(curves, simulated=table)

    def draw(self, curves: Curves) -> None:
        trial, simulated = curves.trial, curves.simulated
        self.model, self.table = trial.model, simulated
        panels = [
            (self._by_samples, curves.by_samples, "n_samples", "beta", 0),
            (self._by_beta, curves.by_beta, "beta", "n_samples", 0),
            (self._scaled, curves.by_beta, "beta", "n_samples", 2),
        ]
        for plot, predicted, varies, held, power in panels:
            if simulated is not None:
                rows = simulated[simulated[held] == getattr(trial, held)]
                scale = rows.beta**-power
                plot.show_points(
                    pd.DataFrame(
                        {
                            "series": rows.terms,
                            "x": rows[varies],
                            "y": rows.variance * scale,
                            "spread": rows.variance_stderr * scale,
                        }
                    )
                )
                continue
            lines = pd.DataFrame(
                {
                    "series": predicted.terms,
                    "x": predicted[varies],
                    "y": predicted.predicted / predicted.beta**power,
                }
            )
            frozen = lines.x[predicted.unobserved > _FROZEN]
            plot.show_points(None)
            plot.show_lines(lines)
            plot.frame(lines.x.to_numpy(), lines.y.to_numpy(), 12 if varies == "n_samples" else 6)
            plot.mark(
                current=getattr(trial, varies),
                shaded=(frozen.min(), frozen.max()) if len(frozen) else None,
                best=_best(predicted) if power else None,
            )
        if simulated is None:
            self.score.text, self._notes.text = _score(curves), _notes(curves)
        elif trial is not self._tallied:
            self._tallied = trial
            self.tally.restart(trial)


def _best(predicted: pd.DataFrame) -> tuple[float, float]:
    """The beta at which couplings are known best for their size, and their variance there."""
    rows = predicted[predicted.terms != "fields"]
    scaled = rows.predicted / rows.beta**2
    return float(rows.beta[scaled.idxmin()]), float(scaled.min())


def _score(curves: Curves) -> str:
    by_beta, trial = curves.by_beta, curves.trial
    frozen = by_beta.beta[by_beta.unobserved > _FROZEN]
    items = [markup.tile(f"{_best(by_beta)[0]:.2f}", "is the best β")]
    if np.isfinite(
        error := np.sqrt(curves.here.predicted[curves.here.terms != "fields"].iloc[0]) / trial.beta
    ):
        items.append(
            markup.tile(
                f"±{error:.2g}", f"is the error of g / β at β = {trial.beta:g}", style.NEGATIVE
            )
        )
    if len(frozen):
        items.append(
            markup.tile(f"{frozen.min():.2f}", "is where states go unobserved", style.MISSED)
        )
    items += [
        markup.key(_COLOURS[kind], "all parameters" if kind == "all" else kind)
        for kind in by_beta.terms.unique()
    ]
    limit = ", the most where whole samples are needed" if curves.capped else ""
    return markup.tiles(
        [
            *items,
            f'<span class="quiet">{trial.model.n_spins} spins, T = {trial.n_samples:,}{limit}</span>',
        ]
    )


def _notes(curves: Curves) -> str:
    trial = curves.trial
    how = (
        "The counts of each cluster are drawn directly, so a billion samples cost no more than a hundred."
        if uses_counts(trial.model, trial.method)
        else "Whole samples are drawn exactly, and each data set is fitted."
    )
    unobserved = (
        "Where states go unobserved, smoothing or a penalty holds the estimates, so points fall below the "
        "line at the price of bias."
    )
    return markup.notes(
        [
            markup.method_note(METHODS[trial.method]),
            ("Simulation.", f"{how} {unobserved}"),
            ("Presets.", "They give Figures 2 to 5 of Mastromatteo (2013)."),
        ]
    )
