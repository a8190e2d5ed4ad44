"""The closed form applied to data: smoothed where a state never occurs, and exact on rings."""

from dataclasses import dataclass

import numpy as np

from isingviz.base.errors import ConvergenceError
from isingviz.exact.ring import Ring
from isingviz.inference.engines.regions.clusters import Clusters, Tables

_MOST_SMOOTHING = 0.01  # of the data, since half a count for each state would swamp large clusters
_MAX_NEWTON_STEPS = 100
_MAX_HALVINGS = 40
_LONGEST_STEP = 1.0
_LAST_STEP = 1e-6  # Newton's error after a step is about the square of that step
_FLAT = 1e-12  # a curvature under this is a drift to infinity, not an optimum
_JITTER = 1e-14
_ROUNDING = 1e-13  # of the log-likelihood


@dataclass
class ClosedEstimate:
    """Of the fitted parameters, with a row for each of a batch of data sets.

    Attributes:
        smoothed: whether the smoothing, and not the data, sets a parameter.
        ring_inverse_fisher: only after Newton steps on a ring.
    """

    values: np.ndarray
    variances: np.ndarray
    smoothed: np.ndarray
    entropy: np.ndarray
    frequencies: Tables
    ring_inverse_fisher: np.ndarray | None = None


def pseudocount(clusters: Clusters, total: np.ndarray) -> np.ndarray:
    """The uniform samples to mix in: half a count for each state of the largest cluster."""
    n_states = 2.0 ** max(region.size for region in clusters.regions)
    return np.minimum(n_states / 2, _MOST_SMOOTHING * total)


def estimate(clusters: Clusters, sums: np.ndarray, *, newton: bool) -> ClosedEstimate:
    """Fit each row of `sums`. `newton` removes the bias that the formula has on a ring."""
    n_samples = sums[:, -1:] / clusters.copies
    fitted = clusters.fitted
    unobserved = clusters.unobserved(sums)
    # Uniform samples add to the total alone, so all clusters stay consistent with each other.
    mixed = sums.copy()
    mixed[:, -1] += pseudocount(clusters, sums[:, -1])
    usable = np.where(unobserved.any(axis=1, keepdims=True), mixed, sums)

    frequencies = clusters.frequencies(usable)
    values = clusters.parameters(frequencies)[:, fitted]
    smoothed = unobserved[:, fitted]
    ring = clusters.ring
    if ring is None or not newton:
        variances = clusters.inverse_fisher_diagonal(frequencies)[:, fitted] / n_samples
        entropy = clusters.entropy(frequencies)
        return ClosedEstimate(values, variances, smoothed, entropy, frequencies)

    if len(fitted) < clusters.size:
        # With fewer terms, the optimum may be finite although a state of the window is missing.
        usable = sums
        smoothed = np.zeros_like(smoothed)
    means = usable[:, fitted] / usable[:, -1:]
    values, failed = _maximise_on_ring(ring, means, values)
    if failed.any():
        # It may also be infinite although every state occurred.
        means[failed] = (mixed[:, fitted] / mixed[:, -1:])[failed]
        smoothed[failed] = True
        values[failed], failed = _maximise_on_ring(ring, means[failed], 0 * values[failed])
    if failed.any():
        raise ConvergenceError(
            "The Newton steps on the ring did not converge; the data are too nearly frozen."
        )
    inverse_fisher = np.linalg.inv(ring.fisher(values))
    log_z, _ = ring.distribution(values)
    return ClosedEstimate(
        values=values,
        variances=inverse_fisher.diagonal(axis1=1, axis2=2) / n_samples,
        smoothed=smoothed,
        entropy=log_z - ring.n_cells * (values * means).sum(axis=1),
        frequencies=frequencies,
        ring_inverse_fisher=inverse_fisher,
    )


def _maximise_on_ring(
    ring: Ring, means: np.ndarray, start: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The exact maximum likelihood for each row of `means`, and which rows did not reach one."""
    values = start.copy()
    failed = np.ones(len(means), bool)
    active = np.arange(len(means))
    likelihood, gradient = _log_likelihood(ring, values, means)
    for _ in range(_MAX_NEWTON_STEPS):
        hessian = ring.fisher(values[active]) / ring.n_cells + _JITTER * np.eye(means.shape[1])
        step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
        length = np.abs(step).max(axis=1)
        step /= np.maximum(length / _LONGEST_STEP, 1)[:, None]

        is_done = length < _LAST_STEP
        values[active[is_done]] += step[is_done]
        failed[active[is_done]] = np.linalg.eigvalsh(hessian[is_done])[:, 0] < _FLAT
        active = active[~is_done]
        if not len(active):
            break
        step = step[~is_done]
        before = likelihood[~is_done]

        for _ in range(_MAX_HALVINGS):
            likelihood, gradient = _log_likelihood(ring, values[active] + step, means[active])
            is_better = likelihood >= before - _ROUNDING
            if is_better.all():
                break
            step[~is_better] /= 2
        values[active] += step
    return values, failed


def _log_likelihood(
    ring: Ring, values: np.ndarray, means: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Of one cell of one sample, and its gradient."""
    log_z, probabilities = ring.distribution(values)
    likelihood = (values * means).sum(axis=1) - log_z / ring.n_cells
    return likelihood, means - probabilities @ ring.features
