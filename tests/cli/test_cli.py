import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import dimod
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import isingviz as iv
from isingviz.cli import main


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, inputs, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("clean.csv", "one-typo.csv", "odd-names.csv", "two-sites.csv"):
        shutil.copy(inputs / name, name)


def run(command):
    assert main(command.split()) == 0


@pytest.mark.parametrize(("file", "format"), [("s.csv", "table"), ("s.zip", "lanl")])
def test_sample_then_fit_recovers_the_model(file, format, capsys):
    model = "--family torus --size 16 --glass"
    run(f"sample {model} -n 2e4 -o {file} --format {format} --truth true.csv")
    run(f"fit {file} --method rise --threshold 0.2 -o fit.csv --format lanl")
    assert "RISE found 32 edges" in capsys.readouterr().out
    true = iv.models.lattice(4, glass=True, seed=1).J
    assert np.abs(np.loadtxt("fit.csv", delimiter=",") - true).max() < 0.07
    assert len(pd.read_csv("true.csv")) == (32 if format == "table" else 15)


def test_a_written_model_serves_as_the_structure():
    run("sample --family triples --size 12 -o s.csv --truth true.csv")
    run("fit s.csv --method closed-form --structure true.csv -o fit.csv")
    both = pd.read_csv("true.csv").merge(pd.read_csv("fit.csv"), on=["spin_1", "spin_2", "spin_3"])
    assert len(both) == 48
    assert both.value_y.nunique() == 4
    assert (abs(both.value_x - both.value_y) < 4 * both.stderr).all()


@pytest.mark.parametrize(
    "text", ["mood,worry\nsleep,energy\n", "from;to\r\n\r\nworry; mood\r\nenergy;sleep\r\n"]
)
def test_a_list_of_pairs_serves_as_the_structure(text, tmp_path):
    (tmp_path / "pairs.csv").write_text(text)
    run("fit clean.csv --method closed-form --structure pairs.csv -o fit.csv")
    pairs = pd.read_csv("fit.csv").dropna()[["spin_1", "spin_2"]]
    assert pairs.values.tolist() == [["sleep", "energy"], ["mood", "worry"]]


def test_the_bootstrap_keeps_to_the_structure(tmp_path):
    (tmp_path / "pairs.csv").write_text("sleep,appetite\n")
    assert (0, 5) not in iv.learn(iv.read_samples("clean.csv")).edges
    run("fit clean.csv --structure pairs.csv --bootstrap 10 -o edges.csv")
    assert pd.read_csv("edges.csv").stability.item() > 0.5


def test_a_fit_of_one_three_body_term_is_told_and_bootstrapped(capsys):
    model = iv.Model({(0, 1, 2): 0.6}, names="abcd")
    iv.io.write_samples(iv.sample(model, 3000, seed=1), "s.csv")
    run("fit s.csv --order 3 --bootstrap 5 -o edges.csv")
    said = capsys.readouterr().out
    assert "found 1 larger term in" in said
    assert "a - b - c" in said
    edges = pd.read_csv("edges.csv")
    assert edges[["spin_1", "spin_2", "spin_3", "stability"]].values.tolist() == [[*"abc", 1]]


def test_a_study_writes_its_table():
    run("study figure-2 --repeats 10 -o table.csv")
    expected = iv.studies.PRESETS["figure-2"].run(repeats=10)
    pd.testing.assert_frame_equal(pd.read_csv("table.csv"), expected)


def test_the_table_names_each_term():
    run("fit clean.csv --method RISE --penalty 0.1 -o fit.csv")
    table = pd.read_csv("fit.csv", keep_default_na=False)
    values = table.set_index(["term", "spin_1", "spin_2"]).value
    model = iv.learn(pd.read_csv("clean.csv"), "rise", penalty=0.1).model
    assert values["coupling", "mood", "worry"] == pytest.approx(model[1, 4])
    assert values["field", "sleep", ""] == pytest.approx(model[0])
    assert len(values) == len(model.terms)


