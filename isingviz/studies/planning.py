"""How many samples a given model needs, and which edge is the bottleneck."""

import threading
from collections.abc import Hashable
from dataclasses import dataclass, replace
from math import comb
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special

from isingviz.base.errors import InputError
from isingviz.base.job import Job, Progress
from isingviz.base.wording import term_label, term_names
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.subsets import values_at
from isingviz.exact.states import MAX_ENUMERATED_SPINS
from isingviz.inference.learning import learn
from isingviz.inference.method import DEFAULT_METHOD, method_named
from isingviz.inference.selection import ebic_penalty
from isingviz.studies.complexity import M_STAR_REPEATS, MAX_STUDY_SAMPLES, MStar, m_star
from isingviz.studies.dispatch import CheckpointPath
from isingviz.studies.trial import simulate

# A pilot grows tenfold until its errors settle. Counted samples cost the same at any size.
_FIRST_COUNTED_PILOT = 10**5
_FIRST_SAMPLED_PILOT = 10**4
_MAX_PILOT_CELLS = 2 * 10**7  # a limit on the time of a sampled pilot
_SETTLED_ERROR = 0.05  # errors below this shrink as one over the root of the samples
_USABLE_ERROR = 5 * _SETTLED_ERROR  # above this, the plan says that its prediction is too low
_ERROR_OF_LOST_TERM = 1.0  # stands in where a spin stayed constant, and so lost its terms
_PILOT_SHARE = 0.2  # of the progress, when a search may follow

_SUCCESS_RATE = 0.98  # of one data set. All 45 of a search then succeed about 4 times in 10.
_LOG_SIZE_BRACKET = (-5, 600)  # nearly all that exp can take without overflow
_MAX_SEARCH_CELLS = 2 * 10**7  # in one data set; a search takes over a hundred
_PREDICTED = "That is predicted for auto"


@dataclass(frozen=True)
class Plan:
    """How many samples to collect. `print` gives it as sentences.

    Attributes:
        n_samples: independent ones.
        bottleneck: the names of the spins in the coupling that needs the most.
        goal: what those samples would achieve.
        how: where the number comes from.
    """

    n_samples: int
    bottleneck: tuple[Hashable, ...]
    goal: str
    how: str

    def __str__(self) -> str:
        label = term_label(range(len(self.bottleneck)), self.bottleneck)
        return (
            f"About {self.n_samples:,} independent samples would {self.goal}; "
            f"the bottleneck is {label}. {self.how}"
        )


class _Pilot(NamedTuple):
    """The true couplings, the variance of each from one sample, and a sentence on its source."""

    couplings: Model
    unit_variances: np.ndarray
    how: str

    def names_of(self, coupling: np.integer) -> tuple[Hashable, ...]:
        return term_names(self.couplings.members[coupling], self.couplings.names)


