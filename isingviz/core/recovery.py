"""How well an estimated network recovers a known one."""

from dataclasses import dataclass, replace

import numpy as np

from isingviz.base.errors import InputError
from isingviz.core.network import Network
from isingviz.core.subsets import values_at
from isingviz.core.terms import stacked


@dataclass(frozen=True)
class Recovery:
    """Every coupling that is true or has an estimate other than 0.

    Attributes:
        network: those couplings. Strengths are the estimates before any threshold, and the
            couplings that pass it are established.
        true: the true strength of each, or None if the truth is unknown.
    """

    network: Network
    true: np.ndarray | None

    @property
    def estimates(self) -> np.ndarray:
        return self.network.strength

    @property
    def kept(self) -> np.ndarray:
        return self.network.established

    @property
    def is_true(self) -> np.ndarray:
        """Without a truth, the kept couplings are taken at their word."""
        return self.kept if self.true is None else self.true != 0

    @property
    def found(self) -> np.ndarray:
        return self.kept & self.is_true

    @property
    def missed(self) -> np.ndarray:
        return ~self.kept & self.is_true

    @property
    def false(self) -> np.ndarray:
        return self.kept & ~self.is_true

    @property
    def gap(self) -> tuple[float, float] | None:
        """The strongest false estimate and the weakest true one, if a threshold fits between."""
        if not self.is_true.any():
            return None
        sizes = np.abs(self.estimates)
        strongest_false = float(sizes[~self.is_true].max(initial=0))
        weakest_true = float(sizes[self.is_true].min())
        return (strongest_false, weakest_true) if strongest_false < weakest_true else None

    def pairs(self) -> "Recovery":
        """Only the couplings of two variables."""
        return self if self.network.order == 2 else self._take(self.network.orders == 2)

    def larger(self) -> "Recovery":
        """Only the couplings of three variables or more."""
        return self._take(self.network.orders > 2)

    def _take(self, marked: np.ndarray) -> "Recovery":
        true = None if self.true is None else self.true[marked]
        return Recovery(self.network.take(marked), true)


def recovery(estimate: Network, truth: Network | None = None, threshold: float = 0.0) -> Recovery:
    """Compare the couplings of `estimate` that are larger than `threshold` with the true ones."""
    estimate = estimate.take(estimate.strength != 0)
    passes = np.abs(estimate.strength) > threshold
    estimate = replace(estimate, established=estimate.established & passes)
    if truth is None:
        return Recovery(estimate, None)
    if len(truth.variables) != len(estimate.variables):
        raise InputError(
            f"The truth has {len(truth.variables)} spins and the estimates have "
            f"{len(estimate.variables)}."
        )
    truth = truth.take(truth.strength != 0)
    places = truth.find(estimate.members)
    absent = truth.take(np.setdiff1d(np.arange(len(truth.members)), places[places >= 0]))
    true = np.concatenate([values_at(truth.strength, places), absent.strength])
    return Recovery(_with_zeros(estimate, absent), true)


def _with_zeros(estimate: Network, absent: Network) -> Network:
    """The estimate, with a strength of 0 for each of the `absent` couplings."""
    zeros = np.zeros(len(absent.members))
    return replace(
        estimate,
        members=stacked(estimate.members, absent.members),
        strength=np.append(estimate.strength, zeros),
        signed=np.append(estimate.signed, absent.signed),
        stderr=None if estimate.stderr is None else np.append(estimate.stderr, zeros),
        established=np.append(estimate.established, zeros.astype(bool)),
        reliable=np.append(estimate.reliable, absent.reliable),
        smallest_cells=None,
    )
