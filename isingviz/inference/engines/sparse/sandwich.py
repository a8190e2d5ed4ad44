"""Standard errors from how much each row, or each block of a time series, moves the estimates."""

from collections.abc import Iterator

import numpy as np
from scipy import linalg, special

from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.inference.engines.features import Features
from isingviz.inference.engines.sparse.joint import Joint
from isingviz.inference.method import Task
from isingviz.kernels import blocks
from isingviz.kernels.gradients import LOGISTIC
from isingviz.kernels.lanes import LANES
from isingviz.kernels.stars import RIDGE, row_influences

MAX_DENSE_TERMS = 600
_FEW_ROWS = 0.1  # an error this large rests on a hundred rows or fewer
_CELLS = 2**18  # of terms times rows, held at once


def joint_errors(
    joint: Joint, theta: np.ndarray, hessian: np.ndarray, samples: Samples
) -> np.ndarray:
    """Of the joint fit. A large model gets the slightly wider errors of its stars' own fits, which are local."""
    by_slot = theta[joint.terms]
    if len(theta) > MAX_DENSE_TERMS:
        inverses = blocks.invert(joint.slot_start, hessian, np.full(len(by_slot), RIDGE / 2))
        precision = 1 / inverses[joint.diagonal]
        total = joint.by_term(precision)
        errors = _star_errors(
            joint, LOGISTIC, by_slot, inverses, precision / total[joint.terms], samples
        )
        return _floored(errors, 1 / total, joint)
    first = np.repeat(np.arange(len(by_slot)), joint.sizes[joint.spins])
    second = np.arange(len(hessian)) - joint.diagonal[first] + first
    summed = np.bincount(
        joint.terms[first] * len(theta) + joint.terms[second], hessian, len(theta) ** 2
    )
    inverse = linalg.inv(
        summed.reshape(len(theta), -1) + RIDGE * np.eye(len(theta)), assume_a="pos"
    )
    single = inverse.astype(np.float32)
    variances = RIDGE * (inverse**2).sum(axis=1)
    for influences in _influences(
        joint, LOGISTIC, by_slot, (first == second).astype(float), samples
    ):
        moves = single @ influences
        variances += np.einsum("tr,tr->t", moves, moves)
    return _floored(np.sqrt(variances), inverse.diagonal(), joint)


def _floored(errors: np.ndarray, inverse_diagonal: np.ndarray, joint: Joint) -> np.ndarray:
    """A state that never occurs adds nothing to a sandwich, so where few rows tell, the model's own error counts."""
    expected = np.sqrt(inverse_diagonal * np.bincount(joint.terms) / 2)
    return np.where(expected > _FEW_ROWS, np.maximum(errors, expected), errors)


def nodewise_errors(
    model: Model, nodewise: np.ndarray, features: Features, shape: int, task: Task
) -> Model:
    """Of `model`, the mean of the unpenalised fits in `nodewise`. Its fields come first."""
    joint = Joint(features, model.members[model.n_spins :], 1.0, task.job)
    columns = joint.stars.columns
    by_slot = nodewise[joint.spins, np.where(columns < 0, joint.spins, columns)]
    inverses = blocks.invert(
        joint.slot_start, joint.derivatives(by_slot, shape)[1], np.full(len(by_slot), 1e-6)
    )
    shares = 1 / model.orders[joint.terms]
    errors = _star_errors(joint, shape, by_slot, inverses, shares, task.samples)
    return model.with_values(errors)


def _star_errors(
    joint: Joint,
    shape: int,
    by_slot: np.ndarray,
    inverses: np.ndarray,
    shares: np.ndarray,
    samples: Samples,
) -> np.ndarray:
    """Of a mean of the stars' own fits, weighted by `shares`. The ends of a term share rows, so they covary."""
    mixing = inverses * np.repeat(shares, joint.sizes[joint.spins])
    # The prior's part, which is all there is for a term that the data do not bound.
    variances = RIDGE * joint.by_term(shares * inverses[joint.diagonal]) ** 2
    for influences in _influences(joint, shape, by_slot, mixing, samples):
        variances += np.einsum("tr,tr->t", influences, influences)
    return np.sqrt(variances)


def _influences(
    joint: Joint, shape: int, by_slot: np.ndarray, mixing: np.ndarray, samples: Samples
) -> Iterator[np.ndarray]:
    """Arrays [term, unit], over independent units of rows, whose outer products add up to the covariance."""
    block = samples.dependence.block
    # The fit may have merged equal rows, which a time series needs in their order.
    rows = joint.features.design if block == 1 else joint.features.design_of(samples, joint.job)
    n_terms, n_rows = len(joint.members), len(rows.weights)
    by_slot, mixing = by_slot.astype(np.float32), (mixing * joint.scale).astype(np.float32)

    def chunks(start: int, end: int) -> Iterator[np.ndarray]:
        width = max(256, _CELLS // n_terms // LANES * LANES)
        for first in range(start, end, width):
            joint.job.check()
            last = min(first + width, end)
            result = np.zeros((n_terms, -(-(last - first) // LANES) * LANES), np.float32)
            row_influences(
                joint.stars, rows.words[:, first:last].copy(), shape, by_slot, mixing, result
            )
            result = result[:, : last - first]
            if (weights := rows.weights[first:last]).max() > 1:
                result *= np.sqrt(weights, dtype=np.float32)
            yield result

    if block == 1:
        yield from chunks(0, n_rows)
        return
    n_blocks = max(2, n_rows // block)
    ends = np.linspace(0, n_rows, n_blocks + 1).astype(int)
    sums = [sum(chunk.sum(axis=1) for chunk in chunks(*ends[k : k + 2])) for k in range(n_blocks)]
    # Few blocks make the errors themselves uncertain: widen them as Student's t would the interval.
    widening = np.sqrt(n_blocks / (n_blocks - 1)) * special.stdtrit(n_blocks - 1, 0.975) / 1.96
    yield np.column_stack(sums) * np.float32(widening)
