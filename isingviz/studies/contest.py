"""One method, fitted to simulated samples and judged against the truth."""

import math
import threading
import time
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from isingviz.base.errors import ConvergenceError, InputError, MixingError
from isingviz.base.job import Progress
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.network import Network
from isingviz.core.recovery import Recovery, recovery
from isingviz.core.samples import Samples
from isingviz.exact.states import marginal
from isingviz.inference.learning import learn
from isingviz.inference.method import method_named
from isingviz.studies.trial import simulate


class JudgedFit(NamedTuple):
    """How one method did on the couplings of pairs.

    Attributes:
        method: its key.
        error: the distance of the couplings from the true ones, relative to the size of those.
        missed: the number of true edges that the fit lacks.
        false: the number of its edges that are not true.
        seconds: that the fit took.
        fit: None if the method gave none. The error and the time are then NaN.
        problem: why it gave none.
    """

    method: str
    error: float
    missed: int
    false: int
    seconds: float
    fit: Fit | None
    problem: str = ""


def judge(
    samples: Any,
    truth: Model,
    method: str,
    *,
    threads: int | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
    **options: Any,
) -> JudgedFit:
    """Fit the samples, and compare the fit with the truth.

    Args:
        truth: the model of the samples. Only a method that needs its structure is told that.
        samples, method, threads, progress, cancel, options: as for `learn`.
    """
    structure = None
    if method_named(method).needs_structure:
        structure = truth.with_terms(truth.values != 0)
    start = time.perf_counter()
    try:
        fit = learn(
            samples,
            method,
            structure=structure,
            threads=threads,
            progress=progress,
            cancel=cancel,
            **options,
        )
    except (InputError, ConvergenceError, MixingError) as error:
        return JudgedFit(
            method, error=np.nan, missed=0, false=0, seconds=np.nan, fit=None, problem=str(error)
        )
    seconds = time.perf_counter() - start
    true_pairs = truth.network().pairs()
    recovered = recovery(fit.network.pairs(), true_pairs)
    return JudgedFit(
        method,
        error=_relative_error(recovered, true_pairs),
        missed=int(recovered.missed.sum()),
        false=int(recovered.false.sum()),
        seconds=seconds,
        fit=fit,
    )


def _relative_error(recovered: Recovery, truth: Network) -> float:
    """In the Frobenius norm. Without a true coupling it is the absolute error."""
    errors = recovered.estimates - truth.strength_of(recovered.network.members)
    true_size = _frobenius_norm(truth.strength)
    return _frobenius_norm(errors) / true_size if true_size else _frobenius_norm(errors)


def _frobenius_norm(pair_values: np.ndarray) -> float:
    """Of the symmetric matrix, which holds each pair twice."""
    return math.sqrt(2 * np.square(pair_values).sum())


def observe(
    model: Model,
    n_samples: int,
    seed: int,
    hidden: Iterable[int] = (),
    *,
    cancel: threading.Event | None = None,
) -> tuple[Samples, Model]:
    """Samples of the spins that are not `hidden`, and the exact model of those spins."""
    samples = simulate(model, n_samples, seed, threads=1, cancel=cancel)
    hidden = set(hidden)
    if not hidden:
        return samples, model
    truth = marginal(model, hidden)
    visible = [spin for spin in range(model.n_spins) if spin not in hidden]
    return samples.take(columns=visible), truth
