"""How far groups lie apart, in the data and by chance, and the p-values that follow."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

_ROUNDING = 1e-9  # a permutation within this of the observed statistic ties with it


class Summary(NamedTuple):
    """Of one permutation. The largest z finds one large difference, and the sum many small ones."""

    largest_z: float
    sum_of_squares: float
    global_strengths: np.ndarray


class Differences(NamedTuple):
    """`couplings[group, pair]`, and for each pair the root of Cochran's Q.

    For two groups, that is the number of standard errors by which they differ.
    """

    couplings: np.ndarray
    z: np.ndarray

    @classmethod
    def of(cls, couplings: np.ndarray, variances: np.ndarray) -> Self:
        precisions = 1 / variances
        shared = np.average(couplings, axis=0, weights=precisions)
        q = np.sum(precisions * (couplings - shared) ** 2, axis=0)
        return cls(couplings, np.sqrt(q))

    def summary(self, is_edge: np.ndarray) -> Summary:
        strengths = np.abs(self.couplings[:, is_edge]).sum(axis=1)
        return Summary(self.z.max(), self.z @ self.z, strengths)


@dataclass(frozen=True)
class Contrasts:
    """The `observed` differences in all `pairs`, beside those of each permutation.

    `is_edge` says which pairs the pooled fit claims, and `is_modelled` which it has at all.
    """

    pairs: np.ndarray
    is_edge: np.ndarray
    is_modelled: np.ndarray
    observed: Differences
    permuted: list[Summary]
    flips_signs: bool = False

    @property
    def n_permutations(self) -> int:
        return len(self.permuted)

    def p_values_of_pairs(self) -> np.ndarray:
        """Each is held against the largest z of each permutation (Westfall and Young 1993)."""
        largest = np.sort([deal.largest_z for deal in self.permuted])
        n_smaller = np.searchsorted(largest, self.observed.z - _ROUNDING)
        return (1 + self.n_permutations - n_smaller) / (1 + self.n_permutations)

    def overall_p_value(self) -> float:
        """Tippett's combination: each deal's better rank in the two statistics is itself ranked."""
        statistics = np.array([(deal.largest_z, deal.sum_of_squares) for deal in self._deals()])
        best_ranks = np.min([_n_at_least(statistic) for statistic in statistics.T], axis=0)
        return float(np.mean(best_ranks <= best_ranks[0]))

    def p_value_of_strength(self) -> float:
        """By Cochran's Q of the global strengths, less what each has on average over the deals.

        That average is larger in a smaller group, since noise adds to a sum of sizes.
        """
        strengths = np.array([deal.global_strengths for deal in self._deals()]).T
        centred = strengths - strengths.mean(axis=1, keepdims=True)
        variances = np.broadcast_to(centred.var(axis=1, keepdims=True) + _ROUNDING, centred.shape)
        z = Differences.of(centred, variances).z
        return float(np.mean(z >= z[0] - _ROUNDING))

    def _deals(self) -> list[Summary]:
        return [self.observed.summary(self.is_edge), *self.permuted]


def _n_at_least(values: np.ndarray) -> np.ndarray:
    """For each value, how many are as large or larger."""
    return len(values) - np.searchsorted(np.sort(values), values)
