"""The one verb that runs every method."""

import threading
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from isingviz.base.blas import serial_blas
from isingviz.base.errors import InputError
from isingviz.base.job import Job, Progress
from isingviz.base.wording import LeadingCaveat
from isingviz.core.counts import Counts
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.core.subsets import find_terms
from isingviz.inference.effects import with_unmeasured_effects
from isingviz.inference.method import (
    DEFAULT_METHOD,
    Method,
    Stage,
    Task,
    as_data,
    method_named,
)
from isingviz.inference.reliability import with_smallest_cells
from isingviz.inference.row_caveats import (
    caveats_on_rows,
    caveats_on_unlike_rows,
    notes_on_the_fields,
)
from isingviz.inference.structure import as_structure


@serial_blas()
def learn(
    samples: Any,
    method: str = DEFAULT_METHOD,
    *,
    structure: Any = None,
    warm_start: Fit | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
    **options: Any,
) -> Fit:
    """Learn a model from samples: `Samples`, an array, a DataFrame or a dimod SampleSet.

    Args:
        method: a key of `METHODS`.
        structure: the terms to fit, as a Model, a networkx graph or pairs of spins. Their values
            are ignored.
        warm_start: an earlier fit of the same spins to start from. It changes only the time taken.
        threads: how many to use; all cores by default. The answer does not depend on it.
        progress: called with the share done, from 0 to 1, possibly on another thread.
        cancel: once set, the call raises `Cancelled`.
        options: the method's own, such as `penalty` and `threshold`.
    """
    chosen = method_named(method)(**options)
    data = as_data(samples)
    task = _posed(chosen, data, structure, warm_start, job=Job(threads, progress, cancel))
    fit = _finished(chosen.fit(task), chosen, data, task)
    task.job.finish()
    return fit


def learn_in_stages(
    samples: Samples, method: Method, *, structure: Any, job: Job
) -> Iterator[Stage]:
    """The method's drafts, and then what `learn` gives. No work is done until it is asked for."""
    task = _posed(method, samples, structure, None, job=job)
    stages = method.stages(task)
    is_draft = True
    while is_draft:
        with serial_blas():
            fit, is_draft = next(stages)
            fit = _finished(fit, method, samples, task)
        yield Stage(fit, is_draft)


def _posed(
    method: Method, data: Samples | Counts, structure: Any, warm_start: Any, *, job: Job
) -> Task:
    if structure is None and isinstance(data, Counts):
        structure = data.structure
    _check_arguments(method, data, structure, warm_start)
    structure = as_structure(structure, data.names)
    _check_order(method, structure)
    used: Any = data if isinstance(data, Counts) else method.usable(data)
    return Task(used, structure, warm_start, job)


def _finished(fit: Fit, method: Method, data: Samples | Counts, task: Task) -> Fit:
    """The method's fit of the task, with the data's caveats and the threshold."""
    if isinstance(task.samples, Samples):
        fit = with_smallest_cells(fit, task.samples)
        fit = with_unmeasured_effects(fit, task.samples)
    caveats = [*data.caveats, *caveats_on_rows(method, data, task.samples), *fit.caveats]
    if isinstance(data, Samples):
        caveats += caveats_on_unlike_rows(data, fit)
    caveats.sort(key=lambda caveat: not isinstance(caveat, LeadingCaveat))
    notes = [*fit.notes, *notes_on_the_fields(fit)]
    fit = replace(fit, caveats=caveats, notes=notes, structure=task.structure)
    fit = _checked_against_structure(fit.of_variables(data.variables), method)
    return fit.thresholded(method.threshold)


def _check_order(method: Method, structure: Model | None) -> None:
    """A method that needs a structure says for itself which ones it cannot take."""
    if structure is None or structure.order <= 2 or method.needs_structure:
        return
    if not method.suits(structure):
        raise InputError(
            f"{method.title} fits pairs, and the structure has terms of {structure.order} spins."
        )


def _checked_against_structure(fit: Fit, method: Method) -> Fit:
    """A user's method may pay no heed to the structure, and the fit must not claim that it did."""
    if fit.structure is None or method.needs_structure:
        return fit
    couplings = fit.model.members[(fit.model.orders > 1) & (fit.model.values != 0)]
    if (find_terms(couplings, fit.structure.members) >= 0).all():
        return fit
    caveat = f"{method.title} did not keep to the structure, and fitted other couplings too."
    return replace(fit.with_caveat(caveat), structure=None)


def _check_arguments(
    method: Method, data: Samples | Counts, structure: Any, warm_start: Any
) -> None:
    refusal = method.refusal(data)
    if refusal is not None:
        raise InputError(refusal)
    if method.needs_structure and structure is None:
        raise InputError(
            f"{method.title} needs the `structure` to fit. To find an unknown tree, use chow-liu."
        )
    if warm_start is None:
        return
    if not isinstance(warm_start, Fit) or warm_start.model.names != data.names:
        raise InputError("warm_start must be an earlier Fit of the same spins.")
