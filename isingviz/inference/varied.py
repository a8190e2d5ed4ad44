"""Methods that are spared constant and identical spins."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.terms import stacked
from isingviz.inference.degenerate import Degenerate
from isingviz.inference.method import Method, Task

_HALF_COUNT_STDERR = 0.5**0.5  # the error of a term that rests on half a count


class VariedMethod(Method):
    """A subclass writes `fit_varied`. The other spins are set aside, and put back into its fit."""

    def fit_varied(self, task: Task) -> Fit:
        """The fit of samples in which every spin varies in a way of its own."""
        raise NotImplementedError

    def fit(self, task: Task) -> Fit:
        return fit_varied_spins(self, task, self.fit_varied)


def fit_varied_spins(method: Method, task: Task, fit_varied: Callable[[Task], Fit]) -> Fit:
    """Set the constant and identical spins aside, fit the rest, and put them back."""
    degenerate = Degenerate.of(task.samples, merges_twins=task.structure is None)
    if not method.needs_threshold:
        degenerate = degenerate.without_chance_twins()

    varied = np.flatnonzero(degenerate.is_varied)
    if len(varied) == task.samples.n_spins:
        fit = fit_varied(task)
    elif len(varied):
        fit = _put_back(fit_varied(_reduced(task, varied)), degenerate)
    else:
        fit = method.fit_of(degenerate.terms(), task)
    return replace(fit, caveats=degenerate.caveats() + fit.caveats)


def _reduced(task: Task, varied: np.ndarray) -> Task:
    structure = None if task.structure is None else task.structure.of_spins(varied)
    return Task(task.samples.take(columns=varied), structure, warm_start=None, job=task.job)


def _put_back(fit: Fit, degenerate: Degenerate) -> Fit:
    """The fit of the varied spins, numbered as all spins are, with the terms of the others."""
    samples = degenerate.samples
    varied = np.flatnonzero(degenerate.is_varied)
    added = degenerate.terms()
    # The last entry keeps the -1 that pads `members`.
    renumbered = np.append(varied, -1)[fit.model.members]
    model = Model.from_members(
        stacked(renumbered, added.members),
        np.append(fit.model.values, added.values),
        samples.n_spins,
        names=samples.names,
    )
    stderr = None
    if fit.stderr is not None:
        added_errors = np.full(len(added.values), _HALF_COUNT_STDERR)
        stderr = model.with_values(np.append(fit.stderr.values, added_errors))
    established = fit.established
    if established is not None:
        established = np.append(established, np.ones(len(added.values), bool))
    unreliable = [tuple(varied[list(term)].tolist()) for term in fit.unreliable]
    return replace(
        fit,
        model=model,
        stderr=stderr,
        established=established,
        shifts=None if fit.shifts is None else fit.shifts.among(varied, samples.n_spins),
        unreliable=unreliable + degenerate.copies,
        variables=samples.variables,
    )
