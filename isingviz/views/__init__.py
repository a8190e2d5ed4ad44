"""The pages: param and Panel, one file for each question."""

from isingviz.views.app import app, explore
from isingviz.views.locality import Locality
from isingviz.views.methods import Methods
from isingviz.views.precision import Precision
from isingviz.views.reconstruct import Reconstruct

__all__ = ["Locality", "Methods", "Precision", "Reconstruct", "app", "explore"]
