import numba
import numpy as np

from isingviz.kernels import chains
from isingviz.kernels.lanes import load_shorts, store


def test_the_rough_tanh_keeps_within_its_stated_error_for_every_input():
    @numba.njit
    def apply(sizes):
        for start in range(0, len(sizes), chains.WIDTH):
            store(sizes, start, chains.rough_tanh(load_shorts(sizes, start)))
        return sizes

    sizes = np.arange(2**15)
    rough = apply(sizes.astype(np.int16))
    exact = np.tanh(sizes * chains.FIELD_UNIT) / chains.TANH_UNIT
    assert np.abs(rough - exact).max() < chains.ROUGH_TANH_ERROR
    assert 1 / chains.TANH_UNIT - rough[-1] < chains.ROUGH_TANH_ERROR
