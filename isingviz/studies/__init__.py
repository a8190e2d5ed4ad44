"""Fits measured against the truth."""

from isingviz.studies.recovery import Recovery, correlations, recovery

__all__ = ["Recovery", "correlations", "recovery"]
