"""The default method: the graph that the data prove, with standard errors, and nothing to tune."""

from dataclasses import replace
from math import comb

import numpy as np

from isingviz.base.wording import listing
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.inference.degenerate import VariedMethod
from isingviz.inference.engines.design import PSEUDO_LIKELIHOOD
from isingviz.inference.engines.features import Features
from isingviz.inference.engines.nodewise.solver import Problem, penalty_level
from isingviz.inference.engines.sparse.joint import Joint
from isingviz.inference.engines.sparse.sandwich import joint_errors
from isingviz.inference.engines.sparse.search import Search, price
from isingviz.inference.gaps import fit_with_gaps
from isingviz.inference.method import Task, order_option

_MANY, _STERNER = 200, 1.0  # spins; standard errors


class Auto(VariedMethod):
    """Given a structure, it fits all of those terms and searches for none."""

    key = "auto"
    title = "Auto"
    summary = "A search for the graph that the data prove, by joint pseudo-likelihood, with standard errors."
    fails_when = "It leaves out couplings too weak to prove, so on small dense data it predicts worse than predictive."
    citation = "Besag, The Statistician 24, 179 (1975); Barber and Drton, Electron. J. Statist. 9, 567 (2015)"
    needs_threshold = False
    takes_gaps = True
    max_spins = 10_000

    order = order_option()

    @classmethod
    def suits(cls, model: Model) -> bool:
        return True

    def fit(self, task: Task) -> Fit:
        if not task.samples.n_missing:
            return super().fit(task)
        fit = fit_with_gaps(task, super().fit, self._price(task))
        return _judged(fit, task, self._price(task) * (task.structure is None))

    def _price(self, task: Task) -> float:
        n_candidates = sum(comb(task.samples.n_spins, size) for size in range(2, self.order + 1))
        return price(n_candidates, task.samples.n_effective)

    def fit_varied(self, task: Task) -> Fit:
        if task.structure is not None:
            return fit_terms(task, task.structure.members[task.structure.orders > 1], self)
        samples = task.samples
        features = Features.up_to(self.order, samples.compacted(), task.job)
        cost = self._price(task)
        couplings, theta = _screen(features, task)
        search = Search(
            Joint(features, couplings, 1 / samples.dependence.inflation, task.job), theta, cost
        )
        search.run()
        fit = _finished(task, search.joint, search.theta, self, cost)
        caveats, (leftover, n_absent) = list(fit.caveats), search.proposals.leftover
        if leftover > 1.1 + 5 * np.sqrt(2 / max(n_absent, 1)):
            caveats.append(
                "Together, the couplings that were left out hold more signal than chance would give: many are "
                "real, but too weak to prove one by one. For prediction, use the method predictive."
            )
        return replace(fit, caveats=caveats)


def fit_terms(task: Task, couplings: np.ndarray, method: VariedMethod) -> Fit:
    """The joint pseudo-likelihood fit of these terms and of all fields, with standard errors."""
    features = Features.of_terms(couplings, task.samples.compacted(), task.job)
    joint = Joint(features, couplings, 1 / task.samples.dependence.inflation, task.job)
    return _finished(task, joint, np.zeros(len(joint.members)), method)


def _finished(
    task: Task, joint: Joint, theta: np.ndarray, method: VariedMethod, cost: float = 0.0
) -> Fit:
    samples = task.samples
    theta, hessian = joint.minimise(theta, 1e-6)
    errors = joint_errors(joint, theta, hessian, samples)
    order = np.lexsort([*joint.members.T[::-1], (joint.members >= 0).sum(axis=1)])
    model = Model.from_members(
        joint.members[order], theta[order], samples.n_spins, names=samples.names
    )
    return _judged(
        Fit(
            model, method.key, samples.n_samples, method.values(), model.with_values(errors[order])
        ),
        task,
        cost,
    )


def _judged(fit: Fit, task: Task, cost: float) -> Fit:
    """The fit with its doubtful couplings flagged. `cost` is the price that they paid, if they were searched for."""
    assert fit.stderr is not None
    model, errors, caveats = fit.model, fit.stderr.values, list(fit.caveats)
    # So wide an error means that a handful of rows set the term, and its law is far from normal.
    wide = (errors > 0.35) & (model.orders > 1)
    # A term is kept only if its estimate is large, so near that bar the estimates run high.
    barely = (
        (np.abs(model.values) < (np.sqrt(cost) + 1) * errors)
        & (model.orders > 1)
        & ~wide
        & (cost > 0)
    )
    loose, flagged = (
        list(model.with_terms(marked).terms) if marked.any() else [] for marked in (wide, barely)
    )
    if loose:
        caveats.append(
            f"Set by very few rows, so the intervals are not to be trusted: {_named(loose, task)}."
        )
    if flagged:
        caveats.append(
            f"Barely detected, so probably overstated, with intervals not to be trusted: {_named(flagged, task)}."
        )
    return replace(fit, caveats=caveats, unreliable=loose + flagged)


def _screen(features: Features, task: Task) -> tuple[np.ndarray, np.ndarray]:
    """Where the search starts: the terms that stand out in a rough RPLE fit, and the values of all."""
    n_spins, n_effective = features.n_spins, task.samples.n_effective
    spins = np.arange(n_spins)
    level, tolerance = penalty_level(0.2, n_spins, n_effective), 1 / np.sqrt(n_effective)
    # Among many spins, the time goes into couplings that are mere noise, so the penalty rises to keep those out.
    extra = _STERNER * (n_spins > _MANY)
    level += extra / np.sqrt(n_effective)
    problem = Problem(
        features.design,
        spins,
        features.candidates(spins),
        PSEUDO_LIKELIHOOD,
        level,
        tolerance,
        None,
        task.job.part(0.4),
    )
    members, values = features.averaged(problem.solve(finish=False).nodewise)
    variances = np.append(1 - features.design.means(n_spins) ** 2, 1)
    kept = np.abs(values) * np.sqrt(n_effective * variances[members].prod(axis=1)) > 3 - extra
    kept[:n_spins] = True
    return members[kept][n_spins:], values[kept]


def _named(terms: list[tuple[int, ...]], task: Task) -> str:
    return listing(
        f"({', '.join(str(task.samples.names[spin]) for spin in term)})" for term in terms
    )
