"""How often each coupling comes back when the rows are drawn again."""

import threading
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from isingviz.base.errors import require_count
from isingviz.base.job import Job, Progress
from isingviz.core.fit import Fit
from isingviz.core.network import Network
from isingviz.core.resampling import resampled
from isingviz.core.samples import Samples
from isingviz.io.write.tables import edge_table
from isingviz.sampling.imputation import completed
from isingviz.validation.refitting import fitted_samples, refit, with_structure
from isingviz.validation.stability import without_unstable_trust

MAX_RESAMPLES = 100_000  # a limit on the work, and on the table of resampled strengths
_RESAMPLES_PER_TASK = 10  # the samples travel to a worker, and progress moves, once for each task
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
    samples = fitted_samples(fit, samples)
    repeats = require_count("repeats", repeats, least=2, most=MAX_RESAMPLES)
    job = Job(progress=progress, cancel=cancel)
    couplings = fit.network.strongest()
    resampling = _Resampling(
        fit=with_structure(fit, structure),
        samples=samples,
        members=couplings.members,
        seed=require_count("seed", seed, least=0),
        cancel=cancel if executor is None else None,  # an Event cannot travel to another process
    )
    strengths = _resampled_strengths(resampling, repeats, executor, job)
    strengths = np.where(couplings.signed, strengths, np.abs(strengths))
    low, high = np.quantile(strengths, _INTERVAL_ENDS, axis=0)
    stability = _stability(couplings, strengths)
    table = edge_table(fit).assign(stability=stability, boot_low=low, boot_high=high)
    return without_unstable_trust(table)


@dataclass(frozen=True)
class _Resampling:
    """All that a worker needs. Each resample has its own seed, so any worker can draw any."""

    fit: Fit
    samples: Samples
    members: np.ndarray
    seed: int
    cancel: threading.Event | None

    def strengths(self, draws: range) -> list[np.ndarray]:
        """For each of these resamples, the strength of each of `members`, or 0 where it is lost."""
        return [self._established(draw).strength_of(self.members) for draw in draws]

    def _established(self, draw: int) -> Network:
        rng = np.random.default_rng([self.seed, draw])
        resample = resampled(completed(self.samples, self.fit.model, rng, self.fit.shifts), rng)
        network = refit(self.fit, resample, self.cancel, edges_only=True).network
        return network.take(network.established)


def _resampled_strengths(
    resampling: _Resampling, repeats: int, executor: Executor | None, job: Job
) -> np.ndarray:
    """A row for each resample and a column for each coupling."""
    resampling.samples.dependence  # noqa: B018  (measured once, before the samples travel)
    draws = range(repeats)
    tasks = [draws[start : start + _RESAMPLES_PER_TASK] for start in draws[::_RESAMPLES_PER_TASK]]
    run = map if executor is None else executor.map
    rows: list[np.ndarray] = []
    for finished in run(resampling.strengths, tasks):
        rows += finished
        job.advance(len(finished) / repeats)
    return np.array(rows)


def _stability(couplings: Network, strengths: np.ndarray) -> np.ndarray:
    has_same_sign = strengths * couplings.strength > 0
    comes_back = np.where(couplings.signed, has_same_sign, strengths != 0)
    return comes_back.mean(axis=0)
