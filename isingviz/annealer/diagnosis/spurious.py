"""Terms that no coupler carries: pairs of neighbours' neighbours, and triples.

Given all other spins, two that share no coupler are independent, unless such a term joins them. So the product
of their residuals r = s - <s> has the mean w w' (pair term + triple term * third spin), with w = 1 - <s>^2.
"""

import threading
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, special

from isingviz.annealer.response import pool, ratio
from isingviz.annealer.runs import Device, measure
from isingviz.annealer.wiring import Wiring, as_bqm
from isingviz.base.blas import serial_blas
from isingviz.base.errors import InputError
from isingviz.base.job import Job
from isingviz.base.seeds import Seed, generator
from isingviz.core.samples import Samples
from isingviz.io.bqm import SIGN

MAX_CANDIDATES = 5_000_000


@dataclass(frozen=True)
class Spurious:
    """Both tables have the `qubits`, the `effective` term, its `stderr`, and whether it is `significant`.

    `pairs` also has `paths`, the sum of J J' over the programmed paths between the two. The susceptibility is the
    slope of the terms against beta times that, and is None if the problem has no such path.
    """

    pairs: pd.DataFrame
    triples: pd.DataFrame
    susceptibility: float | None
    susceptibility_stderr: float | None


@serial_blas()
def spurious_terms(
    sampler: Any,
    problem: Any = None,
    *,
    reads: int = 100_000,
    parameters: dict[str, Any] | None = None,
    seed: Seed = 0,
    cancel: threading.Event | None = None,
) -> Spurious:
    """Look for them under `problem`, by default a weak spin glass on the whole chip.

    Half the calls have the couplings negated, which separates beta from the biases and keeps J J'. Significance
    allows for the number of terms tried, at 5% for each table.
    """
    wiring = (
        Wiring.of(sampler)
        if problem is None
        else Wiring.of(sampler).within(as_bqm(problem).variables)
    )
    device, n_qubits = Device(sampler, wiring, parameters, cancel), wiring.n_qubits
    is_coupler = np.arange(wiring.size) >= n_qubits
    glass = (
        is_coupler
        * generator(seed).choice([-0.14, 0.14], wiring.size)
        / np.sqrt(2 * max(len(wiring.pairs), 1) / n_qubits)
    )
    vector = (
        np.clip(glass, -(reach := np.minimum(-device.low, device.high)), reach)
        if problem is None
        else wiring.vector(problem)
    )
    search, runs, scores = _Search(wiring), [], []
    for call, share in enumerate(device.shares(reads, 4, 2)):
        signed = np.where(is_coupler, (-1) ** call * vector, vector)
        samples = device.read(signed, share)
        runs.append(measure(wiring, signed, samples, cancel=cancel))
        scores.append(
            search.scores(
                samples,
                SIGN * runs[-1].estimate,
                runs[-1].weight[:n_qubits] > 0,
                Job(cancel=cancel),
            )
        )

    tables = []
    for part, members in enumerate((search.pairs, search.triples)):
        sums, weights = np.array([score[part] for score in scores]).transpose(1, 0, 2)
        pooled = pool(np.zeros(sums.shape), SIGN * ratio(sums, weights), weights)
        bar = -special.ndtri(0.025 / max(len(members), 1))
        qubits = [tuple(wiring.qubits[spin] for spin in term) for term in members.tolist()]
        table = pd.DataFrame({"qubits": qubits, "effective": pooled.mean, "stderr": pooled.stderr})
        tables.append(table.assign(significant=table.effective.abs() > bar * table.stderr))
    programmed = wiring.matrix(vector[n_qubits:])
    tables[0]["paths"] = (programmed @ programmed)[tuple(search.pairs.T)]
    pairs, triples = (table.dropna().reset_index(drop=True) for table in tables)
    if pairs.empty:
        raise InputError("Nothing is identifiable: the reads are too few or nearly frozen.")
    couplers = pool(
        *(
            np.array([getattr(run, name)[n_qubits:] for run in runs])
            for name in ("input", "estimate", "weight")
        )
    )
    beta = float(ratio(couplers.slope @ couplers.slope_weight, couplers.slope_weight.sum()))
    # A large term has another cause, such as an idle qubit, and would only blur the slope.
    usual = pairs[
        (pairs.effective.abs() < 0.1 * beta * pairs.paths.abs() + 4 * pairs.stderr)
        & (pairs.paths != 0)
    ]
    x, y = (
        column.to_numpy() / usual.stderr.to_numpy()
        for column in (beta * usual.paths, usual.effective)
    )
    if len(x) < 2 or beta <= 0:
        return Spurious(pairs, triples, None, None)
    slope = float(x @ y / (x @ x))
    return Spurious(pairs, triples, slope, float(np.sqrt(max(1, np.var(y - slope * x)) / (x @ x))))


