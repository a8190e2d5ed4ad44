"""Repeating a fit on other samples, so that a check judges the estimator that gave the fit."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from isingviz.base.blas import serial_blas
from isingviz.base.errors import InputError
from isingviz.base.job import Job, Progress
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.inference.learning import learn
from isingviz.inference.method import method_named
from isingviz.inference.structure import as_structure

Result = TypeVar("Result")

MAX_REFITS = 100_000  # a limit on the work, and on the tables of results
_REFITS_PER_TASK = 10  # the samples travel to a worker, and progress moves, once for each task


def matching_samples(fit: Fit, samples: Any) -> Samples:
    """The user's samples, once it is clear that they have the variables of the fit."""
    samples = Samples.of(samples)
    if not isinstance(fit, Fit) or fit.network.names != samples.names:
        raise InputError("This needs a Fit, and then the samples that it was learned from.")
    return samples


def fitted_samples(fit: Fit, samples: Any) -> Samples:
    """The rows that `fit` used."""
    samples = matching_samples(fit, samples)
    method = method_named(fit.method)
    refusal = method.refusal(samples)
    if refusal is not None:
        raise InputError(refusal)
    used = method.usable(samples)
    return used.pooled() if fit.shifts is None else used


def with_structure(fit: Fit, structure: Any) -> Fit:
    """The fit, recorded as learned with the `structure` that the user names, if there is one."""
    if structure is None:
        return fit
    return replace(fit, structure=as_structure(structure, fit.network.names))


def given_structure(fit: Fit) -> Model | None:
    """The terms that the method was told to fit, if it was told any."""
    if fit.structure is None and method_named(fit.method).needs_structure:
        # A fit saved in format 1 does not record its structure, but this method must have had one.
        return fit.model
    return fit.structure


def refit(
    fit: Fit,
    samples: Samples,
    cancel: threading.Event | None = None,
    *,
    progress: Progress | None = None,
    edges_only: bool = False,
) -> Fit:
    """Other samples, fitted as `fit` was. `edges_only` spares the work that no edge depends on."""
    options = method_named(fit.method).options_to_repeat(fit, edges_only=edges_only)
    return learn(
        samples,
        fit.method,
        structure=given_structure(fit),
        progress=progress,
        cancel=cancel,
        **options,
    )


def repeated(
    function: Callable[[int], Result], n_draws: int, executor: Executor | None, job: Job
) -> list[Result]:
    """The function of 0, 1, 2 and so on, here or on the executor's workers."""
    draws = range(n_draws)
    tasks = [draws[start : start + _REFITS_PER_TASK] for start in draws[::_REFITS_PER_TASK]]
    run = map if executor is None else executor.map
    results: list[Result] = []
    for finished in run(partial(_for_each, function), tasks):
        results += finished
        job.advance(len(finished) / n_draws)
    return results


@serial_blas()
def _for_each(function: Callable[[int], Result], draws: Sequence[int]) -> list[Result]:
    return [function(draw) for draw in draws]
