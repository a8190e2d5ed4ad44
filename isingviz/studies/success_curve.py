"""The chance of finding the exact graph against the number of samples, as trials suggest it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import special

# The curves that are weighed, all alike at first. They are logistic in ln M, from gentle to steep,
# with their midpoint this far in ln M from the largest size tried.
_MIDPOINT_OFFSETS = np.linspace(-4, 2, 61)
_SLOPES = np.geomspace(1.5, 12, 10)


class Attempts(NamedTuple):
    """The data sets of one size that gave the exact graph, and all that were fitted."""

    successes: int
    trials: int


class SuccessCurves:
    """A grid of logistic curves, each with its posterior probability given the attempts by size."""

    def __init__(self, tally: Mapping[int, Attempts]) -> None:
        log_sizes = np.log(list(tally))
        successes, trials = np.array(list(tally.values())).T
        midpoints, slopes = np.meshgrid(log_sizes.max() + _MIDPOINT_OFFSETS, _SLOPES)
        self._midpoints = midpoints.reshape(-1, 1)
        self._slopes = slopes.reshape(-1, 1)
        log_odds = self._log_odds(log_sizes)
        from_successes = special.log_expit(log_odds) @ successes
        from_failures = special.log_expit(-log_odds) @ (trials - successes)
        self._posterior = special.softmax(from_successes + from_failures)

    def chance_of_success(self, sizes: np.ndarray) -> np.ndarray:
        """Of one data set, at each of these sizes."""
        return self._posterior @ self._chances(sizes)

    def chance_of_ending(self, sizes: np.ndarray, repeats: int) -> np.ndarray:
        """For each ascending size, that `repeats` data sets all succeed there or at one before."""
        some_fail = 1 - self._chances(sizes) ** repeats
        return 1 - self._posterior @ np.cumprod(some_fail, axis=1)

    def _chances(self, sizes: np.ndarray) -> np.ndarray:
        """A row for each curve."""
        return special.expit(self._log_odds(np.log(sizes)))

    def _log_odds(self, log_sizes: np.ndarray) -> np.ndarray:
        return self._slopes * (log_sizes - self._midpoints)
