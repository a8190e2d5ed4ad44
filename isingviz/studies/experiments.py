"""The sample-complexity experiments of Lokhov's slides."""

import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from isingviz.base.job import Job, Progress
from isingviz.core.model import Model
from isingviz.models.recipe import Recipe
from isingviz.studies.complexity import RULE, Search
from isingviz.studies.dispatch import dispatch
from isingviz.studies.sweep import sweep

# The exponent of beta times the degree, in bounds on the samples needed.
BOUNDS = {
    "no method does better": 1,
    "some method does as well": 4,
    "proved for RISE": 6,
    "proved for RPLE": 8,
}
SCREENING = ("rple", "rise", "logrise")


class Case(NamedTuple):
    """As the Reconstruct page names its settings."""

    family: str
    size: int
    beta: float
    method: str
    penalty: float | None = None
    field: float = 0.0

    def model(self, seed: int) -> Model:
        return Recipe(
            family=self.family, size=self.size, beta=self.beta, field=self.field, seed=seed
        ).build()


class Standing(NamedTuple):
    """The rows that are finished, and for each case its search so far."""

    table: pd.DataFrame
    searches: Sequence[Search] = ()


@dataclass(frozen=True)
class Experiment:
    """M* for each of the cases, which differ in the column `varies`."""

    title: str
    varies: str
    cases: Sequence[Case]

    @property
    def values(self) -> list[float]:
        return [
            getattr(case, "size" if self.varies == "n_spins" else self.varies)
            for case in self.cases
        ]

    def run(self, **arguments: Any) -> pd.DataFrame:
        """The finished table of `stream`."""
        return deque(self.stream(interval=np.inf, **arguments), maxlen=1)[0].table

    def stream(
        self,
        *,
        seed: int = 1,
        repeats: int = RULE,
        interval: float = 0.3,
        progress: Progress | None = None,
        cancel: threading.Event | None = None,
        **running: Any,
    ) -> Iterator[Standing]:
        """Yield the standing every `interval` seconds. `running` is as for `dispatch`."""
        job, last, searches = Job(progress=progress), time.monotonic(), []
        for case in self.cases:
            options = {} if case.penalty is None else {"penalty": case.penalty}
            searches.append(Search(case.model(seed), case.method, options, seed, repeats))
        for _ in dispatch([search.line() for search in searches], cancel=cancel, **running):
            # A search takes about three times the trials of its last size.
            spent = [
                sum(trials for _, trials in search.tally.values()) / (3 * repeats)
                for search in searches
            ]
            job.report(
                float(
                    np.mean(
                        [
                            1 if each.result else min(0.9, share)
                            for each, share in zip(searches, spent, strict=True)
                        ]
                    )
                )
            )
            if all(search.result for search in searches) or time.monotonic() - last > interval:
                yield Standing(self._table(searches), searches)
                last = time.monotonic()

    def _table(self, searches: list[Search]) -> pd.DataFrame:
        rows = {
            number: (
                case.method,
                case.family,
                case.size,
                degree,
                case.beta,
                search.trial.options.get("penalty"),
                *search.result,
            )
            for number, (case, search) in enumerate(zip(self.cases, searches, strict=True))
            if search.result
            for degree in [round(2 * len(search.trial.model.edges) / case.size)]
        }
        columns = [
            "method",
            "family",
            "n_spins",
            "degree",
            "beta",
            "penalty",
            "m_star",
            "low",
            "high",
            "trials",
        ]
        return pd.DataFrame(list(rows.values()), list(rows), columns).astype(
            {"m_star": float, "low": float, "high": float}
        )


@dataclass(frozen=True)
class ErrorExperiment(Experiment):
    """The error of all parameters against the sample count, for methods that are not told the graph."""

    def stream(  # type: ignore[override]
        self,
        *,
        seed: int = 1,
        repeats: int = 10,
        interval: float = 0,
        progress: Progress | None = None,
        **running: Any,
    ) -> Iterator[Standing]:
        job, tables = Job(progress=progress), []
        for case in self.cases:
            sizes, part = 10 ** np.arange(3, 9), job.part(1 / len(self.cases))
            given = {
                "method": case.method,
                "repeats": repeats,
                "seed": seed,
                "progress": part.report,
            }
            table = sweep(case.model(seed), n_samples=sizes, blind=True, **given, **running)
            tables.append(
                table.assign(error=table.squared_error**0.5, best_possible=table.predicted**0.5)
            )
            columns = ["method", "terms", "n_samples", "repeats", "error", "best_possible"]
            yield Standing(pd.concat(tables, ignore_index=True)[columns])


def _against_beta(
    title: str, family: str, betas: Sequence[float], methods: Sequence[str] = (*SCREENING, "auto")
) -> Experiment:
    return Experiment(
        title, "beta", [Case(family, 16, beta, method) for method, beta in product(methods, betas)]
    )


def _against_size(title: str, family: str, beta: float, sizes: Sequence[int]) -> Experiment:
    return Experiment(
        title,
        "n_spins",
        [Case(family, size, beta, method) for method, size in product(("rise", "auto"), sizes)],
    )


_PENALTIES = product(SCREENING, (0.05, 0.1, 0.2, 0.4, 0.8, 1.6))
EXPERIMENTS = {
    "first-look": _against_beta(
        "A first look, against β", "ferro-lattice", (0.4, 0.5, 0.6), ("rise", "auto")
    ),
    "hardest-case": _against_beta("The hardest case, against β", "hardest", (0.6, 0.7, 0.8, 0.9)),
    "ferro-lattice": _against_beta(
        "Ferromagnetic lattice, against β", "ferro-lattice", (0.5, 0.6, 0.7, 0.8, 0.9)
    ),
    "glass-lattice": _against_beta(
        "Glass lattice, against β", "glass-lattice", (1.1, 1.2, 1.3, 1.4, 1.5, 1.6)
    ),
    "ferro-regular": _against_beta(
        "Ferromagnetic 3-regular, against β", "ferro-regular", (0.7, 0.8, 0.9, 1.0, 1.1, 1.2)
    ),
    "glass-regular": _against_beta(
        "Glass 3-regular, against β", "glass-regular", (1.0, 1.2, 1.4, 1.6)
    ),
    "lattice-size": _against_size("Lattices, against the spins", "torus", 0.75, (16, 36, 144, 400)),
    "regular-size": _against_size(
        "3-regular graphs, against the spins", "regular", 1.0, (16, 32, 256, 512)
    ),
    "penalty": Experiment(
        "Against the penalty constant",
        "penalty",
        [Case("ferro-lattice", 16, 0.6, *choice) for choice in _PENALTIES],
    ),
    "parameter-error": ErrorExperiment(
        "Parameter error, with fields",
        "n_samples",
        [Case("glass-regular", 16, 0.7, method, field=0.5) for method in (*SCREENING, "auto")],
    ),
}
