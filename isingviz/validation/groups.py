"""Do two groups have the same couplings? A permutation test, overall and by pair."""

import threading
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from isingviz.base.blas import serial_blas
from isingviz.base.errors import InputError, require_count
from isingviz.base.job import Job, Progress
from isingviz.base.seeds import generator
from isingviz.base.wording import listing, term_label
from isingviz.core.model import Model
from isingviz.core.resampling import joined
from isingviz.core.rows import Rows
from isingviz.core.samples import Samples
from isingviz.inference.known_graph import PairEstimator
from isingviz.inference.learning import learn
from isingviz.io.write.tables import spin_columns
from isingviz.sampling.imputation import completed
from isingviz.validation.permutations import BlockDealer, SampleDealer

MAX_COMPARED_SPINS = 2000  # a limit on the work, since each permutation estimates every pair
_SIGNIFICANT = 0.05
_FEWEST_PERMUTATIONS = 19  # with fewer, no p-value can be as low as _SIGNIFICANT
_MOST_PERMUTATIONS = 10**6
_ROUNDING = 1e-9  # a permutation within this of the observed statistic ties with it


@dataclass(frozen=True)
class Comparison:
    """Whether the couplings of pairs differ between two groups. `str` gives the verdict.

    Attributes:
        table: each edge of the pooled fit and each other pair that differs, most different first:
            its coupling in the `first` and the `second` group, and a `p_value` that is corrected
            for testing all pairs.
        p_value: of the test that any coupling differs.
        permutations: how many were drawn.
    """

    table: pd.DataFrame
    p_value: float
    permutations: int

    def __str__(self) -> str:
        verdict = "differ" if self.p_value <= _SIGNIFICANT else "cannot be told apart"
        return (
            f"The groups' couplings of pairs {verdict} (p = {self.p_value:.2g}, "
            f"{self.permutations:,} permutations). {self._differing_pairs()}"
        )

    def _differing_pairs(self) -> str:
        differing = self.table[self.table.p_value <= _SIGNIFICANT]
        if differing.empty:
            return "No single pair differs, after correction."
        pairs = listing(
            f"{term_label((0, 1), names=(row.spin_1, row.spin_2))} (p = {row.p_value:.2g})"
            for row in differing.itertuples()
        )
        return f"These pairs differ: {pairs}."


