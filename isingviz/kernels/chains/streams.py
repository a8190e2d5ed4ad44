"""Random numbers in lanes, by Blackman and Vigna's xoshiro128+, with a generator for each chain.

For each set of chains, `streams` holds one set of lanes for each word of the generators' state.
"""

from typing import Any

import numpy as np

from isingviz.kernels.compiling import inlined
from isingviz.kernels.lanes import LANES, lanes_like, load, store

WORDS_PER_STREAM = 4
# The generator's own constants.
_SHIFT = 9
_ROTATION = 11


@inlined
def random_words(streams: np.ndarray, chain: int) -> Any:
    """Lanes of 32 random bits."""
    start = WORDS_PER_STREAM * chain
    a = load(streams, start)
    b = load(streams, start + LANES)
    c = load(streams, start + 2 * LANES)
    d = load(streams, start + 3 * LANES)
    result = a + d
    c = c ^ a
    d = d ^ b
    store(streams, start, a ^ d)
    store(streams, start + LANES, b ^ c)
    store(streams, start + 2 * LANES, c ^ (b << _SHIFT))
    store(streams, start + 3 * LANES, (d << _ROTATION) ^ (d >> (32 - _ROTATION)))
    return result


@inlined
def random_uniforms(streams: np.ndarray, chain: int, like: np.ndarray) -> Any:
    """Lanes of uniform numbers in (0, 1], of the number type of `like`."""
    return (lanes_like(like, random_words(streams, chain)) + 0.5) * 2.0**-32
