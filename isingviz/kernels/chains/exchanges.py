"""Parallel tempering, with one set of lanes for each rung of the ladder, the coldest first."""

import numpy as np

from isingviz.kernels.chains.fields import Neighbours
from isingviz.kernels.chains.streams import random_uniforms
from isingviz.kernels.chains.sweeps import heat_bath
from isingviz.kernels.chains.weights import fill_log_weights
from isingviz.kernels.compiling import inlined, kernel
from isingviz.kernels.lanes import LANES, exp, load, store

_SWEEPS_BETWEEN_EXCHANGES = np.int64(2)  # for a plain int, numba would compile `heat_bath` again


@kernel
def temper(
    neighbours: Neighbours,
    members: np.ndarray,
    values: np.ndarray,
    spins: np.ndarray,
    betas: np.ndarray,
    streams: np.ndarray,
    renewed: np.ndarray,
    n_rounds: int,
) -> None:
    """Each round sweeps and offers exchanges to the even pairs of rungs, and then to the odd.

    By Metropolis's rule, two states of log weight w are exchanged with probability
    exp((beta_cold - beta_hot) (w_hot - w_cold)), if that is under 1.

    Args:
        neighbours: the model, by spin.
        members: the spins of its terms.
        values: the coefficients of its terms.
        spins: [spin, chain], updated in place.
        betas: by chain, the same within a rung.
        streams: the states of the random generators.
        renewed: by chain, a flag that travels with its state and is set to 1 on the hottest rung.
        n_rounds: how many rounds to make.
    """
    n_spins, n_chains = spins.shape
    hottest = n_chains - LANES
    log_weights = np.empty(n_chains)
    mask = np.zeros(LANES, np.int8)
    for half_round in range(2 * n_rounds):
        heat_bath(neighbours, spins, betas, streams, n_sweeps=_SWEEPS_BETWEEN_EXCHANGES)
        fill_log_weights(members, values, spins, log_weights)
        store(renewed, hottest, 1)
        first_rung = half_round % 2
        for cold in range(first_rung * LANES, hottest, 2 * LANES):
            hot = cold + LANES
            difference = load(log_weights, hot) - load(log_weights, cold)
            acceptance = exp(difference * (betas[cold] - betas[hot]))
            accepted = random_uniforms(streams, cold, log_weights) < acceptance  # a bit a lane
            for lane in range(LANES):
                mask[lane] = -((accepted >> lane) & 1)
            for spin in range(n_spins):
                _exchange(spins, spin * n_chains + cold, mask)
            _exchange(renewed, cold, mask)


@inlined
def _exchange(array: np.ndarray, offset: int, mask: np.ndarray) -> None:
    """Swap the lanes at `offset` with the next ones, where `mask` has all of its bits set."""
    cold = load(array, offset)
    hot = load(array, offset + LANES)
    difference = (cold ^ hot) & load(mask, 0)
    store(array, offset, cold ^ difference)
    store(array, offset + LANES, hot ^ difference)
