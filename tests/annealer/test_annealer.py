import json
import unittest

import dimod
import dimod.testing
import numpy as np
import pytest
from dwave.samplers import TreeDecompositionSampler
from oracle import goodness_of_fit, save_runs

import isingviz as iv
from isingviz import annealer
from isingviz.annealer import Calibration, GibbsSampler, calibrate, virtual_chip
from isingviz.annealer.wiring import Wiring
from isingviz.cli import main
from isingviz.io.annealer_files import pair_runs, read_problem, read_reads, write_problem


@dimod.testing.load_sampler_bqm_tests(GibbsSampler)
class TestConformance(unittest.TestCase):
    def test_the_interfaces(self):
        dimod.testing.assert_sampler_api(GibbsSampler())
        for sampler in (
            chip := virtual_chip(seed=1),
            calibrate(chip, reads=2000, rounds=1).sampler,
        ):
            dimod.testing.assert_sampler_api(sampler)
            dimod.testing.assert_composite_api(sampler)
            dimod.testing.assert_structured_api(sampler)
            problem = dimod.BQM({5: 0.02}, {(4, 0): -0.04}, 3, "BINARY")
            dimod.testing.assert_sampleset_energies(sampler.sample(problem, num_reads=70), problem)


def glass(chip, seed=1):
    signs = np.random.default_rng(seed).choice([-1, 1], len(chip.edgelist))
    return dimod.BQM({}, dict(zip(chip.edgelist, 0.3 / 7 * signs, strict=True)), "SPIN")


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


class Hardware(dimod.Sampler, dimod.Structured):
    """An exact sampler with a field bias, which enforces limits and shuffles and counts its reads as hardware does."""

    nodelist, edgelist = tuple("dcba"), (("b", "a"), ("b", "c"), ("d", "c"))
    parameters = property(lambda _: {"num_reads": [], "auto_scale": []})
    properties = property(
        lambda _: {"h_range": [-0.2, 0.2], "j_range": [-0.1, 0.1], "num_reads_range": [1, 3000]}
    )

    def __init__(self, beta=5, calls=np.inf):
        self.beta, self.calls, self.done = beta, calls, 0

    def sample(self, bqm, num_reads, auto_scale=True):
        assert not auto_scale and num_reads <= 3000
        assert (
            max(map(abs, bqm.linear.values())) <= 0.2
            and max(map(abs, bqm.quadratic.values())) <= 0.1
        )
        if (done := self.done) >= self.calls:
            raise ConnectionError("the queue closed")
        self.done += 1
        biased = bqm + dimod.BQM({"a": 0.03}, {("c", "d"): -0.02}, 0, "SPIN")
        reads = (
            TreeDecompositionSampler()
            .sample(biased, num_reads=num_reads, beta=self.beta, seed=done)
            .aggregate()
        )
        return dimod.SampleSet.from_samples_bqm(
            (reads.record.sample[:, ::-1], list(reads.variables)[::-1]),
            bqm,
            num_occurrences=reads.record.num_occurrences,
            sort_labels=False,
        )


@pytest.mark.parametrize("sweeps", [None, 30])
def test_the_gibbs_sampler_draws_boltzmanns_law_in_dimods_sign(sweeps):
    problem = dimod.BQM(
        {0: 0.3, 1: -0.1, 2: 0, 3: 0},
        {(0, 1): 0.2, (1, 2): -0.3, (0, 2): 0.1, (2, 3): 0.25},
        1,
        "SPIN",
    )
    reads = GibbsSampler().sample(problem, beta=2, num_reads=50_000, num_sweeps=sweeps, seed=1)
    terms = {(spin,): -2 * h for spin, h in problem.linear.items()} | {
        p: -2 * j for p, j in problem.quadratic.items()
    }
    assert goodness_of_fit(iv.Samples(reads), iv.Model(terms)) > 1e-3


@pytest.mark.parametrize("engine", ["gibbs", "neal"])
def test_the_ring_gives_beta(engine):
    perfect = annealer.ring_experiment(virtual_chip(engine=engine, faults=False, seed=1))
    assert len(perfect.qubits) == 22
    assert perfect.apparent_beta == pytest.approx(7, abs=0.15) and perfect.beta == pytest.approx(
        7, abs=0.15
    )
    assert perfect.apparent_stderr == pytest.approx(
        np.cosh(0.44) / (0.0625 * np.sqrt(22 * 7250)), rel=0.25
    )
    rings = [annealer.ring_experiment(virtual_chip(engine=engine, seed=seed)) for seed in range(8)]
    assert rms([(ring.beta - 7) / ring.stderr for ring in rings]) < 1.7
    assert rms([ring.apparent_beta - 7 for ring in rings]) > 3 * rms(
        [ring.beta - 7 for ring in rings]
    )


