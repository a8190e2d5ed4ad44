"""The engine behind RISE, logRISE and RPLE: an L1-penalised regression of each spin on the others.

Groups of spins descend together by proximal quasi-Newton steps, each costing one float32 pass over
the samples (`quasi_newton.py`). The few that stall, as strong couplings and separable data make
them, go on with exact Newton steps (`newton.py`).
"""

from isingviz.inference.engines.nodewise.solver import Regression, Solution, penalty_level, regress

__all__ = ["Regression", "Solution", "penalty_level", "regress"]
