import numpy as np
import oracle
import pytest
from scipy import special

import isingviz as iv
from isingviz.exact.powers import scaled_power
from isingviz.exact.ring import Ring


@pytest.mark.parametrize("shape", [(5, 1, 1), (7, 3, 1), (8, 4, 2), (9, 3, 3), (12, 4, 3)])
def test_the_transfer_matrix_agrees_with_enumeration(shape):
    model = iv.models.chain(*shape, couplings=(-0.3, 0.3), seed=1)
    ring = Ring.of(model)
    parameters = model.values[ring.first_terms]
    log_z, probabilities = ring.distribution(parameters)
    is_down = oracle.all_states(model.n_spins)[:, : ring.reach] < 0
    window_states = is_down @ (1 << np.arange(ring.reach))
    assert log_z == pytest.approx(special.logsumexp(oracle.log_weights(model)))
    assert np.allclose(probabilities, np.bincount(window_states, oracle.probabilities(model)))
    assert np.allclose(ring.fisher(parameters), oracle.fisher(model, model))


def test_ties_that_do_not_go_around_a_ring_are_refused():
    path = iv.Model({(0, 1): 0.3, (1, 2): 0.3, (2, 3): 0.3})
    assert Ring.of(path) is None
    with pytest.raises(iv.InputError, match="periodic chain"):
        Ring.of(path.with_ties(np.zeros(3, int)))


@pytest.mark.parametrize("exponent", [1, 2, 7, 12])
def test_a_scaled_power_and_its_derivative_are_those_of_a_block_matrix(exponent):
    matrix, direction = np.random.default_rng(0).random((2, 3, 3))
    block = np.block([[matrix, direction], [np.zeros((3, 3)), matrix]])
    expected = np.linalg.matrix_power(block, exponent)
    power = scaled_power(matrix, exponent, direction[None])
    assert np.allclose(power.matrix * np.exp(power.log_scale), expected[:3, :3])
    assert np.allclose(power.derivatives[0] * np.exp(power.log_scale), expected[:3, 3:])
