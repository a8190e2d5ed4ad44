import json

import pytest
from oracle import save_runs

import isingviz as iv
from isingviz.annealer import Calibration, virtual_chip
from isingviz.cli import main
from isingviz.io.annealer_files import pair_runs, read_problem, read_reads, write_problem


def test_the_command_writes_an_input_that_undoes_the_biases(rms, tmp_path, capsys):
    chip = virtual_chip("chimera", 2, seed=1)
    files = list(map(str, save_runs(chip, tmp_path)))
    wanted = 7 * chip.wiring.vector(read_problem(files[0]))

    def error_of(problem_file):
        return rms(chip.effective(chip.wiring.vector(read_problem(problem_file))) - wanted)

    def command(*arguments):
        return main(["calibrate", *map(str, arguments)])

    from_two = tmp_path / "from-two.json"
    assert command(*files, "-o", from_two, "--save", tmp_path / "calibration.json") == 0
    assert error_of(from_two) < 0.2 * error_of(files[0])
    assert "shot noise alone" in capsys.readouterr().out

    from_one = tmp_path / "from-one.json"
    assert command(*files[:2], "-o", from_one) == 1
    assert "--beta" in capsys.readouterr().err
    assert not from_one.exists()
    assert command(*files[:2], "--beta", 7, "-o", from_one) == 0
    assert error_of(from_one) < 0.35 * error_of(files[0])

    for arguments, message in (
        ([files[0], files[3]], "pairing"),
        (files[:1], "no reads"),
        ([*files, "-o", files[0]], "overwrite"),
    ):
        assert command(*arguments) == 1
        assert message in capsys.readouterr().err


def paired(order, folder):
    """How files are paired, where each capital letter is a problem and each small one is reads."""
    for name in order:
        (folder / name).write_text(json.dumps({"solutions": []} if name.islower() else {}))
    pairs = pair_runs([folder / name for name in order])
    return " ".join(problem.name + reads.name for problem, reads in pairs)


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ("xAy", "Ax Ay"),
        ("AxBy", "Ax By"),
        ("ABxy", "Ax By"),
        ("xyAB", "Ax By"),
        ("xAyB", "Ax By"),
        ("AxyBz", "Ax Ay Bz"),
    ],
)
def test_reads_are_paired_with_their_problems(order, expected, tmp_path):
    assert paired(order, tmp_path) == expected


@pytest.mark.parametrize("order", ["ABxyz", "xAyzB"])
def test_an_ambiguous_order_is_refused(order, tmp_path):
    with pytest.raises(iv.InputError, match="ambiguous"):
        paired(order, tmp_path)


def test_bqpjson_is_scaled_and_may_be_boolean(tmp_path):
    document = {
        "variable_ids": [3, 7],
        "variable_domain": "boolean",
        "scale": 0.5,
        "offset": 2,
        "id": 1,
        "linear_terms": [{"id": 3, "coeff": 1}],
        "quadratic_terms": [{"id_tail": 3, "id_head": 7, "coeff": -4}],
    }
    (tmp_path / "p.json").write_text(json.dumps(document))
    problem = read_problem(tmp_path / "p.json")
    assert problem.energy({3: 1, 7: 1}) == 0.5 * (2 + 1 - 4)
    write_problem(problem, tmp_path / "q.json", like=tmp_path / "p.json")
    assert read_problem(tmp_path / "q.json").energy({3: 1, 7: -1}) == 0.5 * (2 + 1)


def test_nearly_frozen_real_runs_get_no_number(data):
    problem = data / "dwisc_2000q/ran1_1.json"
    runs = sorted(data.glob("dwisc_2000q/*_is_*.json"))
    assert read_reads(runs[0]).record.num_occurrences.sum() == 25_000
    found = Calibration.from_files(pair_runs([problem, *runs]))
    assert found.beta is None
    assert found.beta_field is None
    assert found.field_bias == found.coupler_bias == {}
    with pytest.raises(iv.InputError, match="not identifiable"):
        found.corrected(beta=5)
