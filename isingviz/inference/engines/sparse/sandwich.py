"""Sandwich standard errors: from how far each row, or each block of a series, moves the estimates.

A row's influence is the inverse Hessian times its gradient. The covariance of the estimates is the
sum of the outer products of the influences of independent units of rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import linalg, special

from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.core.network import Z_95
from isingviz.core.resampling import block_of_row, in_order_of
from isingviz.core.samples import Samples
from isingviz.inference.engines.design import Design, Loss, whole_lanes
from isingviz.inference.engines.features import Features
from isingviz.inference.engines.sparse.joint import PRIOR_PRECISION, Joint
from isingviz.kernels.gradients import LOGISTIC
from isingviz.kernels.lanes import LANES
from isingviz.kernels.stars import row_influences

MAX_INVERTED_TERMS = 600  # beyond which inverting the whole Hessian would take longer than the fit
FLAT_PRIOR = 1e-6  # a precision that only keeps a block invertible
FEW_ROWS_STDERR = 0.1  # an error this large rests on a hundred rows or fewer
_INFLUENCES_HELD = 2**18  # terms times rows, so that they stay in the cache
_FEWEST_ROWS_HELD = 256


def joint_errors(
    joint: Joint, theta: np.ndarray, hessian: np.ndarray, samples: Samples
) -> np.ndarray:
    """Of the joint fit. A large model gets the slightly wider errors of its stars' own fits."""
    by_slot = theta[joint.terms]
    if len(theta) <= MAX_INVERTED_TERMS:
        sandwich, inverse_hessian = _whole_sandwich(joint, by_slot, hessian, samples)
    else:
        inverses = joint.inverse_blocks(hessian, PRIOR_PRECISION / 2)
        star_precision = 1 / inverses[joint.diagonal]
        precision = joint.by_term(star_precision)
        shares = star_precision / precision[joint.terms]
        sandwich = _star_sandwich(_StarFits(joint, LOGISTIC, by_slot), inverses, shares, samples)
        inverse_hessian = 1 / precision

    # A state that never occurs adds nothing to a sandwich. So where few rows tell, the error is at
    # least what the model itself expects.
    expected = np.sqrt(inverse_hessian * joint.orders / 2)
    return np.where(expected > FEW_ROWS_STDERR, np.maximum(sandwich, expected), sandwich)


def nodewise_errors(
    model: Model,
    nodewise: np.ndarray,
    *,
    features: Features,
    loss: Loss,
    samples: Samples,
    job: Job,
) -> Model:
    """Of `model`, the mean of the unpenalised fits in `nodewise`. Its fields come first."""
    joint = Joint(features, model.members[model.n_spins :], row_weight=1.0, job=job)
    fits = _StarFits(joint, loss.shape, nodewise[joint.nodewise_entries])
    _, hessian = joint.derivatives(fits.by_slot, loss.shape)
    inverses = joint.inverse_blocks(hessian, FLAT_PRIOR)
    equal_shares = 1 / model.orders[joint.terms]
    return model.with_values(_star_sandwich(fits, inverses, equal_shares, samples))


