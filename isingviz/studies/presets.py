"""The sweeps of Mastromatteo's Figures 2 to 5."""

import threading
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from isingviz.base.job import Progress
from isingviz.models.catalogue import PRECISION_MENU
from isingviz.studies.dispatch import CheckpointPath
from isingviz.studies.sweep import SWEEP_METHOD, SWEEP_REPEATS, sweep
from isingviz.studies.theory import Theory

PRESET_SPINS = 50
_GRID_POINTS = 20
_FEWEST_SAMPLES = 100
_MOST_SAMPLES = 10**9
_LEAST_BETA = 0.01
# For each family of PRECISION_MENU, a little beyond where states go unobserved at 100,000 samples.
_GREATEST_BETA = {"tree": 2.5, "chain": 1.0, "pairs": 2.5, "lattice": 1.5}


def beta_grid(family: str, count: int = _GRID_POINTS) -> np.ndarray:
    """`count` values of beta, evenly spaced in their logarithm, for a key of PRECISION_MENU."""
    return np.geomspace(_LEAST_BETA, _GREATEST_BETA[family], count)


def sample_grid(most: int, count: int = _GRID_POINTS) -> np.ndarray:
    """`count` sample sizes up to `most`, evenly spaced in their logarithm."""
    return np.geomspace(_FEWEST_SAMPLES, most, count).round().astype(np.int64)


@dataclass(frozen=True)
class Preset:
    """A sweep of a model of 50 spins.

    Attributes:
        title: what menus call it.
        family: a key of PRECISION_MENU.
        varies: which of the next two runs over a grid. The other is held at its value.
        beta, n_samples: the point that the Precision page marks.
    """

    title: str
    family: str
    varies: Literal["beta", "n_samples"]
    beta: float
    n_samples: int

    def run(
        self,
        *,
        seed: int = 1,
        method: str = SWEEP_METHOD,
        repeats: int = SWEEP_REPEATS,
        blind: bool = False,
        executor: Any = None,
        checkpoint: CheckpointPath | None = None,
        theory: Theory | None = None,
        progress: Progress | None = None,
        cancel: threading.Event | None = None,
        **options: Any,
    ) -> pd.DataFrame:
        """The table of the figure, with the columns of `sweep`.

        Args:
            seed: of both the model and the data.
            method, repeats, blind, theory, options: as for `sweep`.
            executor, checkpoint, progress, cancel: as for `sweep`.
        """
        beta, n_samples = self._grid()
        return sweep(
            PRECISION_MENU[self.family].build(PRESET_SPINS, seed=seed),
            beta=beta,
            n_samples=n_samples,
            method=method,
            repeats=repeats,
            seed=seed,
            blind=blind,
            executor=executor,
            checkpoint=checkpoint,
            theory=theory,
            progress=progress,
            cancel=cancel,
            **options,
        )

    def _grid(self) -> tuple[ArrayLike, ArrayLike]:
        if self.varies == "beta":
            return beta_grid(self.family), self.n_samples
        return self.beta, sample_grid(_MOST_SAMPLES)


PRESETS = {
    "figure-2": Preset("Tree, against samples", "tree", "n_samples", beta=1.0, n_samples=10**6),
    "figure-3": Preset("Tree, against beta", "tree", "beta", beta=0.6, n_samples=10**5),
    "figure-4": Preset("Chain, against samples", "chain", "n_samples", beta=0.01, n_samples=10**6),
    "figure-5": Preset("Chain, against beta", "chain", "beta", beta=0.2, n_samples=10**5),
}
