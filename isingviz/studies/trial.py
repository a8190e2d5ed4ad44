"""The one trial: simulate data sets of a model and fit each."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from isingviz.base.errors import ConvergenceError
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.core.subsets import find, term_keys
from isingviz.exact.states import MAX_ENUMERATED_SPINS, histogram
from isingviz.inference.engines.regions import Clusters
from isingviz.inference.method import learn, method_named
from isingviz.inference.methods.closed_form import ClosedForm
from isingviz.sampling import sample
from isingviz.sampling.counts import can_draw_tables, draw_tables
from isingviz.studies.theory import Parameters


@dataclass(frozen=True)
class Trial:
    """`repeats` data sets of `model` times `beta`. Trials that differ in `batch` alone are independent.

    The method is told the model's structure, unless it is one that exists to find it, or the trial is `blind`.
    A blind trial takes the data sets of `simulate` numbered from `batch` on, and may end at its first failure.
    """

    model: Model
    beta: float
    n_samples: int
    method: str = "closed-form"
    options: dict[str, Any] = field(default_factory=dict)
    repeats: int = 1
    seed: int = 0
    batch: int = 0
    blind: bool = False
    until_failure: bool = False


class Outcome(NamedTuple):
    """A row for each repeat, and a column for each of the model's `Parameters`."""

    estimates: np.ndarray
    stderr: np.ndarray  # NaN if the method gives none
    exact: (
        np.ndarray
    )  # for each repeat of a blind trial, whether it found the true couplings and no others

    @classmethod
    def joined(cls, outcomes: list["Outcome"]) -> "Outcome":
        return cls(*map(np.concatenate, zip(*outcomes, strict=True)))

    def covers(self, true: np.ndarray) -> np.ndarray:
        """Whether each 95% interval holds the truth; NaN without one."""
        return np.where(
            np.isnan(self.stderr), np.nan, np.abs(self.estimates - true) <= 1.96 * self.stderr
        )


def simulate(model: Model, n_samples: int, seed: int, draw: int = 0, **job: Any) -> Samples:
    """Data set number `draw`, counted where that is the cheaper way to make it. `job` is as for `sample`."""
    rng = np.random.default_rng([seed, draw, n_samples] if draw else seed)
    if model.n_spins <= MAX_ENUMERATED_SPINS and n_samples > 2**model.n_spins / 4:
        return histogram(model, n_samples, rng)
    return sample(model, n_samples, seed=rng, **job)


def uses_counts(model: Model, method: str) -> bool:
    """Whether a trial needs no samples, so that its cost does not depend on their number."""
    return method_named(method) is ClosedForm and can_draw_tables(model)


def run_trial(trial: Trial) -> Outcome:
    """The outcome depends on the trial alone, not on where or in what order it runs."""
    rng = np.random.default_rng(
        [trial.seed, trial.batch, trial.n_samples, int(np.float64(trial.beta).view(np.uint64))]
    )
    parameters = Parameters(trial.model)
    model = parameters.model.with_values(trial.beta * parameters.model.values)
    method = method_named(trial.method)(**trial.options)
    if (
        isinstance(method, ClosedForm)
        and not trial.blind
        and (tables := draw_tables(model, trial.n_samples, trial.repeats, rng))
    ):
        clusters = Clusters(model)
        estimate = method.estimate(clusters, clusters.sums_of_tables([tables], trial.n_samples))
        terms = clusters.terms
        columns = terms.ties[
            find(term_keys(model.members[parameters.first_terms]), term_keys(terms.members))
        ]
        values, is_field = estimate.values[:, columns], model.orders[parameters.first_terms] == 1
        kept = is_field | (np.abs(values) > method.threshold) | (not method.threshold)
        return Outcome(
            values * kept,
            np.sqrt(estimate.variances[:, columns]) * kept,
            np.zeros(len(values), bool),
        )

    estimates, stderr = np.full((2, trial.repeats, len(parameters.true)), np.nan)
    exact, structure = (
        np.zeros(trial.repeats, bool),
        None if method.finds_structure or trial.blind else model,
    )
    for repeat, samples in enumerate(_data_sets(trial, rng)):
        try:
            fit = learn(samples, trial.method, structure=structure, threads=1, **trial.options)
        except ConvergenceError:
            if not trial.until_failure:
                raise
        else:
            estimates[repeat], exact[repeat] = (
                parameters.of(fit.model),
                trial.blind and _couplings(fit.model) == _couplings(model),
            )
            # The errors of separate terms do not give the error of their mean.
            if fit.stderr is not None and (
                parameters.ring is None or isinstance(method, ClosedForm)
            ):
                stderr[repeat] = parameters.of(fit.stderr)
        if trial.until_failure and not exact[repeat]:
            break
    return Outcome(estimates[: repeat + 1], stderr[: repeat + 1], exact[: repeat + 1])


def _data_sets(trial: Trial, rng: np.random.Generator) -> Iterator[Samples]:
    model = trial.model.with_values(trial.beta * trial.model.values)
    if trial.blind:
        draws = range(trial.batch, trial.batch + trial.repeats)
        return (simulate(model, trial.n_samples, trial.seed, draw, threads=1) for draw in draws)
    spins = sample(model, trial.repeats * trial.n_samples, seed=rng, threads=1).spins
    return (Samples.trusted(rows, model.variables) for rows in np.split(spins, trial.repeats))


def _couplings(model: Model) -> set[int]:
    return set(term_keys(model.members[(model.orders > 1) & (model.values != 0)]).tolist())
