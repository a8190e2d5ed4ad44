"""Missing cells, drawn from a model given the rest of their row."""

import numpy as np

from isingviz.base.errors import InputError
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.kernels.chains import redraw_cells
from isingviz.sampling.markov.moves import neighbours

_MAX_CELLS = 2 * 10**8


class Imputation:
    """A Markov chain over the missing cells. Those of a column that never varies take its one value."""

    def __init__(self, samples: Samples, rng: np.random.Generator) -> None:
        # Each copy of a counted row has gaps of its own to fill.
        copies = np.where(samples.spins.all(axis=1), 1, samples.counts)
        if copies.sum() > len(copies) and copies.sum() * samples.n_spins > _MAX_CELLS:
            raise InputError(
                f"Counted rows with missing cells are limited to {_MAX_CELLS:,} cells in all."
            )
        expanded = samples
        if copies.max() > 1:
            rows = np.repeat(np.arange(len(copies)), copies)
            expanded = samples.take(rows, counts=(samples.counts // copies)[rows])
        self._samples, self._rng = expanded, rng
        self._by_spin = expanded.filled(rng).T.copy()
        varies = (samples.spins.max(axis=0) > 0) & (samples.spins.min(axis=0) < 0)
        self._gaps = [
            np.ascontiguousarray(axis)
            for axis in np.nonzero((expanded.spins == 0).T & varies[:, None])
        ]

    def draw(self, model: Model | None, n_sweeps: int = 4) -> Samples:
        """The completed samples; without a model, as they stand."""
        if model is not None:
            terms = neighbours(model)
            for _ in range(n_sweeps):
                redraw_cells(
                    terms, self._by_spin, *self._gaps, self._rng.random(len(self._gaps[0]))
                )
        return self._samples.with_spins(self._by_spin.T.copy())


def completed(samples: Samples, model: Model, rng: np.random.Generator) -> Samples:
    """The samples with one draw of their missing cells, if they have any."""
    return Imputation(samples, rng).draw(model, 20) if samples.n_missing else samples
