"""What a fit says of the rows that it was given, and of how it took them."""

import numpy as np

from isingviz.core.counts import Counts
from isingviz.core.fit import Fit
from isingviz.core.samples import Samples
from isingviz.inference.method import DEFAULT_METHOD, METHODS, Method, gap_methods

_FEW_CLUSTERS = 30  # the usual rule of thumb for cluster-robust errors


def caveats_on_rows(method: Method, given: Samples | Counts, used: Samples | Counts) -> list[str]:
    caveats = []
    if used.n_samples < given.n_samples:
        caveats.append(
            f"{method.title} cannot use rows with a missing cell, so it used only "
            f"{used.n_samples:,} of the {given.n_samples:,}. The methods {gap_methods()} use "
            "them all."
        )
    if used.dependence.is_series:
        n_effective = used.n_samples / used.dependence.inflation
        slowest = " for the slowest pair" if used.dependence.is_uneven else ""
        caveat = (
            f"The rows are taken as a time series, worth about {n_effective:,.0f} independent "
            f"samples{slowest}, and thresholds and errors allow for that."
        )
        if isinstance(used, Counts) or used.rows.series is None:
            caveat += (
                " If their order means nothing, set the option `independent` when reading them."
            )
        caveats.append(caveat)
    return caveats


def caveats_on_unlike_rows(samples: Samples, fit: Fit) -> list[str]:
    rows = samples.rows
    caveats = list(samples.drift_caveats)
    if rows.group is not None and fit.shifts is None and len(rows.group_sizes()) > 1:
        caveats.append(
            f"The groups of {rows.group.column} are pooled, so a difference in their means can "
            "make false edges. The method auto gives each its own fields, when it fits pairs among "
            f"up to {METHODS[DEFAULT_METHOD].max_adjusted_spins:,} variables."
        )
    n_clusters = np.inf if rows.cluster is None else len(np.unique(rows.cluster))
    if n_clusters < _FEW_CLUSTERS:
        caveats.append(
            f"With only {n_clusters} clusters, the errors are themselves uncertain. They are "
            "widened for that, so only strong edges can show."
        )
    return caveats
