"""For the Precision page: the predicted variance of a fit, and then the simulated one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import param

from isingviz.base.errors import InputError
from isingviz.base.options import Options
from isingviz.base.wording import listing
from isingviz.core.model import Model
from isingviz.inference.method import METHODS
from isingviz.models.catalogue import PRECISION_MENU
from isingviz.studies import Theory, Trial, stream
from isingviz.studies.presets import beta_grid, sample_grid
from isingviz.studies.trial import uses_counts
from isingviz.views.framework.request import Request, Worker
from isingviz.views.pages.computing.shared import seed_option

_MOST_COUNTED = 10**9  # samples, where count tables are drawn at a cost that does not grow
_MOST_SAMPLED = 20_000  # where whole samples are drawn and fitted, for every repeat
_LARGEST_LATTICE = 7 * 7  # spins; the cost of an exact prediction is exponential in the side
_LINE_POINTS = 58  # three intervals for each of the 19 between simulated points
_FEWEST_REPEATS = 2  # that have a variance
FROZEN = np.log(2)  # unobserved states expected, when half of all data sets have one


class PrecisionSettings(Options):
    family = param.Selector(
        objects=PRECISION_MENU.choices, doc="Couplings and fields are drawn uniformly from 0 to 1."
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
        doc="Multiplies every coupling and field: small is hot, and large is cold.",
    )
    n_samples = param.Integer(
        10**5,
        bounds=(10, _MOST_COUNTED),
        softbounds=(100, _MOST_COUNTED),
        label="Samples T",
        doc=f"In each data set. Where whole samples are needed, at most {_MOST_SAMPLED:,}.",
    )
    repeats = param.Integer(
        200,
        bounds=(0, 5000),
        softbounds=(0, 1000),
        step=10,
        doc="Data sets simulated for each point; 0 for none.",
    )
    seed = seed_option("The same seed gives the same model and data.")


@dataclass(frozen=True)
class Variances:
    """What the page draws.

    Attributes:
        trial: one data set at the point that the sliders chose.
        is_capped: whether it has fewer samples than were asked for.
        by_samples, by_beta, here: tables of `Theory`, along each axis and at that point.
        simulated: the table of `stream` so far, with that point and those of both axes.
    """

    trial: Trial
    is_capped: bool
    by_samples: pd.DataFrame
    by_beta: pd.DataFrame
    here: pd.DataFrame
    simulated: pd.DataFrame | None = None

    def best_beta(self) -> tuple[float, float]:
        """The beta at which couplings are known best for their size, and their variance there."""
        rows = _without_fields(self.by_beta)
        scaled = rows.predicted / rows.beta**2
        return float(rows.beta[scaled.idxmin()]), float(scaled.min())

    def least_error(self) -> float:
        """The bound on the error of a coupling over beta. Infinite if the model is frozen."""
        return float(np.sqrt(_without_fields(self.here).predicted.iloc[0]) / self.trial.beta)

    def simulated_here(self) -> pd.Series | None:
        """The couplings' row of `simulated` at the chosen point, once there is one."""
        if self.simulated is None:
            return None
        rows = _without_fields(self.simulated)
        rows = rows[(rows.beta == self.trial.beta) & (rows.n_samples == self.trial.n_samples)]
        return None if rows.empty else rows.iloc[0]


def best_method(family: str) -> str:
    """The quickest that meets the bound. On a lattice, the closed form is only approximate."""
    return "max-likelihood" if family == "lattice" else "closed-form"


def compute(request: Request[None], worker: Worker) -> Iterator[Variances]:
    settings = request.settings
    family = settings["family"]
    method = settings["method"]
    model, theory = _model_and_theory(request, worker)
    _require_suited(method, model)
    most_samples = _MOST_COUNTED if uses_counts(model, method) else _MOST_SAMPLED
    trial = Trial(
        model=model,
        beta=settings["beta"],
        n_samples=min(settings["n_samples"], most_samples),
        method=method,
        options=dict(request.method_options),
        seed=settings["seed"],
    )

    # A lattice's prediction is slow, so it is made only at the simulated points.
    line_betas = beta_grid(family) if family == "lattice" else beta_grid(family, _LINE_POINTS)
    if not line_betas[0] <= trial.beta <= line_betas[-1]:
        line_betas = np.union1d(line_betas, trial.beta)  # so that its mark stays on the plot
    predicted = Variances(
        trial=trial,
        is_capped=trial.n_samples < settings["n_samples"],
        by_samples=theory.table(trial.beta, sample_grid(most_samples, _LINE_POINTS)),
        by_beta=theory.table(line_betas, trial.n_samples, cancel=worker.cancel),
        here=theory.table(trial.beta, trial.n_samples),
    )
    yield predicted
    if settings["repeats"] < _FEWEST_REPEATS or not worker.wait_until_settled(request):
        return

    points = [(trial.beta, trial.n_samples)]
    points += [(trial.beta, n_samples) for n_samples in sample_grid(most_samples)]
    points += [(beta, trial.n_samples) for beta in beta_grid(family)]
    tables = stream(
        model,
        beta=[beta for beta, _ in points],
        n_samples=[n_samples for _, n_samples in points],
        method=method,
        repeats=settings["repeats"],
        seed=trial.seed,
        theory=theory,
        progress=worker.progress,
        cancel=worker.cancel,
        **trial.options,
    )
    for table in tables:
        yield replace(predicted, simulated=table)


def _without_fields(table: pd.DataFrame) -> pd.DataFrame:
    return table[table.terms != "fields"]


def _model_and_theory(request: Request[None], worker: Worker) -> tuple[Model, Theory]:
    """The model is at beta = 1. Its theory is kept, since that remembers its predictions."""
    family = request.settings["family"]
    size = request.settings["size"]
    seed = request.settings["seed"]
    if family == "lattice":
        size = min(size, _LARGEST_LATTICE)

    def build() -> tuple[Model, Theory]:
        model = PRECISION_MENU[family].build(size, seed=seed)
        return model, Theory(model)

    return worker.cache.get("theory", (family, size, seed), build)


def _require_suited(key: str, model: Model) -> None:
    if not METHODS[key].suits(model):
        suited = [method.title for method in METHODS.values() if method.suits(model)]
        raise InputError(f"{METHODS[key].title} does not suit this model; {listing(suited)} would.")
