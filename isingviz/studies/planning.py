"""How many samples a given model needs, and which edge is the bottleneck."""

from collections.abc import Hashable
from dataclasses import dataclass
from math import comb
from typing import Any

import numpy as np
from scipy import optimize, special

from isingviz.base.errors import InputError
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.exact.states import MAX_ENUMERATED_SPINS
from isingviz.inference.method import DEFAULT_METHOD, learn, method_named
from isingviz.inference.selection import ebic_penalty
from isingviz.studies.complexity import m_star
from isingviz.studies.trial import simulate

_PILOT_CELLS = 2 * 10**7
_MAX_SEARCH_CELLS = 2 * 10**7  # in one data set; a search takes over a hundred
_SETTLED = 0.05  # errors below this shrink as one over the root of the samples


@dataclass(frozen=True)
class Plan:
    """`n_samples` are independent ones. `bottleneck` names the spins of the term that needs the most."""

    n_samples: int
    bottleneck: tuple[Hashable, ...]
    goal: str
    how: str

    def __str__(self) -> str:
        names = " \N{EN DASH} ".join(map(str, self.bottleneck))
        return f"About {self.n_samples:,} independent samples would {self.goal}; the bottleneck is {names}. {self.how}"


def plan(
    model: Model | Fit,
    *,
    error: float | None = None,
    method: str = DEFAULT_METHOD,
    search: bool = True,
    seed: int = 1,
    **running: Any,
) -> Plan:
    """The samples that would recover the graph, or bring the standard error of every coupling down to `error`.

    The model, or the fit, is taken as the truth. The standard errors of a simulated pilot give a prediction. For
    the graph, a `search` for the M* of `method` then tests it, unless that would take too long. `running` is as
    for `dispatch`.
    """
    model = model.model if isinstance(model, Fit) else model
    if not isinstance(model, Model) or not model.values[model.orders > 1].any():
        raise InputError("A plan needs a Model or a Fit with at least one coupling.")
    if error is not None and not 0 < error < np.inf:
        raise InputError(f"error must be above 0, not {error!r}.")
    method = method_named(method).key
    couplings = model.with_terms((model.orders > 1) & (model.values != 0))
    variances, settled = _unit_variances(model, couplings, seed, running.get("cancel"))
    strengths = np.abs(couplings.values) / np.sqrt(variances)
    hardest = strengths.argmin() if error is None else variances.argmax()
    bottleneck = tuple(model.names[spin] for spin in couplings.members[hardest] if spin >= 0)
    how = "That is predicted for auto, from simulated standard errors"
    how += (
        "."
        if settled
        else ", and is too low, since some states were too rare to occur in the simulation."
    )
    if error is not None:
        goal = f"give every coupling a standard error of at most {error:g}"
        return Plan(_rounded(variances.max() / error**2), bottleneck, goal, how)

    def shortfall(log_size: float) -> float:
        bar = np.sqrt(ebic_penalty(comb(model.n_spins, model.order), np.exp(log_size)))
        return special.log_ndtr(np.exp(log_size / 2) * strengths - bar).sum() - np.log(0.98)

    predicted, goal = float(np.exp(optimize.brentq(shortfall, -5, 600))), "recover the graph"
    if search and (
        model.n_spins <= MAX_ENUMERATED_SPINS or predicted * model.n_spins < _MAX_SEARCH_CELLS
    ):
        found = m_star(model, method, seed=seed, start=predicted / 2, **running)
        if np.isfinite(found.m_star):
            how = f"All 45 simulated data sets did there; another search would say {found.low:,} to {found.high:,}."
            return Plan(int(found.m_star), bottleneck, goal, how)
        how = f"That is predicted for auto; in simulation, {method} did not succeed at any size that could be tried."
    return Plan(_rounded(predicted), bottleneck, goal, how)


def _unit_variances(
    model: Model, couplings: Model, seed: int, cancel: Any
) -> tuple[np.ndarray, bool]:
    """Of each coupling from one sample, and whether the pilot was large enough to tell."""
    most = (
        10**11
        if model.n_spins <= MAX_ENUMERATED_SPINS
        else max(10_000, _PILOT_CELLS // model.n_spins)
    )
    for n_samples in (
        min(10**power, most)
        for power in range(5 if model.n_spins <= MAX_ENUMERATED_SPINS else 4, 12)
    ):
        fit = learn(
            simulate(model, n_samples, seed, cancel=cancel), structure=couplings, cancel=cancel
        )
        assert fit.stderr is not None
        # A spin that stayed constant has lost its terms.
        errors = np.array([fit.stderr[term] or 1.0 for term in couplings.terms])
        if errors.max() < _SETTLED or n_samples == most:
            break
    return errors**2 * n_samples, bool(errors.max() < 5 * _SETTLED)


def _rounded(size: float) -> int:
    return int(float(f"{max(size, 1):.2g}"))
