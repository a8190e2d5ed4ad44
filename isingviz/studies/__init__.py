"""Fits measured against the truth: single comparisons, and sweeps that return tidy tables.

A sweep or a search for M* is made of `trial`s, which `dispatch` runs and `checkpoint` keeps. The
checks of real fits live in `validation`, and are offered here too.
"""

from isingviz.core.recovery import Recovery, recovery
from isingviz.studies.complexity import m_star
from isingviz.studies.correlations import correlations
from isingviz.studies.examples import example_table
from isingviz.studies.experiments import EXPERIMENTS
from isingviz.studies.path import penalty_path
from isingviz.studies.planning import Plan, plan
from isingviz.studies.presets import PRESETS
from isingviz.studies.racing import race
from isingviz.studies.scaling import exponents
from isingviz.studies.sweep import stream, sweep
from isingviz.studies.theory import Theory
from isingviz.studies.trial import Trial, run_trial
from isingviz.validation.analysis import Analysis, analyse
from isingviz.validation.bootstrap import bootstrap, resample
from isingviz.validation.case_dropping import CaseDropping, drop_cases
from isingviz.validation.checks import ModelCheck, check_model
from isingviz.validation.groups import Comparison, compare_groups
from isingviz.validation.resamples import Resamples

__all__ = [
    "EXPERIMENTS",
    "PRESETS",
    "Analysis",
    "CaseDropping",
    "Comparison",
    "ModelCheck",
    "Plan",
    "Recovery",
    "Resamples",
    "Theory",
    "Trial",
    "analyse",
    "bootstrap",
    "check_model",
    "compare_groups",
    "correlations",
    "drop_cases",
    "example_table",
    "exponents",
    "m_star",
    "penalty_path",
    "plan",
    "race",
    "recovery",
    "resample",
    "run_trial",
    "stream",
    "sweep",
]
