"""For the Diagnosis page: five experiments on a simulated chip, the quickest first."""

from collections.abc import Iterator
from typing import Any

from isingviz import annealer
from isingviz.views.framework.request import Request, Worker
from isingviz.views.pages.computing.shared import seed_option

_CHIP = ("chimera", 4)  # 128 qubits
_N_EXPERIMENTS = 5
# Reads for each experiment. Those of freeze-out are simulated anneals, which are far slower.
_DAY_READS = 40_000
_FREEZE_OUT_READS = 2000
_SPURIOUS_READS = 200_000


class PlantedFaultSettings(annealer.Faults):
    seed = seed_option("The same seed plants the same faults.")


def compute(request: Request[None], worker: Worker) -> Iterator[dict[str, Any]]:
    """Yield the results so far, by name, as each experiment ends."""
    results: dict[str, Any] = {}
    for name, result in _experiments(request, worker):
        results = results | {name: result}  # a new one, since the page keeps those that it drew
        worker.progress(len(results) / _N_EXPERIMENTS)
        yield results


def _experiments(request: Request[None], worker: Worker) -> Iterator[tuple[str, Any]]:
    faults = request.values_of(PlantedFaultSettings)
    cancel = worker.cancel
    chip = annealer.virtual_chip(*_CHIP, **faults)
    yield "ring", annealer.ring_experiment(chip, cancel=cancel)
    if not worker.wait_until_settled(request):
        return

    tests = {}
    for name, has_fields in (("without fields", False), ("with fields", True)):
        board = annealer.checkerboard(chip, fields=has_fields)
        tests[name] = annealer.fluctuation_test(chip, board, cancel=cancel)
    yield "fluctuations", tests

    days = [
        annealer.calibrate(chip.on_day(day), reads=_DAY_READS, rounds=1, cancel=cancel)
        for day in (0, 1)
    ]
    yield "days", days

    annealing_chip = annealer.virtual_chip(*_CHIP, engine="neal", **faults)
    yield "freeze_out", annealer.freeze_out(annealing_chip, reads=_FREEZE_OUT_READS, cancel=cancel)
    yield "spurious", annealer.spurious_terms(chip, reads=_SPURIOUS_READS, cancel=cancel)
