"""What a bootstrap gives: every resample's edges and centralities, and what follows from them."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from isingviz.base.wording import counted
from isingviz.validation.centrality import MEASURE_TITLES, require_measure
from isingviz.validation.differences import differences, errors_to_95
from isingviz.validation.faint import Interval

EDGES = "edges"
_RANGES = {"expected_influence": (-np.inf, np.inf), "predictability": (0, 1)}
_RANGE_OF_SIZES = (0, np.inf)


@dataclass(frozen=True, eq=False, repr=False)
class Resamples:
    """The fits of a bootstrap. `resamples["strength"]` has a row for each, a column for each name.

    The keys are "edges" and the columns of `iv.centrality`. Communities are numbered afresh in each
    resample, and left out if the user named them. Bridge strength keeps to those of the whole fit.

    Attributes:
        edges: the table that `bootstrap` gives.
        estimates: the fit's own `iv.centrality`.
        values: the table for each key.
        with_faint: for a sparse fit, the intervals of a fit of every pair.
    """

    edges: pd.DataFrame
    estimates: pd.DataFrame
    values: dict[str, pd.DataFrame]
    with_faint: dict[str, Interval] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self[EDGES])

    def __getitem__(self, measure: str) -> pd.DataFrame:
        require_measure(measure, self.values)
        return self.values[measure]

    __iter__ = None  # or Python would iterate by calling __getitem__ with 0, 1, 2 and so on

    def __repr__(self) -> str:
        return f"<{counted(len(self), 'resample')} of {', '.join(self.values)}>"

    @cached_property
    def centrality(self) -> pd.DataFrame:
        """`iv.centrality`, with 95% intervals such as `strength_low` to `strength_high`.

        An interval is the estimate, give or take about two standard deviations of its resamples.
        Their percentiles would lie too high, since a resample's extra noise adds to a sum of sizes.
        For a sparse fit it is widened by what the pairs that were left out could add.
        `community_stability` is the share of resamples that keep a variable in its community.
        """
        columns = {}
        for measure in MEASURE_TITLES:
            estimate = self.estimates[measure]
            half_width = errors_to_95(len(self)) * self[measure].std().to_numpy()
            low = estimate - half_width
            high = estimate + half_width
            if measure in self.with_faint:
                low = np.minimum(low, self.with_faint[measure].low)
                high = np.maximum(high, self.with_faint[measure].high)
            least, most = _RANGES.get(measure, _RANGE_OF_SIZES)
            columns[measure] = estimate
            columns[f"{measure}_low"] = low.clip(least, most)
            columns[f"{measure}_high"] = high.clip(least, most)
        table = pd.DataFrame(columns).assign(community=self.estimates.community)
        if "community" not in self.values:
            return table
        labels = table.community.to_numpy()
        stays = [_stays(labels - 1, again - 1) for again in self["community"].to_numpy()]
        return table.assign(community_stability=np.mean(stays, axis=0))

    def differences(self, measure: str = "strength") -> pd.DataFrame:
        """Test each two variables for a difference in a measure, or with "edges" each two edges.

        Returns:
            A row for each two of the 1,000 largest: the names of the `larger` and the `smaller`,
            their `difference` with its 95% interval from `low` to `high`, `p_uncorrected`, and a
            `p_value` that is corrected for all rows by Holm's method.
        """
        return differences(self.estimate(measure), self[measure].to_numpy())

    def estimate(self, measure: str) -> pd.Series:
        """The fit's own value for each column of `self[measure]`."""
        require_measure(measure, [*MEASURE_TITLES, EDGES])
        estimates = self.edges.coupling if measure == EDGES else self.estimates[measure]
        return estimates.set_axis(self[measure].columns)


def _stays(labels: np.ndarray, again: np.ndarray) -> np.ndarray:
    """Whether each variable is in the new community most like its own, by Jaccard's index."""
    shared = np.zeros((labels.max() + 1, again.max() + 1))
    np.add.at(shared, (labels, again), 1)
    in_either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
    successors = (shared / in_either).argmax(axis=1)
    is_alone = np.bincount(labels)[labels] == 1
    return np.where(is_alone, np.bincount(again)[again] == 1, again == successors[labels])
