"""How much each variable matters in a network."""

from collections.abc import Collection, Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError, MixingError
from isingviz.base.wording import listing
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.names import Names
from isingviz.core.network import Network
from isingviz.sampling.imputation import completed
from isingviz.validation import predictability
from isingviz.validation.communities import communities as found_communities
from isingviz.validation.refitting import matching_samples

Communities = Mapping[Hashable, Hashable]

# The columns of `centrality`, and what a sentence calls each.
SUM_TITLES = {
    "strength": "strength",
    "expected_influence": "expected influence",
    "bridge_strength": "bridge strength",
}
MEASURE_TITLES = SUM_TITLES | {"predictability": "predictability"}


def centrality(
    fit: Fit | Model, samples: Any = None, *, communities: Communities | None = None
) -> pd.DataFrame:
    """A table of how much each variable matters, indexed by the variables' names.

    Every coupling of the model counts, in +-1 coding, whether or not the data establish it.

    Args:
        fit: a Fit or a Model.
        samples: what `learn` was given, in which to measure the predictability. Without them, it is
            that of the model's own distribution.
        communities: your own, as a label for each variable's name, in place of those found.

    Returns:
        `strength` adds up the sizes of a variable's couplings, `expected_influence` their signed
        values, and `bridge_strength` the sizes of those that reach outside its `community`.
        Found communities are numbered from 1, as in a figure's legend.
        `predictability` is the share of mistakes that knowing the other variables avoids, against
        always guessing the commoner value. Where that takes a simulation, as it does for over 20
        variables without `samples`, `predictability_stderr` is the simulation's error.
    """
    if not isinstance(fit, Fit | Model):
        raise InputError("centrality takes a Model, or the Fit that iv.learn(samples) gives.")
    fit = Fit.of(fit)
    network = fit.network
    labels = community_labels(network, communities)
    columns = coupling_sums(network, labels) | _predictability(fit, samples)
    return pd.DataFrame(columns | {"community": labels}, variable_index(network.names))


def coupling_sums(network: Network, labels: np.ndarray) -> dict[str, np.ndarray]:
    """The measures of `SUM_TITLES`. A larger term counts in full for each of its variables."""
    couplings, places = np.nonzero(network.members >= 0)
    variables = network.members[couplings, places]
    codes, _ = pd.factorize(labels)
    is_apart = codes[variables] != codes[network.members[couplings, 0]]
    is_bridge = np.bincount(couplings, is_apart, minlength=len(network.members)) > 0

    def by_variable(values: np.ndarray) -> np.ndarray:
        return np.bincount(variables, values[couplings], minlength=len(labels)).astype(float)

    sizes = np.abs(network.strength)
    return {
        "strength": by_variable(sizes),
        "expected_influence": by_variable(network.strength),
        "bridge_strength": by_variable(sizes * is_bridge),
    }


def variable_index(names: Names) -> pd.Index:
    return pd.Index(names, name="variable", tupleize_cols=False)


def require_measure(measure: str, among: Collection[str]) -> None:
    if measure not in among:
        raise InputError(f"There is no measure {measure!r}, only {listing(among)}.")


def community_labels(network: Network, own: Communities | None) -> np.ndarray:
    """For each variable, the user's own label, or else its community's number, from 1."""
    return found_communities(network) + 1 if own is None else own_labels(own, network.names)


def own_labels(communities: Communities, names: Names) -> np.ndarray:
    if not isinstance(communities, Mapping | pd.Series):
        raise InputError(
            "`communities` maps each variable's name to a label, as {'sleep': 'body'}."
        )
    labels = pd.Series([communities.get(name) for name in names])
    if labels.hasnans:
        lacking = listing(names[place] for place in np.flatnonzero(labels.isna()))
        raise InputError(f"`communities` needs a label for each variable, and lacks {lacking}.")
    return labels.to_numpy()


def _predictability(fit: Fit, samples: Any) -> dict[str, np.ndarray]:
    if samples is not None:
        rng = np.random.default_rng(0)
        rows = completed(matching_samples(fit, samples), fit.model, rng, fit.shifts)
        return {"predictability": predictability.predictability_in(rows, fit)}
    if fit.model.n_spins <= predictability.MOST_LISTED_SPINS:
        return {"predictability": predictability.exact_predictability(fit.model)}
    try:
        values, stderr = predictability.simulated_predictability(fit.model)
    except MixingError as error:
        raise InputError(
            "This model is too hard to simulate for its predictability. Pass the samples too, as "
            "centrality(fit, samples)."
        ) from error
    return {"predictability": values, "predictability_stderr": stderr}
