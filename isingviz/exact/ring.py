"""A periodic chain with tied parameters, solved exactly by its transfer matrix.

The ring is made of cells of `period` spins. Each cell starts a window of `reach` spins, whose state
has bit k set where the k-th is -1. Successive windows overlap in reach - period spins, and the
transfer matrix leads from a window's first overlap to its last.

Leading axes of the parameters are batches.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from isingviz.base.errors import InputError
from isingviz.core.model import Model
from isingviz.core.subsets import find_terms
from isingviz.exact.powers import scaled_power
from isingviz.models.chains import repeated

_MAX_WINDOW_SPINS = 10  # 1,024 states of a window
_MAX_OVERLAP_SPINS = 7  # a transfer matrix of 128 x 128
_MIN_LOG_WEIGHT = -150  # keeps a frustrated, very cold ring from having no state at all
_TINY = 1e-300  # turns 0 / 0 into 0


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
        _, first_terms, parameter_of_term, copies = np.unique(
            model.ties, return_index=True, return_inverse=True, return_counts=True
        )
        if copies.max(initial=1) == 1:
            return None
        n_cells = int(copies[0])
        period = max(1, model.n_spins // n_cells)
        terms = [
            _in_first_window(row[row >= 0], period, model.n_spins)
            for row in model.members[first_terms]
        ]
        reach = max(period, *(int(term.max()) + 1 for term in terms))
        _require_narrow(reach, period)
        masks = [int((1 << term).sum()) for term in terms]
        ring = cls(n_cells, reach, period, masks, first_terms)
        if not ring._describes(model, parameter_of_term):
            raise InputError(
                "Tied parameters are supported only where they repeat around a periodic chain."
            )
        return ring

    def _describes(self, model: Model, parameter_of_term: np.ndarray) -> bool:
        """Whether the model has just this ring's terms, each tied to its copies in other cells."""
        # On a shorter ring, two windows could meet at both of their ends.
        if model.n_spins % self.period or model.n_spins < 2 * self.reach - 1:
            return False
        found = find_terms(repeated(self.masks, self.period, model.n_spins), model.members)
        if len(found) != len(model.members) or found.min() < 0:
            return False
        by_cell = parameter_of_term[found].reshape(-1, len(self.masks))
        return bool((by_cell == np.arange(len(self.masks))).all())

    @property
    def windows(self) -> np.ndarray:
        """The spins of each cell's window."""
        n_spins = self.n_cells * self.period
        starts = np.arange(0, n_spins, self.period)
        return (starts[:, None] + np.arange(self.reach)) % n_spins

    @cached_property
    def features(self) -> np.ndarray:
        """[window state, parameter]: the product of the spins in the parameter's term."""
        n_down = np.bitwise_count(self._states[:, None] & np.array(self.masks))
        return 1.0 - 2 * (n_down & 1)

    def distribution(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """ln Z, and the probability of each window state."""
        weights, log_scale = self._window_weights(parameters)
        rest = scaled_power(self._transfer_matrix(weights), self.n_cells - 1)
        unnormalised = weights * self._closing(rest.matrix)
        total = unnormalised.sum(axis=-1)
        log_z = self.n_cells * log_scale + rest.log_scale + np.log(total)
        return log_z, unnormalised / total[..., None]

    def fisher(self, parameters: np.ndarray) -> np.ndarray:
        """The covariance of the parameters' sums of terms around the whole ring."""
        weights, _ = self._window_weights(parameters)
        _, probabilities = self.distribution(parameters)
        means = probabilities @ self.features
        centred = self.features.T - means[..., None]  # [..., parameter, window state]
        # Differentiating a power of the matrix sums over where in the ring the second term stands.
        directions = self._transfer_matrix(weights[..., None, :] * centred)
        rest = scaled_power(self._transfer_matrix(weights), self.n_cells - 1, directions)
        total = (weights * self._closing(rest.matrix)).sum(axis=-1)[..., None, None]
        same_cell = centred * probabilities[..., None, :]
        other_cells = self._closing(rest.derivatives) * weights[..., None, :] / total
        return self.n_cells * (same_cell + other_cells) @ centred.swapaxes(-1, -2)

    def draw_tables(
        self, parameters: np.ndarray, n_samples: int, repeats: int, rng: np.random.Generator
    ) -> np.ndarray:
        """[repeat, window state]: the counts in sets of `n_samples` samples, pooled over the cells.

        Going around the ring, samples differ only in their origin, the first overlap, on which the
        ring must close, and in their present overlap. Each cell splits the count of each such pair.
        """
        weights, _ = self._window_weights(parameters)
        size = self._n_overlap_states
        *rests, whole_ring = self._all_powers(weights)
        closed = whole_ring.diagonal()
        by_origin = rng.multinomial(n_samples, closed / closed.sum(), repeats)
        counts = by_origin[:, :, None] * np.eye(size, dtype=np.int64)  # [repeat, origin, present]
        tables = np.zeros((repeats, len(weights)), np.int64)
        for rest in reversed(rests):
            drawn = rng.multinomial(counts, self._next_cell_probabilities(weights, rest))
            windows = drawn.swapaxes(2, 3).reshape(repeats, size, -1)  # [repeat, origin, window]
            tables += np.einsum("row->rw", windows)
            # A window's high bits are its last overlap, which becomes the present one.
            counts = np.einsum("ropw->rop", windows.reshape(repeats, size, size, -1))
        return tables

    def _all_powers(self, weights: np.ndarray) -> list[np.ndarray]:
        """The transfer matrix to the powers 0 to `n_cells`, each up to a factor."""
        matrix = self._transfer_matrix(weights)
        powers = [np.eye(len(matrix))]
        for _ in range(self.n_cells):
            product = powers[-1] @ matrix
            powers.append(product / product.max())
        return powers

    def _next_cell_probabilities(self, weights: np.ndarray, rest: np.ndarray) -> np.ndarray:
        """[origin, present overlap, state of the next spins], with `rest` of the ring to follow."""
        size = self._n_overlap_states
        by_window = weights * rest[self._last_overlap].T
        joint = by_window.reshape(size, -1, size).swapaxes(1, 2)
        return joint / np.maximum(joint.sum(axis=2, keepdims=True), _TINY)

    @property
    def _n_overlap_states(self) -> int:
        return 1 << (self.reach - self.period)

    @cached_property
    def _states(self) -> np.ndarray:
        return np.arange(2**self.reach)

    @cached_property
    def _first_overlap(self) -> np.ndarray:
        return self._states % self._n_overlap_states

    @cached_property
    def _last_overlap(self) -> np.ndarray:
        return self._states >> self.period

    def _window_weights(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each window state's Boltzmann weight over the largest, and the largest's logarithm."""
        log_weights = parameters @ self.features.T
        largest = log_weights.max(axis=-1)
        return np.exp(np.maximum(log_weights - largest[..., None], _MIN_LOG_WEIGHT)), largest

    def _transfer_matrix(self, by_window: np.ndarray) -> np.ndarray:
        """[..., first overlap, last overlap]: summed over any spins that lie in neither."""
        size = self._n_overlap_states
        n_inner_states = max(1, 2**self.period // size)
        # The middle axis runs over the states of those spins.
        states = self._states.reshape(-1, n_inner_states, min(size, 2**self.period))
        rows = self._first_overlap[states[:, 0]]
        columns = self._last_overlap[states[:, 0]]
        matrix = np.zeros((*by_window.shape[:-1], size, size))
        matrix[..., rows, columns] = by_window[..., states].sum(axis=-2)
        return matrix

    def _closing(self, rest: np.ndarray) -> np.ndarray:
        """The weight with which the rest of the ring joins each window's end to its start."""
        return rest[..., self._last_overlap, self._first_overlap]


def _in_first_window(spins: np.ndarray, period: int, n_spins: int) -> np.ndarray:
    """A term, shifted by whole cells so that it starts in the first."""
    gaps_before = np.diff(spins, prepend=spins[-1] - n_spins)
    start = spins[np.argmax(gaps_before)]
    return (spins - start // period * period) % n_spins


def _require_narrow(reach: int, period: int) -> None:
    if reach > _MAX_WINDOW_SPINS or reach - period > _MAX_OVERLAP_SPINS:
        raise InputError(
            f"A chain of reach {reach} and period {period} is too wide to solve: the reach may be "
            f"at most {_MAX_WINDOW_SPINS}, and at most {_MAX_OVERLAP_SPINS} more than the period."
        )
