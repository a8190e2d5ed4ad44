"""For the Annealer page: a calibration, simulated round by round or read from real runs."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import param

from isingviz.annealer import Calibration, Faults, VirtualChip, calibration_steps, virtual_chip
from isingviz.annealer.simulation.chip import ENGINES
from isingviz.annealer.wiring import Wiring
from isingviz.base.options import Options
from isingviz.io.annealer_files import is_reads, pair_runs
from isingviz.io.saved.documents import read_json
from isingviz.views.framework.request import Request, Worker
from isingviz.views.pages.computing.shared import seed_option

MOST_ROUNDS_SHOWN = 10
LARGEST_SIZE = {"chimera": 16, "pegasus": 8, "zephyr": 5}  # each has up to about 2,000 qubits
_GLASS_COUPLING = 0.3  # beta times J, on a chip with `_GLASS_COUPLERS_PER_QUBIT`
_GLASS_COUPLERS_PER_QUBIT = 3  # as in Chimera
_SLOW_WIRING = 5000  # qubits and couplers, above which the bare chip is drawn before any round


class ChipSettings(Options):
    topology = param.Selector(
        objects={kind.title(): kind for kind in LARGEST_SIZE}, doc="How the qubits are wired."
    )
    size = param.Integer(
        6,
        bounds=(2, 16),
        softbounds=(2, 16),
        doc="Unit cells along one side; 16 is a D-Wave 2000Q.",
    )
    engine = param.Selector(
        objects=ENGINES, doc="What draws the reads. dwave-neal is a hundred times slower."
    )
    seed = seed_option("The same seed plants the same faults.")


class CalibrationSettings(Options):
    target = param.Selector(
        objects={"H = 0": "zero", "A spin glass": "glass"}, doc="The problem to get right."
    )
    reads = param.Integer(
        20_000,
        bounds=(400, 200_000),
        softbounds=(500, 500_000),
        label="Reads in a round",
        doc="More lower the noise.",
    )
    rounds = param.Integer(
        4,
        bounds=(1, MOST_ROUNDS_SHOWN),
        softbounds=(1, MOST_ROUNDS_SHOWN),
        doc="Each corrects by all that the earlier ones saw.",
    )


@dataclass(frozen=True)
class AnnealerInputs:
    """A calibration that was `given`, or else any `uploads`: runs, or one working graph."""

    given: Calibration | None
    uploads: tuple[Path, ...]


@dataclass(frozen=True)
class RoundsSoFar:
    """What the page draws.

    Attributes:
        calibration: None before the first round has ended.
        chip: the simulated one, or None for real runs.
        true_residuals: of a simulated chip, for each round, how far each term is from the target.
    """

    wiring: Wiring
    calibration: Calibration | None = None
    chip: VirtualChip | None = None
    true_residuals: np.ndarray | None = None


def compute(request: Request[AnnealerInputs], worker: Worker) -> Iterator[RoundsSoFar]:
    calibration = _real_calibration(request.inputs)
    if calibration is None:
        yield from _simulate(request, worker)
    else:
        yield RoundsSoFar(calibration.wiring, calibration)


def _real_calibration(inputs: AnnealerInputs) -> Calibration | None:
    if inputs.given is not None:
        return inputs.given
    paths = list(inputs.uploads)
    if not paths:
        return None
    is_working_graph = len(paths) == 1 and not is_reads(read_json(paths[0]))
    return None if is_working_graph else Calibration.from_files(pair_runs(paths))


def _simulate(request: Request[AnnealerInputs], worker: Worker) -> Iterator[RoundsSoFar]:
    settings = request.settings
    chip = _chip(request)
    wiring = chip.wiring
    _ = wiring.drawing  # cached on first use, which must not be on the event loop
    if wiring.size > _SLOW_WIRING or settings["engine"] == "neal":
        yield RoundsSoFar(wiring, chip=chip)

    target = _target(request, wiring)
    steps = calibration_steps(
        chip,
        wiring.problem(target),
        reads=settings["reads"],
        rounds=settings["rounds"],
        progress=worker.progress,
        cancel=worker.cancel,
    )
    for calibration in steps:
        sampled = np.array([chip.effective(vector) for vector in _mean_inputs(calibration)])
        yield RoundsSoFar(wiring, calibration, chip, sampled - settings["beta"] * target)


def _chip(request: Request[AnnealerInputs]) -> VirtualChip:
    settings = request.settings
    faults = request.values_of(Faults)
    if request.inputs.uploads:
        topology = request.inputs.uploads[0]
        # A working graph says for itself which qubits can be used.
        del faults["dead"]
        del faults["idle"]
    else:
        topology = settings["topology"]
    return virtual_chip(
        topology, settings["size"], engine=settings["engine"], seed=settings["seed"], **faults
    )


def _target(request: Request[AnnealerInputs], wiring: Wiring) -> np.ndarray:
    """The value to program for each qubit, and then for each coupler."""
    settings = request.settings
    target = np.zeros(wiring.size)
    if settings["target"] == "glass":
        n_couplers = len(wiring.pairs)
        signs = np.random.default_rng(settings["seed"]).choice([-1, 1], n_couplers)
        # With more couplers to a qubit each is weaker, so that every topology is equally cold.
        dilution = np.sqrt(_GLASS_COUPLERS_PER_QUBIT * wiring.n_qubits / n_couplers)
        target[wiring.n_qubits :] = signs * _GLASS_COUPLING / settings["beta"] * dilution
    return target


def _mean_inputs(calibration: Calibration) -> np.ndarray:
    """For each round, the mean of what its runs programmed."""
    inputs = pd.DataFrame([run.input for run in calibration.runs])
    rounds = np.array([run.round for run in calibration.runs])
    return inputs.groupby(rounds).mean().to_numpy()
