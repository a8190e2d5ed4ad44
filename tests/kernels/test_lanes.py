import numba
import numpy as np
import pytest

from isingviz.kernels.bits import transpose
from isingviz.kernels.lanes import LANES, aligned, exp, load, store


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 2e-6), (np.float64, 1e-14)])
def test_the_exponential_agrees_with_numpy_and_stays_finite(dtype, tolerance):
    @numba.njit
    def apply(values):
        for start in range(0, len(values), LANES):
            store(values, start, exp(load(values, start)))
        return values

    x = np.linspace(-40, 40, 1000 * LANES, dtype=dtype)
    assert np.abs(apply(x.copy()) / np.exp(x.astype(float)) - 1).max() < tolerance
    extremes = apply(np.tile(np.array([-np.inf, -1e9, 1e9, np.inf], dtype), LANES))
    assert np.isfinite(extremes).all()
    assert (extremes > 0).all()


@pytest.mark.parametrize("dtype", [np.int8, np.float32, np.float64])
def test_aligned_arrays_start_on_a_cache_line(dtype):
    arrays = [aligned(size, dtype) for size in range(1, 40)]
    assert [len(array) for array in arrays] == list(range(1, 40))
    assert all(array.ctypes.data % 64 == 0 for array in arrays)


@pytest.mark.parametrize(("n_rows", "n_columns"), [(1, 1), (16, 16), (15, 40), (37, 531)])
def test_transpose_writes_just_its_corner(n_rows, n_columns):
    source = np.random.default_rng(0).integers(1, 100, (40, 540), np.int8)
    target = np.zeros((535, 38), np.int8)
    transpose(source, target, n_rows, n_columns)
    assert np.array_equal(target[:n_columns, :n_rows], source[:n_rows, :n_columns].T)
    assert np.count_nonzero(target) == n_rows * n_columns