def test_the_command_writes_every_format(tmp_path, capsys):
    fit = iv.learn(iv.read_samples("odd-names.csv"))

    run("fit odd-names.csv -o f.json")
    assert iv.io.load_fit("f.json").model == fit.model

    run("fit odd-names.csv -o g.graphml")
    assert iv.models.from_graph(nx.read_graphml("g.graphml")) == fit.model

    run("fit odd-names.csv -o b.json --format bqm")
    bqm = dimod.BQM.from_serializable(json.loads((tmp_path / "b.json").read_text()))
    i, j = fit.edges[0]
    assert bqm.quadratic[fit.model.names[i], fit.model.names[j]] == -fit.model[i, j]

    run("fit odd-names.csv -o e.csv --bootstrap 20")
    edges = pd.read_csv("e.csv")
    assert len(edges) == len(fit.edges)
    assert edges.stability[0] == 1
    assert "'=1+1" in set(edges.spin_1)

    run("fit odd-names.csv -o r.html --group énergie")
    report = (tmp_path / "r.html").read_text()
    assert "&lt;b&gt;mood" in report
    assert "<b>mood" not in report
    assert "Westfall" in report
    assert "Besag" in report
    assert "The global strengths" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit absent.csv -o out.csv", "absent.csv: No such file"),
        ("fit one-typo.csv -o out.csv", "--exclude"),
        ("fit clean.csv --method magic -o out.csv", "no method 'magic'"),
        ("fit clean.csv --method rise --penalty nan -o out.csv", "finite"),
        ("fit clean.csv --method tap --largest 3 -o out.csv", "tap has no option --largest"),
        ("fit clean.csv --encoding runic -o out.csv", "no encoding"),
        ("fit clean.csv --variables across -o out.csv", "one of columns, rows"),
        ("fit clean.csv -o nowhere/out.csv", "folder does not exist"),
        ("fit clean.csv -o ./clean.csv", "overwrite an input"),
        ("fit ~/clean.csv -o clean.csv", "overwrite an input"),
        # Refused before the file is even opened.
        ("fit absent.csv --bootstrap 9 -o out.json", "--bootstrap goes into"),
        ("fit absent.csv --bootstrap 9 -o out.GraphML", "--bootstrap goes into"),
        ("fit absent.csv --bootstrap 9 -o out.csv --format lanl", "--bootstrap goes into"),
        ("fit absent.csv --format edges", "--format says how to write the fit: add -o FILE"),
        ("fit absent.csv --all-couplings", "add -o FILE"),
        *(
            (f"fit two-sites.csv --{role} sitte", "Did you mean 'site'?")
            for role in ("group", "covariates", "weights", "cluster", "series", "counts", "exclude")
        ),
        ("fit absent.csv -o out.eps", ".svg, .pdf or .png (the network)"),
        ("fit absent.csv -o out.json.gz", "Cannot write out.json.gz"),
        ("fit absent.csv -o out.json --format table", "ends in .csv"),
        ("fit absent.csv -o out.csv --format bqm", "ends in .json"),
        ("fit absent.csv -o out.svg --format edges", "--format says how"),
        ("fit absent.csv -o out.csv --colours communities", "--colours is for a figure"),
        ("fit absent.csv -o out.svg -o out.svg", "different files"),
        ("fit absent.csv --centrality out.pdf", "Cannot write a table as out.pdf"),
        ("fit absent.csv -o out.svg --labels clean.csv", "two columns"),
        ("sample -o out.npy", "Cannot write a table as out.npy"),
        ("sample -o out.csv --truth true.svg", "Cannot write a table as true.svg"),
        ("study figure-2 -o out.png", "Cannot write a table as out.png"),
        ("study figure-2 -o out.csv --checkpoint trials.csv", "ends in .db"),
        ("lesson screening -o out.pdf", "ends in .html"),
        ("calibrate absent.json reads.json -o out.csv", "ends in .json"),
        ("sample -n 0 -o out.csv", "at least 1"),
        ("sample --family cube -o out.csv", "one of tree"),
        ("serve --port 99999", "Cannot listen"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(
    command, message, capsys, tmp_path, monkeypatch
):
    if "~" in command:
        monkeypatch.setenv("HOME", str(tmp_path))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(command.split()) == 1
    error = capsys.readouterr().err
    assert message in error
    assert error.count("\n") == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_help_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "isingviz", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "isingviz.cli" in imported
    assert imported.isdisjoint({"numpy", "pandas", "param", "numba"})


def test_the_command_gives_a_verdict_and_says_which_fit_it_made(capsys):
    run("fit clean.csv")
    said = capsys.readouterr().out
    assert "A sparse graph suffices" in said
    assert "Can I trust it? Not known" in said
    assert "Add --check" in said
    run("fit clean.csv --threshold 5 --check")
    said = capsys.readouterr().out
    assert "Can I trust it? No: " in said
    assert "Lower the --threshold" in said


@pytest.mark.parametrize("more", ["", "--bootstrap 5"])
def test_all_couplings_are_written_on_request(more):
    fit = iv.learn(iv.read_samples("clean.csv"), background="always")
    run(f"fit clean.csv --background always --all-couplings {more} -o edges.csv")
    table = pd.read_csv("edges.csv")
    assert len(table) == np.count_nonzero(fit.model.orders == 2)
    assert table.established.sum() == len(fit.edges)
    assert main(["fit", "clean.csv", "--all-couplings", "-o", "fit.json"]) == 1


def test_the_command_shows_the_effects_of_groups(capsys):
    run("fit two-sites.csv --group site")
    assert "Effects on the fields" in capsys.readouterr().out


def test_columns_may_be_listed_with_commas_and_options_show_as_flags(capsys):
    rng = np.random.default_rng(0)
    table = pd.read_csv("two-sites.csv")
    for name in ("age", "z", "x,y"):
        table[name] = rng.normal(size=len(table))
    table.to_csv("more.csv", index=False)
    run("fit more.csv --group site --covariates age,z --covariates x,y -o fit.json")
    assert set(iv.io.load_fit("fit.json").effects.covariate) == {"site", "age", "z", "x,y"}
    said = capsys.readouterr().out
    assert "The global strengths" in said
    assert "`" not in said
    assert main(["fit", "more.csv", "--group", "site,age"]) == 1
    assert "takes only one" in capsys.readouterr().err


def places_of_names(path):
    """Of each text where it first appears, which for a label is in its node."""
    texts = ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")
    return {
        text.text: np.array([text.get("x"), text.get("y")], float) for text in reversed(list(texts))
    }


def test_one_fit_gives_figures_and_tables_and_another_keeps_its_layout():
    Path("labels.csv").write_text("name,label\nsleep,SL\n")
    Path("groups.csv").write_text("sleep,body\nmood,mind\n")
    run("fit clean.csv -o a.svg -o a.json -o a.tsv --labels labels.csv --colours groups.csv")
    assert len(pd.read_csv("a.tsv", sep="\t").query("term == 'coupling'")) == 5
    run("fit clean.csv --threshold 5 -o b.svg --labels labels.csv --layout a.json")
    one, other = places_of_names("a.svg"), places_of_names("b.svg")
    assert {"SL", "body", "mind"} <= set(one)
    for name in ("SL", "worry", "focus"):
        assert one[name] - one["mood"] == pytest.approx(other[name] - other["mood"], abs=0.01)


def test_the_centrality_table_has_a_row_for_each_variable():
    run("fit odd-names.csv --centrality c.csv")
    table = pd.read_csv("c.csv", index_col=0)
    assert list(table.index[:2]) == ["'=1+1", "<b>mood</b>"]
    couplings = iv.learn(iv.read_samples("odd-names.csv")).model.J
    assert list(table.strength) == pytest.approx(np.abs(couplings).sum(axis=0))


def test_a_command_whose_reader_has_gone_still_writes_its_file_and_ends_quietly(
    monkeypatch, capsys
):
    for command in ("--version", "fit clean.csv -o fit.csv"):
        reader, writer = os.pipe()
        os.close(reader)
        with open(writer, "w") as pipe:
            monkeypatch.setattr(sys, "stdout", pipe)
            run(command)
    assert Path("fit.csv").exists()
    assert not capsys.readouterr().err
