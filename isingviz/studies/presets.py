"""The models and sweeps of Mastromatteo's Figures 2 to 5."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from isingviz.core.model import Model
from isingviz.models.catalogue import PRECISION_MENU
from isingviz.studies.sweep import sweep

N_POINTS = 20
FAMILIES = PRECISION_MENU.choices
# Each ends a little beyond where states go unobserved at 100,000 samples.
BETA_RANGES = {
    "tree": (0.01, 2.5),
    "chain": (0.01, 1.0),
    "pairs": (0.01, 2.5),
    "lattice": (0.01, 1.5),
}


def study_model(family: str, size: int, seed: int) -> Model:
    """As in the paper, every coupling and field is drawn uniformly from 0 to 1."""
    return PRECISION_MENU[family].build(size, seed=seed)


def beta_grid(family: str, count: int = N_POINTS) -> np.ndarray:
    return np.geomspace(*BETA_RANGES[family], count)


def sample_grid(most: int, count: int = N_POINTS) -> np.ndarray:
    return np.geomspace(100, most, count).round().astype(np.int64)


@dataclass(frozen=True)
class Preset:
    """A sweep of 50 spins over `varies`, which is "beta" or "n_samples", with the other held."""

    title: str
    family: str
    varies: str
    beta: float
    n_samples: int

    def run(self, *, seed: int = 1, **arguments: Any) -> pd.DataFrame:
        """`arguments` go to `sweep`."""
        beta = beta_grid(self.family) if self.varies == "beta" else self.beta
        n_samples = self.n_samples if self.varies == "beta" else sample_grid(10**9)
        return sweep(
            study_model(self.family, 50, seed),
            beta=beta,
            n_samples=n_samples,
            seed=seed,
            **arguments,
        )


PRESETS = {
    "figure-2": Preset("Tree, against samples", "tree", "n_samples", 1.0, 10**6),
    "figure-3": Preset("Tree, against beta", "tree", "beta", 0.6, 10**5),
    "figure-4": Preset("Chain, against samples", "chain", "n_samples", 0.01, 10**6),
    "figure-5": Preset("Chain, against beta", "chain", "beta", 0.2, 10**5),
}
