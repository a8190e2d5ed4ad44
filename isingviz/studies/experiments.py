"""The sample-complexity experiments of Lokhov's slides."""

import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from isingviz.base.job import Job, Progress
from isingviz.core.model import Model
from isingviz.models.recipe import Recipe
from isingviz.studies.complexity import M_STAR_REPEATS, MStar, MStarSearch
from isingviz.studies.dispatch import CheckpointPath, dispatch
from isingviz.studies.sweep import sweep

# The exponent of beta times the degree, in bounds on the samples needed.
BOUNDS = {
    "no method does better": 1,
    "some method does as well": 4,
    "proved for RISE": 6,
    "proved for RPLE": 8,
}
_SEARCH_COLUMNS = ["method", "family", "n_spins", "degree", "beta", "penalty", *MStar._fields]
_ERROR_COLUMNS = ["method", "terms", "n_samples", "repeats", "error", "best_possible"]
_ERROR_SIZES = 10 ** np.arange(3, 9)
_ERROR_REPEATS = 10
_INTERVAL = 0.3  # seconds


class Case(NamedTuple):
    """One point of an experiment. Its fields are named as the Reconstruct page's settings are."""

    family: str
    size: int
    beta: float
    method: str
    penalty: float | None = None
    field: float = 0.0

    def model(self, seed: int) -> Model:
        recipe = Recipe(
            family=self.family, size=self.size, beta=self.beta, field=self.field, seed=seed
        )
        return recipe.build()

    def options(self) -> dict[str, Any]:
        """The method's."""
        return {} if self.penalty is None else {"penalty": self.penalty}


class Standing(NamedTuple):
    """The rows that are finished, and for each case its search so far."""

    table: pd.DataFrame
    searches: Sequence[MStarSearch] = ()


@dataclass(frozen=True)
class Experiment:
    """M* for each of the `cases`, which differ in the column `varies` of its table."""

    title: str
    varies: str
    cases: Sequence[Case]

    @property
    def values(self) -> list[float]:
        """What varies, for each case."""
        setting = "size" if self.varies == "n_spins" else self.varies
        return [getattr(case, setting) for case in self.cases]

    def run(
        self,
        *,
        seed: int = 1,
        repeats: int | None = None,
        executor: Any = None,
        checkpoint: CheckpointPath | None = None,
        progress: Progress | None = None,
        cancel: threading.Event | None = None,
        **options: Any,
    ) -> pd.DataFrame:
        """The finished table.

        Args:
            seed: of both the models and the data.
            repeats: the data sets of each size; by default 45 for M*, and 10 for the error.
            executor, checkpoint, progress, cancel: as for `sweep`.
            options: for the method of every case.
        """
        *_, standing = self.stream(
            seed=seed,
            repeats=repeats,
            interval=np.inf,
            executor=executor,
            checkpoint=checkpoint,
            progress=progress,
            cancel=cancel,
            **options,
        )
        return standing.table

    def stream(
        self,
        *,
        seed: int = 1,
        repeats: int | None = None,
        interval: float = _INTERVAL,
        executor: Any = None,
        checkpoint: CheckpointPath | None = None,
        progress: Progress | None = None,
        cancel: threading.Event | None = None,
        **options: Any,
    ) -> Iterator[Standing]:
        """Yield the standing as it changes. The last one holds the table of `run`.

        Args:
            interval: the seconds between standings.
            seed, repeats, executor, checkpoint, progress, cancel, options: as for `run`.
        """
        job = Job(progress=progress)
        if repeats is None:
            repeats = M_STAR_REPEATS
        searches = [
            MStarSearch(
                case.model(seed), case.method, options | case.options(), seed=seed, repeats=repeats
            )
            for case in self.cases
        ]
        sources = [search.trials() for search in searches]
        last_yield = time.monotonic()
        for _ in dispatch(sources, executor=executor, checkpoint=checkpoint, cancel=cancel):
            job.report(sum(search.share_done() for search in searches) / len(searches))
            is_finished = all(search.is_finished for search in searches)
            if is_finished or time.monotonic() - last_yield > interval:
                yield Standing(self._table(searches), searches)
                last_yield = time.monotonic()

    def _table(self, searches: list[MStarSearch]) -> pd.DataFrame:
        """A row for each finished search, under the number of its case."""
        finished = [number for number, search in enumerate(searches) if search.is_finished]
        rows = [_row(self.cases[number], searches[number]) for number in finished]
        table = pd.DataFrame(rows, index=finished, columns=_SEARCH_COLUMNS)
        return table.astype({"m_star": float, "low": float, "high": float})


def _row(case: Case, search: MStarSearch) -> tuple:
    degree = round(2 * len(search.trial.model.edges) / case.size)
    penalty = search.trial.options.get("penalty")
    return (case.method, case.family, case.size, degree, case.beta, penalty, *search.result)


@dataclass(frozen=True)
class ErrorExperiment(Experiment):
    """The error of all parameters against the samples, for methods that are not told the graph."""

    def stream(
        self,
        *,
        seed: int = 1,
        repeats: int | None = None,
        interval: float = _INTERVAL,
        executor: Any = None,
        checkpoint: CheckpointPath | None = None,
        progress: Progress | None = None,
        cancel: threading.Event | None = None,
        **options: Any,
    ) -> Iterator[Standing]:
        """Yield the standing after each case, whatever the `interval`. The rest is as for `run`."""
        job = Job(progress=progress)
        tables = []
        for case in self.cases:
            table = sweep(
                case.model(seed),
                n_samples=_ERROR_SIZES,
                method=case.method,
                repeats=_ERROR_REPEATS if repeats is None else repeats,
                seed=seed,
                blind=True,
                executor=executor,
                checkpoint=checkpoint,
                progress=job.part(1 / len(self.cases)).report,
                cancel=cancel,
                **options | case.options(),
            )
            table["error"] = np.sqrt(table.squared_error)
            table["best_possible"] = np.sqrt(table.predicted)
            tables.append(table[_ERROR_COLUMNS])
            yield Standing(pd.concat(tables, ignore_index=True))


_SPINS = 16  # unless the size varies
_PENALISED_METHODS = ("rple", "rise", "logrise")
_ALL_METHODS = (*_PENALISED_METHODS, "auto")
_MAIN_METHODS = ("rise", "auto")


def _against_beta(
    title: str, family: str, betas: Sequence[float], methods: Sequence[str] = _ALL_METHODS
) -> Experiment:
    cases = [Case(family, _SPINS, beta, method) for method in methods for beta in betas]
    return Experiment(title, "beta", cases)


def _against_size(title: str, family: str, beta: float, sizes: Sequence[int]) -> Experiment:
    cases = [Case(family, size, beta, method) for method in _MAIN_METHODS for size in sizes]
    return Experiment(title, "n_spins", cases)


EXPERIMENTS = {
    "first-look": _against_beta(
        "A first look, against β", "ferro-lattice", (0.4, 0.5, 0.6), _MAIN_METHODS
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
        [
            Case("ferro-lattice", _SPINS, beta=0.6, method=method, penalty=penalty)
            for method in _PENALISED_METHODS
            for penalty in (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)
        ],
    ),
    "parameter-error": ErrorExperiment(
        "Parameter error, with fields",
        "n_samples",
        [
            Case("glass-regular", _SPINS, beta=0.7, method=method, field=0.5)
            for method in _ALL_METHODS
        ],
    ),
}
