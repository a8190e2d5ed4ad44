"""The couplings of a penalised method, followed as its penalty changes."""

import threading
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from isingviz.base.job import Job, Progress
from isingviz.core.samples import Samples
from isingviz.inference.learning import learn


def penalty_path(
    samples: Any,
    method: str,
    penalties: Iterable[float],
    cancel: threading.Event | None = None,
    *,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """A row for each penalty, from the largest down, and a column for each pair (i, j).

    Each row holds the couplings that `learn` gives at that penalty, so a method that cannot use
    rows with a missing cell leaves them out here too. Each fit starts from the one before.

    Args:
        samples: `Samples`, or anything else that `learn` takes as samples.
        method: a key of `METHODS` with the option `penalty`, such as "rple" or "rise".
        penalties: in any order.
        cancel, progress: as for `learn`.
    """
    samples = Samples.of(samples)
    job = Job(progress=progress, cancel=cancel)
    descending = sorted(set(penalties), reverse=True)
    pairs = np.triu_indices(samples.n_spins, 1)
    rows = []
    fit = None
    for penalty in descending:
        fit = learn(samples, method, penalty=penalty, warm_start=fit, threads=1, cancel=cancel)
        rows.append(fit.network.matrix()[pairs])
        job.report(len(rows) / len(descending))
    columns = pd.MultiIndex.from_arrays(pairs, names=["i", "j"])
    return pd.DataFrame(rows, index=descending, columns=columns)
