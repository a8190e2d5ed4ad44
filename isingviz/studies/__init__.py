"""Fits measured against the truth: single comparisons, and sweeps that return tidy tables."""

from isingviz.studies.complexity import exponents, m_star
from isingviz.studies.contest import penalty_path, race
from isingviz.studies.experiments import EXPERIMENTS
from isingviz.studies.planning import Plan, plan
from isingviz.studies.presets import PRESETS
from isingviz.studies.recovery import Recovery, correlations, recovery
from isingviz.studies.sweep import stream, sweep
from isingviz.studies.theory import Theory
from isingviz.studies.trial import Trial, run_trial

__all__ = [
    "EXPERIMENTS",
    "PRESETS",
    "Plan",
    "Recovery",
    "Theory",
    "Trial",
    "correlations",
    "exponents",
    "m_star",
    "penalty_path",
    "plan",
    "race",
    "recovery",
    "run_trial",
    "stream",
    "sweep",
]
