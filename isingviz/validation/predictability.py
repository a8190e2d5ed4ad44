"""How well each variable is predicted by all the others.

The measure is the normalised accuracy of Haslbeck and Waldorp (2018): of the mistakes made by
always guessing a variable's commoner value, the share that the model avoids.
"""

import numpy as np
from scipy import sparse, special

from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.resampling import resampled
from isingviz.core.samples import Samples
from isingviz.exact.states import log_weights
from isingviz.sampling import sample

MOST_LISTED_SPINS = 20  # whose million states take about a second
_SIMULATED = 20_000  # samples, for an error near 0.01
_ERROR_RESAMPLES = 20  # which give that error to about a sixth of itself
_CELLS_AT_ONCE = 2**21  # a limit on memory
_DENSE_SHARE = 0.02  # of all pairs, from which a dense product is the quicker


def predictability_in(samples: Samples, fit: Fit) -> np.ndarray:
    """Among rows without gaps, each with its weight and its own fields."""
    shifts = None if fit.shifts is None else fit.shifts.of_rows(samples.rows)
    return _normalised_accuracy(fit.model, samples.spins, samples.rows.masses, shifts)


def exact_predictability(model: Model) -> np.ndarray:
    """In the model's own distribution, from all its states."""
    states = np.arange(2**model.n_spins)
    spins = np.empty((len(states), model.n_spins), np.int8)
    for spin in range(model.n_spins):
        spins[:, spin] = np.where(states >> spin & 1, -1, 1)
    return _normalised_accuracy(model, spins, special.softmax(log_weights(model)))


def simulated_predictability(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """In a simulation of the model, and the standard error that simulating causes."""
    rng = np.random.default_rng(0)
    simulated = sample(model, _SIMULATED, seed=rng)
    fit = Fit.of(model)
    again = [predictability_in(resampled(simulated, rng), fit) for _ in range(_ERROR_RESAMPLES)]
    return predictability_in(simulated, fit), np.std(again, axis=0, ddof=1)


def _normalised_accuracy(
    model: Model, spins: np.ndarray, masses: np.ndarray, shifts: np.ndarray | None = None
) -> np.ndarray:
    """It is 0 for a variable that never varies, and where the model does worse than guessing."""
    local_fields = _LocalFields(model)
    mistakes = np.zeros(model.n_spins)
    ups = np.zeros(model.n_spins)
    downs = np.zeros(model.n_spins)
    for start in range(0, len(spins), local_fields.rows_at_once):
        rows = slice(start, start + local_fields.rows_at_once)
        fields = local_fields.of(spins[rows])
        if shifts is not None:
            fields += shifts[rows]
        mistakes += masses[rows] @ ((fields > 0) != (spins[rows] > 0))
        ups += masses[rows] @ (spins[rows] > 0)
        downs += masses[rows] @ (spins[rows] < 0)
    by_guessing = np.minimum(ups, downs)
    remaining = np.divide(mistakes, by_guessing, out=np.ones(model.n_spins), where=by_guessing > 0)
    return np.maximum(1 - remaining, 0)


class _LocalFields:
    """Half the log odds that each spin is +1, given the others."""

    def __init__(self, model: Model) -> None:
        n_spins = model.n_spins
        self._fields = model.h
        pairs = model.with_terms(model.orders == 2)
        upper = sparse.csr_array((pairs.values, pairs.members[:, :2].T), (n_spins, n_spins))
        is_dense = len(pairs.values) > _DENSE_SHARE * n_spins**2 / 2
        self._couplings = model.J if is_dense else upper + upper.T

        larger = model.with_terms(model.orders > 2)
        terms, places = np.nonzero(larger.members >= 0)
        self._larger_members = larger.members
        self._larger_values = sparse.csr_array(
            (larger.values[terms], (terms, larger.members[terms, places])),
            (len(larger.values), n_spins),
        )
        self.rows_at_once = max(1, _CELLS_AT_ONCE // (n_spins + larger.members.size))

    def of(self, spins: np.ndarray) -> np.ndarray:
        fields = spins.astype(float) @ self._couplings + self._fields
        if len(self._larger_members):
            padded = np.column_stack([spins, np.ones(len(spins), np.int8)])  # -1 picks the ones
            products = padded[:, self._larger_members].prod(axis=2)
            fields += spins * (products @ self._larger_values)  # a spin times itself is 1
        return fields
