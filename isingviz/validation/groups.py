"""Do two groups have the same couplings? A permutation test, overall and by pair."""

import threading
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from isingviz.base.blas import serial_blas
from isingviz.base.errors import InputError, require_count
from isingviz.base.job import Job, Progress
from isingviz.base.seeds import generator
from isingviz.base.wording import listing
from isingviz.core.model import Model
from isingviz.core.resampling import joined
from isingviz.core.samples import Samples
from isingviz.inference.known_graph import PairEstimator
from isingviz.inference.method import learn
from isingviz.sampling.imputation import completed

MAX_COMPARED_SPINS = 2000
_FEWEST_UNITS = 4


@dataclass(frozen=True)
class Comparison:
    """`table` has each edge of the pooled fit and each other pair that differs: its coupling in the `first` and the
    `second` group, and a `p_value` that is corrected for testing all pairs.
    """

    table: pd.DataFrame
    p_value: float
    permutations: int

    def __str__(self) -> str:
        differing = self.table[self.table.p_value <= 0.05]
        pairs = listing(
            f"{row.spin_1} \N{EN DASH} {row.spin_2} (p = {row.p_value:.2g})"
            for row in differing.itertuples()
        )
        verdict = "differ" if self.p_value <= 0.05 else "cannot be told apart"
        single = (
            f"These pairs differ: {pairs}."
            if pairs
            else "No single pair differs, after correction."
        )
        return f"The groups' couplings {verdict} (p = {self.p_value:.2g}, {self.permutations:,} permutations). {single}"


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
    """Each permutation deals the rows, or a time series' blocks, into two groups, and fits both afresh.

    Each group has fields of its own, so a difference in how common the variables are is not a difference here.
    """
    groups = [Samples.of(each).pooled() for each in (first, second)]
    if groups[0].names != groups[1].names or not 2 <= groups[0].n_spins <= MAX_COMPARED_SPINS:
        raise InputError(
            f"Both groups need the same variables in the same order, from 2 to {MAX_COMPARED_SPINS:,} of them."
        )
    permutations, rng = (
        require_count("permutations", permutations, least=19, most=10**6),
        generator(seed),
    )
    job, dependence = Job(progress=progress, cancel=cancel), max(each.dependence for each in groups)
    if dependence.block == 1:  # each sample is dealt on its own, however the rows were counted
        groups = [each.merged() for each in groups]
    pooled = joined(groups, dependence)
    fit, in_first = (
        learn(pooled, cancel=cancel),
        np.arange(len(pooled.spins)) < len(groups[0].spins),
    )
    if pooled.n_missing:
        parts = [completed(pooled.take(rows), fit.model, rng) for rows in (in_first, ~in_first)]
        in_first = np.repeat([True, False], [len(part.spins) for part in parts])
        pooled = joined(parts, dependence)
    fitter = _Fitter(pooled, fit.model)

    lengths = [len(part) for part in (in_first[in_first], in_first[~in_first])]
    if dependence.block > 1:
        n_blocks = [max(1, length // dependence.block) for length in lengths]
        units = np.concatenate(
            [k * n_blocks[0] + np.arange(n) * n_blocks[k] // n for k, n in enumerate(lengths)]
        )
    else:
        n_blocks = [int(pooled.counts[rows].sum()) for rows in (in_first, ~in_first)]
    if min(n_blocks) < _FEWEST_UNITS:
        raise InputError(
            f"Each group needs at least {_FEWEST_UNITS} samples, or blocks of a time series."
        )
    if dependence.block == 1 and pooled.n_samples >= 10**9:
        raise InputError("A comparison is limited to 1,000,000,000 samples.")

    def dealt(stream: np.random.Generator) -> np.ndarray:
        if dependence.block > 1:
            counts = (stream.permutation(sum(n_blocks)) < n_blocks[0])[units].astype(np.int64)
        else:
            counts = stream.multivariate_hypergeometric(pooled.counts, n_blocks[0])
        job.advance(1 / permutations)
        return _extremes(fitter.compare(counts)[2])

    ours, theirs, scores = fitter.compare(pooled.counts * in_first)
    extremes = np.array([_extremes(scores), *job.map(dealt, rng.spawn(permutations))])
    # The better of two ranks, itself ranked: one pair that differs much, or many that differ a little.
    ranks = np.min(
        [np.searchsorted(np.sort(-column), -column, "right") for column in extremes.T], axis=0
    )
    p_values = (1 + permutations - np.searchsorted(np.sort(extremes[1:, 0]), scores - 1e-9)) / (
        1 + permutations
    )
    (i, j), names = fitter.pairs, pd.Series(pooled.names, dtype=object).to_numpy()
    table = pd.DataFrame(
        {
            "spin_1": names[i],
            "spin_2": names[j],
            "first": ours,
            "second": theirs,
            "p_value": p_values,
        }
    )
    table = table.iloc[np.argsort(-scores)][
        lambda rows: (fit.model.J[i, j] != 0)[rows.index] | (rows.p_value <= 0.05)
    ]
    if len(table) and any(
        each.n_missing for each in groups
    ):  # gaps filled from the pool pull the groups together
        listed = Model.from_members(
            np.column_stack([i, j])[table.index],
            np.ones(len(table)),
            len(names),
            names=pooled.names,
        )
        for column, each in zip(("first", "second"), groups, strict=True):
            table[column] = learn(each, structure=listed, cancel=cancel).model.J[i, j][table.index]
    return Comparison(table.reset_index(drop=True), float(np.mean(ranks <= ranks[0])), permutations)


def _extremes(scores: np.ndarray) -> np.ndarray:
    return np.array([scores.max(), scores @ scores])


class _Fitter:
    """The pooled graph's couplings by a joint fit, and every other pair's by one step from zero."""

    def __init__(self, pooled: Samples, model: Model) -> None:
        self._pooled, self._estimator = pooled, PairEstimator(model)
        self.pairs = self._estimator.pairs

    def compare(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each pair's coupling in the rows with these counts and in the rest, and how many errors they are apart."""
        (ours, variance), (theirs, other) = (
            self._fit(counts),
            self._fit(self._pooled.counts - counts),
        )
        return ours, theirs, np.abs(ours - theirs) / np.sqrt(variance + other)

    def _fit(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._estimator.estimate(self._pooled.take(counts=counts))
