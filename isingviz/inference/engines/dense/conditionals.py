"""The joint pseudo-likelihood Q of a model in which every pair is coupled, and its derivatives.

Q is as in the sparse engine. Parameters are one symmetric matrix `theta`, with the couplings off
its diagonal. Its diagonal has the centred fields h_i + sum_j J_ij m_j, for the spins' means m.
Centring parts the fields from the couplings, which rare spins would otherwise tie closely together.
"""

from typing import NamedTuple, Self

import numpy as np

from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.core.names import Names
from isingviz.core.samples import Samples
from isingviz.core.terms import pairwise_members
from isingviz.inference.engines.dense.quadratic import off_diagonal, summed_ends

_BLOCK_CELLS = 2**17  # so that a block of rows stays in the cache
_FEWEST_BLOCK_ROWS = 256
_WORK_FOR_THREADS = 2e7  # multiplications; less is over before a second thread would have started


class Evaluation(NamedTuple):
    """Q and its derivatives.

    Attributes:
        gradient: shaped as `theta`.
        curvatures: `[row, spin]`.
        effect_gradient: `[predictor, spin]`.
    """

    loss: float
    gradient: np.ndarray
    curvatures: np.ndarray
    effect_gradient: np.ndarray


class Conditionals:
    """Each spin given all the others, in rows without gaps.

    Args:
        weights: what each row is worth.
        means: about which to centre the spins.
        predictors: `[row, predictor]`, whose effects add to the fields. There may be none.
    """

    def __init__(
        self,
        spins: np.ndarray,
        *,
        weights: np.ndarray,
        means: np.ndarray,
        predictors: np.ndarray,
        job: Job,
    ) -> None:
        self.means = means
        self.predictors = predictors.astype(np.float32)
        self._spins = spins
        self._weights = weights.astype(np.float32)
        self._job = job
        n_rows, n_spins = spins.shape
        if n_rows * n_spins**2 < _WORK_FOR_THREADS:
            self._job = Job(threads=1, cancel=job.cancel)
        step = max(_FEWEST_BLOCK_ROWS, _BLOCK_CELLS // n_spins)
        self.row_blocks = [slice(start, start + step) for start in range(0, n_rows, step)]

    @classmethod
    def of(cls, samples: Samples, means: np.ndarray, job: Job) -> Self:
        """Of rows that are all alike."""
        weights = samples.counts / samples.dependence.inflation
        no_predictors = np.empty((len(weights), 0))
        return cls(samples.spins, weights=weights, means=means, predictors=no_predictors, job=job)

    def evaluate(self, theta: np.ndarray, effects: np.ndarray | None = None) -> Evaluation:
        """`effects` is `[predictor, spin]`."""
        couplings = off_diagonal(theta).astype(np.float32)
        fields = theta.diagonal().astype(np.float32)
        means = self.means.astype(np.float32)
        curvatures = np.empty(self._spins.shape, np.float32)

        def of_rows(rows: slice) -> tuple[float, np.ndarray, np.ndarray]:
            spins = self._spins[rows].astype(np.float32)
            weights = self._weights[rows, None]
            centred = spins - means
            local_fields = centred @ couplings + fields
            if effects is not None:
                local_fields += self.predictors[rows] @ effects.astype(np.float32)
            twice_z = 2 * spins * local_fields
            # Written with exp(-|2z|), which cannot overflow.
            odds = np.exp(-np.abs(twice_z))
            losses = np.log(1 + odds) - np.minimum(twice_z, 0)
            likelier = 1 / (1 + odds)
            rarer = odds * likelier
            curvatures[rows] = 2 * weights * likelier * rarer
            residuals = np.where(twice_z > 0, rarer, likelier) * spins * -weights
            by_star = (residuals.T @ centred).astype(float)
            np.fill_diagonal(by_star, np.einsum("ri->i", residuals, dtype=float))
            loss = float(weights[:, 0] @ np.einsum("ri->r", losses, dtype=float)) / 2
            return loss, by_star, (self.predictors[rows].T @ residuals).astype(float)

        losses, by_star, by_effect = zip(*self._job.map(of_rows, self.row_blocks), strict=True)
        gradient = summed_ends(np.sum(by_star, axis=0))
        return Evaluation(sum(losses), gradient, curvatures, np.sum(by_effect, axis=0))

    def hessian_blocks(self, curvatures: np.ndarray) -> np.ndarray:
        """`[i, a, b]`: the Hessian of spin i's share of Q, in its parameters `theta[i, a]`.

        A centred spin is a multiple of (whether it has its rarer value) - (how often it has). So
        only the rows in which a spin has its rarer value need to be multiplied out.
        """
        n_spins = len(self.means)
        rare_value = np.where(self.means > 0, -1, 1)
        is_rare = self._spins == rare_value.astype(np.int8)
        both_rare = np.empty((n_spins, n_spins, n_spins))

        def fill(a: int) -> None:
            rows = np.flatnonzero(is_rare[:, a])
            sums = curvatures[rows].T @ is_rare[rows, a:].astype(np.float32)
            both_rare[:, a, a:] = both_rare[:, a:, a] = sums

        self._job.map(fill, range(n_spins))
        total = np.einsum("ri->i", curvatures, dtype=float)
        share = (1 + rare_value * self.means) / 2
        one_rare = np.einsum("iaa->ia", both_rare).copy()
        with_field = one_rare - np.outer(total, share)

        blocks = both_rare
        blocks -= one_rare[:, :, None] * share
        blocks -= share[:, None] * with_field[:, None, :]
        blocks *= 4 * np.outer(rare_value, rare_value)
        spins = np.arange(n_spins)
        blocks[spins, spins, :] = blocks[spins, :, spins] = 2 * rare_value * with_field
        blocks[spins, spins, spins] = total
        return blocks


def as_model(theta: np.ndarray, means: np.ndarray, names: Names) -> Model:
    """With the fields first, and then every pair in order."""
    n_spins = len(theta)
    pairs = np.triu_indices(n_spins, 1)
    fields = theta.diagonal() - off_diagonal(theta) @ means
    members = pairwise_members(np.arange(n_spins), np.column_stack(pairs))
    return Model.from_members(members, np.append(fields, theta[pairs]), n_spins, names=names)
