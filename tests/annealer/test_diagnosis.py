import dimod
import numpy as np
import pytest

import isingviz as iv
from isingviz import annealer
from isingviz.annealer import calibrate, virtual_chip


@pytest.mark.parametrize("engine", ["gibbs", "neal"])
def test_the_ring_gives_beta(engine, rms):
    perfect = annealer.ring_experiment(virtual_chip(engine=engine, faults=False, seed=1))
    assert len(perfect.qubits) == 22
    assert perfect.apparent_beta == pytest.approx(7, abs=0.15)
    assert perfect.beta == pytest.approx(7, abs=0.15)
    expected_stderr = np.cosh(0.44) / (0.0625 * np.sqrt(22 * 7250))
    assert perfect.apparent_stderr == pytest.approx(expected_stderr, rel=0.25)

    rings = [annealer.ring_experiment(virtual_chip(engine=engine, seed=seed)) for seed in range(8)]
    assert rms([(ring.beta - 7) / ring.stderr for ring in rings]) < 1.7
    error = rms([ring.beta - 7 for ring in rings])
    assert rms([ring.apparent_beta - 7 for ring in rings]) > 3 * error


def test_a_chip_too_small_for_the_ring_gets_a_clear_error():
    with pytest.raises(iv.InputError, match="No ring"):
        annealer.ring_experiment(virtual_chip("chimera", 1))


def test_the_effective_hamiltonian_is_beta_times_input_and_bias(hardware):
    problem = ({"a": 0.05, "c": 0}, {("a", "b"): -0.08})
    table = annealer.effective_hamiltonian(hardware(), problem).set_index("term")
    expected = {"a": 0.4, "b": 0, "c": 0, ("a", "b"): -0.4, ("b", "c"): 0}
    assert table.effective.to_dict() == pytest.approx(expected, abs=0.02)


def test_short_anneals_and_strong_couplings_freeze_out_hotter():
    chip = virtual_chip(engine="neal", faults=False, seed=1)
    table = annealer.freeze_out(chip, couplings=[0.06, 0.2], annealing_times=[5, 100])
    fast_weak, fast_strong, slow_weak, slow_strong = table.beta
    assert fast_strong + 1 < fast_weak < slow_weak - 0.3
    assert slow_strong > fast_strong + 1
    assert slow_weak == pytest.approx(7, abs=0.2)


def test_the_fluctuation_test_sees_a_second_temperature_but_no_constant_bias():
    biased = virtual_chip(faults=False, field_bias=0.02, coupler_bias=0.012, seed=1)
    board = annealer.checkerboard(biased, fields=True)
    result = annealer.fluctuation_test(biased, board, reads=80_000)
    assert result.passed
    assert np.abs(result.table.ratio - 1).max() < 0.03
    assert "blind" in result.caveats[0]

    split = virtual_chip(faults=False, beta_field=6, seed=1)
    assert annealer.fluctuation_test(split).passed
    assert not annealer.fluctuation_test(split, annealer.checkerboard(split, fields=True)).passed


def test_the_susceptibility_is_the_one_planted(rms):
    found = annealer.spurious_terms(
        virtual_chip("chimera", 3, seed=1, idle=0, susceptibility=-0.06)
    )
    assert abs(found.susceptibility + 0.06) < 3 * found.susceptibility_stderr < 0.04
    assert not found.triples.significant.any()
    assert 0.9 < rms(found.triples.effective / found.triples.stderr) < 1.1


def test_spurious_terms_are_those_planted(hardware):
    class Star(hardware):
        nodelist = (0, 1, 2, 3)
        edgelist = ((0, 3), (1, 3), (2, 3))

        def sample(self, bqm, num_reads, auto_scale):
            self.done += 1
            programmed = {pair: -5 * value for pair, value in bqm.quadratic.items()}
            model = iv.Model({(0, 1, 2): 0.06, (0, 1): -0.04} | programmed)
            spins = iv.sample(model, num_reads, seed=self.done).spins
            return dimod.SampleSet.from_samples_bqm(spins, bqm)

    found = annealer.spurious_terms(Star())
    for table, expected in ((found.pairs, {(0, 1): 0.04}), (found.triples, {(0, 1, 2): -0.06})):
        significant = table[table.significant].set_index("qubits")
        assert significant.effective.to_dict() == pytest.approx(expected, abs=0.01)


def test_two_dates_split_the_biases_into_persistent_and_drifting():
    chip = virtual_chip("chimera", 4, seed=1, idle=0)
    first = calibrate(chip, reads=20_000, rounds=1)
    again = calibrate(chip, reads=20_000, rounds=1)
    later = calibrate(chip.on_day(1), reads=20_000, rounds=1)
    assert annealer.compare_dates(first, again).terms.drifted.mean() < 0.01
    sizes = annealer.compare_dates(first, later).sizes.loc["coupler"]
    assert (sizes.persistent, sizes.drifts) == pytest.approx((0.012, 0.005), rel=0.15)
