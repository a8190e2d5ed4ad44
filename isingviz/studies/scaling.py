"""How fast M* grows as the couplings get stronger."""

import numpy as np
import pandas as pd

_RANGE_IN_STDERRS = 3.3  # from the 5% to the 95% quantile of a normal distribution
_FEWEST_BETAS = 3  # that give an exponent


def exponents(table: pd.DataFrame) -> pd.DataFrame:
    """The exponent k in M* ~ exp(k beta d), for degree d, with its standard error.

    Args:
        table: that of an experiment. Each family and method with a finite M* at three values of
            beta or more gets a row.
    """
    found = table[np.isfinite(table.m_star)]
    rows = []
    for (family, method), points in found.groupby(["family", "method"], sort=False):
        if points.beta.nunique() >= _FEWEST_BETAS:
            rows.append((family, method, *_least_squares_slope(points)))
    return pd.DataFrame(rows, columns=["family", "method", "exponent", "stderr"])


def _least_squares_slope(points: pd.DataFrame) -> tuple[float, float]:
    """Of ln M* against beta times the degree, and its error from each point's own range."""
    strengths = points.beta * points.degree
    centred = strengths - strengths.mean()
    sum_of_squares = centred @ centred
    slope = centred @ np.log(points.m_star) / sum_of_squares
    point_errors = np.log(points.high / points.low) / _RANGE_IN_STDERRS
    stderr = np.sqrt(centred**2 @ point_errors**2) / sum_of_squares
    return slope, stderr
