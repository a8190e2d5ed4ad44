"""The inverse methods, and the engines that they share."""

from isingviz.inference import chow_liu, closed_form, screening
from isingviz.inference.method import METHODS, Method, learn

__all__ = ["METHODS", "Method", "chow_liu", "closed_form", "learn", "screening"]
