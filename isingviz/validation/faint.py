"""What the couplings that a sparse fit leaves out could add to its centralities.

Resamples of a sparse fit leave them out too. On a ring of faint couplings, intervals from those
alone held the true strength in 59% of cases. So they are widened to hold those of a fit of every
pair.
"""

import threading
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from isingviz.core.fit import Fit
from isingviz.core.network import Z_95
from isingviz.core.samples import Samples
from isingviz.inference.learning import learn
from isingviz.inference.method import DEFAULT_METHOD, method_named
from isingviz.validation.centrality import coupling_sums

# The sum of sizes over the same couplings as each measure, which adds up their variances.
_SUM_OF_SAME_COUPLINGS = {
    "strength": "strength",
    "expected_influence": "strength",
    "bridge_strength": "bridge_strength",
}


class Interval(NamedTuple):
    low: np.ndarray
    high: np.ndarray


def intervals_with_faint(
    fit: Fit, samples: Samples, labels: np.ndarray, cancel: threading.Event | None
) -> dict[str, Interval]:
    """For each sum of couplings, or for none if the fit has every pair that it could have."""
    is_sparse = fit.established is None and fit.structure is None and fit.network.order == 2
    most_spins = method_named(DEFAULT_METHOD).max_adjusted_spins  # which is every pair's limit too
    if not is_sparse or not 2 <= samples.n_spins <= most_spins:
        return {}
    network = learn(samples, background="always", match_moments=False, cancel=cancel).network
    assert network.stderr is not None
    sums = coupling_sums(network, labels)
    variances = coupling_sums(replace(network, strength=np.nan_to_num(network.stderr) ** 2), labels)
    intervals = {}
    for measure, summed_like in _SUM_OF_SAME_COUPLINGS.items():
        half_width = Z_95 * np.sqrt(variances[summed_like])
        intervals[measure] = Interval(sums[measure] - half_width, sums[measure] + half_width)
    return intervals
