"""The one trial: simulate data sets of a model and fit each.

A checkpoint's digest covers this file and `parameters`, and no other in `studies`. So whatever
decides an outcome belongs in these two, or in a folder below.
"""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from isingviz.base.errors import ConvergenceError
from isingviz.base.job import Progress
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.network import Z_95, Network
from isingviz.core.recovery import recovery
from isingviz.core.samples import Samples
from isingviz.core.subsets import find_terms
from isingviz.exact.states import MAX_ENUMERATED_SPINS, histogram
from isingviz.inference.engines.regions import Clusters
from isingviz.inference.learning import learn
from isingviz.inference.method import Method, method_named
from isingviz.inference.methods.closed_form import ClosedForm
from isingviz.sampling import sample
from isingviz.sampling.counts import can_draw_tables, draw_tables
from isingviz.studies.parameters import Parameters

_STATES_PER_SAMPLE = 4  # with fewer than this, a count for every state is cheaper than the rows


@dataclass(frozen=True)
class Trial:
    """A batch of data sets to simulate and fit.

    Attributes:
        model: the truth at beta = 1.
        beta: multiplies every term of the model.
        n_samples: in each data set.
        method: a key of `METHODS`. It is told the model's structure, unless it exists to find that
            or the trial is `blind`.
        options: the method's.
        repeats: the number of data sets.
        seed: of the data.
        batch: trials that differ in this alone are independent. In a blind trial it is the first
            `draw` of `simulate`, so such batches must lie `repeats` apart.
        blind: whether the structure is kept from the method.
        until_failure: whether a blind trial ends at the first fit that is not the exact graph.
    """

    model: Model
    beta: float
    n_samples: int
    method: str = ClosedForm.key
    options: dict[str, Any] = field(default_factory=dict)
    repeats: int = 1
    seed: int = 0
    batch: int = 0
    blind: bool = False
    until_failure: bool = False


class Outcome(NamedTuple):
    """What a trial found.

    Attributes:
        estimates: a row for each repeat, and a column for each of the model's `Parameters`.
        stderr: of each estimate, or NaN if the method gives none.
        exact: for each repeat, whether a blind fit found the true couplings and no others.
    """

    estimates: np.ndarray
    stderr: np.ndarray
    exact: np.ndarray

    @classmethod
    def joined(cls, outcomes: Sequence["Outcome"]) -> "Outcome":
        return cls(
            estimates=np.concatenate([outcome.estimates for outcome in outcomes]),
            stderr=np.concatenate([outcome.stderr for outcome in outcomes]),
            exact=np.concatenate([outcome.exact for outcome in outcomes]),
        )

    def covers(self, true: np.ndarray) -> np.ndarray:
        """1 where a 95% interval holds the truth, 0 where it does not, and NaN without one."""
        is_covered = np.abs(self.estimates - true) <= Z_95 * self.stderr
        return np.where(np.isnan(self.stderr), np.nan, is_covered)


