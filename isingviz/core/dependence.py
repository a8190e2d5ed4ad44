"""Measuring how much the rows depend on each other, as clusters or as a time series."""

import numpy as np

from isingviz.core.clusters import cluster_dependence
from isingviz.core.rows import Dependence, Rows
from isingviz.core.timeseries import is_time_series, measure_dependence

_SHORTEST_SERIES = 4  # rows


def dependence_of(spins: np.ndarray, rows: Rows) -> Dependence:
    if rows.cluster is None and (rows.independent or len(rows) < _SHORTEST_SERIES):
        return Dependence()
    is_seen = None
    if np.count_nonzero(spins) < spins.size:
        is_seen = spins != 0
        spins = filled_at_random(spins, rows.counts, np.random.default_rng(0))
    if rows.cluster is not None:
        return cluster_dependence(spins, rows, rows.cluster)
    if rows.independent is False or is_time_series(spins, is_seen):
        return measure_dependence(spins, rows.series)
    return Dependence()


def filled_at_random(spins: np.ndarray, counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A copy in which each gap is up as often as the rest of its column, so it adds no memory."""
    n_up = counts @ (spins > 0)
    n_seen = counts @ (spins != 0)
    rows, columns = np.nonzero(spins == 0)
    is_up = rng.random(len(columns)) * n_seen[columns] < n_up[columns]
    filled = spins.copy()
    filled[rows, columns] = np.where(is_up, 1, -1)
    return filled
