"""The pages: param and Panel, one file for each question."""

from isingviz.views.app import app, explore
from isingviz.views.reconstruct import Reconstruct

__all__ = ["Reconstruct", "app", "explore"]