def plan(
    model: Model | Fit,
    *,
    error: float | None = None,
    method: str = DEFAULT_METHOD,
    search: bool = True,
    seed: int = 1,
    repeats: int = M_STAR_REPEATS,
    options: dict[str, Any] | None = None,
    executor: Any = None,
    checkpoint: CheckpointPath | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> Plan:
    """The samples that would recover the graph, or make every coupling as precise as asked.

    The standard errors of one simulated pilot give a prediction.

    Args:
        model: the truth, or a fit to take as the truth.
        error: the standard error that every coupling should reach. By default the goal is the
            exact graph.
        search: whether to test a prediction for the graph by a search for M*. That is left out if
            it would take too long.
        seed: of the pilot and of the search.
        method, repeats, options, executor, checkpoint: those of the search, as for `m_star`.
        progress, cancel: as for `sweep`.
    """
    truth = Fit.of(model).claimed_model
    if not isinstance(truth, Model) or not truth.network().established.any():
        raise InputError("A plan needs a Model or a Fit with at least one coupling.")
    if error is not None and not 0 < error < np.inf:
        raise InputError(f"error must be above 0, not {error!r}.")
    method = method_named(method).key
    job = Job(progress=progress, cancel=cancel)

    pilot = _run_pilot(truth, seed, job.part(_PILOT_SHARE))
    if error is not None:
        job.finish()
        return _plan_for_error(pilot, error)
    predicted_size, planned = _plan_for_graph(truth, pilot)
    if search and _can_search(truth, predicted_size):
        found = m_star(
            truth,
            method,
            seed=seed,
            repeats=repeats,
            start=predicted_size / 2,
            options=options,
            executor=executor,
            checkpoint=checkpoint,
            progress=job.part(1 - _PILOT_SHARE).report,
            cancel=cancel,
        )
        planned = _after_search(planned, found, method, repeats)
    job.finish()
    return planned


def _run_pilot(truth: Model, seed: int, job: Job) -> _Pilot:
    couplings = truth.with_terms((truth.orders > 1) & (truth.values != 0))
    sizes = _pilot_sizes(truth.n_spins)
    for n_samples in sizes:
        samples = simulate(truth, n_samples, seed, cancel=job.cancel)
        errors = _standard_errors(learn(samples, structure=couplings, cancel=job.cancel), couplings)
        job.advance(1 / len(sizes))
        if errors.max() < _SETTLED_ERROR:
            break
    how = f"{_PREDICTED}, from simulated standard errors"
    if errors.max() >= _USABLE_ERROR:
        how += ", and is too low, since some states were too rare to occur in the simulation"
    return _Pilot(couplings, errors**2 * n_samples, f"{how}.")


def _pilot_sizes(n_spins: int) -> list[int]:
    if n_spins <= MAX_ENUMERATED_SPINS:
        sizes = [_FIRST_COUNTED_PILOT]
        most = MAX_STUDY_SAMPLES
    else:
        sizes = [_FIRST_SAMPLED_PILOT]
        most = _MAX_PILOT_CELLS // n_spins
    while sizes[-1] < most:
        sizes.append(min(10 * sizes[-1], most))
    return sizes


def _standard_errors(fit: Fit, couplings: Model) -> np.ndarray:
    network = fit.network
    errors = np.zeros(len(couplings.values))
    if network.stderr is not None:
        errors = values_at(network.stderr, network.find(couplings.members))
    return np.where(errors == 0, _ERROR_OF_LOST_TERM, errors)


def _plan_for_error(pilot: _Pilot, error: float) -> Plan:
    return Plan(
        n_samples=_to_two_digits(pilot.unit_variances.max() / error**2),
        bottleneck=pilot.names_of(pilot.unit_variances.argmax()),
        goal=f"give every coupling a standard error of at most {error:g}",
        how=pilot.how,
    )


def _plan_for_graph(truth: Model, pilot: _Pilot) -> tuple[float, Plan]:
    """The size at which every true coupling is likely to pass the EBIC penalty, and its plan."""
    couplings = pilot.couplings
    unit_z_scores = np.abs(couplings.values) / np.sqrt(pilot.unit_variances)
    n_candidates = comb(truth.n_spins, truth.order)

    def log_success_over_target(log_size: float) -> float:
        z_needed = np.sqrt(ebic_penalty(n_candidates, np.exp(log_size)))
        z_expected = np.exp(log_size / 2) * unit_z_scores
        return special.log_ndtr(z_expected - z_needed).sum() - np.log(_SUCCESS_RATE)

    size = float(np.exp(optimize.brentq(log_success_over_target, *_LOG_SIZE_BRACKET)))
    bottleneck = pilot.names_of(unit_z_scores.argmin())
    return size, Plan(_to_two_digits(size), bottleneck, "recover the graph", pilot.how)


def _can_search(truth: Model, n_samples: float) -> bool:
    return truth.n_spins <= MAX_ENUMERATED_SPINS or n_samples * truth.n_spins < _MAX_SEARCH_CELLS


def _after_search(predicted: Plan, found: MStar, method: str, repeats: int) -> Plan:
    if not np.isfinite(found.m_star):
        failure = f"in simulation, {method} did not succeed at any size that could be tried"
        return replace(predicted, how=f"{_PREDICTED}; {failure}.")
    how = (
        f"All {repeats:,.0f} simulated data sets did there; "
        f"another search would say {found.low:,} to {found.high:,}."
    )
    return replace(predicted, n_samples=int(found.m_star), how=how)


def _to_two_digits(size: float) -> int:
    return int(float(f"{max(size, 1):.2g}"))
