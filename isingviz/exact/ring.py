"""A periodic chain with tied parameters, solved exactly by its transfer matrix.

A window holds `reach` spins, and its state has bit k set where the k-th is -1. The transfer matrix leads
from a window's first reach - period spins to its last. Leading axes of the parameters are batches.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from isingviz.base.errors import InputError
from isingviz.core.model import Model
from isingviz.core.subsets import find, term_keys
from isingviz.models.chains import repeated

MAX_OVERLAP = 7  # reach - period
MAX_REACH = 10


@dataclass(frozen=True, eq=False)
class Ring:
    n_cells: int
    reach: int
    period: int
    masks: list[int]  # the window's spins in each parameter's term
    first_terms: np.ndarray  # a term of the model for each parameter

    @classmethod
    def of(cls, model: Model) -> "Ring | None":
        """The ring that the model's ties describe, or None if it has no ties."""
        _, first_terms, ties, copies = np.unique(
            model.ties, return_index=True, return_inverse=True, return_counts=True
        )
        if copies.max(initial=1) == 1:
            return None
        n_spins, n_cells = model.n_spins, int(copies[0])
        period = max(1, n_spins // n_cells)
        windows = [_in_window(row[row >= 0], period, n_spins) for row in model.members[first_terms]]
        reach = max(period, *(int(window.max()) + 1 for window in windows))
        if reach > MAX_REACH or reach - period > MAX_OVERLAP:
            raise InputError(
                f"A chain of reach {reach} and period {period} is too wide to solve: the reach may be at most "
                f"{MAX_REACH}, and at most {MAX_OVERLAP} more than the period."
            )
        masks = [int((1 << window).sum()) for window in windows]
        found = find(term_keys(repeated(masks, period, n_spins)), term_keys(model.members))
        periodic = (
            len(found) == len(ties)
            and found.min() >= 0
            and n_spins % period == 0
            and n_spins >= 2 * reach - 1
        )
        if not (periodic and (ties[found].reshape(-1, len(masks)) == np.arange(len(masks))).all()):
            raise InputError(
                "Tied parameters are supported only where they repeat around a periodic chain."
            )
        return cls(n_cells, reach, period, masks, first_terms)

    @property
    def windows(self) -> np.ndarray:
        """The spins of each cell's window."""
        n_spins = self.n_cells * self.period
        return (np.arange(0, n_spins, self.period)[:, None] + np.arange(self.reach)) % n_spins

    @cached_property
    def features(self) -> np.ndarray:
        """Each parameter's product of spins, by window state."""
        return 1.0 - 2 * (
            np.bitwise_count(np.arange(2**self.reach)[:, None] & np.array(self.masks)) & 1
        )

    def distribution(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """ln Z, and the probability of each window state."""
        weights, log_scale = self._weights(parameters)
        rest, _, log_rest = _power(self._matrix(weights), None, self.n_cells - 1)
        unnormalised = weights * self._closing(rest)
        total = unnormalised.sum(axis=-1)
        return self.n_cells * log_scale + log_rest + np.log(total), unnormalised / total[..., None]

    def fisher(self, parameters: np.ndarray) -> np.ndarray:
        """The covariance of the parameters' sums of terms around the whole ring."""
        weights, _ = self._weights(parameters)
        probabilities = self.distribution(parameters)[1]
        centred = self.features.T - (probabilities @ self.features)[..., None]
        marked = weights[..., None, :] * centred
        # Differentiating a power of the matrix sums over where in the ring the second term stands.
        rest, derivative, _ = _power(self._matrix(weights), self._matrix(marked), self.n_cells - 1)
        total = (weights * self._closing(rest)).sum(axis=-1)[..., None, None]
        same_or_other_cell = (
            centred * probabilities[..., None, :]
            + self._closing(derivative) * weights[..., None, :] / total
        )
        return self.n_cells * same_or_other_cell @ centred.swapaxes(-1, -2)

    def draw_tables(
        self, parameters: np.ndarray, n_samples: int, repeats: int, rng: np.random.Generator
    ) -> np.ndarray:
        """Pooled window counts of `repeats` sets of samples, by splitting counts cell after cell."""
        weights, _ = self._weights(parameters)
        matrix, size = self._matrix(weights), self._n_overlaps
        powers = [np.eye(size)]
        for _ in range(self.n_cells):
            product = powers[-1] @ matrix
            powers.append(product / product.max())
        # Samples are told apart only by their first overlap, which the ring must close on, and their present one.
        closed = powers.pop().diagonal()
        counts = rng.multinomial(n_samples, closed / closed.sum(), repeats)[:, :, None] * np.eye(
            size, dtype=np.int64
        )
        tables = np.zeros((repeats, len(weights)), np.int64)
        for rest in reversed(powers):
            chances = (weights * rest[self._right].T).reshape(size, -1, size).swapaxes(1, 2)
            chances = chances / np.maximum(chances.sum(axis=2, keepdims=True), 1e-300)
            windows = rng.multinomial(counts, chances).swapaxes(2, 3).reshape(repeats, size, -1)
            tables += np.einsum("raw->rw", windows)
            counts = np.einsum("rabw->rab", windows.reshape(repeats, size, size, -1))
        return tables

    @property
    def _n_overlaps(self) -> int:
        return 1 << (self.reach - self.period)

    @cached_property
    def _right(self) -> np.ndarray:
        return np.arange(2**self.reach) >> self.period

    @cached_property
    def _left(self) -> np.ndarray:
        return np.arange(2**self.reach) % self._n_overlaps

    def _weights(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        energies = parameters @ self.features.T
        top = energies.max(axis=-1)
        # The floor keeps a frustrated, very cold ring from having no state at all.
        return np.exp(np.maximum(energies - top[..., None], -150)), top

    def _matrix(self, by_window: np.ndarray) -> np.ndarray:
        size, batch = self._n_overlaps, by_window.shape[:-1]
        # Spins that lie in neither overlap are summed out.
        inner = max(1, 2**self.period // size)
        states = np.arange(2**self.reach).reshape(-1, inner, min(size, 2**self.period))
        matrix = np.zeros((*batch, size, size))
        matrix[..., self._left[states[:, 0]], self._right[states[:, 0]]] = by_window[
            ..., states
        ].sum(axis=-2)
        return matrix

    def _closing(self, rest: np.ndarray) -> np.ndarray:
        """The weight with which the rest of the ring joins each window's end to its start."""
        return rest[..., self._right, self._left]


def _in_window(spins: np.ndarray, period: int, n_spins: int) -> np.ndarray:
    """A term shifted by whole cells so that it starts in the first; it starts after its widest gap."""
    start = spins[np.argmax(np.diff(spins, prepend=spins[-1] - n_spins))]
    return (spins - start // period * period) % n_spins


def _power(
    matrix: np.ndarray, directions: np.ndarray | None, exponent: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """matrix ** exponent and its derivatives along `directions`, both rescaled, and the log of that scale."""
    matrix = matrix[..., None, :, :]
    directions = matrix[..., :0, :, :] if directions is None else directions
    power, derivative, log_scale = matrix, directions, np.zeros((*matrix.shape[:-2], 1, 1))
    for bit in bin(exponent)[3:]:
        power, derivative = power @ power, power @ derivative + derivative @ power
        if bit == "1":
            power, derivative = power @ matrix, power @ directions + derivative @ matrix
        scale = power.max(axis=(-1, -2), keepdims=True)
        power, derivative, log_scale = (
            power / scale,
            derivative / scale,
            2 * log_scale + np.log(scale),
        )
    return power[..., 0, :, :], derivative, log_scale[..., 0, 0, 0]
