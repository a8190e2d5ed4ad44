"""Virtual chips, and the diagnosis and calibration of any structured dimod sampler.

Everything here has dimod's sign. An input u gives P ~ exp(-H), and each term of this effective
Hamiltonian H is beta * (u + bias).

`calibrate` (rounds.py) calls the sampler through a `Device`. The reads of each call are fitted on
the chip's `Wiring`, which makes a `Run`. A line through the runs gives each term's beta and bias
(response.py), and a `Calibration` holds those and inverts them.
"""

from isingviz.annealer.calibration import Calibration
from isingviz.annealer.diagnosis.dates import compare_dates
from isingviz.annealer.diagnosis.fluctuation import checkerboard, fluctuation_test
from isingviz.annealer.diagnosis.hamiltonian import effective_hamiltonian
from isingviz.annealer.diagnosis.spurious import spurious_terms
from isingviz.annealer.diagnosis.temperature import freeze_out, ring_experiment
from isingviz.annealer.rounds import calibrate, calibration_steps
from isingviz.annealer.simulation.builder import virtual_chip
from isingviz.annealer.simulation.chip import VirtualChip
from isingviz.annealer.simulation.faults import Faults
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