@dataclass(frozen=True)
class _StarFits:
    """The values `by_slot` that each star has, under a loss of this `shape`."""

    joint: Joint
    shape: int
    by_slot: np.ndarray

    def influences(self, matrices: np.ndarray, samples: Samples) -> Iterator[np.ndarray]:
        """Arrays `[term, unit]` over independent units of rows, a few units at a time.

        Each entry is the sum over the term's stars of their block of `matrices` times the unit's
        gradient.
        """
        joint = self.joint
        matrices = (matrices * joint.row_weight).astype(np.float32)
        if not samples.dependence.is_series:
            design = joint.features.design
            yield from self._of_rows(design, range(design.n_rows), matrices)
            return

        # The fit may have merged equal rows, which a time series needs in their order.
        samples, ends = _in_blocks(samples)
        design = joint.features.design_of(samples, joint.job)
        n_blocks = len(ends) - 1
        sums = [
            sum(part.sum(axis=1) for part in self._of_rows(design, range(start, end), matrices))
            for start, end in pairwise(ends)
        ]
        # Few blocks make the errors themselves uncertain: widen them as Student's t would.
        bessel = np.sqrt(n_blocks / (n_blocks - 1))
        widening = bessel * special.stdtrit(n_blocks - 1, 0.975) / Z_95
        yield np.column_stack(sums) * np.float32(widening)

    def _of_rows(self, design: Design, rows: range, matrices: np.ndarray) -> Iterator[np.ndarray]:
        joint = self.joint
        n_terms = len(joint.members)
        by_slot = self.by_slot.astype(np.float32)
        width = max(_FEWEST_ROWS_HELD, _INFLUENCES_HELD // n_terms // LANES * LANES)
        for first in rows[::width]:
            joint.job.check()
            last = min(first + width, rows.stop)
            words = design.words[:, first:last].copy()
            influences = np.zeros((n_terms, whole_lanes(last - first)), np.float32)
            row_influences(joint.stars, words, self.shape, by_slot, matrices, influences)
            influences = influences[:, : last - first]
            counts = design.weights[first:last]
            if counts.max() > 1:
                influences *= np.sqrt(counts, dtype=np.float32)
            yield influences


def _in_blocks(samples: Samples) -> tuple[Samples, np.ndarray]:
    """The rows block by block, and where each of two or more blocks starts and the last ends."""
    n_rows = len(samples.rows)
    if samples.rows.series is not None:
        samples, blocks = in_order_of(samples, block_of_row(samples))
        if blocks[-1]:
            return samples, np.searchsorted(blocks, np.arange(blocks[-1] + 2))
    n_blocks = max(2, n_rows // samples.dependence.block)
    return samples, np.linspace(0, n_rows, n_blocks + 1).astype(int)


def _whole_sandwich(
    joint: Joint, by_slot: np.ndarray, hessian: np.ndarray, samples: Samples
) -> tuple[np.ndarray, np.ndarray]:
    """The errors under the whole inverse Hessian, and that matrix's diagonal."""
    n_terms = len(joint.members)
    # The two slots that each entry of the blocks belongs to.
    row_slot = np.repeat(np.arange(len(by_slot)), joint.sizes[joint.spins])
    column_slot = np.arange(len(hessian)) - joint.diagonal[row_slot] + row_slot
    entries = joint.terms[row_slot] * n_terms + joint.terms[column_slot]
    whole = np.bincount(entries, hessian, n_terms**2).reshape(n_terms, n_terms)
    inverse = linalg.inv(whole + PRIOR_PRECISION * np.eye(n_terms), assume_a="pos")

    # The prior's part is all there is for a term that the data do not bound.
    variances = PRIOR_PRECISION * (inverse**2).sum(axis=1)
    identity_blocks = (row_slot == column_slot).astype(float)
    rounded_inverse = inverse.astype(np.float32)
    for gradients in _StarFits(joint, LOGISTIC, by_slot).influences(identity_blocks, samples):
        influences = rounded_inverse @ gradients
        variances += np.einsum("tu,tu->t", influences, influences)
    return np.sqrt(variances), inverse.diagonal()


def _star_sandwich(
    fits: _StarFits, inverses: np.ndarray, shares: np.ndarray, samples: Samples
) -> np.ndarray:
    """The errors of a mean of the stars' own fits, each slot weighted by its share.

    The ends of a term are fitted to the same rows, so their influences add before they are squared.
    """
    joint = fits.joint
    weighted_inverses = inverses * np.repeat(shares, joint.sizes[joint.spins])
    variances = PRIOR_PRECISION * joint.by_term(shares * inverses[joint.diagonal]) ** 2
    for influences in fits.influences(weighted_inverses, samples):
        variances += np.einsum("tu,tu->t", influences, influences)
    return np.sqrt(variances)
