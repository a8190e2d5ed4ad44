"""Signs that the rows are not alike in a way that the user has not declared.

Rows with different means, once pooled, show couplings that no row has.
"""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

import numpy as np

from isingviz.base.wording import MixingCaveat, listing
from isingviz.core.rows import Dependence, Rows
from isingviz.core.shifts import Predictors
from isingviz.core.timeseries import sorting
from isingviz.core.variable import Variables

if TYPE_CHECKING:
    import pandas as pd

_FALSE_ALARM_RATE = 1e-3  # for one column, over all variables
# Limits on the work.
_MOST_ROWS = 20_000
_MOST_CELLS = 2**20
_MOST_COLUMNS = 20
_FEWEST_RARE = 10  # rows with a variable's rarer value, below which an F test is not to be trusted
_STRETCHES = 32  # of the table, whose means are regressed on their place
_FEWEST_STRETCH_ROWS = 4
_AS_CLUSTER = "the `cluster`, which corrects the errors, though the edges keep those differences"


class Means:
    """Tests of what explains the spins' means, beyond the declared groups and covariates.

    Args:
        dependence: measures that of the rows, which is seldom needed.
    """

    def __init__(
        self,
        spins: np.ndarray,
        variables: Variables,
        rows: Rows,
        dependence: Callable[[], Dependence],
    ) -> None:
        self._variables = variables
        self._dependence = dependence
        self._n_samples = int(rows.counts.sum())
        self._has_group = rows.group is not None
        self._has_units = rows.cluster is not None or rows.series is not None
        n_rows = max(1, min(_MOST_ROWS, _MOST_CELLS // len(variables)))
        self._rows = np.arange(0, len(rows), -(-len(rows) // n_rows))
        self._spins = spins[self._rows]
        taken = self._spins.astype(np.float32)
        n_seen = np.einsum("ri,ri->i", taken, taken)
        sums = np.einsum("ri->i", taken)
        self._is_tested = n_seen - np.abs(sums) >= 2 * _FEWEST_RARE
        self._residuals = taken - np.abs(taken) * (sums / np.maximum(n_seen, 1))
        self._n_predictors = 0
        if rows.has_predictors:
            predictors = Predictors.of(rows.take(self._rows)).centred
            self._n_predictors = predictors.shape[1]
            self._residuals -= predictors @ np.linalg.lstsq(predictors, self._residuals)[0]
        self._squares = np.einsum("ri,ri->i", self._residuals, self._residuals, dtype=float)

    def caveats_on_left_out(self, cells: "pd.DataFrame") -> list[str]:
        """One for each of these columns that explains some means."""
        columns = cells.iloc[self._rows, :_MOST_COLUMNS].items()
        caveats = (self._caveat_on(name, column) for name, column in columns)
        return [caveat for caveat in caveats if caveat is not None]

    def caveats_on_labels(self) -> list[str]:
        """On the variables that look like labels of rows: their words are not the usual coding."""
        from isingviz.core.decoding.cells import FAMILIAR_CODINGS

        codings = Counter(variable.levels for variable in self._variables)
        if max(codings.values()) <= max(1, len(self._variables) / 2):
            return []
        caveats = []
        for spin, (name, _, levels, _) in enumerate(self._variables):
            is_worded = all(isinstance(level, str) for level in levels)
            if not is_worded or codings[levels] > 1 or levels in FAMILIAR_CODINGS:
                continue
            explained = self._along(self._spins[:, spin].astype(float))
            is_explained = self._exceeds_chance(explained, 1, allow_for_dependence=True)
            is_explained[spin] = False
            if is_explained.any():
                caveats.append(
                    f"The column {name} is fitted as a variable, and explains the means of "
                    f"{self._named(is_explained)}. If it only labels the rows, name it as the "
                    "`group`."
                )
        return caveats

    def caveats_on_clusters(self, cluster: np.ndarray, name: str) -> list[str]:
        """A `cluster` changes the errors alone, so the edges still hold what sets them apart."""
        n_clusters = len(np.unique(cluster[self._rows]))
        if len(self._rows) - n_clusters < _FEWEST_RARE:
            return []
        between = self._between(cluster[self._rows])
        differs = self._exceeds_chance(between, n_clusters - 1, allow_for_dependence=False)
        if np.count_nonzero(differs) < 2:  # it takes two to make an edge
            return []
        cure = self._option_for_own_fields(len(np.unique(cluster)))
        advice = (
            "Clusters so small or so many cannot have fields of their own, so read the edges as "
            "those of all rows together, and not as what happens within a cluster."
            if cure is None
            else f"For the edges within a cluster, name {name} as {cure}."
        )
        caveat = MixingCaveat(
            f"The clusters differ in the means of {self._named(differs)}, and the edges include "
            f"those differences: one may show though no cluster has it. {advice}"
        )
        return [caveat]

    def caveats_on_drift(self) -> list[str]:
        """The trend is judged by the scatter of long stretches, which allows for a memory."""
        length = len(self._rows) // _STRETCHES
        if length < _FEWEST_STRETCH_ROWS:
            return []
        stretches = self._residuals[: length * _STRETCHES].reshape(_STRETCHES, length, -1)
        sums = np.einsum("sri->si", stretches, dtype=float)
        sums -= sums.mean(axis=0)
        places = np.linspace(-1, 1, _STRETCHES)
        explained = (places @ sums) ** 2 / (places @ places)
        noise = ((sums**2).sum(axis=0) - explained) / (_STRETCHES - 2)
        noise = np.maximum(noise, self._squares / _STRETCHES)
        drifts = self._is_significant(explained / (noise + 1e-12), 1, _STRETCHES - 2)
        if (
            not drifts.any()
            or _is_one_step(sums[:, drifts], explained[drifts])
            or self._is_sorted()
        ):
            return []
        caveat = MixingCaveat(
            f"The means of {self._named(drifts)} drift along the table, which can make false "
            "edges. Unless the rows were sorted by their own values, name a column of times as "
            "one of the `covariates`, or one of sessions as the `group`."
        )
        return [caveat]

    def _is_sorted(self) -> bool:
        spins = self._spins
        if not spins.all():
            spins = spins[sorting.rows_that_show_sorting(spins, spins != 0)]
        if not np.diff(spins, axis=0).any():
            return False
        return (
            bool(sorting.sort_keys(spins)[0].any())
            or sorting.is_sorted_by_total_within_groups(spins)
            or sorting.is_sorted_by_score(spins)
        )

    def _caveat_on(self, name: Hashable, column: "pd.Series") -> str | None:
        from isingviz.core.levels import Levels  # pandas is slow to import

        levels = Levels.of(column)
        n_levels = len(levels.values)
        if n_levels < 2:
            return None
        findings = {}
        by_line = np.zeros(len(self._variables))
        if levels.is_numeric:
            by_line = self._along(levels.numbers())
            findings["one of the `covariates`"] = self._exceeds_chance(
                by_line, 1, allow_for_dependence=True
            )
        cure = self._option_for_own_fields(n_levels)
        if n_levels <= len(column) / 2 and (cure or not self._has_units):
            # What a straight line leaves. Rows in clusters can pass for a time series.
            findings[cure or _AS_CLUSTER] = self._exceeds_chance(
                self._between(levels.codes) - by_line,
                n_levels - 1,
                allow_for_dependence=self._has_units,
            )
        findings = {option: marks for option, marks in findings.items() if marks.any()}
        if not findings:
            return None
        option, is_explained = findings.popitem()
        return MixingCaveat(
            f"The column {name}, which was left out, explains the means of "
            f"{self._named(is_explained)}, and that can make false edges. Name {name} as "
            f"{option}."
        )

    def _option_for_own_fields(self, n_levels: int) -> str | None:
        """What to name a column of labels as, so that each label gets its own fields, if it can."""
        from isingviz.core.levels import can_have_own_fields  # pandas is slow to import

        if not can_have_own_fields(n_levels, self._n_samples):
            return None
        return "one of the `covariates`, with words as labels" if self._has_group else "the `group`"

    def _along(self, numbers: np.ndarray) -> np.ndarray:
        """The sum of squares of each spin that a straight line explains."""
        centred = np.nan_to_num(numbers - np.nanmean(numbers))
        return (centred @ self._residuals) ** 2 / (centred @ centred + 1e-300)

    def _between(self, codes: np.ndarray) -> np.ndarray:
        """The sum of squares of each spin that a mean for each code explains."""
        _, codes, sizes = np.unique(codes, return_inverse=True, return_counts=True)
        sums = np.array([np.bincount(codes, residuals) for residuals in self._residuals.T])
        return sums**2 @ (1 / sizes)

    def _exceeds_chance(
        self, explained: np.ndarray, n_free: int, *, allow_for_dependence: bool
    ) -> np.ndarray:
        n_left = max(len(self._rows) - self._n_predictors - n_free - 1, 1)
        ratios = explained / n_free / (np.maximum(self._squares - explained, 1e-9) / n_left)
        is_significant = self._is_significant(ratios, n_free, n_left)
        if not allow_for_dependence or not is_significant.any():
            return is_significant
        return self._is_significant(ratios / self._dependence().field_inflation, n_free, n_left)

    def _is_significant(self, ratios: np.ndarray, n_free: int, n_left: int) -> np.ndarray:
        """By an F test of each spin."""
        from scipy import special  # slow to import

        p_values = special.fdtrc(n_free, n_left, np.maximum(ratios, 0))
        return self._is_tested & (p_values < _FALSE_ALARM_RATE / len(ratios))

    def _named(self, is_marked: np.ndarray) -> str:
        return listing(self._variables[spin].name for spin in np.flatnonzero(is_marked))


def _is_one_step(sums: np.ndarray, by_line: np.ndarray) -> bool:
    """Whether a step explains the stretches' centred `sums` better than a line.

    That is a table sorted by a column that it lacks, and sorting must not change a fit.
    """
    n_before = np.arange(1, len(sums))
    squares = np.sum(sums.cumsum(axis=0)[:-1] ** 2, axis=1)
    by_step = squares * (1 / n_before + 1 / n_before[::-1])
    return bool(by_step.max() > by_line.sum())
