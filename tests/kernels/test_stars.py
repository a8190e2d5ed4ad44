import numba
import numpy as np
import pytest

from isingviz.kernels.stars.cells import SPARE_GAP, new_workspace
from isingviz.kernels.stars.loss import add_gradient_and_hessian


@numba.njit
def gradient_of(work, weights):
    size = len(work.features)
    gradient = np.zeros(size)
    add_gradient_and_hessian(work, weights, gradient, np.zeros(size * size))
    return gradient


@pytest.mark.parametrize("n_cells", [5, 9, 14, 25])
def test_the_gap_keeps_rounding_independent_of_where_the_arrays_lie(n_cells):
    rng = np.random.default_rng(0)
    work = new_workspace(20, n_cells)
    work.features[:] = rng.choice([-1, 1], work.features.shape)
    work.residuals[:] = work.curvatures[:] = rng.random(len(work.z))
    memory = rng.random(1000)
    weights = memory[:n_cells]
    near = gradient_of(work._replace(spare=memory[n_cells + SPARE_GAP :]), weights)
    far = gradient_of(work._replace(spare=memory[500:]), weights)
    assert np.array_equal(near, far)
    assert np.allclose(far, -work.features @ (weights * work.residuals[:n_cells]))
