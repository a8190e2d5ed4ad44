"""Does the fitted model give back the data's statistics, and predict rows that it has not seen?"""

import threading
from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from isingviz.base.blas import serial_blas
from isingviz.base.errors import InputError
from isingviz.base.job import Job, Progress
from isingviz.base.seeds import generator
from isingviz.base.wording import listing
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.resampling import N_FOLDS, block_of_row, folds
from isingviz.core.samples import Samples
from isingviz.inference.loss import held_out_loss
from isingviz.sampling import sample
from isingviz.sampling.imputation import completed
from isingviz.validation.bootstrap import fitted_samples, refit

KINDS = {"means": 1, "pairs": 2, "triples": 3}
ACTIVE = "active"
_TITLES = {
    "means": "means",
    "pairs": "pair correlations",
    "triples": "triple correlations",
    ACTIVE: "number of active variables",
}
_MOST = 1000  # statistics of one kind
_SIMULATED = 20_000, 200_000
_CELLS = 2**21


@dataclass(frozen=True)
class ModelCheck:
    """`table` has a row for each statistic: its `kind`, `label`, value in the `data` and the `model`, the `stderr` of
    their difference, and whether it is `off` at 5% for the whole table. The losses are held-out means of
    -ln P(spin | the others).
    """

    table: pd.DataFrame
    loss: float
    independent_loss: float

    @property
    def passed(self) -> bool:
        return not self.table.off.any()

    def __str__(self) -> str:
        off = self.table[self.table.off].kind.value_counts(sort=False)
        verdict = (
            f"The model gives back the data's {listing(_TITLES.values())} within sampling error."
        )
        if len(off):
            counts = (
                f"{_TITLES[kind]} ({count} of {(self.table.kind == kind).sum()})"
                for kind, count in off.items()
            )
            verdict = f"The model misses some of the data's {listing(counts)} by more than sampling error."
        losses = f"{self.loss:.4f}, against {self.independent_loss:.4f} for independent variables"
        return f"{verdict} Its held-out loss is {losses}."


@serial_blas()
def check_model(
    fit: Fit,
    samples: Any,
    *,
    structure: Any = None,
    seed: int = 0,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> ModelCheck:
    """Compare the samples with simulations of the fit, in up to 1,000 statistics of each kind."""
    rng, job = generator(seed), Job(progress=progress, cancel=cancel)
    samples = completed(fitted_samples(fit, samples), fit.model, rng)
    if samples.n_samples < 2 * N_FOLDS:
        raise InputError(f"A model check needs at least {2 * N_FOLDS} samples.")
    n_simulated = int(np.clip(4 * samples.n_samples, *_SIMULATED))
    simulated = sample(
        fit.model, n_simulated, seed=rng, progress=job.part(0.2).report, cancel=cancel
    )
    groups = {kind: _some(samples.n_spins, size, rng) for kind, size in KINDS.items()}
    (data, variances, error), (model, expected, model_error) = (
        _moments(each, list(groups.values()), job.part(0.2)) for each in (samples, simulated)
    )
    # A rare event's variance shows in the data if it is too common there, and in the model if it is too rare.
    inflation = np.maximum(error * samples.n_samples / (variances + 1e-12), 1)
    inflation = np.maximum(
        inflation, samples.dependence.field_inflation * (variances < expected / 2)
    )
    stderr = np.sqrt(
        (np.maximum(variances, expected) + 1 / samples.n_samples) * inflation / samples.n_samples
        + model_error
    )
    labels = [
        (kind, ", ".join(str(samples.names[i]) for i in term))
        for kind, terms in groups.items()
        for term in terms
    ]
    labels += [(ACTIVE, str(count)) for count in range(samples.n_spins + 1)]
    table = pd.DataFrame(labels, columns=["kind", "label"]).assign(
        data=data, model=model, stderr=stderr
    )
    table = table[(table.kind != ACTIVE) | (table.data + table.model > 0)].reset_index(drop=True)
    n_units = block_of_row(samples)[-1] + 1 if samples.dependence.block > 1 else samples.n_samples
    bar = -special.stdtrit(max(n_units - 1, 1), 0.025 / len(table))

    losses, sizes = [], []
    for train, test in folds(samples):
        fields = np.arctanh(train.counts @ train.spins / (train.n_samples + 1))
        independent = Model({(spin,): field for spin, field in enumerate(fields)})
        losses.append(
            [
                held_out_loss(each, test)
                for each in (refit(fit, train, structure, cancel=cancel).model, independent)
            ]
        )
        sizes.append(test.n_samples)
        job.advance(0.4 / N_FOLDS)
    loss, independent_loss = np.average(losses, axis=0, weights=sizes).tolist()
    return ModelCheck(
        table.assign(off=(table.data - table.model).abs() > bar * table.stderr),
        loss,
        independent_loss,
    )


def _some(n_spins: int, size: int, rng: np.random.Generator) -> np.ndarray:
    if comb(n_spins, size) <= _MOST:
        return np.array(list(combinations(range(n_spins), size)), np.int64).reshape(-1, size)
    return np.unique(
        np.sort([rng.choice(n_spins, size, replace=False) for _ in range(_MOST)]), axis=0
    )


def _moments(
    samples: Samples, groups: list[np.ndarray], job: Job
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each statistic's mean, its variance over rows, and the variance of that mean, by blocks in a time series."""
    samples = samples.compacted() if samples.dependence.block == 1 else samples
    blocks = block_of_row(samples) * (samples.dependence.block > 1)
    means = (np.einsum("r,ri->i", samples.counts, samples.spins) / samples.n_samples).astype(
        np.float32
    )
    size = sum(map(len, groups)) + samples.n_spins + 1
    sums, squares = np.zeros((blocks[-1] + 1, size)), np.zeros(size)
    starts = np.union1d(
        np.arange(0, len(blocks), max(64, _CELLS // size)), np.flatnonzero(np.diff(blocks)) + 1
    )
    for start, end in zip(starts, [*starts[1:], len(blocks)], strict=True):
        spins, weights = (
            samples.spins[start:end].T.astype(np.float32, order="C"),
            samples.counts[start:end].astype(np.float32),
        )
        centred = spins - means[:, None]
        products = [
            spins[groups[0][:, 0]],
            *(np.prod([centred[column] for column in terms.T], axis=0) for terms in groups[1:]),
        ]
        values = np.concatenate(
            [*products, np.arange(len(spins) + 1)[:, None] == (spins > 0).sum(axis=0)],
            dtype=np.float32,
        )
        sums[blocks[start]] += values @ weights
        squares += np.square(values, out=values) @ weights
        job.advance((end - start) / len(blocks))
    mean = sums.sum(axis=0) / samples.n_samples
    variance = np.maximum(squares / samples.n_samples - mean**2, 0)
    if len(sums) == 1:
        return mean, variance, variance / samples.n_samples
    return mean, variance, np.var(sums / np.bincount(blocks)[:, None], axis=0, ddof=1) / len(sums)
