"""A simulated annealer with planted faults."""

import os
import threading
from collections.abc import Hashable
from copy import copy
from functools import cached_property
from typing import Any

import dimod
import numpy as np
import param
from scipy import sparse

from isingviz.annealer.simulation.gibbs import GibbsSampler
from isingviz.annealer.wiring import TOPOLOGIES, Pair, Wiring, limits, perfect_graph
from isingviz.base.errors import InputError, require_count
from isingviz.base.job import Job
from isingviz.base.options import Options
from isingviz.base.seeds import Seed, generator
from isingviz.base.wording import listing
from isingviz.core.model import Model
from isingviz.exact.states import marginal
from isingviz.io.annealer_files import read_working_graph
from isingviz.io.bqm import SIGN, from_bqm, sampleset_of, spins_of
from isingviz.sampling.markov.chains import sweeps_to_mix

ENGINES = {"Gibbs sampler": "gibbs", "dwave-neal": "neal"}
_IDLE_COUPLERS, _IDLE_STRENGTH = 4, 0.04
_NEGLIGIBLE = 3e-4  # off-graph couplings typically below this, which ten million reads would not show, are left out
_PROPERTIES = {"h_range": [-4.0, 4.0], "j_range": [-1.0, 1.0], "num_reads_range": [1, 10_000]}


def _size(default: float, most: float, label: str, doc: str) -> param.Number:
    return param.Number(
        default, bounds=(0, 0.2), softbounds=(0, most), step=most / 20, label=label, doc=doc
    )


class Faults(Options):
    """Sizes are standard deviations in programmed units, unless they say otherwise."""

    beta = param.Number(
        7.0,
        bounds=(0.01, 100),
        softbounds=(1, 12),
        step=0.5,
        label="β of the couplers",
        doc="Its mean over the chip.",
    )
    beta_field = param.Number(
        6.0,
        bounds=(0.01, 100),
        softbounds=(1, 12),
        step=0.5,
        label="β of the fields",
        doc="Its mean over the chip.",
    )
    beta_spread = _size(
        0.03, 0.1, "Spread of β", "How much β varies from qubit to qubit, as a share of its mean."
    )
    field_bias = _size(
        0.018, 0.04, "Field bias", "The typical offset that each qubit adds to its field."
    )
    coupler_bias = _size(
        0.012, 0.04, "Coupler bias", "The typical offset that each coupler adds to its coupling."
    )
    susceptibility = param.Number(
        -0.025,
        bounds=(-1, 1),
        softbounds=(-0.1, 0),
        step=0.005,
        label="Susceptibility χ",
        doc="Each qubit passes on χ J h to its neighbours' fields, and couples them to each other by χ J J.",
    )
    dead = _size(
        0.01,
        0.1,
        "Dead share",
        "The share of qubits, and a fifth of it of couplers, that do not work.",
    )
    idle = _size(
        0.002,
        0.02,
        "Idle share",
        "The share of qubits that are never read, but still pull on four others.",
    )
    drift = _size(
        0.001, 0.01, "Drift between calls", "How much each bias changes from call to call."
    )
    day_drift = _size(
        0.005, 0.02, "Drift between days", "The part of each bias that is new every day."
    )