@serial_blas()
def compare_groups(
    first: Any,
    second: Any,
    permutations: int = 999,
    *,
    seed: int = 0,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> Comparison:
    """Test whether two groups have the same coupling in every pair.

    Each permutation deals the samples, their clusters or a time series' blocks into two groups, and
    fits both afresh. Each group has fields of its own, so a difference in how common the variables
    are is not a difference here. Samples with weights or covariates are refused.

    Args:
        first, second: samples of the same variables, in any form that `learn` takes.
        permutations: how many to draw. No p-value can be below 1 / (permutations + 1).
        seed: for the permutations and the missing cells.
        progress, cancel: as for `learn`.
    """
    groups = _checked_groups(first, second)
    permutations = require_count(
        "permutations", permutations, least=_FEWEST_PERMUTATIONS, most=_MOST_PERMUTATIONS
    )
    rng = generator(seed)
    job = Job(progress=progress, cancel=cancel)

    dependence = max(group.dependence for group in groups)
    has_blocks = dependence.is_series or groups[0].rows.cluster is not None
    dealer_type = BlockDealer if has_blocks else SampleDealer
    groups = [dealer_type.prepared(group, dependence, rng) for group in groups]
    pooled = joined(groups, dependence)
    fit = learn(pooled, background="never", cancel=cancel)
    pool = _Pool(pooled, len(groups[0].rows), fit.model, rng)
    dealer: BlockDealer | SampleDealer
    if has_blocks:
        dealer = BlockDealer(groups, dependence.block)
    else:
        dealer = SampleDealer(pool.samples, pool.n_first_rows)

    def permuted_statistics(stream: np.random.Generator) -> np.ndarray:
        job.advance(1 / permutations)
        return pool.differences(dealer.deal(stream)).statistics()

    observed = pool.observed_differences()
    permuted = np.array(job.map(permuted_statistics, rng.spawn(permutations)))
    p_values = _corrected_p_values(observed.z, largest_permuted_z=permuted[:, 0])

    is_edge = fit.network.strongest().find(pool.pairs) >= 0
    by_difference = np.argsort(-observed.z)
    listed = by_difference[(is_edge | (p_values <= _SIGNIFICANT))[by_difference]]
    pairs = pool.pairs[listed]
    table = pd.DataFrame(spin_columns(pairs, pooled.names)).assign(
        first=observed.first[listed], second=observed.second[listed], p_value=p_values[listed]
    )
    if pooled.n_missing and len(pairs):
        # Gaps that are filled from the pool pull the groups together, so each is fitted alone.
        table["first"] = _own_couplings(groups[0], pairs, cancel)
        table["second"] = _own_couplings(groups[1], pairs, cancel)
    return Comparison(table, _overall_p_value(observed.statistics(), permuted), permutations)


def _checked_groups(first: Any, second: Any) -> list[Samples]:
    first = Samples.of(first)
    second = Samples.of(second)
    if first.names != second.names or not 2 <= first.n_spins <= MAX_COMPARED_SPINS:
        raise InputError(
            "Both groups need the same variables in the same order, from 2 to "
            f"{MAX_COMPARED_SPINS:,} of them."
        )
    if any(
        rows.weights is not None or rows.covariates is not None
        for rows in (first.rows, second.rows)
    ):
        # Rows with unlike weights or fields are not exchangeable, as a permutation test needs.
        raise InputError(
            "The permutation test cannot allow for `weights` or `covariates`. Leave those options "
            "out for an unadjusted test, or fit each group's rows alone with them, and compare "
            "the edges' intervals."
        )
    if (first.rows.cluster is None) != (second.rows.cluster is None):
        raise InputError("Either both groups need a `cluster`, or neither.")
    return [first.pooled(), second.pooled()]


class _Differences(NamedTuple):
    """Each pair's coupling in two groups, and by how many standard errors they differ."""

    first: np.ndarray
    second: np.ndarray
    z: np.ndarray

    def statistics(self) -> np.ndarray:
        """The largest z, which finds one large difference, and the sum of squares, for many."""
        return np.array([self.z.max(), self.z @ self.z])


class _Pool:
    """The rows of both groups, the first's on top, with their gaps filled from the pooled model."""

    def __init__(
        self, samples: Samples, n_first_rows: int, model: Model, rng: np.random.Generator
    ) -> None:
        if samples.n_missing:
            # Group by group, since filling writes out the counted rows that have gaps.
            first = completed(samples.take(slice(n_first_rows)), model, rng)
            second = completed(samples.take(slice(n_first_rows, None)), model, rng)
            samples = joined([first, second], samples.dependence)
            n_first_rows = len(first.rows)
        self.samples = samples
        self.n_first_rows = n_first_rows
        self._estimator = PairEstimator(model)
        self.pairs = np.column_stack(self._estimator.pairs)

    def observed_differences(self) -> _Differences:
        is_first = np.arange(len(self.samples.rows)) < self.n_first_rows
        return self.differences(np.where(is_first, self.samples.counts, 0))

    def differences(self, first_counts: np.ndarray) -> _Differences:
        """Between a group with these counts of each row, and a group with the rest."""
        first, first_variance = self._estimate(first_counts)
        second, second_variance = self._estimate(self.samples.counts - first_counts)
        z = np.abs(first - second) / np.sqrt(first_variance + second_variance)
        return _Differences(first, second, z)

    def _estimate(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # Quicker than `take`, whose checks and roles a deal does not need.
        dealt = np.flatnonzero(counts)
        spins = self.samples.spins.take(dealt, axis=0)
        rows = Rows(counts[dealt], independent=True)
        return self._estimator.estimate(Samples.trusted(spins, self.samples.variables, rows))


def _corrected_p_values(z: np.ndarray, largest_permuted_z: np.ndarray) -> np.ndarray:
    """Each pair is held against the largest z of each permutation (Westfall and Young 1993)."""
    n_permutations = len(largest_permuted_z)
    n_smaller = np.searchsorted(np.sort(largest_permuted_z), z - _ROUNDING)
    return (1 + n_permutations - n_smaller) / (1 + n_permutations)


def _overall_p_value(observed: np.ndarray, permuted: np.ndarray) -> float:
    """Tippett's combination: each deal's better rank in the two statistics is itself ranked."""
    deals = np.vstack([observed, permuted])
    best_ranks = np.min([_n_at_least(statistic) for statistic in deals.T], axis=0)
    return float(np.mean(best_ranks <= best_ranks[0]))


def _n_at_least(values: np.ndarray) -> np.ndarray:
    """For each value, how many are as large or larger."""
    return len(values) - np.searchsorted(np.sort(values), values)


def _own_couplings(group: Samples, pairs: np.ndarray, cancel: threading.Event | None) -> np.ndarray:
    structure = Model.from_members(pairs, np.ones(len(pairs)), group.n_spins, names=group.names)
    return learn(group, structure=structure, cancel=cancel).network.strength_of(pairs)
