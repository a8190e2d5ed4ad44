"""Does the order of the centralities survive when a part of the rows is dropped?

This is the correlation stability of Epskamp, Borsboom and Fried (2018).
"""

import threading
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from isingviz.base.errors import Cancelled, InputError, IsingError, require_count
from isingviz.base.job import Job, Progress
from isingviz.base.wording import counted, listing
from isingviz.core.fit import Fit
from isingviz.core.resampling import unit_of_row
from isingviz.core.samples import Samples
from isingviz.validation.centrality import SUM_TITLES, Communities, community_labels, coupling_sums
from isingviz.validation.refitting import MAX_REFITS, fitted_samples, refit, repeated

SHARES = (0.1, 0.25, 0.4, 0.5, 0.6, 0.75)  # that are dropped; they include the two bars below
FEWEST_SUBSAMPLES = 20  # at each share; with fewer, one subsample is over 5% of them

# The conventions of the paper.
LEAST_CORRELATION = 0.7
CERTAINTY = 0.95
USABLE = 0.25
STABLE = 0.5

_FEWEST_UNITS = 20  # so that a quarter of them are 5, the fewest clusters that a fit takes
FEWEST_VARIABLES = 3  # two always correlate perfectly
_MOST_SAMPLES = 10**9  # numpy's limit for a hypergeometric draw
_ROUNDING = 1e-9  # values within this of each other have no order


@dataclass(frozen=True, eq=False)
class CaseDropping:
    """How well subsamples give back the centralities. `str` gives the verdict.

    Attributes:
        table: a row for each subsample: the share `dropped`, and for each measure the correlation
            between its values there and in the whole. A measure that is the same for all variables
            has no order to keep, and no column.
        unit: what was dropped: "rows", "clusters" or "blocks of rows".
        n_failed: how many subsamples could not be fitted. Their correlations count as 0.
    """

    table: pd.DataFrame
    unit: str
    n_failed: int = 0

    @property
    def reached(self) -> pd.DataFrame:
        """For each share and measure, the highest correlation that 95% of the subsamples reach."""
        by_share = self.table.groupby("dropped")
        return by_share.agg(lambda own: np.sort(own)[-ceil(CERTAINTY * len(own))])

    @property
    def coefficients(self) -> pd.Series:
        """Each measure's CS coefficient: up to this share, 95% of subsamples correlate by 0.7."""
        holds = (self.reached >= LEAST_CORRELATION).cummin()
        return holds.mul(holds.index, axis=0).max().rename("CS")

    def __str__(self) -> str:
        coefficients = listing(
            f"{coefficient:g} for {SUM_TITLES[str(measure)]} ({_reading(coefficient)})"
            for measure, coefficient in self.coefficients.items()
        )
        verdict = f"The correlation stability (CS) coefficient is {coefficients}."
        if self.n_failed:
            verdict += f" {counted(self.n_failed, 'subsample')} could not be fitted."
        return verdict


def drop_cases(
    fit: Fit,
    samples: Any,
    repeats: int = 100,
    *,
    communities: Communities | None = None,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> CaseDropping:
    """Drop from 10% to 75% of the rows, fit the rest as `fit` was, and compare the centralities.

    Clusters are dropped whole, and a time series in blocks. Missing cells stay missing.

    Args:
        fit: what `learn` gave.
        samples: what `learn` was given.
        repeats: the number of subsamples at each of the six shares.
        communities: as for `iv.centrality`. Bridge strength keeps to those of the whole fit.
        seed, executor, progress, cancel: as for `bootstrap`.
    """
    samples = fitted_samples(fit, samples)
    repeats = require_count("repeats", repeats, least=FEWEST_SUBSAMPLES, most=MAX_REFITS)
    labels = community_labels(fit.network, communities)
    whole = coupling_sums(fit.network, labels)
    dropping = _Dropping(
        fit=fit,
        samples=samples,
        units=unit_of_row(samples),
        labels=labels,
        whole={measure: values for measure, values in whole.items() if _has_order(values)},
        seed=require_count("seed", seed, least=0),
        cancel=cancel if executor is None else None,  # an Event cannot travel to another process
    )
    dropping.require_enough()
    job = Job(progress=progress, cancel=cancel)
    table = pd.DataFrame(repeated(dropping.correlations, repeats * len(SHARES), executor, job))
    table = table.sort_values("dropped", kind="stable", ignore_index=True)
    return CaseDropping(table.fillna(0), dropping.unit, int(table.isna().any(axis=1).sum()))


@dataclass(frozen=True)
class _Dropping:
    """All that a worker needs. `units` has each row's cluster or block, if rows come in such."""

    fit: Fit
    samples: Samples
    units: np.ndarray | None
    labels: np.ndarray
    whole: dict[str, np.ndarray]
    seed: int
    cancel: threading.Event | None

    @property
    def unit(self) -> str:
        if self.units is None:
            return "rows"
        return "blocks of rows" if self.samples.rows.cluster is None else "clusters"

    @property
    def n_units(self) -> int:
        return self.samples.n_samples if self.units is None else int(self.units.max()) + 1

    def require_enough(self) -> None:
        if len(self.labels) < FEWEST_VARIABLES or not self.whole:
            raise InputError(
                f"Centralities have an order only among {FEWEST_VARIABLES} or more variables that "
                "differ in their couplings."
            )
        if not _FEWEST_UNITS <= self.n_units < _MOST_SAMPLES:
            raise InputError(
                f"Dropping cases takes from {_FEWEST_UNITS} to {_MOST_SAMPLES:,} {self.unit}, and "
                f"there are {self.n_units:,}."
            )

    def correlations(self, draw: int) -> dict[str, float]:
        """Of one subsample with the whole. They are NaN if it cannot be fitted."""
        share = SHARES[draw % len(SHARES)]
        rows = self.subsample(share, np.random.default_rng([self.seed, draw]))
        try:
            network = refit(self.fit, rows, self.cancel, edges_only=True).network
        except Cancelled:
            raise
        except IsingError:
            return {"dropped": share} | dict.fromkeys(self.whole, np.nan)
        part = coupling_sums(network, self.labels)
        found = {measure: _correlation(own, part[measure]) for measure, own in self.whole.items()}
        return {"dropped": share} | found

    def subsample(self, dropped: float, rng: np.random.Generator) -> Samples:
        samples = self.samples
        n_kept = round((1 - dropped) * self.n_units)
        if self.units is None:
            return samples.take(counts=rng.multivariate_hypergeometric(samples.counts, n_kept))
        kept = samples.take(np.isin(self.units, rng.permutation(self.n_units)[:n_kept]))
        return kept.with_rows(replace(kept.rows, dependence=samples.dependence))


def _has_order(values: np.ndarray) -> bool:
    return bool(np.ptp(values) > _ROUNDING)


def _correlation(whole: np.ndarray, part: np.ndarray) -> float:
    return float(np.corrcoef(whole, part)[0, 1]) if _has_order(part) else 0.0


def _reading(coefficient: float) -> str:
    if coefficient >= STABLE:
        return "stable"
    return "to be read with care" if coefficient >= USABLE else "too unstable to rank by"