class VirtualChip(dimod.ComposedSampler, dimod.Structured):
    """Made by `virtual_chip`. Qubits that a problem leaves out are switched off.

    The planted truth, for checking what a diagnosis finds: `faults`, and as vectors of `wiring`, `betas` and
    `biases`.
    """

    def __init__(
        self,
        whole: Wiring,
        properties: dict[str, Any],
        engine: str,
        faults: Faults,
        dead: float,
        seed: Seed,
    ) -> None:
        rng = generator(seed)
        self.faults, self.engine = faults, engine
        self._properties = {**_PROPERTIES, "topology": whole.topology, **properties}
        graph, lots = whole.graph(), rng.random(whole.size)
        idle = np.flatnonzero(lots[: whole.n_qubits] > 1 - faults.idle)
        gone = {
            whole.qubits[qubit] for qubit in [*np.flatnonzero(lots[: whole.n_qubits] < dead), *idle]
        }
        working = (
            pair
            for pair, lot in zip(whole.couplers, lots[whole.n_qubits :], strict=True)
            if lot >= dead / 5
        )
        self.wiring = wiring = Wiring(
            (qubit for qubit in whole.qubits if qubit not in gone),
            (pair for pair in working if gone.isdisjoint(pair)),
            whole.topology,
        )
        gains = np.exp(faults.beta_spread * rng.normal(size=(2, wiring.n_qubits)))
        self.betas = np.concatenate([gains[0], gains[1][wiring.pairs].mean(axis=1)])
        self._persistent = rng.normal(size=wiring.size)
        for part, beta, bias in zip(
            wiring.kinds.values(),
            (faults.beta_field, faults.beta),
            (faults.field_bias, faults.coupler_bias),
            strict=True,
        ):
            self.betas[part] *= beta * len(self.betas[part]) / (self.betas[part].sum() or 1)
            self._persistent[part] *= bias

        # For each idle qubit: the positions of those it pulls on, then its own field and its couplings to them.
        self._idle: list[tuple[np.ndarray, np.ndarray]] = []
        for qubit in idle:
            nearest = [
                whole.qubits[other]
                for other in sorted(graph[qubit], key=lambda other: abs(other - qubit))
            ]
            pulled = wiring.positions(
                [other for other in nearest if other not in gone][:_IDLE_COUPLERS]
            )
            self._idle.append(
                (pulled, faults.beta * _IDLE_STRENGTH * rng.normal(size=1 + len(pulled)))
            )
        self._days_seed = int(rng.integers(2**63))
        self._begin_day(0)

    def on_day(self, day: int) -> "VirtualChip":
        """The same chip on another date."""
        chip = copy(self)
        chip._begin_day(require_count("day", day, least=0))
        return chip

    def _begin_day(self, day: int) -> None:
        self._rng = np.random.default_rng([self._days_seed, day])
        self._offsets = self._persistent + self.faults.day_drift * self._rng.normal(
            size=self.wiring.size
        )

    @property
    def nodelist(self) -> list[Hashable]:
        return self.wiring.qubits

    @property
    def edgelist(self) -> list[Pair]:
        return self.wiring.couplers

    @cached_property
    def children(self) -> list[dimod.Sampler]:
        if self.engine == "gibbs":
            return [GibbsSampler()]
        import neal

        return [neal.SimulatedAnnealingSampler()]

    @property
    def properties(self) -> dict[str, Any]:
        return self._properties

    @property
    def parameters(self) -> dict[str, list[str]]:
        names = [
            "num_reads",
            "auto_scale",
            "seed",
            "cancel",
            *["annealing_time"] * (self.engine == "neal"),
        ]
        return {name: [] for name in names}

    @property
    def biases(self) -> np.ndarray:
        """Today's, with the pull of the idle qubits."""
        return self.effective(np.zeros(self.wiring.size)) / self.betas

    def effective(self, vector: np.ndarray) -> np.ndarray:
        """The true effective Hamiltonian on the working graph for this input, without the drift of a call."""
        result = self._respond(vector, 0.0)[0]
        for pulled, values in self._idle:
            if len(pulled):
                star = Model(
                    {(0,): SIGN * values[0]}
                    | {(0, k): SIGN * values[k] for k in range(1, len(values))}
                )
                for term, value in marginal(star, [0]).terms.items():
                    spins = pulled[list(term)]
                    entry = spins[0] if len(term) == 1 else self.wiring.entries(spins[None, :2])[0]
                    result[entry] += SIGN * value * (len(term) <= 2 and entry >= 0)
        return result

    def _respond(
        self, vector: np.ndarray, drift: np.ndarray | float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The terms on the working graph, then the pairs off it and their couplings."""
        wiring, chi = self.wiring, self.faults.susceptibility
        fields, couplings = np.split(vector, [wiring.n_qubits])
        matrix = wiring.matrix(couplings)
        passed_on = sparse.triu(chi * matrix @ matrix, 1).tocoo()
        pairs = np.column_stack(passed_on.coords)
        entries = wiring.entries(pairs)
        total = vector + self._offsets + drift
        total[: wiring.n_qubits] += chi * matrix @ fields
        total[entries[entries >= 0]] += passed_on.data[entries >= 0]
        strengths = self.faults.beta * passed_on.data
        simulated = (entries < 0) & (strengths @ strengths > _NEGLIGIBLE**2 * len(strengths))
        return self.betas * total, pairs[simulated], strengths[simulated]

    def sample(
        self,
        bqm: dimod.BQM,
        *,
        num_reads: int = 1,
        auto_scale: bool = False,
        annealing_time: int | None = None,
        seed: Seed = None,
        cancel: threading.Event | None = None,
    ) -> dimod.SampleSet:
        """Reads at equilibrium, or on neal with an `annealing_time`, after that many sweeps along `schedule`."""
        num_reads = require_count(
            "num_reads", num_reads, most=self.properties["num_reads_range"][1]
        )
        if annealing_time is not None and self.engine != "neal":
            raise InputError(
                'Only a chip with engine="neal" anneals, and so takes an annealing_time.'
            )
        wiring, rng = self.wiring, self._rng if seed is None else generator(seed)
        vector, active = wiring.vector(bqm), wiring.positions(bqm.variables)
        reach = np.abs(vector / np.where(vector < 0, *limits(self, wiring))).max()
        if reach > 1 + 1e-9 and not auto_scale:
            raise InputError("The problem lies outside the chip's h_range or j_range.")
        if not len(active):
            return sampleset_of(bqm, np.empty((num_reads, 0), np.int8))
        drift = self.faults.drift * rng.normal(size=wiring.size)
        values, spurious, strengths = self._respond(
            vector / reach if auto_scale and reach else vector, drift
        )

        # The engine's spins are the problem's in its order, then the idle ones.
        number = np.full(wiring.n_qubits, -1)
        number[active] = np.arange(len(active))
        fields, ends, couplings = [values[active]], [number[wiring.pairs], number[spurious]], []
        for extra, (pulled, stuck) in enumerate(self._idle, len(active)):
            fields.append(stuck[:1])
            ends.append(np.column_stack([number[pulled], np.full(len(pulled), extra)]))
            couplings.append(stuck[1:])
        pairs, coupling = (
            np.concatenate(ends),
            np.concatenate([values[wiring.n_qubits :], strengths, *couplings]),
        )
        on = (pairs >= 0).all(axis=1)
        hidden = dimod.BQM.from_numpy_vectors(
            np.concatenate(fields), (*pairs[on].T, coupling[on]), 0.0, "SPIN"
        )
        reads = self._run(hidden, num_reads, annealing_time, rng, cancel)
        return sampleset_of(bqm, spins_of(reads, range(len(active))), simulated=True)

    def _run(
        self,
        bqm: dimod.BQM,
        num_reads: int,
        time: int | None,
        rng: np.random.Generator,
        cancel: threading.Event | None,
    ) -> dimod.SampleSet:
        seed, job = int(rng.integers(2**31)), Job(cancel=cancel)
        if self.engine == "gibbs":
            return self.child.sample(bqm, num_reads=num_reads, seed=seed, cancel=cancel)
        if time is None:
            betas = np.ones(sweeps_to_mix(from_bqm(bqm), rng, job))
        else:
            betas = schedule(
                np.linspace(0, 1, require_count("annealing_time", time, most=10**6) + 1)[1:]
            )[1]
        # With its default rule and order, neal is no thermal sampler.
        reads = self.child.sample(
            bqm,
            num_reads=num_reads,
            beta_schedule_type="custom",
            beta_schedule=betas,
            proposal_acceptance_criteria="Gibbs",
            randomize_order=True,
            seed=seed,
            interrupt_function=cancel and cancel.is_set,
        )
        job.check()
        return reads


def schedule(progress: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Schematic A and B, each at most 1, from the share of the anneal that is done. neal follows B alone."""
    return (1 - progress) ** 3, progress**2


def virtual_chip(
    topology: str | os.PathLike[str] = "chimera",
    size: int | None = None,
    *,
    engine: str = "gibbs",
    faults: bool = True,
    seed: Seed = None,
    **sizes: float,
) -> VirtualChip:
    """A structured dimod sampler with hidden faults.

    Args:
        topology: "chimera", "pegasus" or "zephyr", or a JSON file with a real working graph.
        size: 4 by default; "chimera" and 12 make a C12.
        engine: "gibbs" or "neal".
        faults: False for none but those in `sizes`.
        sizes: any of `Faults`.
    """
    if engine not in ENGINES.values():
        raise InputError(f"engine must be gibbs or neal, not {engine!r}.")
    none = dict.fromkeys(Faults.described(), 0.0) | dict.fromkeys(
        ["beta", "beta_field"], sizes.get("beta", Faults.beta)
    )
    planted = Faults(**(sizes if faults else none | sizes))
    if (kind := str(topology).lower()) in TOPOLOGIES:
        size = (
            4 if size is None else require_count("size", size, least=2 if kind == "pegasus" else 1)
        )
        shape = {"chimera": [size, size, 4], "pegasus": [size], "zephyr": [size, 4]}[kind]
        graph = perfect_graph(kind, shape)
        assert graph is not None
        whole = Wiring(graph.nodes, graph.edges, {"type": kind, "shape": shape})
        return VirtualChip(whole, {}, engine, planted, planted.dead, seed)
    if not os.path.isfile(topology):
        raise InputError(
            f"{str(topology)!r} is no file, and the topologies are {listing(TOPOLOGIES)}."
        )
    qubits, couplers, properties = read_working_graph(topology)
    # A real graph has its dead qubits already.
    planted.idle = sizes.get("idle", 0.0)
    whole = Wiring(qubits, couplers, properties.get("topology"))
    return VirtualChip(whole, properties, engine, planted, sizes.get("dead", 0.0), seed)
