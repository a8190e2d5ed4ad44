"""What a fit says of the rows that it was given, and of how it took them."""

import numpy as np

from isingviz.base.wording import MixingCaveat
from isingviz.core.counts import Counts
from isingviz.core.fit import Fit
from isingviz.core.samples import Samples
from isingviz.core.shifts import PER_UNIT
from isingviz.inference.method import DEFAULT_METHOD, METHODS, Method, gap_methods

_FEW_CLUSTERS = 30  # the usual rule of thumb for cluster-robust errors
# With m rows for each set of fields, couplings come out about 1.5 / m too large; measured on
# simulated sites of 5 to 60 rows. That is worth a caveat from 5%, if there are many such sets.
_BIAS_TIMES_ROWS = 1.5
_NOTABLE_BIAS = 0.05
_MANY_LEVELS = 5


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
        pooling = MixingCaveat(
            f"The groups of {rows.group.column} are pooled, so a difference in their means can "
            "make false edges. Use the method auto, which gives each its own fields when it fits "
            f"pairs among up to {METHODS[DEFAULT_METHOD].max_adjusted_spins:,} variables."
        )
        caveats.append(pooling)
    if fit.is_claimed.any():
        caveats += samples.cluster_caveats
        caveats += _caveats_on_small_levels(fit)
    n_clusters = np.inf if rows.cluster is None else len(np.unique(rows.cluster))
    if n_clusters < _FEW_CLUSTERS:
        caveats.append(
            f"With only {n_clusters} clusters, the errors are themselves uncertain. They are "
            "widened for that, so only strong edges can show."
        )
    return caveats


def notes_on_the_fields(fit: Fit) -> list[str]:
    if fit.shifts is None:
        return []
    name, level = fit.shifts.predictors[0]
    example = float(f"{fit.shifts.centres[0]:.3g}") if level == PER_UNIT else level
    row = {name: example}
    return [
        "The model has the fields of an average row. It gives back the data's means only with each "
        "row's own effects. For the model of one group or row, add its effects: in Python, "
        f"fit.model_for({row})."
    ]


def _caveats_on_small_levels(fit: Fit) -> list[str]:
    if fit.shifts is None:
        return []
    n_levels = 1 + sum(predictor.level != PER_UNIT for predictor in fit.shifts.predictors)
    n_rows_each = fit.n_samples / n_levels
    bias = _BIAS_TIMES_ROWS / n_rows_each
    if n_levels < _MANY_LEVELS or bias <= _NOTABLE_BIAS:
        return []
    return [
        f"Each group or category has fields of its own, fitted to {n_rows_each:.0f} rows on "
        f"average. That makes the couplings roughly {bias:.0%} too large, which their intervals do "
        "not allow for. Merge similar ones to lessen that."
    ]
