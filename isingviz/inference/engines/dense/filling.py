"""Missing cells in the dense engine: rounds of EM, each on a few draws of the gaps."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.core.shifts import Shifts
from isingviz.inference.engines.dense.prior import Cavity
from isingviz.inference.engines.dense.quadratic import of_pairs, symmetric
from isingviz.sampling.imputation import Imputation

DRAWS_PER_ROUND = 4
# EM closes about the share `seen` of its way in each round, so this many over that leave 2%.
_ROUNDS_IF_ALL_SEEN = 4
_MOST_ROUNDS = 40
_LEAST_SEEN = 1e-3  # the share of rows that stands in for none
BARELY_MEASURED = 0.25  # the share of a pair's information under which its error spreads; tuned


@dataclass(frozen=True)
class Filling:
    """For each pair: the coupling that the gaps were drawn from, and the share of rows that had it.

    Attributes:
        centres: the means of the spins.
    """

    couplings: np.ndarray
    seen: np.ndarray
    centres: np.ndarray

    def of_observed(self, completed: Cavity) -> Cavity:
        """Filled cells only repeat their model, with some noise. This is what the others say."""
        seen = self.seen
        means = self.couplings + (completed.means - self.couplings) / seen
        filling_noise = (1 - seen) / (DRAWS_PER_ROUND * seen**2)
        variances = completed.variances * (1 / seen + filling_noise)
        is_barely_measured = (seen > _LEAST_SEEN) & (seen < BARELY_MEASURED)
        if not is_barely_measured.any():
            return Cavity(means, variances)
        no_fields = np.zeros(len(self.centres))
        uncertain = symmetric(no_fields, is_barely_measured * completed.variances / seen)
        spread = stand_in_variances(symmetric(no_fields, self.couplings), self.centres, uncertain)
        return Cavity(means, variances + of_pairs(spread))


def stand_in_variances(J: np.ndarray, means: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """`[i, j]`: what that coupling's variance gains from these `variances` of other couplings.

    If A-B is too small and B is coupled to C, then A-C grows to make up for it, and so on to A's
    own neighbours. The share that passes is about the slope of B on C.
    """
    passed = (np.tanh(J) * (1 - means**2)) ** 2  # [C, B]
    one_step = passed @ variances
    return one_step + one_step.T + one_step @ passed.T


class Round(NamedTuple):
    """The `completions` to fit, the `shifts` that they were drawn with, and a job for that fit."""

    completions: list[Samples]
    filling: Filling
    shifts: Shifts | None
    job: Job


def shares_seen(n_seen: np.ndarray, samples: Samples) -> np.ndarray:
    return np.maximum(n_seen / samples.n_samples, _LEAST_SEEN)


def em_rounds(
    samples: Samples,
    seen: np.ndarray,
    job: Job,
    *,
    centres: np.ndarray,
    first_filling: Model | None,
    fitted: Callable[[], tuple[Model, Shifts | None]],
) -> Iterator[Round]:
    """The caller fits each round. Its gaps are drawn from the fit of the round before.

    Args:
        seen: the share of the rows that measure each pair.
        centres: the means of the spins.
        first_filling: the model to draw the gaps from at first; None for independent spins.
        fitted: gives the caller's last fit.
    """
    imputation = Imputation(samples, np.random.default_rng(0))
    n_rounds = _n_rounds(seen)
    model = first_filling
    shifts = None
    for _ in range(n_rounds):
        completions = [imputation.draw(model, shifts=shifts) for _ in range(DRAWS_PER_ROUND)]
        couplings = np.zeros(len(seen)) if model is None else of_pairs(model.J)
        part = job.part(1 / n_rounds)
        yield Round(completions, Filling(couplings, seen, centres), shifts, part)
        part.finish()
        model, shifts = fitted()


def _n_rounds(seen: np.ndarray) -> int:
    """Too few rounds leave couplings too small."""
    least_seen = seen[seen > _LEAST_SEEN].min(initial=1)
    return min(int(_ROUNDS_IF_ALL_SEEN / least_seen), _MOST_ROUNDS)
