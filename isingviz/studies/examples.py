"""Simulated tables that look like the data people bring."""

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError
from isingviz.base.wording import listing
from isingviz.core.model import Model
from isingviz.models import erdos_renyi
from isingviz.sampling import sample

EXAMPLES = {
    "Symptoms, in two groups": "symptoms",
    "Votes, with absences": "votes",
    "Spikes, a time series": "spikes",
}
_SYMPTOMS = {
    ("worry", "tension"): 0.5,
    ("worry", "insomnia"): 0.35,
    ("worry", "irritability"): 0.25,
    ("tension", "headache"): 0.4,
    ("tension", "panic"): 0.35,
    ("insomnia", "fatigue"): 0.5,
    ("fatigue", "poor focus"): 0.4,
    ("fatigue", "low mood"): 0.3,
    ("low mood", "guilt"): 0.45,
    ("low mood", "no pleasure"): 0.55,
    ("no pleasure", "withdrawal"): 0.4,
    ("irritability", "withdrawal"): 0.25,
    ("no pleasure", "appetite"): -0.3,
}
_CHANGES_AFTER = {("worry", "insomnia"): 0.0, ("worry", "tension"): 0.1}
_SYMPTOM_FIELD = -0.12  # each symptom is more often absent than present
_ROWS_PER_WAVE = 600
_ABSENCE_RATE = 0.06
_CHANCE_TO_MOVE_ON = 0.5  # that a pattern of spikes ends after each time bin


def example_table(name: str) -> pd.DataFrame:
    """A simulated table, which is the same on every call.

    Args:
        name: "symptoms" for a survey in two waves, "votes" for roll calls with absences, or
            "spikes" for a time series of cells.
    """
    builders = {"symptoms": _symptoms, "votes": _votes, "spikes": _spikes}
    if name not in builders:
        raise InputError(f"There is no example {name!r}; the examples are {listing(builders)}.")
    return builders[name](np.random.default_rng(1))


def _symptoms(rng: np.random.Generator) -> pd.DataFrame:
    before = _survey(_SYMPTOMS, rng).assign(wave="before")
    after = _survey(_SYMPTOMS | _CHANGES_AFTER, rng).assign(wave="after")
    return pd.concat([before, after], ignore_index=True)


def _survey(couplings: dict[tuple[str, str], float], rng: np.random.Generator) -> pd.DataFrame:
    names = list(dict.fromkeys(symptom for pair in couplings for symptom in pair))
    terms = {tuple(map(names.index, pair)): value for pair, value in couplings.items()}
    for spin in range(len(names)):
        terms[(spin,)] = _SYMPTOM_FIELD
    spins = sample(Model(terms), _ROWS_PER_WAVE, seed=rng).spins
    return pd.DataFrame(np.where(spins > 0, "yes", "no"), columns=names)


def _votes(rng: np.random.Generator) -> pd.DataFrame:
    model = erdos_renyi(
        n_spins=20, mean_degree=2.5, coupling=(0.3, 0.6), glass=True, fields=(-0.3, 0.3), seed=3
    )
    spins = sample(model, n_samples=800, seed=rng).spins
    votes = np.where(spins > 0, "yea", "nay")
    votes[rng.random(spins.shape) < _ABSENCE_RATE] = "?"
    return pd.DataFrame(votes, columns=_numbered("bill", model.n_spins))


def _spikes(rng: np.random.Generator) -> pd.DataFrame:
    model = erdos_renyi(
        n_spins=40, mean_degree=2, coupling=(0.2, 0.35), fields=(-0.7, -0.5), seed=2
    )
    patterns = sample(model, n_samples=12_000, seed=rng).spins > 0
    durations = rng.geometric(_CHANCE_TO_MOVE_ON, len(patterns))
    spikes = np.repeat(patterns, durations, axis=0)
    return pd.DataFrame(spikes.astype(np.int8), columns=_numbered("cell", model.n_spins))


def _numbered(noun: str, count: int) -> list[str]:
    return [f"{noun} {number}" for number in range(1, count + 1)]
