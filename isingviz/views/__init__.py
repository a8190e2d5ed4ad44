"""The pages: param and Panel, one file for each question."""

from isingviz.views.annealer import Annealer
from isingviz.views.app import app, explore
from isingviz.views.diagnosis import Diagnosis
from isingviz.views.locality import Locality
from isingviz.views.methods import Methods
from isingviz.views.precision import Precision
from isingviz.views.reconstruct import Reconstruct
from isingviz.views.sample_size import SampleSize
from isingviz.views.your_data import YourData

__all__ = [
    "Annealer",
    "Diagnosis",
    "Locality",
    "Methods",
    "Precision",
    "Reconstruct",
    "SampleSize",
    "YourData",
    "app",
    "explore",
]
