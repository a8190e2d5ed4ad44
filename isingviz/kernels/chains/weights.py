"""The log weight of each chain's state, which is minus its energy."""

import numpy as np

from isingviz.kernels.compiling import kernel
from isingviz.kernels.lanes import LANES, lanes_like, load, store


@kernel
def fill_log_weights(
    members: np.ndarray, values: np.ndarray, spins: np.ndarray, result: np.ndarray
) -> None:
    """Each chain's sum of value * product of spins, which is ln P + ln Z.

    Args:
        members: each term's spins, padded with -1 to at least two.
        values: the coefficient of each term.
        spins: [spin, chain], with whole lanes of chains.
        result: by chain. The sums are taken in its precision.
    """
    n_chains = spins.shape[1]
    for chain in range(0, n_chains, LANES):
        total = lanes_like(result, 0)
        for term in range(len(values)):
            # As bytes, -1 and 1 differ in all bits but the lowest, so a * b is a ^ b ^ 1.
            sign = load(spins, members[term, 0] * n_chains + chain)
            if members[term, 1] >= 0:  # outside the loop, which a pairwise model never enters
                sign = sign ^ load(spins, members[term, 1] * n_chains + chain) ^ 1
            for slot in range(2, members.shape[1]):
                if members[term, slot] >= 0:
                    sign = sign ^ load(spins, members[term, slot] * n_chains + chain) ^ 1
            total = total + lanes_like(result, sign) * values[term]
        store(result, chain, total)
