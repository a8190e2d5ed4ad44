"""The means and pair correlations of samples or of a model, and how they answer to `theta`.

Moments are a matrix shaped as `theta`: the mean of each centred spin on the diagonal, and the mean
of each product of two off it.
"""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from scipy import special

from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.exact.states import log_weights, transform
from isingviz.inference.engines.dense.quadratic import of_pairs, off_diagonal, symmetric

_BLOCK_ROWS = 2**14  # whose sums are exact in float32, unless the rows are counted
_RARE_EVENT = 4  # the centred product of two rare spins, when both have their rarer value
_FISHER_ROWS = 4096  # enough for the few collective directions, which is all that they are for


class Moments(ABC):
    """Of one law over the spins.

    Attributes:
        centres: the values about which the spins are centred.
        raw: the moments of the spins as they are.
        centred: the moments of the centred spins.
        n_draws: how many samples they were estimated from; infinite if they are exact.
    """

    def __init__(self, raw: np.ndarray, centres: np.ndarray, n_draws: float) -> None:
        self.centres = centres
        self.raw = raw
        self.n_draws = n_draws
        constant = off_diagonal(np.outer(centres, centres)) - np.diag(centres)
        self.centred = self._shifted(raw) + constant

    def times_fisher(self, direction: np.ndarray) -> np.ndarray:
        """The covariance of each centred term with the energy that `direction` adds."""
        couplings = off_diagonal(direction)
        fields = direction.diagonal() - couplings @ self.centres
        return self._shifted(self._raw_covariances(couplings, fields))

    @abstractmethod
    def _raw_covariances(self, couplings: np.ndarray, fields: np.ndarray) -> np.ndarray:
        """Of each term of the spins as they are, with the energy of these parameters."""

    def _shifted(self, raw: np.ndarray) -> np.ndarray:
        """The linear part of centring: s_i s_j loses m_j s_i + m_i s_j."""
        cross = np.outer(raw.diagonal(), self.centres)
        return raw - off_diagonal(cross + cross.T)

    def covariance(self) -> np.ndarray:
        """Of the spins."""
        means = self.raw.diagonal()
        return off_diagonal(self.raw) + np.eye(len(means)) - np.outer(means, means)

    def correlations(self) -> np.ndarray:
        """Pearson's, and 0 for a spin that never varies."""
        covariance = self.covariance()
        spread = np.sqrt(np.maximum(covariance.diagonal(), 1e-12))
        return covariance / np.outer(spread, spread)

    def variances_beside(self, other: "Moments", n_samples: float) -> np.ndarray:
        """Of each centred term, for comparing two laws on `n_samples`.

        A rare event's variance shows only in the law that has it. One more event is allowed for, in
        case neither has any.
        """
        return np.maximum(self._variances(), other._variances()) + _RARE_EVENT**2 / n_samples

    def _variances(self) -> np.ndarray:
        """Of each centred term. The square of a centred spin is linear in that spin."""
        means = self.raw.diagonal()
        constant = 1 + self.centres**2
        slope = -2 * self.centres
        squares = constant + slope * means
        mean_squares = np.outer(squares, squares) + np.outer(slope, slope) * self.covariance()
        np.fill_diagonal(mean_squares, squares)
        return np.maximum(mean_squares - self.centred**2, 0)


class RowMoments(Moments):
    """Of samples without gaps."""

    def __init__(self, samples: Samples, centres: np.ndarray, rng: np.random.Generator) -> None:
        super().__init__(_raw_moments(samples), centres, samples.n_samples)
        rows = np.arange(len(samples.rows))
        weights = samples.rows.masses / samples.n_samples
        if len(rows) > _FISHER_ROWS:
            # Rare rows far from the centre, such as bursts, make up most of the Fisher matrix along
            # a collective direction. So they are chosen more often, and then weigh less.
            distances = squared_distances(samples.spins, centres)
            chances = weights * (distances.mean() ** 2 + distances**2)
            chances /= chances.sum()
            rows = rng.choice(rows, _FISHER_ROWS, p=chances)
            weights = weights[rows] / chances[rows]
            weights /= weights.sum()
        self._spins = samples.spins[rows].astype(np.float32)
        self._weights = weights.astype(np.float32)

    def _raw_covariances(self, couplings: np.ndarray, fields: np.ndarray) -> np.ndarray:
        spins = self._spins
        half_fields = spins @ (couplings / 2).astype(np.float32) + fields.astype(np.float32)
        energies = np.einsum("ri,ri->r", half_fields, spins)
        weights = self._weights * (energies - self._weights @ energies)
        products = ((spins.T * weights) @ spins).astype(float)
        products = (products + products.T) / 2
        np.fill_diagonal(products, weights @ spins)
        return products


class ExactMoments(Moments):
    """Of a small model that has its fields first and then every pair, by listing its states."""

    def __init__(self, model: Model, centres: np.ndarray) -> None:
        n_spins = model.n_spins
        # The product of two terms is the term of the spins that only one of them holds.
        mean_by_mask = transform(special.softmax(log_weights(model)))
        masks = np.where(model.members < 0, 0, 1 << np.maximum(model.members, 0)).sum(axis=1)
        means = mean_by_mask[masks]
        self._fisher = mean_by_mask[masks[:, None] ^ masks] - np.outer(means, means)
        super().__init__(symmetric(means[:n_spins], means[n_spins:]), centres, np.inf)

    def _raw_covariances(self, couplings: np.ndarray, fields: np.ndarray) -> np.ndarray:
        covariances = self._fisher @ np.append(fields, of_pairs(couplings))
        return symmetric(covariances[: len(fields)], covariances[len(fields) :])


def squared_distances(spins: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Of each row from the centres."""
    return np.sum(1 + centres**2) - 2 * np.einsum("ri,i->r", spins, centres)


def _raw_moments(samples: Samples) -> np.ndarray:
    is_weighted = samples.rows.is_counted or samples.rows.weights is not None
    dtype: Any = np.float64 if is_weighted else np.float32
    sums = np.zeros((samples.n_spins, samples.n_spins))
    for start in range(0, len(samples.rows), _BLOCK_ROWS):
        spins = samples.spins[start : start + _BLOCK_ROWS].astype(dtype)
        counts = samples.rows.masses[start : start + _BLOCK_ROWS].astype(dtype)
        weighted = spins * counts[:, None] if is_weighted else spins
        products = weighted.T @ spins
        np.fill_diagonal(products, counts @ spins)
        sums += products
    return sums / samples.n_samples
