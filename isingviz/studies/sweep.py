"""The one sweep: trials over a grid, mapped over any executor into one tidy table."""

import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from isingviz.base.errors import InputError, require_count
from isingviz.base.job import Job, Progress
from isingviz.core.model import Model
from isingviz.inference.method import method_named
from isingviz.sampling.counts import MAX_COUNTED_SAMPLES
from isingviz.studies.dispatch import CheckpointPath, TrialSource, dispatch
from isingviz.studies.parameters import Parameters
from isingviz.studies.theory import Theory
from isingviz.studies.trial import Outcome, Trial, uses_counts

SWEEP_METHOD = "closed-form"
SWEEP_REPEATS = 200
MAX_SWEEP_REPEATS = 100_000  # a limit on memory, since every estimate is kept
_FEWEST_REPEATS = 2  # that have a variance
# The repeats in one trial. Each batch has its own random numbers, so seeded tables depend on these.
_COUNTED_BATCH = 100
_SAMPLED_BATCH = 10
_BATCH_CELLS = 2**24  # a limit on the spins, or the estimates, that one trial holds


class SweepPoint(NamedTuple):
    beta: float
    n_samples: int


def sweep(
    model: Model,
    *,
    beta: ArrayLike = 1.0,
    n_samples: ArrayLike,
    method: str = SWEEP_METHOD,
    repeats: int = SWEEP_REPEATS,
    seed: int = 0,
    blind: bool = False,
    executor: Any = None,
    checkpoint: CheckpointPath | None = None,
    theory: Theory | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Simulate and fit many data sets at each point, and compare their spread with the theory.

    Args:
        model: the truth.
        beta: multiplies the model. It broadcasts against `n_samples` to give the points.
        n_samples: in each data set.
        method: a key of `METHODS`.
        repeats: the number of data sets at each point.
        seed: the same seed gives the same table, wherever the trials run.
        blind: whether the model's structure is kept from the method.
        executor: a `concurrent.futures` executor or a Dask client. By default the caller works.
        checkpoint: a file that keeps each trial as it finishes, and spares those that it holds.
        theory: the model's `Theory`, to reuse the predictions that it has already made.
        progress: called with the share done, from 0 to 1.
        cancel: once set, the call raises `Cancelled`.
        options: the method's own.

    Returns:
        A row for each point and each kind of `terms`, with means over those terms: the simulated
        `variance` and its `variance_stderr`, the `squared_error` about the truth, the `coverage` of
        95% intervals (NaN if the method has none), the Cramér-Rao variance as `predicted`, and the
        expected number of `unobserved` cluster states (NaN if the structure has no clusters).
    """
    *_, table = stream(
        model,
        beta=beta,
        n_samples=n_samples,
        method=method,
        repeats=repeats,
        seed=seed,
        blind=blind,
        executor=executor,
        checkpoint=checkpoint,
        theory=theory,
        interval=np.inf,
        progress=progress,
        cancel=cancel,
        **options,
    )
    return table


def stream(
    model: Model,
    *,
    beta: ArrayLike = 1.0,
    n_samples: ArrayLike,
    method: str = SWEEP_METHOD,
    repeats: int = SWEEP_REPEATS,
    seed: int = 0,
    blind: bool = False,
    executor: Any = None,
    checkpoint: CheckpointPath | None = None,
    theory: Theory | None = None,
    interval: float = 0.2,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
    **options: Any,
) -> Iterator[pd.DataFrame]:
    """Yield the table of `sweep` as it grows. The last one is the finished table.

    Args:
        interval: the seconds between tables.
        model, beta, n_samples, method, repeats, seed, blind: as for `sweep`.
        executor, checkpoint, theory, progress, cancel, options: as for `sweep`.
    """
    repeats = require_count("repeats", repeats, least=_FEWEST_REPEATS, most=MAX_SWEEP_REPEATS)
    seed = require_count("seed", seed, least=0)
    job = Job(progress=progress, cancel=cancel)
    method = method_named(method)(**options).key  # building it checks the options
    points = _distinct_points(beta, n_samples)
    if theory is None:
        theory = Theory(model)
    betas, sizes = zip(*points, strict=True)
    predicted = theory.table(betas, sizes, cancel)

    template = Trial(
        model,
        beta=1.0,
        n_samples=0,
        method=method,
        options=options,
        repeats=repeats,
        seed=seed,
        blind=blind,
    )
    sources = [_only(trial) for trial in _trials(template, points)]
    finished = dispatch(sources, executor=executor, checkpoint=checkpoint, cancel=cancel)
    outcomes: dict[SweepPoint, dict[int, Outcome]] = {point: {} for point in points}
    last_yield = time.monotonic()
    for n_done, (trial, outcome) in enumerate(finished, start=1):
        outcomes[SweepPoint(trial.beta, trial.n_samples)][trial.batch] = outcome
        job.report(n_done / len(sources))
        if n_done == len(sources) or time.monotonic() - last_yield > interval:
            rows = _rows(method, theory.parameters, outcomes)
            if rows:
                yield pd.DataFrame(rows).merge(predicted)
            last_yield = time.monotonic()


def _distinct_points(beta: ArrayLike, n_samples: ArrayLike) -> list[SweepPoint]:
    try:
        pairs = [(float(one_beta), float(size)) for one_beta, size in np.broadcast(beta, n_samples)]
    except (TypeError, ValueError):
        raise InputError(
            "beta and n_samples must be numbers, or arrays that broadcast against each other."
        ) from None
    if not pairs or not all(0 <= one_beta < np.inf for one_beta, _ in pairs):
        raise InputError(
            "A sweep needs at least one point, and each beta must be finite and at least 0."
        )
    return [
        SweepPoint(one_beta, require_count("n_samples", size, most=MAX_COUNTED_SAMPLES))
        for one_beta, size in dict.fromkeys(pairs)
    ]


def _trials(template: Trial, points: list[SweepPoint]) -> list[Trial]:
    """The template's repeats at each point, in batches, with every point's first ones first."""
    is_counted = not template.blind and uses_counts(template.model, template.method)
    trials = []
    for beta, n_samples in points:
        at_point = replace(template, beta=beta, n_samples=n_samples)
        batch_size = _batch_size(at_point, is_counted)
        for number, n_before in enumerate(range(0, template.repeats, batch_size)):
            # Blind trials number their data sets from 1, as the search for M* does.
            batch = n_before + 1 if template.blind else number
            repeats = min(batch_size, template.repeats - n_before)
            trials.append(replace(at_point, batch=batch, repeats=repeats))
    return sorted(trials, key=lambda trial: trial.batch)


def _batch_size(trial: Trial, is_counted: bool) -> int:
    if is_counted:
        size = min(_COUNTED_BATCH, _BATCH_CELLS // len(trial.model.values))
    else:
        size = min(_SAMPLED_BATCH, _BATCH_CELLS // (trial.n_samples * trial.model.n_spins))
    return max(1, size)


def _only(trial: Trial) -> TrialSource:
    yield trial


def _rows(
    method: str, parameters: Parameters, outcomes: dict[SweepPoint, dict[int, Outcome]]
) -> list[dict[str, Any]]:
    rows = []
    for point, batches in outcomes.items():
        # Sums are taken in the order of the batches, so that it does not matter which came first.
        ordered = [batches[batch] for batch in sorted(batches)]
        if sum(len(outcome.estimates) for outcome in ordered) >= _FEWEST_REPEATS:
            for summary in _summaries(Outcome.joined(ordered), parameters, point.beta):
                rows.append({"method": method, **point._asdict(), **summary})
    return rows


def _summaries(outcome: Outcome, parameters: Parameters, beta: float) -> Iterator[dict[str, Any]]:
    """The means over each kind of terms."""
    true = beta * parameters.true
    repeats = len(outcome.estimates)
    deviations = outcome.estimates - outcome.estimates.mean(axis=0)
    unbiased_squares = deviations**2 * repeats / (repeats - 1)
    squared_errors = (outcome.estimates - true) ** 2
    covered = outcome.covers(true)
    for kind, marked in parameters.kinds.items():
        variance_by_repeat = unbiased_squares[:, marked].mean(axis=1)
        yield {
            "terms": kind,
            "repeats": repeats,
            "variance": variance_by_repeat.mean(),
            "variance_stderr": variance_by_repeat.std(ddof=1) / np.sqrt(repeats),
            "squared_error": squared_errors[:, marked].mean(),
            "coverage": covered[:, marked].mean(),
        }