class _Search:
    """The candidates: uncoupled pairs two steps apart, and triples of such a pair and a spin near both."""

    def __init__(self, wiring: Wiring) -> None:
        self.wiring, adjacent = wiring, wiring.matrix(np.ones(len(wiring.pairs)))
        near = ((adjacent @ adjacent + adjacent) > 0).astype(np.int8)
        near.setdiag(0)
        near.eliminate_zeros()
        apart = sparse.triu(near - adjacent, 1, "csr")
        apart.eliminate_zeros()
        if np.diff(apart.indptr) @ np.diff(near.indptr) > 4 * MAX_CANDIDATES:
            raise InputError(
                "This chip has too many triples to try at once; give a problem on a part of it."
            )
        self._local, pairs, triples = [], [np.empty((0, 2), np.int64)], [np.empty((0, 3), np.int64)]
        for spin in np.flatnonzero(np.diff(apart.indptr)):
            partners, thirds = (
                m.indices[m.indptr[spin] : m.indptr[spin + 1]] for m in (apart, near)
            )
            rows, columns = np.nonzero(near[partners][:, thirds].toarray())
            self._local.append((spin, partners, thirds, rows, columns))
            pairs.append(np.column_stack([np.full(len(partners), spin), partners]))
            triples.append(
                np.column_stack([np.full(len(rows), spin), partners[rows], thirds[columns]])
            )
        self.pairs = np.concatenate(pairs)
        if not len(self.pairs):
            raise InputError("These qubits have no neighbours of neighbours.")
        self.triples, self._first = np.unique(
            np.sort(np.concatenate(triples), axis=1), axis=0, return_index=True
        )

    def scores(
        self, samples: Samples, theta: np.ndarray, told: np.ndarray, job: Job
    ) -> tuple[np.ndarray, np.ndarray]:
        """For the pairs and for the triples, each one's score and its variance."""
        spins, counts = (
            samples.spins.T.astype(np.float32, order="C"),
            samples.counts.astype(np.float32),
        )
        fields, couplings = np.split(theta.astype(np.float32), [self.wiring.n_qubits])
        expected = np.tanh(self.wiring.matrix(couplings) @ spins + fields[:, None])
        residuals, widths = (spins - expected) * told[:, None], (1 - expected**2) * told[:, None]

        def local(task: tuple) -> tuple[np.ndarray, np.ndarray]:
            spin, partners, thirds, rows, columns = task
            products, weights = (
                values[partners] * (values[spin] * counts) for values in (residuals, widths)
            )
            score, total, third = products.sum(axis=1), weights.sum(axis=1), spins[thirds].T
            tilt = ratio((weights @ third)[rows, columns], total[rows])
            triple = (products @ third)[rows, columns] - tilt * score[rows]
            return np.array([score, total]), np.array(
                [triple, np.maximum(total[rows] * (1 - tilt**2), 0)]
            )

        pairs, triples = (
            np.concatenate(parts, axis=1)
            for parts in zip(*job.map(local, self._local), strict=True)
        )
        return pairs, triples[:, self._first]