@pytest.mark.parametrize("drift", [0, 0.001, 0.004])
def test_intervals_on_the_biases_cover_the_truth(drift):
    chip = virtual_chip("chimera", 8, seed=2, drift=drift)
    found = calibrate(chip, reads=20_000, rounds=2)
    for part in chip.wiring.kinds.values():
        assert (
            0.92
            < np.mean((np.abs(found.biases - chip.biases) < 1.96 * found.bias_stderr)[part])
            < 0.98
        )
    assert (
        abs(found.beta - 7) < 3 * found.beta_stderr
        and abs(found.beta_field - 6) < 3 * found.beta_field_stderr
    )
    assert found.responses["couplers"].pooled.drift / 7 == pytest.approx(drift, abs=3e-4)


def test_three_rounds_reach_the_shot_noise_and_a_new_target_starts_corrected():
    chip = virtual_chip("chimera", 6, seed=3, drift=0, beta_spread=0.08)
    found = calibrate(chip, reads=100_000, rounds=3)
    assert rms(chip.effective(found.corrected_vector(found.target))) < 1.3 / np.sqrt(300_000)
    by_qubit = found.beta_by_qubit()
    assert (
        0.85
        < rms((by_qubit.beta_field - chip.betas[: len(by_qubit)]) / by_qubit.beta_field_stderr)
        < 1.15
    )
    tuned = calibrate(chip, glass(chip), reads=100_000, rounds=2, start=found)
    assert tuned.history().residual[0] < 2 * tuned.history().shot_noise[0]
    assert rms(
        chip.effective(tuned.corrected_vector(tuned.target)) - 7 * tuned.target
    ) < 2 / np.sqrt(100_000)


@pytest.mark.parametrize(("topology", "size"), [("pegasus", 2), ("zephyr", 1)])
def test_other_topologies_calibrate(topology, size):
    chip = virtual_chip(topology, size, seed=1)
    found = calibrate(chip, reads=20_000, rounds=2)
    assert rms(found.biases - chip.biases) < 0.1 * rms(chip.biases)


@pytest.mark.parametrize("beta", [1, 5, 40])
def test_any_structured_sampler_is_called_within_its_limits(beta):
    found = calibrate(Hardware(beta), reads=90_000, rounds=2)
    assert found.beta == pytest.approx(beta, rel=0.05)
    assert found.field_bias == pytest.approx(
        {"a": 0.03, "b": 0, "c": 0, "d": 0}, abs=0.008 / beta**0.5
    )
    assert found.coupler_bias["c", "d"] == pytest.approx(-0.02, abs=0.008 / beta**0.5)
    reads = found.sampler.sample_ising({"a": 0.5 / max(beta, 5)}, {}, num_reads=40_000)
    mean = np.average(reads.record.sample[:, 0], weights=reads.record.num_occurrences)
    assert reads.record.num_occurrences.sum() == 40_000
    assert mean == pytest.approx(-np.tanh(beta * 0.5 / max(beta, 5)), abs=0.025)


def test_a_failed_call_keeps_the_rounds_before_it():
    with pytest.warns(UserWarning, match="the queue closed"):
        found = calibrate(Hardware(calls=5), reads=12_000)
    assert found.n_reads == 15_000 and "round 2" in found.caveats[-1]
    assert found.field_bias["a"] == pytest.approx(0.03, abs=0.006)
    with pytest.raises(ConnectionError):
        calibrate(Hardware(calls=0))


def test_a_correction_cut_at_the_range_is_reported():
    found = calibrate(Hardware(), reads=12_000, rounds=1)
    with pytest.warns(UserWarning, match="cut at the sampler's range"):
        found.sampler.sample_ising({}, {("c", "d"): 0.1})


