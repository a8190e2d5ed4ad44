"""The joint pseudo-likelihood fit of given terms."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.core.terms import reading_order
from isingviz.inference.engines.features import Features
from isingviz.inference.engines.sparse.joint import Joint
from isingviz.inference.engines.sparse.sandwich import FLAT_PRIOR, joint_errors

_TIGHT_GAIN = 1e-6  # in 2Q, which puts each term within 0.001 standard errors of the optimum


@dataclass(frozen=True)
class Optimum:
    """Q at its minimum. `values` are the fields, then the couplings in the order given."""

    samples: Samples
    joint: Joint
    values: np.ndarray
    hessian: np.ndarray

    @classmethod
    def of(
        cls, samples: Samples, joint: Joint, start: np.ndarray, least_gain: float = _TIGHT_GAIN
    ) -> Self:
        return cls(samples, joint, *joint.minimise(start, least_gain))

    def model_and_errors(self) -> tuple[Model, Model]:
        """The model with its terms in reading order, and their sandwich standard errors."""
        errors = joint_errors(self.joint, self.values, self.hessian, self.samples)
        order = reading_order(self.joint.members)
        model = Model.from_members(
            self.joint.members[order],
            self.values[order],
            self.samples.n_spins,
            names=self.samples.names,
        )
        return model, model.with_values(errors[order])

    def pair_variances(self) -> np.ndarray:
        """Of each coupling of a pairwise model, from the Hessian alone, which is quick."""
        joint = self.joint
        by_slot = joint.covariances(self.hessian).blocks[joint.diagonal]
        return joint.by_term(by_slot)[joint.n_spins :] / 2

    def star_precisions(self, largest_stderr: float) -> np.ndarray:
        """For each term, the mean precision that its spins' own conditionals give it.

        That is exact at weak coupling and a little low otherwise, and needs no pass over the rows.
        A star with any error over `largest_stderr` cannot be trusted, so all its terms get 0.
        """
        joint = self.joint
        # A conditional's own Hessian is twice its share of Q's.
        by_slot = 2 / joint.inverse_blocks(self.hessian, FLAT_PRIOR)[joint.diagonal]
        precisions = joint.by_term(by_slot) / joint.orders
        is_unbounded_star = np.bincount(joint.spins, by_slot < largest_stderr**-2) > 0
        precisions[joint.by_term(is_unbounded_star[joint.spins]) > 0] = 0
        return precisions


def fit_terms(
    samples: Samples,
    couplings: np.ndarray,
    job: Job,
    *,
    start: np.ndarray | None = None,
    least_gain: float = _TIGHT_GAIN,
) -> Optimum:
    """Fit a field on every spin, and the `couplings`.

    Args:
        couplings: their `members`.
        start: values to start from, ordered as `Optimum.values`; zeros by default.
        least_gain: stop when a Newton step would lower 2Q by less.
    """
    features = Features.of_terms(couplings, samples.compacted(), job)
    joint = Joint(features, couplings, row_weight=1 / samples.dependence.inflation, job=job)
    if start is None:
        start = np.zeros(len(joint.members))
    return Optimum.of(samples, joint, start, least_gain)


def summed_sparse_loss(model: Model, samples: Samples) -> float:
    """The sum over samples and spins of -ln P(spin | the others), for terms of any order."""
    couplings = model.with_terms(model.orders > 1)
    job = Job(threads=1)
    features = Features.of_terms(couplings.members, samples, job)
    joint = Joint(features, couplings.members, row_weight=1.0, job=job)
    return 2 * joint.loss(np.append(model.h, couplings.values))
