"""The one trial: simulate data sets of a model and fit each."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.core.subsets import find, term_keys
from isingviz.inference.closed_form import ClosedForm
from isingviz.inference.clusters import Clusters
from isingviz.inference.method import learn, method_named
from isingviz.sampling import sample
from isingviz.sampling.counts import can_draw_tables, draw_tables
from isingviz.studies.theory import Parameters


@dataclass(frozen=True)
class Trial:
    """`repeats` data sets of `model` times `beta`. Trials that differ in `batch` alone are independent.

    The method is told the model's structure, unless it is one that exists to find it.
    """

    model: Model
    beta: float
    n_samples: int
    method: str = "closed-form"
    options: dict[str, Any] = field(default_factory=dict)
    repeats: int = 1
    seed: int = 0
    batch: int = 0


class Outcome(NamedTuple):
    """A row for each repeat, and a column for each of the model's `Parameters`."""

    estimates: np.ndarray
    stderr: np.ndarray  # NaN if the method gives none

    @classmethod
    def joined(cls, outcomes: list["Outcome"]) -> "Outcome":
        return cls(*map(np.concatenate, zip(*outcomes, strict=True)))

    def covers(self, true: np.ndarray) -> np.ndarray:
        """Whether each 95% interval holds the truth; NaN without one."""
        return np.where(np.isnan(self.stderr), np.nan, np.abs(self.estimates - true) <= 1.96 * self.stderr)


def uses_counts(model: Model, method: str) -> bool:
    """Whether a trial needs no samples, so that its cost does not depend on their number."""
    return method_named(method) is ClosedForm and can_draw_tables(model)


def run_trial(trial: Trial) -> Outcome:
    """The outcome depends on the trial alone, not on where or in what order it runs."""
    rng = np.random.default_rng([trial.seed, trial.batch, trial.n_samples, int(np.float64(trial.beta).view(np.uint64))])
    parameters = Parameters(trial.model)
    model = parameters.model.with_values(trial.beta * parameters.model.values)
    method = method_named(trial.method)(**trial.options)
    if isinstance(method, ClosedForm) and (tables := draw_tables(model, trial.n_samples, trial.repeats, rng)):
        clusters = Clusters(model)
        estimate = method.estimate(clusters, clusters.sums_of_tables([tables], trial.n_samples))
        terms = clusters.terms
        columns = terms.ties[find(term_keys(model.members[parameters.first_terms]), term_keys(terms.members))]
        values, is_field = estimate.values[:, columns], model.orders[parameters.first_terms] == 1
        kept = is_field | (np.abs(values) > method.threshold) | (not method.threshold)
        return Outcome(values * kept, np.sqrt(estimate.variances[:, columns]) * kept)

    outcome = Outcome(*np.full((2, trial.repeats, len(parameters.true)), np.nan))
    spins = sample(model, trial.repeats * trial.n_samples, seed=rng, threads=1).spins
    for repeat, rows in enumerate(np.split(spins, trial.repeats)):
        structure = None if method.finds_structure else model
        fit = learn(
            Samples.trusted(rows, None, model.names), trial.method, structure=structure, threads=1, **trial.options
        )
        outcome.estimates[repeat] = parameters.of(fit.model)
        # The errors of separate terms do not give the error of their mean.
        if fit.stderr is not None and (parameters.ring is None or isinstance(method, ClosedForm)):
            outcome.stderr[repeat] = parameters.of(fit.stderr)
    return outcome