def test_a_calibration_loads_back_whole(tmp_path):
    found = calibrate(Hardware(), ({"b": 0.05}, {}), reads=12_000, rounds=2)
    found.save(tmp_path / "c.json")
    loaded = Calibration.load(tmp_path / "c.json", Hardware())
    assert repr(loaded) == repr(found) and loaded.corrected() == found.corrected()
    assert (
        loaded.history().equals(found.history())
        and len(loaded.sampler.sample_ising({"a": 0}, {})) == 1
    )
    saved = json.loads((tmp_path / "c.json").read_text())
    for change, message in (
        ({"version": 99}, "upgrade"),
        ({"target": [1]}, "damaged"),
        ({"format": "x"}, "not a saved"),
    ):
        (tmp_path / "c.json").write_text(json.dumps(saved | change))
        with pytest.raises(iv.InputError, match=message):
            Calibration.load(tmp_path / "c.json")


def test_the_effective_hamiltonian_is_beta_times_input_and_bias():
    table = annealer.effective_hamiltonian(
        Hardware(), ({"a": 0.05, "c": 0}, {("a", "b"): -0.08})
    ).set_index("term")
    assert table.effective.to_dict() == pytest.approx(
        {"a": 0.4, "b": 0, "c": 0, ("a", "b"): -0.4, ("b", "c"): 0}, abs=0.02
    )


def test_short_anneals_and_strong_couplings_freeze_out_hotter():
    chip = virtual_chip(engine="neal", faults=False, seed=1)
    (weak, strong), (slow_weak, slow_strong) = (
        annealer.freeze_out(chip, couplings=[0.06, 0.2], annealing_times=[5, 100])
        .beta.to_numpy()
        .reshape(2, 2)
    )
    assert (
        strong + 1 < weak < slow_weak - 0.3
        and slow_strong > strong + 1
        and slow_weak == pytest.approx(7, abs=0.2)
    )


def test_the_fluctuation_test_sees_a_second_temperature_but_no_constant_bias():
    biased = virtual_chip(faults=False, field_bias=0.02, coupler_bias=0.012, seed=1)
    result = annealer.fluctuation_test(
        biased, annealer.checkerboard(biased, fields=True), reads=80_000
    )
    assert (
        result.passed
        and np.abs(result.table.ratio - 1).max() < 0.03
        and "blind" in result.caveats[0]
    )
    split = virtual_chip(faults=False, beta_field=6, seed=1)
    assert annealer.fluctuation_test(split).passed
    assert not annealer.fluctuation_test(split, annealer.checkerboard(split, fields=True)).passed


def test_spurious_terms_are_those_planted():
    clean = annealer.spurious_terms(
        virtual_chip("chimera", 3, seed=1, idle=0, susceptibility=-0.06)
    )
    assert abs(clean.susceptibility + 0.06) < 3 * clean.susceptibility_stderr < 0.04
    assert (
        not clean.triples.significant.any()
        and 0.9 < rms(clean.triples.effective / clean.triples.stderr) < 1.1
    )

    class Hidden(Hardware):
        nodelist, edgelist = (0, 1, 2, 3), ((0, 3), (1, 3), (2, 3))

        def sample(self, bqm, num_reads, auto_scale):
            self.done += 1
            terms = {(0, 1, 2): 0.06, (0, 1): -0.04} | {
                pair: -5 * value for pair, value in bqm.quadratic.items()
            }
            return dimod.SampleSet.from_samples_bqm(
                iv.sample(iv.Model(terms), num_reads, seed=self.done).spins, bqm
            )

    found = annealer.spurious_terms(Hidden())
    for table, expected in ((found.pairs, {(0, 1): 0.04}), (found.triples, {(0, 1, 2): -0.06})):
        assert table[table.significant].set_index("qubits").effective.to_dict() == pytest.approx(
            expected, abs=0.01
        )


def test_two_dates_split_the_biases_into_persistent_and_drifting():
    chip = virtual_chip("chimera", 4, seed=1, idle=0)
    first, again, later = (
        calibrate(c, reads=20_000, rounds=1) for c in (chip, chip, chip.on_day(1))
    )
    assert annealer.compare_dates(first, again).terms.drifted.mean() < 0.01
    sizes = annealer.compare_dates(first, later).sizes.loc["coupler"]
    assert (sizes.persistent, sizes.drifts) == pytest.approx((0.012, 0.005), rel=0.15)


