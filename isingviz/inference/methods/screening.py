"""RISE, logRISE and RPLE: one solver, three losses."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
import param

from isingviz.base.errors import ConvergenceError
from isingviz.base.wording import listing
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.inference.degenerate import certainty, find_degenerate
from isingviz.inference.engines.design import LOG_SCREENING, PSEUDO_LIKELIHOOD, SCREENING, Loss
from isingviz.inference.engines.features import Features
from isingviz.inference.engines.nodewise.solver import Problem, penalty_level
from isingviz.inference.engines.sparse.sandwich import nodewise_errors
from isingviz.inference.method import Method, Task, order_option


class NodewiseMethod(Method):
    """Each spin minimises loss + lambda sum_j |J_ij|, lambda = penalty * sqrt(ln(N^2 / 0.05) / n_samples).

    Fields are not penalised. A term's value is the mean of its spins' estimates.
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
        doc="Stop within this distance of the optimum, or within 1% of the sampling noise if that is less.",
    )

    order = order_option()
    refit = param.Boolean(
        False,
        precedence=3,
        doc="Fit the structure, or the terms above the threshold, again without penalty, and give standard errors.",
    )

    @classmethod
    def suits(cls, model: Model) -> bool:
        return True

    def fit(self, task: Task) -> Fit:
        if not self.refit:
            return self._fit(task, self.penalty)
        if task.structure is None or self.threshold:
            task = replace(
                task, structure=self._fit(task, self.penalty).thresholded(self.threshold).model
            )
        return self._fit(task, 0.0, errors=True)

    def _fit(self, task: Task, penalty: float, *, errors: bool = False) -> Fit:
        samples, structure, n_spins = task.samples, task.structure, task.samples.n_spins
        degenerate = find_degenerate(samples)
        # With a known structure, a copy has neighbours of its own to explain, so it stays.
        twins = degenerate.twins if structure is None else []
        fitted = np.ones(n_spins, bool)
        fitted[degenerate.constant + [copy for group in twins for copy in group[1:]]] = False
        if structure is None:
            features = Features.up_to(self.order, samples.compacted(), task.job)
            allowed = features.candidates(np.arange(n_spins))
        else:
            features = Features.of_terms(structure.members, samples.compacted(), task.job)
            allowed = np.zeros((n_spins, len(features.members)), bool)
            allowed[features.slots(structure.members[structure.orders > 1])[1:]] = True
        allowed[~fitted] = allowed[:, ~np.append(fitted, True)[features.members].all(axis=1)] = (
            False
        )

        start = None if task.warm_start is None else task.warm_start.nodewise
        nodewise, undetermined, unconverged = Problem(
            features.design,
            np.flatnonzero(fitted),
            allowed,
            self.loss,
            penalty_level(penalty, fitted.sum(), samples.n_effective),
            min(self.tolerance, 0.01 / np.sqrt(samples.n_samples)),
            None if start is None else np.pad(start, ((0, 0), (0, allowed.shape[1] - n_spins))),
            task.job,
        ).solve()
        if unconverged:
            raise ConvergenceError(
                f"{self.title} did not converge for {listing(samples.names[i] for i in sorted(unconverged))}. "
                "A larger penalty or tolerance makes the problem easier."
            )

        first, strength = samples.spins[0], certainty(samples)
        nodewise[degenerate.constant, degenerate.constant] = strength * first[degenerate.constant]
        for original, *copies in twins:
            nodewise[original, copies] = nodewise[copies, original] = (
                strength * first[original] * first[copies]
            )
        caveats = degenerate.caveats(samples, merged=structure is None)
        if undetermined:
            caveats.append(
                f"The data do not bound every coupling of {listing(samples.names[i] for i in sorted(undetermined))}: "
                "some combination of values never occurs. Their sizes are finite but arbitrary; more samples, "
                "or RPLE with a penalty, would settle them."
            )
        model = Model.from_members(*features.averaged(nodewise), n_spins, names=samples.names)
        return Fit(
            model,
            self.key,
            samples.n_samples,
            self.values(),
            nodewise_errors(model, nodewise, features, self.loss.shape, task) if errors else None,
            caveats,
            nodewise[:, :n_spins],
        )


class RPLE(NodewiseMethod):
    """Loss: the mean of ln(1 + exp(-2z))."""

    key = "rple"
    title = "RPLE"
    summary = "Pseudo-likelihood: a logistic regression of each spin on all the others, with an L1 penalty."
    fails_when = "It needs more samples than screening when couplings are strong and frustrated."
    citation = "Ravikumar, Wainwright and Lafferty, Annals of Statistics 38, 1287 (2010)"
    loss = PSEUDO_LIKELIHOOD
    penalty = param.Number(0.2)


class RISE(NodewiseMethod):
    """Loss: the mean of exp(-z)."""

    key = "rise"
    title = "RISE"
    summary = "Interaction screening: the couplings that best cancel each spin's dependence on the others."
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
