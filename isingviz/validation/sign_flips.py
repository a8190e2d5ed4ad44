"""What chance does to groups whose rows cannot be dealt again: a sign-flip score test.

One model is fitted to all groups, with the same couplings and each row's own fields. One Newton
step from it estimates each group's couplings, and that step is a sum with a term for each row. If
the groups do share their couplings, a term's sign is about as likely to have been the opposite. So
each permutation flips the signs at random, with one sign for all rows of a person or other cluster
(Hemerik, Goeman and Finos 2020).
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError
from isingviz.base.job import Job
from isingviz.core.fit import Fit
from isingviz.core.resampling import unit_of_row
from isingviz.core.rows import Grouping, Rows
from isingviz.core.samples import Samples
from isingviz.core.shifts import Predictors
from isingviz.inference.learning import learn
from isingviz.inference.method import DEFAULT_METHOD, method_named
from isingviz.sampling.imputation import completed
from isingviz.validation.contrasts import Contrasts, Differences
from isingviz.validation.matching import Groups
from isingviz.validation.permutations import require_enough

# A unit prior keeps the step finite where a variable is rare in a group, or the rows are few.
_PRIOR_PRECISION = 1.0
_MOST_BYTES = 2 * 10**9  # for the signs and the flipped steps: a limit on memory
_ROWS_AT_ONCE = 2048


def flipped_contrasts(
    groups: Groups, permutations: int, rng: np.random.Generator, job: Job
) -> Contrasts:
    _require_room(groups, permutations)
    pooled = _pooled(groups)
    # Matching the moments would change no edge, and takes most of the time.
    fit = learn(pooled, match_moments=False, progress=job.part(0.5).report, cancel=job.cancel)
    pooled = completed(pooled, fit.model, rng, fit.shifts)
    units = unit_of_row(pooled)
    if units is None:
        units = np.arange(len(pooled.rows))
    signs = rng.choice(np.array([-1, 1], np.int8), (permutations, units.max() + 1))

    pairs = np.column_stack(np.triu_indices(pooled.n_spins, 1))
    steps = np.empty((1 + permutations, len(groups.labels), len(pairs)), np.float32)
    variances = np.empty(steps.shape[1:])
    assert pooled.rows.group is not None
    for group in range(len(groups.labels)):
        is_own = pooled.rows.group.codes == group
        require_enough(np.array([len(np.unique(units[is_own]))]))
        step = _NewtonStep(fit, pooled.take(is_own))
        part = job.part(0.5 / len(groups.labels))
        steps[:, group], variances[group] = step.with_signs(signs, units[is_own], part)

    shared = fit.network.strength_of(pairs)
    observed = Differences.of(shared + steps[0], variances)
    # The step that all groups have in common undoes the pooled fit's shrinkage, and is not flipped.
    shared = np.average(observed.couplings, axis=0, weights=1 / variances)
    is_edge = fit.network.strongest().find(pairs) >= 0
    flipped = [Differences.of(shared + step, variances).summary(is_edge) for step in steps[1:]]
    is_modelled = fit.network.strength_of(pairs) != 0
    return Contrasts(pairs, is_edge, is_modelled, observed, flipped, flips_signs=True)


class _NewtonStep:
    """From the pooled fit to one group's regression of each variable on all the others.

    Each regression has the group's own field and effects of covariates. A pair's coupling is the
    mean of what its two regressions give.
    """

    def __init__(self, fit: Fit, group: Samples) -> None:
        spins = group.spins.astype(float)
        fields = spins @ fit.model.J + fit.model.h
        if fit.shifts is not None:
            fields += fit.shifts.of_rows(group.rows)
        expected = np.tanh(fields)
        self._residuals = spins - expected
        self._spin_variances = 1 - expected**2
        self._masses = group.rows.masses
        covariates = Predictors.of(replace(group.rows, group=None)).centred
        centred = spins - np.average(spins, axis=0, weights=self._masses)
        scaled = covariates / covariates.std(axis=0)
        self._design = np.column_stack([centred, scaled, np.ones(len(spins))])

    def with_signs(
        self, signs: np.ndarray, units: np.ndarray, job: Job
    ) -> tuple[np.ndarray, np.ndarray]:
        """A row for the step itself and one for each row of signs; and each pair's variance."""
        n_spins = self._residuals.shape[1]
        pair_of = np.zeros((n_spins, n_spins), np.int64)
        pair_of[np.triu_indices(n_spins, 1)] = np.arange(n_spins * (n_spins - 1) // 2)
        pair_of += pair_of.T
        steps = np.zeros((1 + len(signs), pair_of.max() + 1), np.float32)
        variances = np.full(steps.shape[1], np.finfo(np.float32).tiny, float)
        inverses = [self._inverse_hessian(spin) for spin in range(n_spins)]
        for start in range(0, len(units), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            own_signs = signs[:, units[rows]].astype(np.float32)
            for spin, inverse in enumerate(inverses):
                pairs = np.delete(pair_of[spin], spin)
                observed, flippable, variance = self._terms(spin, rows, inverse)
                steps[0, pairs] += observed / 2
                steps[1:, pairs] += own_signs @ flippable.astype(np.float32) / 2
                variances[pairs] += variance / 2
                job.advance(own_signs.shape[1] / len(units) / n_spins)
        return steps, variances

    def _terms(
        self, spin: int, rows: slice, inverse: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each other spin: the sum of these rows' terms, the terms to flip, and the variance.

        A fit leaves residuals that are smaller than the noise, so those to flip are enlarged by
        their leverage (MacKinnon and White 1985). Otherwise small groups would differ too often.
        """
        design = np.delete(self._design[rows], spin, axis=1)
        spin_variances = self._spin_variances[rows, spin]
        residuals = self._residuals[rows, spin]
        influences = (design * self._masses[rows, None]) @ inverse
        leverages = spin_variances * np.sum(influences * design, axis=1)
        on_couplings = influences[:, : self._residuals.shape[1] - 1]
        enlarged = residuals / np.sqrt(1 - leverages)
        flippable = on_couplings * enlarged[:, None]
        return residuals @ on_couplings, flippable, spin_variances @ on_couplings**2

    def _inverse_hessian(self, spin: int) -> np.ndarray:
        design = np.delete(self._design, spin, axis=1)
        hessian = (design.T * (self._masses * self._spin_variances[:, spin])) @ design
        return np.linalg.inv(hessian + _PRIOR_PRECISION * np.eye(len(hessian)))


def most_sign_flips(groups: Groups) -> int:
    """How many there is room for. It is none if a fit cannot give each group its own fields."""
    if len(groups.names) > method_named(DEFAULT_METHOD).max_adjusted_spins:
        return 0
    n_steps = len(groups.labels) * len(groups.names) ** 2 // 2
    return _MOST_BYTES // (groups.n_samples + np.float32().nbytes * n_steps)


def _require_room(groups: Groups, permutations: int) -> None:
    most = most_sign_flips(groups)
    if not most:
        raise InputError(
            f"Paired or adjusted groups of {len(groups.names):,} variables and "
            f"{groups.n_samples:,} samples are too large to compare."
        )
    if permutations > most:
        raise InputError(
            f"Paired or adjusted groups this large allow at most {most:,} `permutations`."
        )


def _pooled(groups: Groups) -> Samples:
    """All groups in one, with a row for each sample. A time series' blocks become clusters."""
    parts = [_written_out(group) for group in groups.samples]
    codes = np.repeat(np.arange(len(parts)), [len(part.rows) for part in parts])
    is_weighted = any(part.rows.weights is not None for part in parts)
    rows = replace(
        Rows.single(len(codes)),
        group=Grouping("(group)", tuple(groups.labels), codes),
        weights=np.concatenate([part.rows.masses for part in parts]) if is_weighted else None,
        cluster=_clusters(parts, is_paired=groups.is_paired),
        covariates=_covariates(parts),
    )
    return Samples.trusted(np.concatenate([part.spins for part in parts]), parts[0].variables, rows)


def _written_out(group: Samples) -> Samples:
    if not group.rows.is_counted:
        return group
    rows = np.repeat(np.arange(len(group.rows)), group.counts)
    return group.take(rows, counts=np.ones(len(rows), np.int64))


def _clusters(parts: list[Samples], *, is_paired: bool) -> np.ndarray | None:
    if is_paired:
        return np.concatenate([np.asarray(part.rows.cluster) for part in parts])
    units = [unit_of_row(part) for part in parts]
    if all(own is None for own in units):
        return None
    clusters = []
    start = 0
    for part, own in zip(parts, units, strict=True):
        clusters.append(start + (np.arange(len(part.rows)) if own is None else own))
        start += len(part.rows)
    return np.concatenate(clusters)


def _covariates(parts: list[Samples]) -> pd.DataFrame | None:
    """Columns whose categories differ between the groups come out of `concat` as plain text."""
    tables = [part.covariates for part in parts if part.covariates is not None]
    if not tables:
        return None
    table = pd.concat(tables, ignore_index=True)
    return table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))
