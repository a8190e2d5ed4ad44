"""The model that the gaps are first drawn from.

Filled cells repeat the model that they were drawn from, so where most of a pair's information is
missing, EM hardly leaves its start. If a hub is mostly missing and is filled at random, its
neighbours seem coupled to each other for good. So the start must be nearly right there.
"""

import numpy as np

from isingviz.core.crosstabs import summed_products
from isingviz.core.model import Model
from isingviz.inference.engines.dense import MAX_ALL_PAIRS_SPINS
from isingviz.inference.gap_patterns import GapPattern
from isingviz.sampling.imputation import completed, with_gappy_rows_expanded

_MOSTLY_MEASURED = 0.5  # the share of a pair's information, above which any start will do
_MOST_SPINS_INVERTED = 1000
_COMPLETION_ROUNDS = 30
_LEAST_EIGENVALUE = 0.1  # of the correlations, which come from different rows and may disagree
_STRONGEST_START = 1.0  # mean field overstates strong couplings, and those of rare spins

_REGRESSION_ROUNDS = 2
_NEWTON_STEPS = 6
_LONGEST_STEP = 0.5  # within which Newton's method does not overshoot a logistic loss
_RIDGE = 2.0  # the precision of a coupling's prior, whose size is then about 0.7


def first_filling(gaps: GapPattern) -> Model | None:
    """None where independent spins will do."""
    samples = gaps.samples
    is_mostly_measured = gaps.n_measuring.min() > _MOSTLY_MEASURED * samples.n_samples
    if is_mostly_measured or samples.n_spins > _MOST_SPINS_INVERTED:
        return None
    model = _by_mean_field(gaps)
    if gaps.is_barely_measured.any() and samples.n_spins <= MAX_ALL_PAIRS_SPINS:
        rng = np.random.default_rng(0)
        for _ in range(_REGRESSION_ROUNDS):
            model = _by_regressions(model, gaps, rng)
    return model


def _by_mean_field(gaps: GapPattern) -> Model:
    """From the rows that have each pair."""
    means = gaps.spin_means
    spread = np.sqrt(1 - means**2)
    J = -_inverse_correlations(gaps) / np.outer(spread, spread)
    J = np.clip((J + J.T) / 2, -_STRONGEST_START, _STRONGEST_START)
    J[gaps.is_unmeasured | np.eye(len(J), dtype=bool)] = 0
    return Model.from_arrays(J, np.arctanh(means) - J @ means, names=gaps.samples.names)


def _inverse_correlations(gaps: GapPattern) -> np.ndarray:
    """With each unmeasured pair at the correlation that the other pairs imply for it."""
    samples = gaps.samples
    products = summed_products(samples.spins, samples.spins, samples.counts)
    covariances = products / np.maximum(gaps.n_seen, 1) - gaps.means * gaps.means.T
    variances = np.maximum(1 - gaps.means**2, 1e-12)
    correlations = covariances / np.sqrt(variances * variances.T)
    np.fill_diagonal(correlations, 1)
    inverse = _floored_inverse(correlations)
    if not gaps.is_unmeasured.any():
        return inverse
    # One such step makes one pair's entry of the inverse zero. Many at once must be shorter.
    share = 1 / np.sqrt(gaps.is_unmeasured.sum(axis=1).max())
    for _ in range(_COMPLETION_ROUNDS):
        step = inverse / np.outer(inverse.diagonal(), inverse.diagonal())
        correlations += share * step * gaps.is_unmeasured
        inverse = _floored_inverse(correlations)
    return inverse


def _floored_inverse(correlations: np.ndarray) -> np.ndarray:
    eigenvalues, vectors = np.linalg.eigh(correlations)
    return (vectors / np.maximum(eigenvalues, _LEAST_EIGENVALUE)) @ vectors.T


def _by_regressions(model: Model, gaps: GapPattern, rng: np.random.Generator) -> Model:
    """The model with the terms of each seldom seen spin refitted on the rows that have it.

    Unlike a correlation, that regression is right even if the other spins chose those rows.
    """
    samples = with_gappy_rows_expanded(gaps.samples)
    filled = completed(samples, model, rng)
    J = model.J.copy()
    centred_fields = model.h + J @ gaps.spin_means
    for spin in gaps.seldom_seen_spins():
        rows = samples.spins[:, spin] != 0
        columns = (filled.spins[rows] - gaps.spin_means) * ~gaps.is_unmeasured[spin]
        columns[:, spin] = 1
        values = _regression(columns, filled.spins[rows, spin], filled.counts[rows])
        centred_fields[spin] = values[spin]
        values[spin] = 0
        J[spin] = J[:, spin] = values
    return Model.from_arrays(J, centred_fields - J @ gaps.spin_means, names=model.names)


def _regression(columns: np.ndarray, spins: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The values for which the mean of the spins is tanh(columns @ values)."""
    values = np.zeros(columns.shape[1])
    for _ in range(_NEWTON_STEPS):
        expected = np.tanh(columns @ values)
        gradient = (counts * (expected - spins)) @ columns + _RIDGE * values
        hessian = (columns.T * (counts * (1 - expected**2))) @ columns
        step = np.linalg.solve(hessian + _RIDGE * np.eye(len(values)), gradient)
        values -= step / max(np.abs(step).max() / _LONGEST_STEP, 1)
    return values
