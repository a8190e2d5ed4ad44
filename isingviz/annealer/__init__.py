"""Virtual chips, and the diagnosis and calibration of any structured dimod sampler.

Everything here has dimod's sign. An input u gives P ~ exp(-H_eff), whose terms are beta * (u + bias).
"""

from isingviz.annealer.calibration import Calibration
from isingviz.annealer.correction import calibrate, calibration_steps
from isingviz.annealer.diagnosis.dates import compare_dates
from isingviz.annealer.diagnosis.fluctuation import checkerboard, fluctuation_test
from isingviz.annealer.diagnosis.spurious import spurious_terms
from isingviz.annealer.diagnosis.temperature import (
    effective_hamiltonian,
    freeze_out,
    ring_experiment,
)
from isingviz.annealer.simulation.chip import Faults, VirtualChip, virtual_chip
from isingviz.annealer.simulation.gibbs import GibbsSampler

__all__ = [
    "Calibration",
    "Faults",
    "GibbsSampler",
    "VirtualChip",
    "calibrate",
    "calibration_steps",
    "checkerboard",
    "compare_dates",
    "effective_hamiltonian",
    "fluctuation_test",
    "freeze_out",
    "ring_experiment",
    "spurious_terms",
    "virtual_chip",
]
