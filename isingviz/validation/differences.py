"""Which of several estimates differ, by how their differences vary in a bootstrap."""

import numpy as np
import pandas as pd
from scipy import special

MOST_COMPARED = 1000  # estimates; a limit on memory, since they make half a million pairs
_ROUNDING = 1e-12  # a difference below this is none


def differences(estimates: pd.Series, resampled: np.ndarray) -> pd.DataFrame:
    """The table that `Resamples.differences` describes. `resampled` is `[resample, estimate]`."""
    values = estimates.to_numpy()
    largest = np.argsort(-np.abs(values), kind="stable")[:MOST_COMPARED]
    kept = largest[np.argsort(-values[largest], kind="stable")]
    one, other = np.triu_indices(len(kept), 1)
    centred = resampled[:, kept] - resampled[:, kept].mean(axis=0)
    covariance = centred.T @ centred / (len(centred) - 1)
    variance = covariance[one, one] + covariance[other, other] - 2 * covariance[one, other]
    stderr = np.sqrt(np.maximum(variance, 0))
    difference = values[kept[one]] - values[kept[other]]
    t = difference / np.maximum(stderr, _ROUNDING) * (difference > _ROUNDING)
    half_width = errors_to_95(len(centred)) * stderr
    p_values = 2 * special.stdtr(len(centred) - 1, -t)
    return pd.DataFrame(
        {
            "larger": estimates.index[kept[one]],
            "smaller": estimates.index[kept[other]],
            "difference": difference,
            "low": difference - half_width,
            "high": difference + half_width,
            "p_uncorrected": p_values,
            "p_value": holm(p_values),
        }
    )


def errors_to_95(n_resamples: int) -> float:
    """From an estimate to each end of its interval. It is over 1.96, as the error is estimated."""
    return float(special.stdtrit(n_resamples - 1, 0.975))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Corrected for their number, however the tests depend on each other (Holm 1979)."""
    order = np.argsort(p_values)
    n_remaining = np.arange(len(order), 0, -1)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * n_remaining)
    return np.minimum(corrected, 1)
