import inspect
import unittest

import dimod
import dimod.testing
import numpy as np
import pytest
from oracle import goodness_of_fit

import isingviz as iv
from isingviz.annealer import Faults, GibbsSampler, calibrate, virtual_chip
from isingviz.annealer.wiring import Wiring


@dimod.testing.load_sampler_bqm_tests(GibbsSampler)
class TestConformance(unittest.TestCase):
    def test_the_interfaces(self):
        dimod.testing.assert_sampler_api(GibbsSampler())
        chip = virtual_chip(seed=1)
        for sampler in (chip, calibrate(chip, reads=2000, rounds=1).sampler):
            dimod.testing.assert_sampler_api(sampler)
            dimod.testing.assert_composite_api(sampler)
            dimod.testing.assert_structured_api(sampler)
            problem = dimod.BQM({5: 0.02}, {(4, 0): -0.04}, 3, "BINARY")
            dimod.testing.assert_sampleset_energies(sampler.sample(problem, num_reads=70), problem)


@pytest.mark.parametrize("sweeps", [None, 30])
def test_the_gibbs_sampler_draws_boltzmanns_law_in_dimods_sign(sweeps):
    fields = {0: 0.3, 1: -0.1, 2: 0, 3: 0}
    couplings = {(0, 1): 0.2, (1, 2): -0.3, (0, 2): 0.1, (2, 3): 0.25}
    problem = dimod.BQM(fields, couplings, 1, "SPIN")
    reads = GibbsSampler().sample(problem, beta=2, num_reads=50_000, num_sweeps=sweeps, seed=1)
    terms = {(spin,): -2 * field for spin, field in fields.items()}
    terms |= {pair: -2 * coupling for pair, coupling in couplings.items()}
    assert goodness_of_fit(iv.Samples(reads), iv.Model(terms)) > 1e-3


def test_every_fault_is_a_documented_argument_that_is_planted():
    sizes = {name: 0.01 * number for number, name in enumerate(Faults.described(), 1)}
    assert sizes.keys() <= inspect.signature(virtual_chip).parameters.keys()
    assert all(name in virtual_chip.__doc__ for name in sizes)
    assert virtual_chip(seed=1, **sizes).faults.values() == sizes
    assert virtual_chip(seed=1).faults.values() == Faults().values()
    with pytest.raises(TypeError, match="drfit"):
        virtual_chip(drfit=0)


def test_a_chip_without_faults_has_only_those_that_are_named():
    chip = virtual_chip("chimera", 2, faults=False, beta=3, field_bias=0.02, seed=1)
    field_biases, coupler_biases = chip.wiring.split(chip.biases)
    assert len(chip.nodelist) == 32
    assert chip.betas == pytest.approx(3)
    assert field_biases.all()
    assert not coupler_biases.any()


def test_real_working_graphs_are_drawn_with_their_dead(data):
    chip = virtual_chip(data / "chimera_working_graph/const_2.json")
    assert chip.faults.dead == chip.faults.idle == 0
    chimera = chip.wiring
    assert chimera.n_qubits == 1147
    assert len(chimera.pairs) == 3327
    assert len(chimera.drawing.dead_couplers) == 3
    assert sorted(chimera.drawing.dead_labels) == [215, 336, 577, 691, 1105]

    pegasus = Wiring.of(virtual_chip(data / "pegasus_working_graph/derived_properties.json"))
    assert pegasus.n_qubits == 5627
    assert len(pegasus.pairs) == 40279
    assert len(pegasus.drawing.dead_labels) == 5640 - 5627

    for wiring in (chimera, pegasus):
        ends = wiring.drawing.qubits[wiring.pairs]
        assert np.abs(ends[:, 0] - ends[:, 1]).max() < 0.2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: virtual_chip("chimera", 1000), "limited to"),
        (lambda: virtual_chip("kimera"), "the topologies are"),
        (lambda: virtual_chip(drift=-1), "drift must be"),
        (lambda: virtual_chip().sample_ising({0: 0}, {}, num_reads=10_001), "limited to 10,000"),
    ],
)
def test_bad_input_gets_a_clear_error(call, message):
    with pytest.raises(iv.InputError, match=message):
        call()
