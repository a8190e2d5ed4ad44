"""RISE, logRISE and RPLE: one engine, three losses."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
import param

from isingviz.base.errors import ConvergenceError
from isingviz.base.wording import listing
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.inference.degenerate import Degenerate
from isingviz.inference.engines.design import LOG_SCREENING, PSEUDO_LIKELIHOOD, SCREENING, Loss
from isingviz.inference.engines.features import Features
from isingviz.inference.engines.nodewise import Regression, penalty_level, regress
from isingviz.inference.engines.sparse import nodewise_errors
from isingviz.inference.method import Method, Task, order_option

_TOLERANCE_IN_NOISE = 0.01  # the sampling noise is about one over the root of the samples


class NodewiseMethod(Method):
    """Each spin minimises loss + lambda sum_j |J_ij|, with lambda = penalty * sqrt(ln(N^2/0.05)/M).

    Fields are not penalised. A term's value is the mean of its spins' estimates. The default
    penalties are those of GraphicalModelLearning.jl.
    """

    loss: ClassVar[Loss]
    max_spins = 10_000

    penalty = param.Number(
        0.0,
        bounds=(0, None),
        softbounds=(0, 3),
        step=0.02,
        precedence=1,
        doc="Strength c of the L1 penalty: larger values give fewer and weaker couplings.",
    )
    tolerance = param.Number(
        1e-4,
        bounds=(1e-10, 0.01),
        precedence=-1,
        doc="Stop within this distance of the optimum, or within 1% of the sampling noise if that "
        "is less.",
    )
    order = order_option()
    refit = param.Boolean(
        False,
        precedence=3,
        doc="Fit the structure, or the terms above the threshold, again without penalty, and give "
        "standard errors.",
    )

    @classmethod
    def suits(cls, model: Model) -> bool:
        return True

    def fit(self, task: Task) -> Fit:
        if not self.refit:
            return self._fit(task, self.penalty)
        if task.structure is None or self.threshold:
            selected = self._fit(task, self.penalty).thresholded(self.threshold)
            task = replace(task, structure=selected.model)
        return self._fit(task, penalty=0.0, with_errors=True)

    def _fit(self, task: Task, penalty: float, *, with_errors: bool = False) -> Fit:
        samples = task.samples
        # Degenerate spins are masked, not cut out, so that `nodewise` has a row for every spin.
        degenerate = Degenerate.of(samples, merges_twins=task.structure is None)
        targets = np.flatnonzero(degenerate.is_varied)
        features, allowed = self._predictors(task, degenerate.is_varied)
        problem = Regression(
            design=features.design,
            targets=targets,
            allowed=allowed,
            loss=self.loss,
            penalty=penalty_level(penalty, len(targets), samples.n_effective),
            tolerance=min(self.tolerance, _TOLERANCE_IN_NOISE / np.sqrt(samples.n_samples)),
            start=_start(task.warm_start, features),
        )
        nodewise, undetermined, unconverged = regress(problem, task.job)
        if unconverged:
            raise ConvergenceError(
                f"{self.title} did not converge for {_named(unconverged, task)}. A larger penalty "
                "or tolerance makes the problem easier."
            )
        if len(targets) < samples.n_spins:
            for term, value in degenerate.terms().terms.items():
                nodewise[term[0], term[-1]] = nodewise[term[-1], term[0]] = value

        members, values = features.averaged(nodewise)
        model = Model.from_members(members, values, samples.n_spins, names=samples.names)
        stderr = None
        if with_errors:
            stderr = nodewise_errors(
                model, nodewise, features=features, loss=self.loss, samples=samples, job=task.job
            )
        fit = self.fit_of(model, task, stderr=stderr, caveats=degenerate.caveats())
        fit = replace(fit, nodewise=nodewise[:, : samples.n_spins])
        if not undetermined:
            return fit
        return fit.with_caveat(
            f"The data do not bound every coupling of {_named(undetermined, task)}: some "
            "combination of values never occurs. Their sizes are finite but arbitrary; more "
            "samples, or RPLE with a penalty, would settle them."
        )

    def _predictors(self, task: Task, is_varied: np.ndarray) -> tuple[Features, np.ndarray]:
        """The features, and `[spin, column]` whether that spin is regressed on that column."""
        samples = task.samples.compacted()
        structure = task.structure
        if structure is None:
            features = Features.up_to(self.order, samples, task.job)
            allowed = features.candidates()
        else:
            features = Features.of_terms(structure.members, samples, task.job)
            slots = features.slots(structure.members[structure.orders > 1])
            allowed = np.zeros((samples.n_spins, features.n_columns), bool)
            allowed[slots.spins, slots.columns] = True
        # The last entry serves the -1 that pads `members`.
        is_varied_column = np.append(is_varied, True)[features.members].all(axis=1)
        allowed[~is_varied] = False
        allowed[:, ~is_varied_column] = False
        return features, allowed


def _start(earlier: Fit | None, features: Features) -> np.ndarray | None:
    """An earlier fit's pairs, with zeros for any larger terms."""
    if earlier is None or earlier.nodewise is None:
        return None
    n_products = features.n_columns - features.n_spins
    return np.pad(earlier.nodewise, ((0, 0), (0, n_products)))


def _named(spins: list[int], task: Task) -> str:
    return listing(task.samples.names[spin] for spin in sorted(spins))


class RPLE(NodewiseMethod):
    """Loss: the mean of ln(1 + exp(-2z))."""

    key = "rple"
    title = "RPLE"
    summary = (
        "Pseudo-likelihood: a logistic regression of each spin on all the others, with an L1 "
        "penalty."
    )
    fails_when = "It needs more samples than screening when couplings are strong and frustrated."
    citation = "Ravikumar, Wainwright and Lafferty, Annals of Statistics 38, 1287 (2010)"
    loss = PSEUDO_LIKELIHOOD
    penalty = param.Number(0.2)


class RISE(NodewiseMethod):
    """Loss: the mean of exp(-z)."""

    key = "rise"
    title = "RISE"
    summary = (
        "Interaction screening: the couplings that best cancel each spin's dependence on the "
        "others."
    )
    fails_when = (
        "Rare samples weigh exponentially, so it is noisy when strong couplings meet few samples."
    )
    citation = "Vuffray, Misra, Lokhov and Chertkov, NeurIPS (2016)"
    loss = SCREENING
    penalty = param.Number(0.4)


class LogRISE(NodewiseMethod):
    """Loss: the logarithm of the mean of exp(-z)."""

    key = "logrise"
    title = "logRISE"
    summary = (
        "Interaction screening on a log scale, which eases the penalty on strongly coupled spins."
    )
    fails_when = (
        "With so few samples that a spin is predicted without error, its couplings are unbounded."
    )
    citation = "Lokhov, Vuffray, Misra and Chertkov, Science Advances 4, e1700791 (2018)"
    loss = LOG_SCREENING
    penalty = param.Number(0.8)
