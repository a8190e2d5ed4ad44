"""Missing cells, drawn from a model given the rest of their row."""

import numpy as np

from isingviz.base.errors import InputError
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.core.shifts import Shifts
from isingviz.kernels.chains.sweeps import redraw_cells
from isingviz.sampling.markov.neighbours import neighbours_of
from isingviz.sampling.shifted import drawn_in

_MAX_EXPANDED_CELLS = 2 * 10**8  # a limit on memory, at a byte for each cell of each copy
# A single draw has further to go than one of a series, since it starts from independent cells.
_SWEEPS_BETWEEN_DRAWS = 4
_SWEEPS_FOR_ONE_DRAW = 20


class Imputation:
    """A Gibbs sampler of the missing cells. Those of a column that never varies take its one value.

    Args:
        samples: with or without missing cells.
        rng: draws the first values of the cells, and all later ones.
    """

    def __init__(self, samples: Samples, rng: np.random.Generator) -> None:
        self._samples = with_gappy_rows_expanded(samples)
        self._rng = rng
        self._by_spin = self._samples.filled(rng).T.copy()
        varies = (samples.spins.max(axis=0) > 0) & (samples.spins.min(axis=0) < 0)
        is_missing = (self._samples.spins == 0).T
        gap_spins, gap_rows = np.nonzero(is_missing & varies[:, None])
        self._gap_spins = np.ascontiguousarray(gap_spins)
        self._gap_rows = np.ascontiguousarray(gap_rows)

    def draw(
        self,
        model: Model | None,
        n_sweeps: int = _SWEEPS_BETWEEN_DRAWS,
        shifts: Shifts | None = None,
    ) -> Samples:
        """The completed samples after `n_sweeps` under `model`; without a model, as they stand."""
        if model is not None and shifts is not None:
            self._sweep_shifted(model, shifts, n_sweeps)
        elif model is not None:
            neighbours = neighbours_of(model)
            for _ in range(n_sweeps):
                uniforms = self._rng.random(len(self._gap_spins))
                redraw_cells(neighbours, self._by_spin, self._gap_spins, self._gap_rows, uniforms)
        return self._samples.with_spins(self._by_spin.T.copy())

    def _sweep_shifted(self, model: Model, shifts: Shifts, n_sweeps: int) -> None:
        fields = model.h + shifts.of_rows(self._samples.rows)
        gaps = {spin: self._gap_rows[self._gap_spins == spin] for spin in set(self._gap_spins)}
        for _ in range(n_sweeps):
            for spin, rows in sorted(gaps.items()):
                local_fields = model.J[spin] @ self._by_spin[:, rows] + fields[rows, spin]
                self._by_spin[spin, rows] = drawn_in(local_fields, self._rng)


def completed(
    samples: Samples, model: Model, rng: np.random.Generator, shifts: Shifts | None = None
) -> Samples:
    """The samples with one draw of their missing cells from `model`, if they have any."""
    if not samples.n_missing:
        return samples
    return Imputation(samples, rng).draw(model, _SWEEPS_FOR_ONE_DRAW, shifts)


def with_gappy_rows_expanded(samples: Samples) -> Samples:
    """A counted row with gaps as that many rows, since each copy has gaps of its own to fill."""
    is_complete = samples.spins.all(axis=1)
    copies = np.where(is_complete, 1, samples.counts)
    if copies.max() <= 1:
        return samples
    if copies.sum() * samples.n_spins > _MAX_EXPANDED_CELLS:
        raise InputError(
            f"Counted rows with missing cells are limited to {_MAX_EXPANDED_CELLS:,} cells in all."
        )
    rows = np.repeat(np.arange(len(copies)), copies)
    return samples.take(rows, counts=(samples.counts // copies)[rows])
