"""For the Methods page: a race of every method on the same samples, and what hiding spins does."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import param

from isingviz.base.options import Options, whole_numbers
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.inference.method import METHODS
from isingviz.models.catalogue import PAIRWISE_MENU
from isingviz.models.layouts import layout_of
from isingviz.models.recipe import Recipe
from isingviz.studies import penalty_path, race
from isingviz.studies.contest import judge, observe
from isingviz.views.framework.request import Request, Worker

# Quick enough to follow a slider, and to be run at every point of a curve.
QUICK_METHODS = ("auto", "rple", "rise", "mean-field", "tap", "sessak-monasson", "bethe")
CURVE_BETAS = np.linspace(0.25, 2.5, 10)
CURVE_SAMPLE_COUNTS = np.geomspace(100, 10**6, 9).round().astype(int)
_PENALISED_METHODS = ("rple", "rise", "logrise")
_PENALTIES = np.geomspace(0.01, 100, 25)

MethodsRequest = Request[tuple[str, ...]]  # the keys of the methods that race


class RaceSettings(Recipe):
    family = param.Selector(default="lattice", objects=PAIRWISE_MENU.choices)
    size = param.Integer(16, bounds=(4, 20), softbounds=(4, 20))
    field = param.Number(0.5)
    beta = param.Number(1.25)
    glass = param.Boolean(True)
    n_samples = param.Integer(
        5000,
        bounds=(20, 10**6),
        softbounds=(100, 10**6),
        label="Samples",
        doc="Every method gets these same samples.",
    )


class HidingSettings(Options):
    hide = param.Boolean(
        False, label="Hide spins", doc="Leave some spins out of the samples, as if never measured."
    )
    hidden = param.String(
        "5", label="Which", doc="Their numbers. Clicking a spin of the full model changes these."
    )


class PathSettings(Options):
    path = param.Selector(
        objects={METHODS[key].title: key for key in _PENALISED_METHODS},
        label="Method",
        doc="Whose couplings to follow as the penalty grows.",
    )


@dataclass(frozen=True)
class RaceTable:
    """The rows of `race` so far, and the point that the sliders chose."""

    table: pd.DataFrame
    beta: float
    n_samples: int


@dataclass(frozen=True)
class HiddenSpins:
    """The `full` model, the `exact` one of its visible spins, and that `found` from their samples.

    `layout` has a row for each spin of the full model.
    """

    full: Model
    exact: Model
    found: Model
    layout: np.ndarray
    hidden: list[int]


@dataclass(frozen=True)
class PenaltyPaths:
    """The table of `penalty_path` for a method, and the exact model of the visible spins."""

    table: pd.DataFrame
    truth: Model
    method: str


class _Race:
    """Collects the rows of one request's race. `unit_model` is the model at beta = 1."""

    def __init__(self, request: MethodsRequest, worker: Worker) -> None:
        settings = request.settings
        self.unit_model = Recipe(**request.values_of(Recipe) | {"beta": 1.0}).build()
        self.hidden = whole_numbers("hidden", settings["hidden"]) if settings["hide"] else []
        self.beta = settings["beta"]
        self.n_samples = settings["n_samples"]
        self.seed = settings["seed"]
        self._worker = worker
        self._rows: list[dict[str, Any]] = []
        n_curve_points = len(CURVE_BETAS) + len(CURVE_SAMPLE_COUNTS)
        self._n_rows_due = len(request.inputs) + len(QUICK_METHODS) * n_curve_points

    def run(self, methods: Iterable[str], points: list[tuple[float, int]]) -> RaceTable:
        """Add a row for each of these methods at each (beta, n_samples)."""
        rows = race(
            self.unit_model,
            methods,
            points,
            seed=self.seed,
            hidden=self.hidden,
            cancel=self._worker.cancel,
        )
        self._rows.extend(rows)
        self._worker.progress(len(self._rows) / self._n_rows_due)
        return RaceTable(pd.DataFrame(self._rows), self.beta, self.n_samples)


def compute(
    request: MethodsRequest, worker: Worker
) -> Iterator[RaceTable | HiddenSpins | PenaltyPaths]:
    contest = _Race(request, worker)
    beta = contest.beta
    n_samples = contest.n_samples
    yield contest.run(QUICK_METHODS, [(beta, n_samples)])
    if not worker.wait_until_settled(request):
        return

    model = contest.unit_model.with_values(beta * contest.unit_model.values)
    samples, exact = observe(model, n_samples, contest.seed, contest.hidden)
    graph = [request.settings[name] for name in ("family", "size", "seed")]
    layout = worker.cache.get("layout", graph, lambda: layout_of(contest.unit_model.network()))
    found = _found_model(samples, exact, worker)
    yield HiddenSpins(full=model, exact=exact, found=found, layout=layout, hidden=contest.hidden)

    method = request.settings["path"]
    paths = penalty_path(samples, method, _PENALTIES, cancel=worker.cancel)
    yield PenaltyPaths(paths, exact, method)

    other_betas = [(other, n_samples) for other in CURVE_BETAS if other != beta]
    yield contest.run(QUICK_METHODS, other_betas)
    other_counts = [(beta, other) for other in CURVE_SAMPLE_COUNTS if other != n_samples]
    yield contest.run(QUICK_METHODS, other_counts)
    for method in reversed(request.inputs):
        if method not in QUICK_METHODS:
            yield contest.run([method], [(beta, n_samples)])


def _found_model(samples: Samples, exact: Model, worker: Worker) -> Model:
    """With three-spin terms, which hidden spins leave behind. Empty if the fit fails."""
    fit = judge(samples, exact, "auto", order=3, cancel=worker.cancel).fit
    return Model({}, names=exact.names) if fit is None else fit.model
