"""The state of the Markov chains that one thread moves together."""

import math

import numpy as np

from isingviz.core.model import Model
from isingviz.kernels.chains.streams import WORDS_PER_STREAM
from isingviz.kernels.chains.weights import fill_log_weights
from isingviz.kernels.lanes import aligned


class ChainBatch:
    """Chains from random starts, with random streams of their own.

    Attributes:
        spins: [spin, chain].
        betas: each chain's inverse temperature, at most 1.
        streams: the states of the kernels' random generators.
        rng: for what is drawn outside the kernels.
        renewed: under parallel tempering, 1 for a state that has been at infinite temperature.
    """

    def __init__(self, n_spins: int, n_chains: int, rng: np.random.Generator) -> None:
        self.rng = rng
        self.streams = aligned(WORDS_PER_STREAM * n_chains, np.uint32)
        self.streams[:] = rng.integers(1, 2**32, self.streams.shape)  # zeros would stay zeros
        self.spins = aligned(n_spins * n_chains, np.int8).reshape(n_spins, n_chains)
        self.spins[:] = _random_signs(self.spins.size, rng).reshape(n_spins, n_chains)
        self.betas = np.ones(n_chains, np.float32)
        self.renewed = np.zeros(n_chains, np.int8)

    def disperse(self, ordered: np.ndarray) -> None:
        """Start far apart, so that chains which cannot mix are seen to disagree.

        Of every eight chains, one starts all up, one all down, and one in the state `ordered`.
        """
        self.spins[:, 0::8] = 1
        self.spins[:, 4::8] = -1
        self.spins[:, 2::8] = ordered[:, None]

    def log_weights(self, model: Model) -> np.ndarray:
        """For each chain, the model's sum of value * product of spins, which is ln P + ln Z."""
        result = np.empty(self.spins.shape[1])
        fill_log_weights(model.members, model.values, self.spins, result)
        return result


def _random_signs(size: int, rng: np.random.Generator) -> np.ndarray:
    words = rng.integers(2**64, size=math.ceil(size / 64), dtype=np.uint64)
    is_down = np.unpackbits(words.view(np.uint8))[:size]
    return 1 - 2 * is_down.view(np.int8)
