"""Virtual chips, and the diagnosis and calibration of any structured dimod sampler.

Everything here has dimod's sign. An input u gives P ~ exp(-H_eff), whose terms are beta * (u + bias).
"""

from isingviz.annealer.calibration import Calibration
from isingviz.annealer.chip import Faults, VirtualChip, virtual_chip
from isingviz.annealer.correction import calibrate, calibration_steps
from isingviz.annealer.dates import compare_dates
from isingviz.annealer.fluctuation import checkerboard, fluctuation_test
from isingviz.annealer.gibbs import GibbsSampler
from isingviz.annealer.spurious import spurious_terms
from isingviz.annealer.temperature import effective_hamiltonian, freeze_out, ring_experiment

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
