"""Maximum likelihood: exact where the treewidth allows, and Boltzmann learning elsewhere."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import param
from scipy import linalg, optimize

from isingviz.base.errors import ConvergenceError, InputError
from isingviz.base.job import Job
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.exact.elimination import Elimination
from isingviz.exact.ordering import find_ordering
from isingviz.inference.degenerate import VariedMethod
from isingviz.inference.method import Task
from isingviz.inference.methods.auto import fit_terms
from isingviz.kernels.stars import RIDGE
from isingviz.sampling import sample

MAX_TERMS = 5_100
_MAX_ENTRIES = 2**21
_MAX_FISHER_ENTRIES = 2**26
_MAX_ROUNDS = 200


class MaxLikelihood(VariedMethod):
    """It fits the structure, or every pair, from the pseudo-likelihood fit and under the same weak ridge."""

    key = "max-likelihood"
    title = "Maximum likelihood"
    summary = "Matches the model's means and correlations to the data's: the most precise fit of given terms."
    fails_when = "It selects no graph, and beyond a small treewidth it must sample the model, which is slow when cold."
    citation = "Ackley, Hinton and Sejnowski, Cognitive Science 9, 147 (1985)"

    seed = param.Integer(
        0, bounds=(0, 2**32), precedence=-1, doc="For the samples of Boltzmann learning."
    )

    @classmethod
    def suits(cls, model: Model) -> bool:
        return True

    def fit_varied(self, task: Task) -> Fit:
        samples, structure, n_spins = task.samples, task.structure, task.samples.n_spins
        n_terms = n_spins + (
            n_spins * (n_spins - 1) // 2 if structure is None else (structure.orders > 1).sum()
        )
        if n_terms > MAX_TERMS:
            raise InputError(
                f"Maximum likelihood is limited to {MAX_TERMS:,} terms, and this fit has {n_terms:,}. Give a "
                "sparse `structure`, or use auto."
            )
        if structure is None:
            couplings = np.array(list(combinations(range(n_spins), 2)), np.int64).reshape(-1, 2)
        else:
            couplings = structure.members[structure.orders > 1]
        start = fit_terms(task, couplings, self)
        problem = _Problem(start.model, samples, np.random.default_rng(self.seed), task.job)
        caveats = list(start.caveats)
        if ordering := find_ordering(start.model, _MAX_ENTRIES):
            values, variances = problem.solve_exactly(Elimination(start.model, ordering))
        else:
            values, variances = problem.solve_by_sampling()
            caveats.append(
                "Boltzmann learning estimates the model's moments by sampling; the errors include that noise."
            )
        stderr = samples.dependence.widen(start.model.with_values(np.sqrt(variances)))
        model = start.model.with_values(values)
        return Fit(
            model,
            self.key,
            samples.n_samples,
            self.values(),
            stderr,
            caveats,
            unreliable=start.unreliable,
        )


class _Problem:
    def __init__(self, start: Model, samples: Samples, rng: np.random.Generator, job: Job) -> None:
        self.start, self.rng, self.job, self.n_samples = start, rng, job, samples.n_samples
        self.means, self.covariance = self._moments(samples)
        self.ridge = RIDGE / self.n_samples
        self.n_draws = int(
            np.clip(8 * samples.n_effective, 20 * max(1000, len(start.values)), 500_000)
        )

    def solve_exactly(self, exact: Elimination) -> tuple[np.ndarray, np.ndarray]:
        """L-BFGS, in coordinates where the data's covariance, which is near the Hessian, is the identity."""
        root = linalg.cholesky(self._ridged(self.covariance) + 1e-9 * np.eye(len(self.means)))

        def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
            self.job.check()
            exact.solve(values := self.start.values + linalg.solve_triangular(root, point))
            gradient = exact.means() - self.means + self.ridge * values
            value = exact.log_z - values @ self.means + self.ridge * values @ values / 2
            return value, linalg.solve_triangular(root, gradient, trans="T")

        tolerance = max(1e-3 / np.sqrt(self.n_samples), 1e-8)
        options = {"gtol": tolerance, "ftol": 0, "maxiter": 2000, "maxcor": 30}
        result = optimize.minimize(
            objective, np.zeros(len(root)), method="L-BFGS-B", jac=True, options=options
        )
        if np.abs(objective(result.x)[1]).max() > 100 * tolerance:
            raise ConvergenceError("The exact likelihood's maximum was not reached.")
        if exact.ordering.n_entries * len(root) < _MAX_FISHER_ENTRIES:
            fisher = exact.fisher(self.job)
        else:
            fisher = self._moments(
                Samples.trusted(
                    exact.sample(self.n_draws, self.rng, self.job), self.start.variables
                )
            )[1]
        return exact.values, linalg.inv(self._ridged(fisher)).diagonal() / self.n_samples

    def solve_by_sampling(self) -> tuple[np.ndarray, np.ndarray]:
        """Damped Newton steps on sampled moments, until the mismatch is no more than their noise."""
        values, size, radius, last = self.start.values, len(self.means), 1.0, np.inf
        for round in range(_MAX_ROUNDS):
            part = self.job.part(0.3 * 0.7**round)
            model = self.start.with_values(values)
            drawn = sample(
                model,
                self.n_draws,
                seed=self.rng,
                threads=part.threads,
                progress=part.report,
                cancel=part.cancel,
            )
            means, covariance = self._moments(drawn)
            gradient = self.means - means - self.ridge * values
            # The data's share guards the directions that the model's samples missed.
            step = linalg.solve(
                self._ridged(0.75 * covariance + 0.25 * self.covariance), gradient, assume_a="pos"
            )
            mismatch = gradient @ step
            if mismatch < 2.5 * (size + 3 * np.sqrt(2 * size)) / self.n_draws:
                variances = linalg.inv(self._ridged(covariance)).diagonal()
                return values + step, variances * (1 / self.n_samples + 1 / self.n_draws)
            radius, last = min(1.0, radius * (0.5 if mismatch > last else 1.3)), mismatch
            values = values + step * radius / max(1, 2 * np.sqrt(mismatch), 2 * np.abs(step).max())
        raise ConvergenceError(
            "Boltzmann learning did not converge. Give a sparser `structure`, or use predictive."
        )

    def _ridged(self, covariance: np.ndarray) -> np.ndarray:
        return covariance + self.ridge * np.eye(len(covariance))

    def _moments(self, samples: Samples) -> tuple[np.ndarray, np.ndarray]:
        """The mean and covariance of the terms."""
        samples, size = samples.compacted(), len(self.start.values)
        means, products = np.zeros(size), np.zeros((size, size))
        for terms, counts in self._blocks(samples):
            means += terms @ counts
            terms *= np.sqrt(counts)
            products += terms @ terms.T
        means /= samples.n_samples
        return means, products / samples.n_samples - np.outer(means, means)

    def _blocks(self, samples: Samples) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        # Sums of +-1 are exact in float32, but those of weighted rows are not.
        dtype = np.float32 if samples.counts.max() == 1 else np.float64
        for first in range(0, len(samples.spins), 4096):
            self.job.check()
            spins = np.pad(
                samples.spins[first : first + 4096].T, ((0, 1), (0, 0)), constant_values=1
            )
            terms = np.ascontiguousarray(spins)[self.start.members].prod(axis=1, dtype=np.int8)
            yield terms.astype(dtype), samples.counts[first : first + 4096].astype(dtype)
