"""A calibration as versioned JSON: only its runs, from which all else is computed again."""

from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from isingviz.annealer.runs import Run
from isingviz.annealer.wiring import Wiring
from isingviz.io.files import FilePath
from isingviz.io.saved.documents import JsonObject, SavedFormat, as_label

_FORMAT = SavedFormat("calibration")


class SavedCalibration(NamedTuple):
    wiring: Wiring
    target: np.ndarray
    runs: list[Run]
    notes: list[str]


def write_calibration(calibration: SavedCalibration, path: FilePath) -> None:
    content = {
        "qubits": calibration.wiring.qubits,
        "couplers": calibration.wiring.couplers,
        "topology": calibration.wiring.topology,
        "target": calibration.target,
        "notes": calibration.notes,
        "runs": list(map(asdict, calibration.runs)),
    }
    _FORMAT.save(content, path)


def read_calibration(path: FilePath) -> SavedCalibration:
    with _FORMAT.opened(path) as saved:
        qubits = map(as_label, saved["qubits"])
        couplers = [(as_label(one), as_label(other)) for one, other in saved["couplers"]]
        wiring = Wiring(qubits, couplers, saved["topology"])
        if not saved["runs"]:
            raise ValueError("it has no runs")
        return SavedCalibration(
            wiring=wiring,
            target=_unpack_vector(saved["target"], wiring),
            runs=[_unpack_run(run, wiring) for run in saved["runs"]],
            notes=list(map(str, saved["notes"])),
        )


def _unpack_run(packed: JsonObject, wiring: Wiring) -> Run:
    return Run(
        input=_unpack_vector(packed["input"], wiring),
        estimate=_unpack_vector(packed["estimate"], wiring),
        weight=_unpack_vector(packed["weight"], wiring),
        n_reads=int(packed["n_reads"]),
        round=int(packed["round"]),
    )


def _unpack_vector(values: list[float], wiring: Wiring) -> np.ndarray:
    return np.asarray_chkfinite(values, float).reshape(wiring.size)
