"""Arrays that are spins already, or nearly."""

import numpy as np

from isingviz.kernels.bits import transpose


def plain_spins(array: np.ndarray) -> tuple[np.ndarray, int] | None:
    """A copy as +-1 and the value that stood for -1, if the whole array is coded 0/1 or +-1."""
    if array.dtype.kind not in "biuf":
        return None
    lies_by_column = not array.flags.c_contiguous
    array = array.T if lies_by_column else array
    spins, step = np.empty(array.shape, np.int8), max(1, 2**18 // array.shape[1])
    downs = {0, -1}
    # In pieces that stay in the cache.
    for start in range(0, len(array), step):
        cells, result = array[start : start + step], spins[start : start + step]
        n_down = cells.size - np.count_nonzero(np.equal(cells, 1, out=result.view(bool)))
        downs = {down for down in downs if not n_down or np.count_nonzero(cells == down) == n_down}
        if not downs:
            return None
        result += result
        result -= 1
    return spins.T if lies_by_column else spins, max(downs)


def by_row(spins: np.ndarray) -> np.ndarray:
    """In C order, without a copy if they are already."""
    if spins.flags.c_contiguous or not spins.flags.f_contiguous:
        return np.ascontiguousarray(spins)
    transpose(spins.T, result := np.empty(spins.shape, np.int8), *spins.T.shape)
    return result
