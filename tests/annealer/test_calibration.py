import inspect
import json

import dimod
import numpy as np
import pytest

import isingviz as iv
from isingviz.annealer import Calibration, GibbsSampler, calibrate, calibration_steps, virtual_chip


def glass(chip, seed=1):
    signs = np.random.default_rng(seed).choice([-1, 1], len(chip.edgelist))
    return dimod.BQM({}, dict(zip(chip.edgelist, 0.3 / 7 * signs, strict=True)), "SPIN")


@pytest.mark.parametrize("drift", [0, 0.001, 0.004])
def test_intervals_on_the_biases_cover_the_truth(drift):
    chip = virtual_chip("chimera", 8, seed=2, drift=drift)
    found = calibrate(chip, reads=20_000, rounds=2)
    is_covered = np.abs(found.biases - chip.biases) < 1.96 * found.bias_stderr
    for part in chip.wiring.kinds.values():
        assert 0.92 < is_covered[part].mean() < 0.98
    assert abs(found.beta - 7) < 3 * found.beta_stderr
    assert abs(found.beta_field - 6) < 3 * found.beta_field_stderr
    assert found.responses["couplers"].pooled.drift / 7 == pytest.approx(drift, abs=3e-4)


def test_three_rounds_reach_the_shot_noise_and_a_new_target_starts_corrected(rms):
    chip = virtual_chip("chimera", 6, seed=3, drift=0, beta_spread=0.08)
    found = calibrate(chip, reads=100_000, rounds=3)
    assert rms(chip.effective(found.corrected_vector(found.target))) < 1.3 / np.sqrt(300_000)

    by_qubit = found.beta_by_qubit()
    errors = by_qubit.beta_field - chip.betas[: len(by_qubit)]
    assert 0.85 < rms(errors / by_qubit.beta_field_stderr) < 1.15

    tuned = calibrate(chip, glass(chip), reads=100_000, rounds=2, start=found)
    assert tuned.history().residual[0] < 2 * tuned.history().shot_noise[0]
    effective = chip.effective(tuned.corrected_vector(tuned.target))
    assert rms(effective - 7 * tuned.target) < 2 / np.sqrt(100_000)


@pytest.mark.parametrize(("topology", "size"), [("pegasus", 2), ("zephyr", 1)])
def test_other_topologies_calibrate(topology, size, rms):
    chip = virtual_chip(topology, size, seed=1)
    found = calibrate(chip, reads=20_000, rounds=2)
    assert rms(found.biases - chip.biases) < 0.1 * rms(chip.biases)


@pytest.mark.parametrize("beta", [1, 5, 40])
def test_any_structured_sampler_is_called_within_its_limits(beta, hardware):
    found = calibrate(hardware(beta), reads=90_000, rounds=2)
    tolerance = 0.008 / beta**0.5
    assert found.beta == pytest.approx(beta, rel=0.05)
    assert found.field_bias == pytest.approx({"a": 0.03, "b": 0, "c": 0, "d": 0}, abs=tolerance)
    assert found.coupler_bias["c", "d"] == pytest.approx(-0.02, abs=tolerance)

    field = 0.5 / max(beta, 5)
    reads = found.sampler.sample_ising({"a": field}, {}, num_reads=40_000)
    mean = np.average(reads.record.sample[:, 0], weights=reads.record.num_occurrences)
    assert reads.record.num_occurrences.sum() == 40_000
    assert mean == pytest.approx(-np.tanh(beta * field), abs=0.025)


def test_calibrate_is_the_last_of_its_steps(hardware):
    assert (
        inspect.signature(calibrate).parameters == inspect.signature(calibration_steps).parameters
    )
    start = calibrate(hardware(), reads=4000, rounds=1)
    target = ({"b": 0.05}, {})
    plan = {"reads": 4000, "rounds": 2, "start": start, "seed": 5}
    steps = list(calibration_steps(hardware(), target, **plan))
    shares_done = []
    found = calibrate(hardware(), target, progress=shares_done.append, **plan)
    assert [step.n_reads for step in steps] == [2000, 4000, 6000, 8000]
    assert shares_done == [0.25, 0.5, 0.75, 1]
    assert np.array_equal(found.biases, steps[-1].biases)


@pytest.mark.parametrize("seed", [3, np.int64(3)])
def test_calls_with_a_seed_do_not_repeat_their_noise(seed):
    chip = virtual_chip("chimera", 1, seed=1)
    sampler = calibrate(chip, reads=4000, rounds=1).sampler
    reads = sampler.sample_ising(dict.fromkeys(chip.nodelist, 0), {}, num_reads=20_000, seed=seed)
    first_call, second_call = np.split(reads.record.sample, 2)
    assert np.mean(first_call == second_call) == pytest.approx(0.5, abs=0.02)


def test_a_failed_call_keeps_the_rounds_before_it(hardware):
    with pytest.warns(UserWarning, match="the queue closed"):
        found = calibrate(hardware(calls=5), reads=12_000)
    assert found.n_reads == 15_000
    assert "round 2" in found.caveats[-1]
    assert found.field_bias["a"] == pytest.approx(0.03, abs=0.006)
    with pytest.raises(ConnectionError):
        calibrate(hardware(calls=0))


def test_a_correction_cut_at_the_range_is_reported(hardware):
    found = calibrate(hardware(), reads=12_000, rounds=1)
    with pytest.warns(UserWarning, match="cut at the sampler's range"):
        found.sampler.sample_ising({}, {("c", "d"): 0.1})


def test_a_calibration_loads_back_whole(hardware, tmp_path):
    path = tmp_path / "calibration.json"
    found = calibrate(hardware(), ({"b": 0.05}, {}), reads=12_000, rounds=2)
    found.save(path)
    loaded = Calibration.load(path, hardware())
    assert repr(loaded) == repr(found)
    assert loaded.corrected() == found.corrected()
    assert loaded.history().equals(found.history())
    assert len(loaded.sampler.sample_ising({"a": 0}, {})) == 1

    saved = json.loads(path.read_text())
    for change, message in (
        ({"version": 99}, "upgrade"),
        ({"target": [1]}, "damaged"),
        ({"runs": []}, "damaged"),
        ({"runs": [saved["runs"][0] | {"round": None}]}, "damaged"),
        ({"format": "x"}, "not a saved"),
    ):
        path.write_text(json.dumps(saved | change))
        with pytest.raises(iv.InputError, match=message):
            Calibration.load(path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sampler": GibbsSampler()}, "structured dimod sampler"),
        ({"target": ({}, {("a", "d"): 0.1})}, "no working coupler"),
        ({"target": ({"a": 3}, {})}, "outside the sampler's range"),
        ({"parameters": {"anneal_time": 3}}, "no parameter"),
        ({"start": "chip.json"}, "start must be a Calibration"),
    ],
)
def test_bad_input_gets_a_clear_error(arguments, message, hardware):
    with pytest.raises(iv.InputError, match=message):
        calibrate(**{"sampler": hardware()} | arguments)
