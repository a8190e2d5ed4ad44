"""Maximum likelihood: exact where the treewidth allows, and by Boltzmann learning elsewhere.

The gradient of the log-likelihood is the data's mean of each term less the model's, and its Hessian
is minus the model's covariance of the terms, the Fisher matrix.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import linalg, optimize

from isingviz.base.errors import ConvergenceError
from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.exact.elimination import Elimination
from isingviz.exact.ordering import find_ordering
from isingviz.inference.engines.sparse import PRIOR_PRECISION
from isingviz.sampling import sample

_MAX_TABLE_ENTRIES = 2**21  # of an elimination that is repeated at every step
_MAX_FISHER_WORK = 2**26  # table entries times terms, beyond which the Fisher matrix is sampled
_BLOCK_ROWS = 4096

# Exact steps.
_TOLERANCE = 1e-3  # in standard errors
_LEAST_TOLERANCE = 1e-8  # which rounding still allows
_TOLERATED_MISS = 100  # tolerances, since L-BFGS may stop early on rounding
_MAX_ITERATIONS = 2000
_LBFGS_MEMORY = 30
_JITTER = 1e-9  # keeps the covariance of collinear terms positive definite

# Boltzmann learning. These are empirical; a test compares the result with the exact fit.
_MAX_ROUNDS = 200
_DRAWS_PER_SAMPLE = 8
_DRAWS_PER_TERM = 20
_FEWEST_DRAWS = 20_000
_MOST_DRAWS = 500_000
_DATA_SHARE = 0.25  # of the Hessian, to guard the directions that the model's samples missed
_NOISE_MARGIN = 2.5  # the steps' own noise adds to that of the draws
_SHRINK_RADIUS = 0.5
_GROW_RADIUS = 1.3
_LONGEST_STEP = 0.5  # in any one term, and in standard deviations of the energy's change


class LikelihoodFit(NamedTuple):
    values: np.ndarray
    variances: np.ndarray
    is_exact: bool


class _Moments(NamedTuple):
    """Of the terms."""

    means: np.ndarray
    covariance: np.ndarray


def maximise_likelihood(
    start: Model, samples: Samples, rng: np.random.Generator, job: Job
) -> LikelihoodFit:
    """The values of `start`'s terms that match the data's moments, under the weak prior."""
    likelihood = _Likelihood(start, samples, rng, job)
    ordering = find_ordering(start, _MAX_TABLE_ENTRIES)
    if ordering is None:
        return likelihood.by_sampling()
    return likelihood.exactly(Elimination(start, ordering))


class _Likelihood:
    def __init__(self, start: Model, samples: Samples, rng: np.random.Generator, job: Job) -> None:
        self._start = start
        self._rng = rng
        self._job = job
        self._n_samples = samples.n_samples
        self._ridge = PRIOR_PRECISION / samples.n_samples
        self._data = self._moments(samples)
        fewest = max(_FEWEST_DRAWS, _DRAWS_PER_TERM * len(start.values))
        self._n_draws = int(np.clip(_DRAWS_PER_SAMPLE * samples.n_effective, fewest, _MOST_DRAWS))

    def exactly(self, elimination: Elimination) -> LikelihoodFit:
        """L-BFGS, in coordinates where the data's covariance, which is near the Hessian, is 1."""
        size = len(self._start.values)
        root = linalg.cholesky(self._with_prior(self._data.covariance) + _JITTER * np.eye(size))

        def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
            self._job.check()
            values = self._start.values + linalg.solve_triangular(root, point)
            elimination.solve(values)
            prior = self._ridge * values @ values / 2
            loss = elimination.log_z - values @ self._data.means + prior
            gradient = elimination.means() - self._data.means + self._ridge * values
            return loss, linalg.solve_triangular(root, gradient, trans="T")

        tolerance = max(_TOLERANCE / np.sqrt(self._n_samples), _LEAST_TOLERANCE)
        limits = {"gtol": tolerance, "ftol": 0, "maxiter": _MAX_ITERATIONS, "maxcor": _LBFGS_MEMORY}
        result = optimize.minimize(
            objective, np.zeros(size), method="L-BFGS-B", jac=True, options=limits
        )
        _, gradient = objective(result.x)  # which also leaves the elimination at the optimum
        if np.abs(gradient).max() > _TOLERATED_MISS * tolerance:
            raise ConvergenceError("The exact likelihood's maximum was not reached.")
        variances = self._inverse_diagonal(self._fisher(elimination)) / self._n_samples
        return LikelihoodFit(elimination.values, variances, is_exact=True)

    def _fisher(self, elimination: Elimination) -> np.ndarray:
        if elimination.ordering.n_entries * len(self._start.values) < _MAX_FISHER_WORK:
            return elimination.fisher(self._job)
        spins = elimination.sample(self._n_draws, self._rng, self._job)
        return self._moments(Samples.trusted(spins, self._start.variables)).covariance

    def by_sampling(self) -> LikelihoodFit:
        """Damped Newton steps on sampled moments, until the mismatch is within their noise."""
        values = self._start.values
        size = len(values)
        # The mean of a chi-square and three of its standard deviations.
        noise = (size + 3 * np.sqrt(2 * size)) / self._n_draws
        radius = 1.0
        last_mismatch = np.inf
        for n_done in range(_MAX_ROUNDS):
            # The number of rounds is unknown, so each takes a share of the progress that is left.
            model = self._sampled_moments(values, self._job.part(0.3 * 0.7**n_done))
            gradient = self._data.means - model.means - self._ridge * values
            hessian = (1 - _DATA_SHARE) * model.covariance + _DATA_SHARE * self._data.covariance
            step = linalg.solve(self._with_prior(hessian), gradient, assume_a="pos")
            mismatch = gradient @ step
            if mismatch < _NOISE_MARGIN * noise:
                unit_variances = self._inverse_diagonal(model.covariance)
                variances = unit_variances * (1 / self._n_samples + 1 / self._n_draws)
                return LikelihoodFit(values + step, variances, is_exact=False)

            radius = min(
                1.0, radius * (_SHRINK_RADIUS if mismatch > last_mismatch else _GROW_RADIUS)
            )
            last_mismatch = mismatch
            length = max(np.sqrt(mismatch), np.abs(step).max())
            values = values + step * radius / max(1, length / _LONGEST_STEP)
        raise ConvergenceError(
            "Boltzmann learning did not converge. Give a sparser `structure`, or use predictive."
        )

    def _sampled_moments(self, values: np.ndarray, job: Job) -> _Moments:
        drawn = sample(
            self._start.with_values(values),
            self._n_draws,
            seed=self._rng,
            threads=job.threads,
            progress=job.report,
            cancel=job.cancel,
        )
        return self._moments(drawn)

    def _with_prior(self, covariance: np.ndarray) -> np.ndarray:
        return covariance + self._ridge * np.eye(len(covariance))

    def _inverse_diagonal(self, fisher: np.ndarray) -> np.ndarray:
        return linalg.inv(self._with_prior(fisher)).diagonal()

    def _moments(self, samples: Samples) -> _Moments:
        size = len(self._start.values)
        sums = np.zeros(size)
        products = np.zeros((size, size))
        for terms, counts in self._term_blocks(samples.compacted()):
            sums += terms @ counts
            terms *= np.sqrt(counts)
            products += terms @ terms.T
        means = sums / samples.n_samples
        return _Moments(means, products / samples.n_samples - np.outer(means, means))

    def _term_blocks(self, samples: Samples) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each block of rows: the value `[term, row]` of each product, and the counts."""
        # Sums of +-1 are exact in float32, but those of weighted rows are not.
        dtype = np.float64 if samples.rows.is_counted else np.float32
        for first in range(0, len(samples.spins), _BLOCK_ROWS):
            self._job.check()
            rows = slice(first, first + _BLOCK_ROWS)
            # A last spin of +1 serves the -1 that pads `members`.
            by_spin = np.pad(samples.spins[rows].T, ((0, 1), (0, 0)), constant_values=1)
            terms = np.ascontiguousarray(by_spin)[self._start.members].prod(axis=1, dtype=np.int8)
            yield terms.astype(dtype), samples.counts[rows].astype(dtype)