def simulate(
    model: Model,
    n_samples: int,
    seed: int,
    draw: int = 0,
    *,
    threads: int | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> Samples:
    """One data set of a model, with counted rows where that is the cheaper way to make it.

    Args:
        model, n_samples, threads, progress, cancel: as for `sample`.
        seed, draw: each `draw` of a seed is an independent data set. Draw 0 uses the seed as it is.
    """
    rng = np.random.default_rng([seed, draw, n_samples] if draw else seed)
    is_small = model.n_spins <= MAX_ENUMERATED_SPINS
    if is_small and n_samples > 2**model.n_spins / _STATES_PER_SAMPLE:
        return histogram(model, n_samples, rng)
    return sample(model, n_samples, seed=rng, threads=threads, progress=progress, cancel=cancel)


def uses_counts(model: Model, method: str) -> bool:
    """Whether a trial that is not blind needs no samples, so that any number costs the same."""
    return _is_closed_form(method_named(method)) and can_draw_tables(model)


def run_trial(trial: Trial) -> Outcome:
    """Simulate and fit. The outcome depends on `trial` alone, not on where or when it runs."""
    bits_of_beta = int(np.float64(trial.beta).view(np.uint64))
    rng = np.random.default_rng([trial.seed, trial.batch, trial.n_samples, bits_of_beta])
    parameters = Parameters(trial.model)
    if _is_closed_form(method_named(trial.method)) and not trial.blind:
        outcome = _from_count_tables(trial, parameters, rng)
        if outcome is not None:
            return outcome
    return _from_samples(trial, parameters, rng)


def at_beta(model: Model, beta: float) -> Model:
    return model.with_values(beta * model.values)


def _is_closed_form(method: type[Method]) -> bool:
    """Count tables bypass `fit`, so a subclass with a `fit` of its own must be given samples."""
    return method.fit is ClosedForm.fit


def _from_count_tables(
    trial: Trial, parameters: Parameters, rng: np.random.Generator
) -> Outcome | None:
    """All repeats of the closed form at once, or None if the model's tables cannot be drawn."""
    model = at_beta(parameters.model, trial.beta)
    method = method_named(trial.method)(**trial.options)
    tables = draw_tables(model, trial.n_samples, trial.repeats, rng)
    if not tables:
        return None
    clusters = Clusters(model)
    estimate = method.estimate(clusters, clusters.sums_of_tables([tables], trial.n_samples))
    terms = find_terms(model.members[parameters.first_terms], clusters.terms.members)
    columns = clusters.terms.ties[terms]
    estimates = estimate.values[:, columns]
    stderr = np.sqrt(estimate.variances[:, columns])
    if method.threshold:
        is_kept = parameters.is_field | (np.abs(estimates) > method.threshold)
        estimates = np.where(is_kept, estimates, 0.0)
        stderr = np.where(is_kept, stderr, 0.0)
    return Outcome(estimates, stderr, exact=np.zeros(trial.repeats, bool))


def _from_samples(trial: Trial, parameters: Parameters, rng: np.random.Generator) -> Outcome:
    method = method_named(trial.method)
    model = at_beta(parameters.model, trial.beta)
    truth = model.network()
    structure = None if trial.blind or method.finds_structure else model
    # The errors of separate terms do not give the error of their mean, and only the closed form
    # ties the terms of a ring.
    errors_apply = parameters.ring is None or issubclass(method, ClosedForm)

    estimates = np.full((trial.repeats, len(parameters.true)), np.nan)
    stderr = np.full_like(estimates, np.nan)
    exact = np.zeros(trial.repeats, bool)
    for repeat, samples in enumerate(_data_sets(trial, rng)):
        fit = _fit(trial, samples, structure)
        if fit is not None:
            estimates[repeat] = parameters.of(fit.model)
            exact[repeat] = trial.blind and _is_exact(fit.network, truth)
            if fit.stderr is not None and errors_apply:
                stderr[repeat] = parameters.of(fit.stderr)
        if trial.until_failure and not exact[repeat]:
            n_done = repeat + 1
            return Outcome(estimates[:n_done], stderr[:n_done], exact[:n_done])
    return Outcome(estimates, stderr, exact)


def _data_sets(trial: Trial, rng: np.random.Generator) -> Iterator[Samples]:
    model = at_beta(trial.model, trial.beta)
    if trial.blind:
        for draw in range(trial.batch, trial.batch + trial.repeats):
            yield simulate(model, trial.n_samples, trial.seed, draw, threads=1)
        return
    all_rows = sample(model, trial.repeats * trial.n_samples, seed=rng, threads=1).spins
    for rows in np.split(all_rows, trial.repeats):
        yield Samples.trusted(rows, model.variables)


def _fit(trial: Trial, samples: Samples, structure: Model | None) -> Fit | None:
    """None for a fit that does not converge, where the trial can count that as its failure."""
    try:
        return learn(samples, trial.method, structure=structure, threads=1, **trial.options)
    except ConvergenceError:
        if trial.until_failure:
            return None
        raise


def _is_exact(estimate: Network, truth: Network) -> bool:
    # Most failures show in the count alone, which is far cheaper than matching the terms.
    if np.count_nonzero(estimate.established) != np.count_nonzero(truth.established):
        return False
    return not recovery(estimate, truth).missed.any()
