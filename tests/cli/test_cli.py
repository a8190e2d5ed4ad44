import shutil

import numpy as np
import pandas as pd
import pytest

import isingviz as iv
from isingviz.cli import main


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, inputs, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("clean.csv", "one-typo.csv"):
        shutil.copy(inputs / name, name)


@pytest.mark.parametrize(("file", "format"), [("s.csv", "table"), ("s.zip", "lanl")])
def test_sample_then_fit_recovers_the_model(file, format, capsys):
    assert (
        main(
            f"sample --family torus --size 16 --glass -n 2e4 -o {file} --format {format} --truth true.csv".split()
        )
        == 0
    )
    assert main(f"fit {file} --method rise --threshold 0.2 -o fit.csv --format lanl".split()) == 0
    assert "RISE found 32 edges" in capsys.readouterr().out
    true = iv.models.lattice(4, glass=True, seed=1).J
    assert np.abs(np.loadtxt("fit.csv", delimiter=",") - true).max() < 0.07
    assert len(pd.read_csv("true.csv")) == (32 if format == "table" else 15)


def test_a_written_model_serves_as_the_structure():
    assert (
        main(
            ["sample", "--family", "triples", "--size", "12", "-o", "s.csv", "--truth", "true.csv"]
        )
        == 0
    )
    assert (
        main(
            ["fit", "s.csv", "--method", "closed-form", "--structure", "true.csv", "-o", "fit.csv"]
        )
        == 0
    )
    both = pd.read_csv("true.csv").merge(pd.read_csv("fit.csv"), on=["spin_1", "spin_2", "spin_3"])
    assert len(both) == 48 and both.value_y.nunique() == 4
    assert (abs(both.value_x - both.value_y) < 4 * both.stderr).all()


@pytest.mark.parametrize(
    "text", ["mood,worry\nsleep,energy\n", "from;to\r\n\r\nworry; mood\r\nenergy;sleep\r\n"]
)
def test_a_list_of_pairs_serves_as_the_structure(text, tmp_path):
    (tmp_path / "pairs.csv").write_text(text)
    assert (
        main(
            [
                "fit",
                "clean.csv",
                "--method",
                "closed-form",
                "--structure",
                "pairs.csv",
                "-o",
                "fit.csv",
            ]
        )
        == 0
    )
    assert pd.read_csv("fit.csv").dropna()[["spin_1", "spin_2"]].values.tolist() == [
        ["sleep", "energy"],
        ["mood", "worry"],
    ]


def test_a_study_writes_its_table():
    assert main(["study", "figure-2", "--repeats", "10", "-o", "table.csv"]) == 0
    pd.testing.assert_frame_equal(
        pd.read_csv("table.csv"), iv.studies.PRESETS["figure-2"].run(repeats=10)
    )


def test_the_table_names_each_term():
    assert main(["fit", "clean.csv", "--method", "RISE", "--penalty", "0.1", "-o", "fit.csv"]) == 0
    table = (
        pd.read_csv("fit.csv", keep_default_na=False).set_index(["term", "spin_1", "spin_2"]).value
    )
    model = iv.learn(pd.read_csv("clean.csv"), "rise", penalty=0.1).model
    assert table["coupling", "mood", "worry"] == pytest.approx(model[1, 4])
    assert table["field", "sleep", ""] == pytest.approx(model[0])
    assert len(table) == len(model.terms)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit absent.csv -o out.csv", "absent.csv: No such file"),
        ("fit one-typo.csv -o out.csv", "--exclude"),
        ("fit clean.csv --method magic -o out.csv", "no method 'magic'"),
        ("fit clean.csv --method rise --penalty nan -o out.csv", "finite"),
        ("fit clean.csv --encoding runic -o out.csv", "no encoding"),
        ("fit clean.csv -o nowhere/out.csv", "folder does not exist"),
        ("fit clean.csv -o ./clean.csv", "overwrite an input"),
        ("sample -n 0 -o out.csv", "at least 1"),
        ("sample --family cube -o out.csv", "one of tree"),
        ("serve --port 99999", "Cannot listen"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(command, message, capsys, tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(command.split()) == 1
    error = capsys.readouterr().err
    assert message in error and error.count("\n") == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
