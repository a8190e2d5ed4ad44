"""Do groups have the same couplings? A permutation test, overall and by pair."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from isingviz.base.blas import serial_blas
from isingviz.base.errors import InputError, require_count
from isingviz.base.job import Job, Progress
from isingviz.base.seeds import generator
from isingviz.core.model import Model
from isingviz.core.resampling import joined
from isingviz.core.rows import Dependence, Rows
from isingviz.core.samples import Samples
from isingviz.inference.known_graph import PairEstimator
from isingviz.inference.learning import learn
from isingviz.io.write.tables import spin_columns
from isingviz.sampling.imputation import completed
from isingviz.validation.comparison import ORDINALS, SIGNIFICANT, Comparison
from isingviz.validation.permutations import BlockDealer, SampleDealer

MAX_COMPARED_SPINS = 2000  # a limit on the work, since each permutation estimates every pair
_FEWEST_PERMUTATIONS = 19  # with fewer, no p-value can be as low as SIGNIFICANT
_MOST_PERMUTATIONS = 10**6
_ROUNDING = 1e-9  # a permutation within this of the observed statistic ties with it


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
    return compare_all([first, second], permutations, seed=seed, progress=progress, cancel=cancel)


@serial_blas()
def compare_all(
    given: Sequence[Any],
    permutations: int = 999,
    *,
    seed: int = 0,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> Comparison:
    """As `compare_groups`, for two groups or more."""
    groups = _checked_groups(given)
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
    pool = _Pool(groups, dependence, fit.model, rng)
    dealer: BlockDealer | SampleDealer
    if has_blocks:
        dealer = BlockDealer(groups, dependence.block)
    else:
        dealer = SampleDealer(pool.samples, pool.group_of_row)

    def permuted_statistics(stream: np.random.Generator) -> np.ndarray:
        job.advance(1 / permutations)
        return pool.differences(dealer.deal(stream)).statistics()

    observed = pool.observed_differences()
    permuted = np.array(job.map(permuted_statistics, rng.spawn(permutations)))
    p_values = _corrected_p_values(observed.z, largest_permuted_z=permuted[:, 0])

    is_edge = fit.network.strongest().find(pool.pairs) >= 0
    by_difference = np.argsort(-observed.z)
    listed = by_difference[(is_edge | (p_values <= SIGNIFICANT))[by_difference]]
    pairs = pool.pairs[listed]
    couplings = list(observed.couplings[:, listed])
    if pooled.n_missing and len(pairs):
        # Gaps that are filled from the pool pull the groups together, so each is fitted alone.
        couplings = [_own_couplings(group, pairs, cancel) for group in groups]
    by_group = dict(zip(ORDINALS, couplings, strict=False))
    table = pd.DataFrame(spin_columns(pairs, pooled.names))
    table = table.assign(**by_group, p_value=p_values[listed])
    return Comparison(table, _overall_p_value(observed.statistics(), permuted), permutations)


def _checked_groups(given: Sequence[Any]) -> list[Samples]:
    if not 2 <= len(given) <= len(ORDINALS):
        raise InputError(
            f"The permutation test takes 2 to {len(ORDINALS)} groups, and not {len(given):,}."
        )
    groups = [Samples.of(group) for group in given]
    names = groups[0].names
    if any(group.names != names for group in groups) or not 2 <= len(names) <= MAX_COMPARED_SPINS:
        raise InputError(
            "Both groups need the same variables in the same order, from 2 to "
            f"{MAX_COMPARED_SPINS:,} of them."
        )
    if any(group.rows.weights is not None or group.covariates is not None for group in groups):
        # Rows with unlike weights or fields are not exchangeable, as a permutation test needs.
        raise InputError(
            "The permutation test cannot allow for `weights` or `covariates`. Leave those options "
            "out for an unadjusted test, or fit each group's rows alone with them, and compare "
            "the edges' intervals."
        )
    if len({group.rows.cluster is None for group in groups}) > 1:
        raise InputError("Either both groups need a `cluster`, or neither.")
    return [group.pooled() for group in groups]


class _Differences(NamedTuple):
    """`couplings[group, pair]`, and for each pair the root of Cochran's Q.

    For two groups, that is the number of standard errors by which they differ.
    """

    couplings: np.ndarray
    z: np.ndarray

    def statistics(self) -> np.ndarray:
        """The largest z, which finds one large difference, and the sum of squares, for many."""
        return np.array([self.z.max(), self.z @ self.z])


class _Pool:
    """The rows of one group after another, with their gaps filled from the pooled model."""

    def __init__(
        self, groups: list[Samples], dependence: Dependence, model: Model, rng: np.random.Generator
    ) -> None:
        # Group by group, since filling writes out the counted rows that have gaps.
        groups = [completed(group, model, rng) for group in groups]
        self.samples = joined(groups, dependence)
        self.group_of_row = np.repeat(np.arange(len(groups)), [len(own.rows) for own in groups])
        self._estimator = PairEstimator(model)
        self.pairs = np.column_stack(self._estimator.pairs)

    def observed_differences(self) -> _Differences:
        groups = np.unique(self.group_of_row)
        return self.differences([self.samples.counts * (self.group_of_row == g) for g in groups])

    def differences(self, counts_by_group: list[np.ndarray]) -> _Differences:
        """Between groups with these counts of each row."""
        estimates = np.array([self._estimate(counts) for counts in counts_by_group])
        couplings = estimates[:, 0]
        precisions = 1 / estimates[:, 1]
        shared = np.average(couplings, axis=0, weights=precisions)
        q = np.sum(precisions * (couplings - shared) ** 2, axis=0)
        return _Differences(couplings, np.sqrt(q))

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
