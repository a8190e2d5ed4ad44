"""How often each edge comes back when the rows are drawn again."""

import threading
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError, require_count
from isingviz.base.job import Job, Progress
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.resampling import resampled
from isingviz.core.samples import Samples
from isingviz.inference.method import learn, method_named
from isingviz.io.write.tables import edge_table
from isingviz.sampling.imputation import completed

MAX_REPEATS = 100_000
_BATCH = 10


def refit(fit: Fit, samples: Samples, structure: Any = None, **job: Any) -> Fit:
    """Other samples, fitted as `fit` was."""
    if structure is None and method_named(fit.method).needs_structure:
        structure = fit.model
    return learn(samples, fit.method, structure=structure, **job, **fit.options)


def fitted_samples(fit: Fit, samples: Any) -> Samples:
    """The rows that `fit` used."""
    samples = Samples.of(samples)
    if not isinstance(fit, Fit) or fit.model.names != samples.names:
        raise InputError("This needs a Fit, and then the samples that it was learned from.")
    return method_named(fit.method).usable(samples)


def bootstrap(
    fit: Fit,
    samples: Any,
    repeats: int = 200,
    *,
    structure: Any = None,
    seed: int = 0,
    executor: Any = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> pd.DataFrame:
    """The fit's edge table, with each edge's `stability`: the share of resamples that give it, with its sign.

    `boot_low` and `boot_high` hold 95% of its resampled values. Missing cells are drawn afresh from the fit for
    each resample. A process pool as `executor` uses all cores even on small data; the table does not depend on it.
    """
    samples, repeats = (
        fitted_samples(fit, samples),
        require_count("repeats", repeats, least=2, most=MAX_REPEATS),
    )
    table, job, rows = edge_table(fit), Job(progress=progress, cancel=cancel), list[np.ndarray]()
    pairs = np.array(list(table.index), np.int64).reshape(-1, 2)
    samples.dependence  # noqa: B018  (measured once, before the samples travel)
    work = partial(
        _values,
        fit,
        samples,
        structure,
        pairs,
        require_count("seed", seed, least=0),
        None if executor else cancel,
    )
    batches = [range(start, min(start + _BATCH, repeats)) for start in range(0, repeats, _BATCH)]
    for batch in (executor.map if executor else map)(work, batches):
        rows += batch
        job.advance(len(batch) / repeats)
    values = np.array(rows)
    low, high = np.quantile(values, [0.025, 0.975], axis=0)
    return table.assign(
        stability=(values * table.coupling.to_numpy() > 0).mean(axis=0),
        boot_low=low,
        boot_high=high,
    )


def _values(
    fit: Fit,
    samples: Samples,
    structure: Any,
    pairs: np.ndarray,
    seed: int,
    cancel: threading.Event | None,
    draws: range,
) -> list[np.ndarray]:
    def model(draw: int) -> Model:
        rng = np.random.default_rng([seed, draw])
        return refit(
            fit, resampled(completed(samples, fit.model, rng), rng), structure, cancel=cancel
        ).model

    return [model(draw).J[pairs[:, 0], pairs[:, 1]] for draw in draws]
