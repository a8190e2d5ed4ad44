"""The inverse methods, and the engines that they share."""

from isingviz.inference import screening
from isingviz.inference.method import METHODS, Method, learn

__all__ = ["METHODS", "Method", "learn", "screening"]
