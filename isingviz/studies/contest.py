"""Methods that are not told the graph, each fitted to the same samples and judged against the truth."""

import threading
import time
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from isingviz.base.errors import ConvergenceError, InputError, MixingError
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.exact.states import marginal
from isingviz.inference.method import learn, method_named
from isingviz.studies.trial import simulate


class Result(NamedTuple):
    method: str
    error: float  # of all pair couplings, relative to their size; NaN if the method refused
    missed: int
    false: int
    seconds: float
    fit: Fit | None
    problem: str = ""


def judge(samples: Samples, truth: Model, method: str, **arguments: Any) -> Result:
    """Only a method that cannot run without the structure is given it."""
    start, structure = time.perf_counter(), None
    if method_named(method).needs_structure:
        structure = truth.with_terms(truth.values != 0)
    try:
        fit = learn(samples, method, structure=structure, **arguments)
    except (InputError, ConvergenceError, MixingError) as error:
        return Result(method, np.nan, 0, 0, np.nan, None, str(error))
    seconds, found, true = time.perf_counter() - start, fit.model.J != 0, truth.J != 0
    relative = np.linalg.norm(fit.model.J - truth.J) / (np.linalg.norm(truth.J) or 1)
    return Result(
        method,
        float(relative),
        int((true > found).sum()) // 2,
        int((found > true).sum()) // 2,
        seconds,
        fit,
    )


def observe(
    model: Model, n_samples: int, seed: int, hidden: Iterable[int] = ()
) -> tuple[Samples, Model]:
    """Samples of the spins that are not `hidden`, and the exact model of those spins."""
    samples, hidden = simulate(model, n_samples, seed, threads=1), set(hidden)
    if not hidden:
        return samples, model
    truth = marginal(model, hidden)
    return samples.take(
        columns=np.array([spin for spin in range(model.n_spins) if spin not in hidden])
    ), truth


def race(
    model: Model,
    methods: Iterable[str],
    points: Iterable[tuple[float, int]],
    *,
    seed: int = 0,
    hidden: Iterable[int] = (),
    cancel: threading.Event | None = None,
) -> Iterator[dict[str, Any]]:
    """A row for each method at each (beta, n_samples), as it finishes. `beta` multiplies the model.

    `told_structure` marks the methods that cannot run without the true graph.
    """
    methods, hidden = [methods] if isinstance(methods, str) else list(methods), list(hidden)
    for beta, n_samples in points:
        samples, truth = observe(model.with_values(beta * model.values), n_samples, seed, hidden)
        for method in methods:
            result = judge(samples, truth, method, threads=1, cancel=cancel)._asdict()
            del result["fit"]
            yield {
                "beta": beta,
                "n_samples": n_samples,
                **result,
                "told_structure": method_named(method).needs_structure,
            }


def penalty_path(
    samples: Samples, method: str, penalties: Iterable[float], cancel: threading.Event | None = None
) -> pd.DataFrame:
    """A row for each penalty, and a column for the coupling of each pair (i, j)."""
    samples = Samples(samples)
    pairs, rows, fit = np.triu_indices(samples.n_spins, 1), {}, None
    for penalty in sorted(penalties, reverse=True):
        fit = learn(samples, method, penalty=penalty, warm_start=fit, threads=1, cancel=cancel)
        rows[penalty] = fit.model.J[pairs]
    return pd.DataFrame(
        list(rows.values()), list(rows), pd.MultiIndex.from_arrays(pairs, names=["i", "j"])
    )
