"""Making a virtual chip from a topology or from a real working graph."""

import os
from typing import Any

from isingviz.annealer.simulation.chip import ENGINES, VirtualChip
from isingviz.annealer.simulation.faults import Faults
from isingviz.annealer.topologies import CHIP_FAMILIES, perfect_graph
from isingviz.annealer.wiring import Wiring
from isingviz.base.errors import InputError, require_count
from isingviz.base.seeds import Seed
from isingviz.base.wording import listing
from isingviz.io.annealer_files import read_working_graph
from isingviz.io.files import FilePath

_DEFAULT_SIZE = 4


def virtual_chip(
    topology: FilePath = "chimera",
    size: int | None = None,
    *,
    engine: str = "gibbs",
    faults: bool = True,
    seed: Seed = None,
    beta: float | None = None,
    beta_field: float | None = None,
    beta_spread: float | None = None,
    field_bias: float | None = None,
    coupler_bias: float | None = None,
    susceptibility: float | None = None,
    dead: float | None = None,
    idle: float | None = None,
    drift: float | None = None,
    day_drift: float | None = None,
) -> VirtualChip:
    """A structured dimod sampler with hidden faults. Those not given are as in `Faults`.

    Args:
        topology: "chimera", "pegasus" or "zephyr", or a JSON file with a real working graph.
        size: 4 by default; "chimera" and 12 make a C12. A file has its own.
        engine: what draws the reads: "gibbs" or "neal".
        faults: False to plant only those that are given. The fields then share the couplers' beta.
        seed: of the faults, and of the reads.
        beta, beta_field: the mean inverse temperature of the couplers and of the fields.
        beta_spread: how much those vary between qubits, as a share of the mean.
        field_bias, coupler_bias: the standard deviations of the biases, in programmed units.
        susceptibility: the chi by which each qubit adds chi J h to its neighbours' fields, and
            couples them by chi J J.
        dead: the share of qubits that do not work. For a file it is 0 by default.
        idle: the share that are never read, but pull on others. For a file it is 0 by default.
        drift, day_drift: the standard deviation of each bias between calls, and between days.
    """
    if engine not in ENGINES.values():
        raise InputError(f"engine must be gibbs or neal, not {engine!r}.")
    asked = {
        "beta": beta,
        "beta_field": beta_field,
        "beta_spread": beta_spread,
        "field_bias": field_bias,
        "coupler_bias": coupler_bias,
        "susceptibility": susceptibility,
        "dead": dead,
        "idle": idle,
        "drift": drift,
        "day_drift": day_drift,
    }
    sizes = {name: value for name, value in asked.items() if value is not None}
    if not faults:
        sizes = _faultless(sizes.get("beta", Faults.beta)) | sizes

    kind = str(topology).lower()
    properties: dict[str, Any] = {}
    if kind in CHIP_FAMILIES:
        whole = _perfect_wiring(kind, _DEFAULT_SIZE if size is None else size)
    elif os.path.isfile(topology):
        qubits, couplers, properties = read_working_graph(topology)
        whole = Wiring(qubits, couplers, properties.get("topology"))
        sizes = {"dead": 0.0, "idle": 0.0} | sizes  # a real graph has lost its qubits already
    else:
        raise InputError(
            f"{str(topology)!r} is no file, and the topologies are {listing(CHIP_FAMILIES)}."
        )
    planted = Faults(**sizes)
    return VirtualChip(whole, properties=properties, engine=engine, faults=planted, seed=seed)


def _faultless(beta: float) -> dict[str, float]:
    return dict.fromkeys(Faults.described(), 0.0) | {"beta": beta, "beta_field": beta}


def _perfect_wiring(kind: str, size: int) -> Wiring:
    family = CHIP_FAMILIES[kind]
    size = require_count("size", size, least=family.smallest)
    topology = {"type": kind, "shape": family.shape(size)}
    graph = perfect_graph(topology)
    return Wiring(graph.nodes, graph.edges, topology)
