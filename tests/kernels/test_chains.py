import numba
import numpy as np

from isingviz.kernels.chains.fields import FIELD_UNIT, ROUGH_TANH_ERROR, TANH_UNIT, rough_tanh
from isingviz.kernels.lanes import SHORTS, load_shorts, store


def test_the_rough_tanh_keeps_within_its_stated_error_for_every_input():
    @numba.njit
    def apply(sizes):
        for start in range(0, len(sizes), SHORTS):
            store(sizes, start, rough_tanh(load_shorts(sizes, start)))
        return sizes

    sizes = np.arange(2**15)
    rough = apply(sizes.astype(np.int16))
    exact = np.tanh(sizes * FIELD_UNIT) / TANH_UNIT
    assert np.abs(rough - exact).max() < ROUGH_TANH_ERROR
    assert 1 / TANH_UNIT - rough[-1] < ROUGH_TANH_ERROR
