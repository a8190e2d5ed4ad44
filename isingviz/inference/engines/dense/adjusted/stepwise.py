"""The search for a sparse graph, on the dense engine's cavities.

A present coupling's cavity gives its Wald statistic, and an absent one's its score statistic. The
search starts from every pair. It drops those under the penalty, and adds those over it, but only
one at each spin between two fits, since neighbours can stand in for each other.
"""

from collections.abc import Callable

import numpy as np

from isingviz.inference.engines.dense.quadratic import symmetric

_CLEARLY_ABSENT = 0.25  # penalties, under which all of the first fit's pairs go at once; tuned
_MOST_TRIALS = 2  # of each pair. This is what ends the search

ChiSquares = Callable[[np.ndarray], np.ndarray]


def without_the_clearly_absent(chi_squares: np.ndarray, penalty: float) -> np.ndarray:
    """Where to start, from the fit of every pair."""
    return chi_squares > _CLEARLY_ABSENT * penalty


def search_pairs(
    is_present: np.ndarray, fit: ChiSquares, penalty: float, n_spins: int
) -> np.ndarray:
    """Which of the pairs, in order, to keep. They are those that were last fitted.

    Args:
        is_present: where to start.
        fit: fits the marked pairs, and gives the chi-squares of all.
    """
    n_trials = np.zeros(len(is_present), np.int64)
    while True:
        excess = fit(is_present) - penalty
        changes = _largest_at_both_ends(np.where(is_present, -excess, 0), n_spins)
        if not changes.any():
            may_join = ~is_present & (n_trials < _MOST_TRIALS)
            changes = _largest_at_both_ends(np.where(may_join, excess, 0), n_spins)
            n_trials += changes
        if not changes.any():
            return is_present
        is_present = is_present ^ changes


def _largest_at_both_ends(gains: np.ndarray, n_spins: int) -> np.ndarray:
    """The pairs whose gain is positive, and exceeded at neither of their spins."""
    largest = symmetric(np.zeros(n_spins), gains).max(axis=1)
    i, j = np.triu_indices(n_spins, 1)
    return (gains > 0) & (gains >= largest[i]) & (gains >= largest[j])
