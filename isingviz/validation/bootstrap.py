"""How the couplings and centralities vary when the rows are drawn again."""

import threading
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from isingviz.base.errors import require_count
from isingviz.base.job import Job, Progress
from isingviz.core.fit import Fit
from isingviz.core.network import Network
from isingviz.core.resampling import resampled
from isingviz.core.samples import Samples
from isingviz.core.subsets import values_at
from isingviz.io.write.tables import edge_table
from isingviz.sampling.imputation import completed
from isingviz.validation.centrality import Communities, centrality, coupling_sums
from isingviz.validation.communities import communities as found_communities
from isingviz.validation.faint import intervals_with_faint
from isingviz.validation.predictability import predictability_in
from isingviz.validation.refitting import (
    MAX_REFITS,
    fitted_samples,
    matching_samples,
    refit,
    repeated,
    with_structure,
)
from isingviz.validation.resamples import EDGES, Resamples
from isingviz.validation.stability import without_unstable_trust

_ESTABLISHED = "established"
_INTERVAL_ENDS = (0.025, 0.975)


def bootstrap(
    fit: Fit,
    samples: Any,
    repeats: int = 200,
    *,
    structure: Any = None,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> pd.DataFrame:
    """Fit resamples of the rows just as `fit` was fitted, and see how its couplings vary.

    Clusters are resampled whole, and a time series in blocks. Rows keep their weights, groups and
    covariates. Missing cells are drawn afresh from the fit each time.

    Args:
        fit: what `learn` gave.
        samples: what `learn` was given.
        repeats: the number of resamples.
        structure: the terms to fit, as for `learn`, in place of `fit.structure`. A fit that was
            saved in format 1 does not record them.
        seed: the same seed gives the same table, on any executor.
        executor: a process pool uses all cores, even on small data.
        progress, cancel: as for `learn`.

    Returns:
        The fit's `edge_table`, with further columns. `stability` is the share of resamples that
        give the coupling, with its sign if it has one. From `boot_low` to `boot_high` lie 95% of
        its resampled values. A coupling of low stability is not `reliable`.
    """
    samples = matching_samples(fit, samples)
    resampling = _Resampling.of(with_structure(fit, structure), samples, seed)
    return _edge_table(fit, resampling.run(repeats, executor, Job(None, progress, cancel)))


def resample(
    fit: Fit,
    samples: Any,
    repeats: int = 200,
    *,
    communities: Communities | None = None,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> Resamples:
    """The bootstrap of the edges and of the centralities, from one fit of each resample.

    The arguments are those of `bootstrap`, and `communities` is as for `iv.centrality`.
    """
    resampling = _Resampling.of(fit, samples, seed)
    estimates = centrality(fit, samples, communities=communities)
    resampling = replace(
        resampling, labels=estimates.community.to_numpy(), finds_communities=communities is None
    )
    values = resampling.run(repeats, executor, Job(None, progress, cancel))
    edges = _edge_table(fit, values)
    del values[_ESTABLISHED]
    edge_names = pd.Index(resampling.couplings.labels, name="edge")
    tables = {
        measure: pd.DataFrame(array, columns=edge_names if measure == EDGES else estimates.index)
        for measure, array in values.items()
    }
    faint = intervals_with_faint(fit, Samples.of(samples), estimates.community.to_numpy(), cancel)
    return Resamples(edges, estimates, tables, faint)


@dataclass(frozen=True)
class _Resampling:
    """All that a worker needs. Each resample has its own seed, so any worker can draw any.

    Centralities are measured only if there are `labels`, which say each variable's community.
    """

    fit: Fit
    samples: Samples
    couplings: Network
    seed: int
    labels: np.ndarray | None = None
    finds_communities: bool = False
    cancel: threading.Event | None = None

    @classmethod
    def of(cls, fit: Fit, samples: Any, seed: int) -> Self:
        samples = fitted_samples(fit, samples)
        samples.dependence  # noqa: B018  (measured once, before the samples travel)
        return cls(fit, samples, fit.network.strongest(), require_count("seed", seed, least=0))

    def run(self, repeats: int, executor: Executor | None, job: Job) -> dict[str, np.ndarray]:
        """For each measure, a row for each resample."""
        repeats = require_count("repeats", repeats, least=2, most=MAX_REFITS)
        # An Event cannot travel to another process.
        worker = replace(self, cancel=job.cancel) if executor is None else self
        draws = repeated(worker.measures, repeats, executor, job)
        return {measure: np.array([draw[measure] for draw in draws]) for measure in draws[0]}

    def measures(self, draw: int) -> dict[str, np.ndarray]:
        rng = np.random.default_rng([self.seed, draw])
        rows = resampled(completed(self.samples, self.fit.model, rng, self.fit.shifts), rng)
        fit = refit(self.fit, rows, self.cancel, edges_only=True)
        network = fit.network
        places = network.find(self.couplings.members)
        strengths = values_at(network.strength, places)
        measures = {
            EDGES: np.where(self.couplings.signed, strengths, np.abs(strengths)),
            _ESTABLISHED: values_at(network.established, places, absent=False),
        }
        if self.labels is not None:
            measures |= coupling_sums(network, self.labels)
            measures["predictability"] = predictability_in(rows, fit)
        if self.finds_communities:
            measures["community"] = found_communities(network, most_runs=1) + 1
        return measures


def _edge_table(fit: Fit, values: dict[str, np.ndarray]) -> pd.DataFrame:
    """A coupling counts as 0 in a resample that does not establish it."""
    strengths = np.where(values[_ESTABLISHED], values[EDGES], 0)
    low, high = np.quantile(strengths, _INTERVAL_ENDS, axis=0)
    stability = _stability(fit.network.strongest(), strengths)
    table = edge_table(fit).assign(stability=stability, boot_low=low, boot_high=high)
    return without_unstable_trust(table)


def _stability(couplings: Network, strengths: np.ndarray) -> np.ndarray:
    has_same_sign = strengths * couplings.strength > 0
    comes_back = np.where(couplings.signed, has_same_sign, strengths != 0)
    return comes_back.mean(axis=0)
