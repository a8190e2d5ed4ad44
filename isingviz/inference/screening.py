"""RISE, logRISE and RPLE: one solver, three losses."""

from typing import ClassVar

import numpy as np
import param

from isingviz.core.errors import ConvergenceError, InputError, listing
from isingviz.core.fit import Fit
from isingviz.core.model import Model, pairwise_members
from isingviz.core.samples import Samples
from isingviz.inference.degenerate import certainty, find_degenerate
from isingviz.inference.design import LOG_SCREENING, PSEUDO_LIKELIHOOD, SCREENING, Design, Loss
from isingviz.inference.method import Method, Task
from isingviz.inference.solver import Problem

MAX_SPINS = 10_000


class NodewiseMethod(Method):
    """Each spin minimises loss + lambda sum_j |J_ij|, lambda = penalty * sqrt(ln(N^2 / 0.05) / n_samples).

    Fields are not penalised. The two estimates of each coupling are averaged.
    """

    loss: ClassVar[Loss]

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

    def fit(self, task: Task) -> Fit:
        samples = task.samples
        n_spins = samples.n_spins
        if n_spins > MAX_SPINS:
            raise InputError(
                f"{self.title} is limited to {MAX_SPINS:,} spins, and the samples have {n_spins:,}. "
                "If the rows are the variables, transpose the table."
            )
        degenerate = find_degenerate(samples)
        # With a known structure, a copy has neighbours of its own to explain, so it stays.
        twins = degenerate.twins if task.structure is None else []
        fitted = np.ones(n_spins, bool)
        fitted[degenerate.constant + [copy for group in twins for copy in group[1:]]] = False
        allowed = self._candidates(task.structure, n_spins)
        allowed[~fitted] = allowed[:, ~fitted] = False

        nodewise, undetermined, unconverged = Problem(
            Design.of(samples.spins, samples.counts, task.job),
            np.flatnonzero(fitted),
            allowed,
            self.loss,
            self.penalty * np.sqrt(np.log(max(fitted.sum(), 1) ** 2 / 0.05) / samples.n_samples),
            min(self.tolerance, 0.01 / np.sqrt(samples.n_samples)),
            None if task.warm_start is None else task.warm_start.nodewise,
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
            nodewise[original, copies] = nodewise[copies, original] = strength * first[original] * first[copies]
        caveats = degenerate.caveats(samples, merged=task.structure is None)
        if undetermined:
            caveats.append(
                f"The data do not bound every coupling of {listing(samples.names[i] for i in sorted(undetermined))}: "
                "some combination of values never occurs. Their sizes are finite but arbitrary; more samples, "
                "or RPLE with a penalty, would settle them."
            )
        model = _symmetrised(nodewise, samples)
        return Fit(model, self.key, samples.n_samples, self.values(), caveats=caveats, nodewise=nodewise)

    def _candidates(self, structure: Model | None, n_spins: int) -> np.ndarray:
        if structure is None:
            return ~np.eye(n_spins, dtype=bool)
        if structure.order > 2:
            raise InputError(f"{self.title} fits pairs, and the structure has terms of {structure.order} spins.")
        allowed = np.zeros((n_spins, n_spins), bool)
        i, j = structure.members[structure.orders == 2, :2].T
        allowed[i, j] = allowed[j, i] = True
        return allowed


def _symmetrised(nodewise: np.ndarray, samples: Samples) -> Model:
    couplings = (nodewise + nodewise.T) / 2
    kept = np.flatnonzero(np.triu(couplings != 0, 1))
    members = pairwise_members(np.arange(len(nodewise)), np.column_stack(np.divmod(kept, len(nodewise))))
    values = np.concatenate([nodewise.diagonal(), couplings.ravel()[kept]])
    return Model.from_members(members, values, len(nodewise), names=samples.names)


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
    fails_when = "Rare samples weigh exponentially, so it is noisy when strong couplings meet few samples."
    citation = "Vuffray, Misra, Lokhov and Chertkov, NeurIPS (2016)"
    loss = SCREENING
    penalty = param.Number(0.4)


class LogRISE(NodewiseMethod):
    """Loss: the logarithm of the mean of exp(-z)."""

    key = "logrise"
    title = "logRISE"
    summary = "Interaction screening on a log scale, which eases the penalty on strongly coupled spins."
    fails_when = "With so few samples that a spin is predicted without error, its couplings are unbounded."
    citation = "Lokhov, Vuffray, Misra and Chertkov, Science Advances 4, e1700791 (2018)"
    loss = LOG_SCREENING
    penalty = param.Number(0.8)