def test_the_command_writes_an_input_that_undoes_the_biases(tmp_path, capsys):
    chip = virtual_chip("chimera", 2, seed=1)
    files = list(map(str, save_runs(chip, tmp_path)))
    assert (
        main(
            [
                "calibrate",
                *files,
                "-o",
                str(tmp_path / "next.json"),
                "--save",
                str(tmp_path / "c.json"),
            ]
        )
        == 0
    )
    wanted = 7 * chip.wiring.vector(read_problem(files[0]))
    before, after = (
        rms(chip.effective(chip.wiring.vector(read_problem(f))) - wanted)
        for f in (files[0], tmp_path / "next.json")
    )
    assert after < 0.2 * before and "shot noise alone" in capsys.readouterr().out
    assert pair_runs([files[k] for k in (0, 2, 1, 3)]) == pair_runs(files)
    assert main(["calibrate", *files[:2], "-o", str(tmp_path / "one.json")]) == 1
    assert "--beta" in capsys.readouterr().err and not (tmp_path / "one.json").exists()
    assert main(["calibrate", *files[:2], "--beta", "7", "-o", str(tmp_path / "one.json")]) == 0
    assert (
        rms(chip.effective(chip.wiring.vector(read_problem(tmp_path / "one.json"))) - wanted)
        < 0.35 * before
    )
    for arguments, message in (
        ([files[0], files[3]], "pairing"),
        (files[:1], "no reads"),
        ([*files, "-o", files[0]], "overwrite"),
    ):
        assert main(["calibrate", *arguments]) == 1 and message in capsys.readouterr().err


def test_bqpjson_is_scaled_and_may_be_boolean(tmp_path):
    terms = {
        "linear_terms": [{"id": 3, "coeff": 1}],
        "quadratic_terms": [{"id_tail": 3, "id_head": 7, "coeff": -4}],
    }
    document = {
        "variable_ids": [3, 7],
        "variable_domain": "boolean",
        "scale": 0.5,
        "offset": 2,
        "id": 1,
        **terms,
    }
    (tmp_path / "p.json").write_text(json.dumps(document))
    problem = read_problem(tmp_path / "p.json")
    assert problem.energy({3: 1, 7: 1}) == 0.5 * (2 + 1 - 4)
    write_problem(problem, tmp_path / "q.json", like=tmp_path / "p.json")
    assert read_problem(tmp_path / "q.json").energy({3: 1, 7: -1}) == 0.5 * (2 + 1)


def test_nearly_frozen_real_runs_get_no_number(data):
    problem, runs = data / "dwisc_2000q/ran1_1.json", sorted(data.glob("dwisc_2000q/*_is_*.json"))
    assert read_reads(runs[0]).record.num_occurrences.sum() == 25_000
    found = Calibration.from_files(pair_runs([problem, *runs]))
    assert (found.beta, found.beta_field, found.field_bias, found.coupler_bias) == (
        None,
        None,
        {},
        {},
    )
    with pytest.raises(iv.InputError, match="not identifiable"):
        found.corrected(beta=5)


def test_real_working_graphs_are_drawn_with_their_dead(data):
    chimera = virtual_chip(data / "chimera_working_graph/const_2.json").wiring
    assert (chimera.n_qubits, len(chimera.pairs), len(chimera.drawing.dead_couplers)) == (
        1147,
        3327,
        3,
    )
    assert sorted(chimera.drawing.dead_labels) == [215, 336, 577, 691, 1105]
    pegasus = Wiring.of(virtual_chip(data / "pegasus_working_graph/derived_properties.json"))
    assert (pegasus.n_qubits, len(pegasus.pairs), len(pegasus.drawing.dead_labels)) == (
        5627,
        40279,
        5640 - 5627,
    )
    for wiring in (chimera, pegasus):
        ends = wiring.drawing.qubits[wiring.pairs]
        assert np.abs(ends[:, 0] - ends[:, 1]).max() < 0.2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: calibrate(GibbsSampler()), "structured dimod sampler"),
        (lambda: calibrate(Hardware(), ({}, {("a", "d"): 0.1})), "no working coupler"),
        (lambda: calibrate(Hardware(), ({"a": 3}, {})), "outside the sampler's range"),
        (lambda: calibrate(Hardware(), parameters={"anneal_time": 3}), "no parameter"),
        (lambda: virtual_chip("chimera", 1000), "limited to"),
        (lambda: virtual_chip("kimera"), "the topologies are"),
        (lambda: virtual_chip(drfit=0), "no option"),
        (lambda: virtual_chip().sample_ising({0: 0}, {}, num_reads=10_001), "limited to 10,000"),
        (lambda: annealer.ring_experiment(virtual_chip("chimera", 1)), "No ring"),
    ],
)
def test_bad_input_gets_a_clear_error(call, message):
    with pytest.raises(iv.InputError, match=message):
        call()
