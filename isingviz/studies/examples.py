"""Simulated tables that look like the data people bring."""

import numpy as np
import pandas as pd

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


def example_table(name: str) -> pd.DataFrame:
    rng = np.random.default_rng(1)
    if name == "symptoms":
        names = list(dict.fromkeys(symptom for pair in _SYMPTOMS for symptom in pair))
        parts = []
        for wave, changed in (
            ("before", {}),
            ("after", {("worry", "insomnia"): 0.0, ("worry", "tension"): 0.1}),
        ):
            terms = {
                tuple(map(names.index, pair)): value
                for pair, value in (_SYMPTOMS | changed).items()
            }
            spins = sample(
                Model(terms | {(k,): -0.12 for k in range(len(names))}), 600, seed=rng
            ).spins
            parts.append(
                pd.DataFrame(np.where(spins > 0, "yes", "no"), columns=names).assign(wave=wave)
            )
        return pd.concat(parts, ignore_index=True)
    if name == "votes":
        spins = sample(
            erdos_renyi(20, 2.5, coupling=(0.3, 0.6), glass=True, fields=(-0.3, 0.3), seed=3),
            800,
            seed=rng,
        ).spins
        votes = np.where(rng.random(spins.shape) < 0.06, "?", np.where(spins > 0, "yea", "nay"))
        return pd.DataFrame(votes, columns=[f"bill {number}" for number in range(1, 21)])
    spins = sample(
        erdos_renyi(40, 2, coupling=(0.2, 0.35), fields=(-0.7, -0.5), seed=2), 12_000, seed=rng
    ).spins
    bursts = np.repeat(spins > 0, rng.geometric(0.5, len(spins)), axis=0)
    return pd.DataFrame(
        bursts.astype(np.int8), columns=[f"cell {number}" for number in range(1, 41)]
    )
