"""Draws from a pairwise model whose fields differ from row to row."""

from collections.abc import Callable

import numpy as np

from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.core.rows import Rows
from isingviz.core.samples import Samples
from isingviz.core.shifts import Shifts

_MOST_KINDS = 20  # of row that are each sampled on their own; a limit on the work
_SWEEPS = 40  # from an average row's draw to a row's own. Nothing checks that they suffice

Sampler = Callable[[Model, int], Samples]


class ShiftedSampler:
    """Draws for rows like these, each as often as its count and weight say."""

    def __init__(self, shifts: Shifts, rows: Rows) -> None:
        self._by_kind, kind_of_row = np.unique(shifts.of_rows(rows), axis=0, return_inverse=True)
        self._chances = np.bincount(kind_of_row.ravel(), rows.masses) / rows.masses.sum()

    def draw(
        self, model: Model, n_draws: int, *, sampler: Sampler, rng: np.random.Generator, job: Job
    ) -> Samples:
        """`sampler` gives so many single rows of a model whose fields are the same in all."""
        sizes = rng.multinomial(n_draws, self._chances)
        if len(sizes) <= _MOST_KINDS:
            parts = [
                sampler(Model.from_arrays(model.J, model.h + shift), int(size)).spins
                for shift, size in zip(self._by_kind, sizes, strict=True)
                if size
            ]
            return Samples.trusted(np.concatenate(parts), model.variables)
        by_spin = sampler(model, n_draws).spins.T.astype(np.float32, order="C")
        fields = np.repeat((model.h + self._by_kind).T.astype(np.float32), sizes, axis=1)
        couplings = model.J.astype(np.float32)
        for _ in range(_SWEEPS):
            job.check()
            for spin in range(model.n_spins):
                by_spin[spin] = drawn_in(couplings[spin] @ by_spin + fields[spin], rng)
        return Samples.trusted(by_spin.T.astype(np.int8), model.variables)


def drawn_in(fields: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A spin in each of these fields."""
    is_up = 2 * rng.random(len(fields), np.float32) - 1 < np.tanh(fields)
    return 2 * is_up.view(np.int8) - 1
