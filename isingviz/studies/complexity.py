"""M*: the fewest samples at which every one of 45 data sets gives the exact graph."""

from collections import deque
from collections.abc import Generator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from isingviz.base.errors import InputError, require_count
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.exact.states import MAX_ENUMERATED_SPINS
from isingviz.inference.method import DEFAULT_METHOD, method_named
from isingviz.studies.dispatch import Line, dispatch
from isingviz.studies.trial import Outcome, Trial

RULE = 45  # a success rate of 95% or more, at 90% confidence
MAX_STUDY_SAMPLES, _MAX_CELLS = 10**11, 2 * 10**8
_FEWEST, _RATIO = 20, 1.2
_STRIDE, _CHUNK = 4, 15


class MStar(NamedTuple):
    """Another search would end between `low` and `high` at least 9 times in 10. Past the limits, all are infinite."""

    m_star: float
    low: float
    high: float
    trials: int


class Search:
    """On a grid of ratio 1.2: long strides to the first success, then step by step.

    A size is given up at its first failure, so few trials are spent far from M*. `tally` holds the successes and
    the trials at each size; data sets are numbered from 1.
    """

    def __init__(
        self,
        model: Model,
        method: str,
        options: dict[str, Any],
        seed: int = 1,
        repeats: int = RULE,
        start: float = 500,
    ) -> None:
        couplings = np.abs(model.values[(model.orders > 1) & (model.values != 0)])
        chosen = method_named(method)
        if not len(couplings):
            raise InputError("The model has no couplings to recover.")
        if chosen.needs_structure or not chosen.suits(model):
            raise InputError(f"{chosen.title} cannot find the graph of this model.")
        defaults: dict[str, Any] = (
            {"threshold": float(couplings.min()) / 2} if chosen.needs_threshold else {}
        )
        options = chosen(
            **defaults | ({"order": model.order} if model.order > 2 else {}) | options
        ).values()
        seed, self._repeats = (
            require_count("seed", seed, least=0),
            require_count("repeats", repeats, most=10_000),
        )
        self.trial = Trial(
            model, 1.0, 0, chosen.key, options, seed=seed, blind=True, until_failure=True
        )
        most = (
            MAX_STUDY_SAMPLES
            if model.n_spins <= MAX_ENUMERATED_SPINS
            else _MAX_CELLS / model.n_spins
        )
        self._top, self._start = _level(most), _level(min(max(start, _FEWEST), most))
        self.tally: dict[int, tuple[int, int]] = {}
        self.result: MStar | None = None

    def line(self) -> Line:
        level = self._start
        while level < self._top and not (yield from self._passes(level, 2)):
            level = min(level + _STRIDE, self._top)
        while level > 0 and (yield from self._passes(level, self._repeats)):
            level -= 1
        while level <= self._top and not (yield from self._passes(level, self._repeats)):
            level += 1
        n_trials = sum(trials for _, trials in self.tally.values())
        self.result = MStar(np.inf, np.inf, np.inf, n_trials)
        if level <= self._top:
            low, high = self._range()
            self.result = MStar(
                _size(level), min(low, _size(level)), max(high, _size(level)), n_trials
            )

    def _passes(self, level: int, wanted: int) -> Generator[Trial, Outcome, bool]:
        size = _size(level)
        successes, done = self.tally.get(size, (0, 0))
        while successes == done < wanted:
            outcome = yield replace(
                self.trial, n_samples=size, batch=done + 1, repeats=min(_CHUNK, wanted - done)
            )
            successes, done = self.tally[size] = (
                successes + int(outcome.exact.sum()),
                done + len(outcome.exact),
            )
        return successes == done

    def curve(self, sizes: np.ndarray) -> np.ndarray:
        """The chance of success at these sizes, as the trials so far suggest it."""
        weights, chances = self._curves(sizes)
        return weights @ chances

    def _curves(self, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Logistic curves in ln M, from gentle to steep, each with its probability given the tally."""
        tried, (successes, trials) = np.log(list(self.tally)), np.array(list(self.tally.values())).T
        middles, slopes = (
            grid.reshape(-1, 1)
            for grid in np.meshgrid(tried.max() + np.linspace(-4, 2, 61), np.geomspace(1.5, 12, 10))
        )
        odds = slopes * (tried - middles)
        weights = special.softmax(
            special.log_expit(odds) @ successes + special.log_expit(-odds) @ (trials - successes)
        )
        return weights, special.expit(slopes * (np.log(sizes) - middles))

    def _range(self) -> tuple[int, int]:
        sizes = np.array([_size(level) for level in range(self._top + 1)])
        weights, chances = self._curves(sizes)
        ended = 1 - weights @ np.cumprod(1 - chances**self._repeats, axis=1)
        low, high = sizes[np.minimum(np.searchsorted(ended, [0.05, 0.95]), self._top)].tolist()
        return low, high


def _level(size: float) -> int:
    return int(np.log(size / _FEWEST) / np.log(_RATIO))


def _size(level: int) -> int:
    return round(_FEWEST * _RATIO**level)


def m_star(
    model: Model | Fit,
    method: str = DEFAULT_METHOD,
    *,
    seed: int = 1,
    repeats: int = RULE,
    start: float = 500,
    options: dict[str, Any] | None = None,
    **running: Any,
) -> MStar:
    """Search upwards from `start` samples. `running` is as for `dispatch`.

    A method that needs a threshold gets half the weakest coupling, unless its `options` say otherwise.
    """
    search = Search(
        model.model if isinstance(model, Fit) else model,
        method,
        options or {},
        seed,
        repeats,
        start,
    )
    deque(dispatch([search.line()], **running), maxlen=0)
    assert search.result is not None
    return search.result


def exponents(table: pd.DataFrame) -> pd.DataFrame:
    """For each family and method with three betas or more, the slope of ln M* against beta times the degree."""
    rows = []
    for (family, method), points in table[np.isfinite(table.m_star)].groupby(
        ["family", "method"], sort=False
    ):
        if points.beta.nunique() > 2:
            x = points.beta * points.degree - (points.beta * points.degree).mean()
            errors = np.log(points.high / points.low) / 3.3
            rows.append(
                (
                    family,
                    method,
                    x @ np.log(points.m_star) / (x @ x),
                    np.sqrt(x**2 @ errors**2) / (x @ x),
                )
            )
    return pd.DataFrame(rows, columns=["family", "method", "exponent", "stderr"])
