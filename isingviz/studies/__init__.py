"""Fits measured against the truth: single comparisons, and sweeps that return tidy tables."""

from isingviz.studies.contest import penalty_path, race
from isingviz.studies.presets import PRESETS
from isingviz.studies.recovery import Recovery, correlations, recovery
from isingviz.studies.sweep import stream, sweep
from isingviz.studies.theory import Theory
from isingviz.studies.trial import Trial, run_trial

__all__ = [
    "PRESETS",
    "Recovery",
    "Theory",
    "Trial",
    "correlations",
    "penalty_path",
    "race",
    "recovery",
    "run_trial",
    "stream",
    "sweep",
]
