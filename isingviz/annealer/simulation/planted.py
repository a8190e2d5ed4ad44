"""The faults of one virtual chip, as they were drawn, and the Hamiltonian that they make."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

import dimod
import numpy as np
from scipy import sparse

from isingviz.annealer.simulation.faults import Faults
from isingviz.annealer.wiring import Wiring
from isingviz.core.model import Model
from isingviz.core.terms import Term
from isingviz.exact.states import marginal
from isingviz.io.bqm import DIMOD_SIGN

_DEAD_QUBITS_PER_COUPLER = 5  # the ratio of their shares, as `Faults.dead` says
_IDLE_NEIGHBOURS = 4  # as `Faults.idle` says
_IDLE_STRENGTH = 0.04  # the typical field and coupling of an idle qubit, in programmed units
# Off-graph couplings that are typically below this are not simulated. It is the shot noise of ten
# million reads.
_NEGLIGIBLE_COUPLING = 3e-4
_SWITCHED_OFF = -1


class _IdleQubit(NamedTuple):
    """A qubit that is never programmed or read, with its effective field and couplings."""

    neighbours: np.ndarray  # positions among the working qubits
    field: float
    couplings: np.ndarray

    def pull(self) -> dict[Term, float]:
        """The terms among its neighbours that summing over its own state leaves."""
        if not len(self.neighbours):
            return {}
        # The idle qubit is spin 0 of a star.
        star: dict[Term, float] = {(0,): DIMOD_SIGN * self.field}
        for leaf, coupling in enumerate(self.couplings, start=1):
            star[0, leaf] = DIMOD_SIGN * coupling
        remaining = marginal(Model(star), hidden=[0])
        return {
            tuple(self.neighbours[list(term)]): DIMOD_SIGN * value
            for term, value in remaining.terms.items()
        }


class _Hamiltonian(NamedTuple):
    """The effective terms among the working qubits, without the pull of the idle ones."""

    on_graph: np.ndarray
    off_graph_pairs: np.ndarray
    off_graph_couplings: np.ndarray


class PlantedFaults:
    """What stays the same from day to day. A seed's chip depends on the order of the draws.

    Attributes:
        wiring: the part of the whole chip that works.
        betas, persistent_biases: as vectors of `wiring`.
    """

    def __init__(self, whole: Wiring, faults: Faults, rng: np.random.Generator) -> None:
        self._susceptibility = faults.susceptibility
        self._mean_beta = faults.beta

        qubit_lots, coupler_lots = whole.split(rng.random(whole.size))
        is_idle = qubit_lots > 1 - faults.idle
        qubit_works = (qubit_lots >= faults.dead) & ~is_idle
        coupler_works = coupler_lots >= faults.dead / _DEAD_QUBITS_PER_COUPLER
        self.wiring = _working_part(whole, qubit_works, coupler_works)

        self.betas = _draw_betas(self.wiring, faults, rng)
        bias_sizes = self.wiring.by_kind(faults.field_bias, faults.coupler_bias)
        self.persistent_biases = bias_sizes * rng.normal(size=self.wiring.size)
        self._idle_qubits = [
            self._draw_idle_qubit(neighbours, rng)
            for neighbours in _pulled_qubits(whole, is_idle, qubit_works)
        ]

    def _draw_idle_qubit(self, neighbours: list[Hashable], rng: np.random.Generator) -> _IdleQubit:
        values = self._mean_beta * _IDLE_STRENGTH * rng.normal(size=1 + len(neighbours))
        return _IdleQubit(self.wiring.positions(neighbours), field=values[0], couplings=values[1:])

    def effective(self, vector: np.ndarray, biases: np.ndarray) -> np.ndarray:
        """The terms on the working graph for an input, with the idle qubits summed over."""
        effective = self._hamiltonian(vector, biases).on_graph
        for idle in self._idle_qubits:
            for spins, value in idle.pull().items():
                if len(spins) == 1:
                    effective[spins[0]] += value
                elif len(spins) == 2:
                    entries = self.wiring.entries(np.array([spins]))
                    effective[entries[entries >= 0]] += value
        return effective

    def sampled_problem(
        self, vector: np.ndarray, biases: np.ndarray, active: np.ndarray
    ) -> dimod.BQM:
        """What the chip really samples, at beta = 1, when only the `active` positions are on.

        Its spins are numbered from 0: the active qubits in their order, and then the idle ones.
        """
        wiring = self.wiring
        hamiltonian = self._hamiltonian(vector, biases)
        fields, on_graph_couplings = wiring.split(hamiltonian.on_graph)
        spin_of = np.full(wiring.n_qubits, _SWITCHED_OFF)
        spin_of[active] = np.arange(len(active))

        pair_blocks = [spin_of[wiring.pairs], spin_of[hamiltonian.off_graph_pairs]]
        coupling_blocks = [on_graph_couplings, hamiltonian.off_graph_couplings]
        for spin, idle in enumerate(self._idle_qubits, start=len(active)):
            neighbours = spin_of[idle.neighbours]
            pair_blocks.append(np.column_stack([neighbours, np.full(len(neighbours), spin)]))
            coupling_blocks.append(idle.couplings)
        pairs = np.concatenate(pair_blocks)
        couplings = np.concatenate(coupling_blocks)

        is_on = (pairs != _SWITCHED_OFF).all(axis=1)
        linear = np.append(fields[active], [idle.field for idle in self._idle_qubits])
        quadratic = (*pairs[is_on].T, couplings[is_on])
        return dimod.BQM.from_numpy_vectors(linear, quadratic, offset=0.0, vartype="SPIN")

    def _hamiltonian(self, vector: np.ndarray, biases: np.ndarray) -> _Hamiltonian:
        """Beta times the input, the biases, and what the susceptibility chi passes on."""
        wiring = self.wiring
        fields, couplings = wiring.split(vector)
        J = wiring.matrix(couplings)
        chi_J = self._susceptibility * J
        induced = sparse.triu(chi_J @ J, 1).tocoo()
        induced_pairs = np.column_stack(induced.coords)
        entries = wiring.entries(induced_pairs)
        is_on_graph = entries >= 0

        felt = vector + biases
        felt[: wiring.n_qubits] += chi_J @ fields
        felt[entries[is_on_graph]] += induced.data[is_on_graph]
        on_graph = self.betas * felt

        strengths = self._mean_beta * induced.data
        if strengths @ strengths <= _NEGLIGIBLE_COUPLING**2 * len(strengths):
            return _Hamiltonian(on_graph, np.empty((0, 2), np.int64), np.empty(0))
        return _Hamiltonian(on_graph, induced_pairs[~is_on_graph], strengths[~is_on_graph])


def _working_part(whole: Wiring, qubit_works: np.ndarray, coupler_works: np.ndarray) -> Wiring:
    is_usable = coupler_works & qubit_works[whole.pairs].all(axis=1)
    qubits = [whole.qubits[position] for position in np.flatnonzero(qubit_works)]
    couplers = [whole.couplers[row] for row in np.flatnonzero(is_usable)]
    return Wiring(qubits, couplers, whole.topology)


def _draw_betas(wiring: Wiring, faults: Faults, rng: np.random.Generator) -> np.ndarray:
    """Each qubit has a log-normal gain for its field, and one that it gives to its couplers."""
    field_gains, coupler_gains = np.exp(faults.beta_spread * rng.normal(size=(2, wiring.n_qubits)))
    field_betas = _with_mean(field_gains, faults.beta_field)
    coupler_betas = _with_mean(coupler_gains[wiring.pairs].mean(axis=1), faults.beta)
    return np.concatenate([field_betas, coupler_betas])


def _with_mean(gains: np.ndarray, mean: float) -> np.ndarray:
    return gains * (mean / gains.mean()) if len(gains) else gains


def _pulled_qubits(
    whole: Wiring, is_idle: np.ndarray, qubit_works: np.ndarray
) -> Iterator[list[Hashable]]:
    """For each idle qubit, its working neighbours that are closest in the chip's numbering."""
    graph = whole.graph()
    for idle in np.flatnonzero(is_idle):
        working = np.array([other for other in graph[idle] if qubit_works[other]], np.int64)
        nearest = working[np.argsort(np.abs(working - idle), kind="stable")]
        yield [whole.qubits[position] for position in nearest[:_IDLE_NEIGHBOURS]]
