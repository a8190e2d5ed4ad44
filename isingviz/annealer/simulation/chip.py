"""A simulated annealer, as a dimod sampler."""

import threading
from collections.abc import Hashable, Mapping
from copy import copy
from functools import cached_property
from typing import Any

import dimod
import numpy as np

from isingviz.annealer.device import DWAVE_READ_LIMIT, input_limits
from isingviz.annealer.simulation.faults import Faults
from isingviz.annealer.simulation.gibbs import GibbsSampler
from isingviz.annealer.simulation.planted import PlantedFaults
from isingviz.annealer.wiring import Coupler, Wiring
from isingviz.base.errors import InputError, require_count
from isingviz.base.job import Job
from isingviz.base.seeds import Seed, generator
from isingviz.io.bqm import from_bqm, sampleset_of, spins_of
from isingviz.sampling.markov.chains import sweeps_to_mix

ENGINES = {"Gibbs sampler": "gibbs", "dwave-neal": "neal"}  # by the title that a menu shows
_DWAVE_RANGES = {
    "h_range": [-4.0, 4.0],
    "j_range": [-1.0, 1.0],
    "num_reads_range": [1, DWAVE_READ_LIMIT],
}
_RANGE_ROUNDING = 1e-9  # the share by which an input may exceed its range
_MAX_ANNEALING_SWEEPS = 1_000_000  # a limit on the time of a call
_ENGINE_SEEDS = 2**31  # as many as neal takes


class VirtualChip(dimod.ComposedSampler, dimod.Structured):
    """Made by `virtual_chip`. Qubits that a problem leaves out are switched off.

    The attributes hold the planted truth, for checking what a diagnosis finds.

    Attributes:
        faults: the sizes that were asked for.
        wiring: the qubits and couplers that work.
        betas, biases: as vectors of `wiring`.
    """

    def __init__(
        self,
        whole: Wiring,
        *,
        properties: Mapping[str, Any],
        engine: str,
        faults: Faults,
        seed: Seed,
    ) -> None:
        rng = generator(seed)
        self.faults = faults
        self.engine = engine
        self._properties = {**_DWAVE_RANGES, "topology": whole.topology, **properties}
        self._planted = PlantedFaults(whole, faults, rng)
        self.wiring = self._planted.wiring
        self.betas = self._planted.betas
        self._seed_of_days = int(rng.integers(2**63))
        self._begin_day(0)

    def on_day(self, day: int) -> "VirtualChip":
        """The same chip on another date. It was made on day 0."""
        chip = copy(self)
        chip._begin_day(require_count("day", day, least=0))
        return chip

    def _begin_day(self, day: int) -> None:
        self._rng = np.random.default_rng([self._seed_of_days, day])
        day_drift = self.faults.day_drift * self._rng.normal(size=self.wiring.size)
        self._todays_biases = self._planted.persistent_biases + day_drift

    @property
    def nodelist(self) -> list[Hashable]:
        return self.wiring.qubits

    @property
    def edgelist(self) -> list[Coupler]:
        return self.wiring.couplers

    @cached_property
    def children(self) -> list[dimod.Sampler]:
        if self.engine == "gibbs":
            return [GibbsSampler()]
        import neal  # only chips with this engine need it

        return [neal.SimulatedAnnealingSampler()]

    @property
    def properties(self) -> dict[str, Any]:
        return self._properties

    @property
    def parameters(self) -> dict[str, list[str]]:
        names = ["num_reads", "auto_scale", "seed", "cancel"]
        if self.engine == "neal":
            names.append("annealing_time")
        return {name: [] for name in names}

    @property
    def biases(self) -> np.ndarray:
        """Today's, with the pull of the idle qubits."""
        return self.effective(np.zeros(self.wiring.size)) / self.betas

    def effective(self, vector: np.ndarray) -> np.ndarray:
        """The true effective Hamiltonian on the working graph, without the drift of a call."""
        return self._planted.effective(vector, self._todays_biases)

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
        """Reads of a problem, as the chip's faults distort it.

        Args:
            bqm: a problem on the working graph.
            num_reads: at most the chip's limit for one call.
            auto_scale: whether to scale the problem until it just fills the chip's ranges.
            annealing_time: on neal, the number of sweeps along `schedule`. Without it the reads
                are at equilibrium.
            seed: of this call. By default it follows from the chip's, and from the calls so far.
            cancel: once set, the call raises `Cancelled`.
        """
        read_limit = self.properties["num_reads_range"][1]
        num_reads = require_count("num_reads", num_reads, most=read_limit)
        if annealing_time is not None and self.engine != "neal":
            raise InputError(
                'Only a chip with engine="neal" anneals, and so takes an annealing_time.'
            )
        rng = self._rng if seed is None else generator(seed)
        vector = self._programmed(bqm, auto_scale)
        active = self.wiring.positions(bqm.variables)
        if not len(active):
            return sampleset_of(bqm, np.empty((num_reads, 0), np.int8))

        biases = self._todays_biases + self.faults.drift * rng.normal(size=self.wiring.size)
        problem = self._planted.sampled_problem(vector, biases, active)
        job = Job(cancel=cancel)
        call: dict[str, Any] = {"num_reads": num_reads, "seed": int(rng.integers(_ENGINE_SEEDS))}
        if self.engine == "gibbs":
            call["cancel"] = cancel
        else:
            call |= _neal_parameters(problem, annealing_time, rng, job)
        reads = self.child.sample(problem, **call)
        job.check()  # neal returns what it has when it is interrupted
        return sampleset_of(bqm, spins_of(reads, range(len(active))), info={"simulated": True})

    def _programmed(self, bqm: dimod.BQM, auto_scale: bool) -> np.ndarray:
        """The problem as the input that the chip is given."""
        vector = self.wiring.vector(bqm)
        low, high = input_limits(self, self.wiring)
        share_of_range = np.abs(vector / np.where(vector < 0, low, high)).max()
        if auto_scale and share_of_range:
            return vector / share_of_range
        if share_of_range > 1 + _RANGE_ROUNDING:
            raise InputError("The problem lies outside the chip's h_range or j_range.")
        return vector


def schedule(progress: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A schematic annealing schedule, from the share of the anneal that is done.

    It gives the transverse field A and the problem's strength B, each at most 1. Being classical,
    neal follows B alone.
    """
    return (1 - progress) ** 3, progress**2


def _neal_parameters(
    problem: dimod.BQM, annealing_time: int | None, rng: np.random.Generator, job: Job
) -> dict[str, Any]:
    if annealing_time is None:
        betas = np.ones(sweeps_to_mix(from_bqm(problem), rng, job))
    else:
        n_sweeps = require_count("annealing_time", annealing_time, most=_MAX_ANNEALING_SWEEPS)
        _, betas = schedule(np.linspace(0, 1, n_sweeps + 1)[1:])
    return {
        "beta_schedule_type": "custom",
        "beta_schedule": betas,
        # With its default rule and order, neal is no thermal sampler.
        "proposal_acceptance_criteria": "Gibbs",
        "randomize_order": True,
        "interrupt_function": None if job.cancel is None else job.cancel.is_set,
    }
