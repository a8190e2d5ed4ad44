"""Whether the couplings that a search left out hold more signal than chance would give.

Each has a z-score, which is standard normal if the coupling is truly zero. Signal shows in two
ways: the scores are too large, or they are somewhat large and lean to one sign, as those of
symptoms or of brain regions do. The second test matters in small tables, which have too few absent
couplings for the first.

The bars are tuned: a sparse model whose edges were all found passes one in about 0.1% of data sets.
"""

from typing import NamedTuple, Self

import numpy as np

_LARGEST_COUNTED_Z = 3  # since one rare row can make a score huge
_MEAN_SQUARE_BY_CHANCE = 1.1  # a little over 1, for the scores are only nearly normal
# In standard deviations.
_CLEAR_EXCESS = 5
_SUGGESTIVE_EXCESS = 2
_CLEAR_LEAN = 3


class Leftover(NamedTuple):
    """The mean and the mean square of the absent couplings' z-scores."""

    mean: float = 0.0
    mean_square: float = 1.0
    n_absent: int = 0

    @classmethod
    def of(cls, z: np.ndarray, *, n_ends: int = 1) -> Self:
        """From `n_ends` z-scores for each absent coupling."""
        if not len(z):
            return cls()
        z = np.clip(z, -_LARGEST_COUNTED_Z, _LARGEST_COUNTED_Z)
        return cls(float(z.mean()), float(z @ z) / len(z), len(z) // n_ends)

    @classmethod
    def beyond(cls, n_edges: float, chi_squares: np.ndarray) -> Self:
        """What would be left of these couplings if the strongest `n_edges` were all edges."""
        if n_edges >= len(chi_squares):
            return cls()
        weakest = np.sort(chi_squares)[: len(chi_squares) - int(n_edges)]
        return cls.of(np.sqrt(weakest))._replace(mean=0.0)  # their signs are not known

    @property
    def exceeds_chance(self) -> bool:
        # The square of a standard normal has the variance 2.
        excess = (self.mean_square - _MEAN_SQUARE_BY_CHANCE) * np.sqrt(self.n_absent / 2)
        lean = abs(self.mean) * np.sqrt(self.n_absent)
        return bool(excess > _CLEAR_EXCESS or (excess > _SUGGESTIVE_EXCESS and lean > _CLEAR_LEAN))
