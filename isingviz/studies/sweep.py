"""The one sweep: trials over a grid, mapped over any executor into one tidy table."""

import os
import threading
import time
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from isingviz.base.errors import InputError, require_count
from isingviz.base.job import Job, Progress
from isingviz.core.model import Model
from isingviz.inference.method import method_named
from isingviz.sampling.counts import MAX_COUNTED_SAMPLES
from isingviz.studies.dispatch import dispatch
from isingviz.studies.theory import Theory
from isingviz.studies.trial import Outcome, Trial, uses_counts

MAX_REPEATS = 100_000
_COUNTED_BATCH, _SAMPLED_BATCH = 100, 10
_BATCH_CELLS = 2**24


def sweep(model: Model, **arguments: Any) -> pd.DataFrame:
    """The finished table of `stream`, which describes the arguments."""
    return deque(stream(model, interval=np.inf, **arguments), maxlen=1)[0]


def stream(
    model: Model,
    *,
    beta: ArrayLike = 1.0,
    n_samples: ArrayLike,
    method: str = "closed-form",
    repeats: int = 200,
    seed: int = 0,
    blind: bool = False,
    executor: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
    theory: Theory | None = None,
    interval: float = 0.2,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
    **options: Any,
) -> Iterator[pd.DataFrame]:
    """Simulate and fit `repeats` data sets at each point, yielding the table so far every `interval` seconds.

    `beta`, which multiplies the model, and `n_samples` broadcast against each other to give the points. The
    method is told the structure unless `blind`, and `options` go to it. `executor` and `checkpoint` are as for
    `dispatch`, and do not change the last table.
    Pass the model's `theory` to reuse predictions that it has already made.

    A row holds means over one kind of `terms`: the simulated `variance` with its standard error, the
    `squared_error` about the truth, the `coverage` of 95% intervals (NaN if the method has none), the
    Cramér-Rao variance as `predicted`, and the expected number of `unobserved` cluster states (NaN if the
    structure has no clusters).
    """
    repeats = require_count("repeats", repeats, least=2, most=MAX_REPEATS)
    seed, job = require_count("seed", seed, least=0), Job(progress=progress, cancel=cancel)
    method = method_named(method)(**options).key
    points = list(dict.fromkeys(_points(beta, n_samples)))
    theory = theory or Theory(model)
    predicted = theory.table(
        np.array([point[0] for point in points]), np.array([point[1] for point in points]), cancel
    )
    counted = uses_counts(model, method) and not blind

    trials = []
    for one_beta, size in points:
        most, cells = (
            (_COUNTED_BATCH, len(model.values))
            if counted
            else (_SAMPLED_BATCH, size * model.n_spins)
        )
        step = max(1, min(most, _BATCH_CELLS // cells))
        for batch, done in enumerate(range(0, repeats, step)):
            trials.append(
                Trial(
                    model,
                    one_beta,
                    size,
                    method,
                    options,
                    min(step, repeats - done),
                    seed,
                    done + 1 if blind else batch,
                    blind,
                )
            )
    # Every point gets its first repeats before any gets its second.
    trials.sort(key=lambda trial: trial.batch)

    outcomes: dict[tuple[float, int], dict[int, Outcome]] = {point: {} for point in points}
    last, once = time.monotonic(), [(each for each in [trial]) for trial in trials]
    for done, (_, trial, outcome) in enumerate(dispatch(once, executor, checkpoint, cancel), 1):
        outcomes[trial.beta, trial.n_samples][trial.batch] = outcome
        job.advance(1 / len(trials))
        if done == len(trials) or time.monotonic() - last > interval:
            ordered = {
                point: [batches[k] for k in sorted(batches)]
                for point, batches in outcomes.items()
                if batches
            }
            rows = [
                row
                for point, batches in ordered.items()
                for row in _summaries(theory, *point, batches)
            ]
            if rows:
                yield pd.DataFrame([{"method": method, **row} for row in rows]).merge(predicted)
            last = time.monotonic()


def _points(beta: ArrayLike, n_samples: ArrayLike) -> list[tuple[float, int]]:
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
        (one_beta, require_count("n_samples", size, most=MAX_COUNTED_SAMPLES))
        for one_beta, size in pairs
    ]


def _summaries(
    theory: Theory, beta: float, n_samples: int, batches: list[Outcome]
) -> Iterator[dict[str, Any]]:
    outcome = Outcome.joined(batches)
    true, repeats = beta * theory.parameters.true, len(outcome.estimates)
    if repeats < 2:
        return
    deviations = (outcome.estimates - outcome.estimates.mean(axis=0)) ** 2 * repeats / (repeats - 1)
    errors, covered = (outcome.estimates - true) ** 2, outcome.covers(true)
    for kind, marked in theory.parameters.kinds.items():
        spread = deviations[:, marked].mean(axis=1)
        yield {
            "beta": beta,
            "n_samples": n_samples,
            "terms": kind,
            "repeats": repeats,
            "variance": spread.mean(),
            "variance_stderr": spread.std(ddof=1) / np.sqrt(repeats),
            "squared_error": errors[:, marked].mean(),
            "coverage": covered[:, marked].mean(),
        }
