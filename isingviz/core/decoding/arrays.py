"""Arrays that are spins already, or nearly."""

from typing import NamedTuple

import numpy as np

from isingviz.core.decoding.cells import Coding
from isingviz.kernels.bits import transpose

_CELLS_IN_CACHE = 2**18  # a piece this small stays in the processor's cache between passes


class PlainSpins(NamedTuple):
    spins: np.ndarray
    coding: Coding


def plain_spins(array: np.ndarray) -> PlainSpins | None:
    """A copy as +-1, if the whole array is coded 0/1 or the whole array +-1."""
    if array.dtype.kind not in "biuf":
        return None
    lies_by_column = not array.flags.c_contiguous
    if lies_by_column:
        array = array.T
    spins = np.empty(array.shape, np.int8)
    possible_downs = [0, -1]
    step = max(1, _CELLS_IN_CACHE // array.shape[1])
    for start in range(0, len(array), step):
        cells = array[start : start + step]
        piece = spins[start : start + step]
        is_up = np.equal(cells, 1, out=piece.view(bool))
        n_down = cells.size - np.count_nonzero(is_up)
        if n_down:
            possible_downs = [
                down for down in possible_downs if np.count_nonzero(cells == down) == n_down
            ]
        if not possible_downs:
            return None
        # From 0/1 to +-1, in place.
        piece += piece
        piece -= 1
    coding = (float(possible_downs[0]), 1.0)
    return PlainSpins(spins.T if lies_by_column else spins, coding)


def by_row(spins: np.ndarray) -> np.ndarray:
    """In C order, without a copy if they are already."""
    if spins.flags.c_contiguous or not spins.flags.f_contiguous:
        return np.ascontiguousarray(spins)
    result = np.empty(spins.shape, np.int8)
    transpose(spins.T, result, *spins.T.shape)
    return result
