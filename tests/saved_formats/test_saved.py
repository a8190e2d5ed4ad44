"""Saved documents load back whole, and the files of every released version still open."""

import dataclasses
import json
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import isingviz as iv
from isingviz.base.wording import TermCaveat
from isingviz.core.fit import CUT_BY_THRESHOLD
from isingviz.io.saved.documents import SavedFormat

SAVED = Path(__file__).parents[1] / "saved"
ODD_NAMES = ["=a", 2, ("q", (1, "r")), "é", "<b>{0}", 0.5]
ODD_CHAIN = [("=a", 2), (2, ("q", (1, "r"))), ("é", "<b>{0}")]


def plain(value):
    """A field of a fit as lists, with the parts of a model that its `==` leaves out."""
    if isinstance(value, iv.Model):
        return [value.names, list(value.terms.items()), plain(value.ties), plain(value.layout)]
    if sparse.issparse(value):
        return value.toarray().tolist()
    return value.tolist() if isinstance(value, np.ndarray) else value


def assert_same_fit(actual, expected, but=()):
    for field in fields(iv.Fit):
        if field.name not in but:
            assert plain(getattr(actual, field.name)) == plain(getattr(expected, field.name)), field


def saved_and_loaded(fit, folder):
    iv.io.save_fit(fit, folder / "fit.json")
    return iv.io.load_fit(folder / "fit.json")


def document_of(path):
    return json.loads(path.read_text())


def edited(name, changes, folder):
    path = folder / name
    path.write_text(json.dumps(document_of(SAVED / name) | changes))
    return path


@pytest.fixture(scope="module")
def odd_samples(inputs):
    """With names of every sort, and columns coded as words, as 1 and 2, and as 0 and 1."""
    is_up = pd.read_csv(inputs / "clean.csv") > 0
    table = is_up.astype(int)
    first, second = table.columns[:2]
    table[first] = np.where(is_up[first], "yes", "no")
    table[second] += 1
    return iv.Samples(table, names=ODD_NAMES)


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("auto", {"order": 3}),
        ("auto", {"structure": ODD_CHAIN}),
        ("rise", {"threshold": 0.1}),
        ("chow-liu", {}),
        ("chow-liu", {"threshold": 0.55}),
        ("closed-form", {"structure": ODD_CHAIN, "threshold": 50}),
    ],
)
def test_a_saved_fit_loads_back_whole(method, options, odd_samples, tmp_path):
    fit = iv.learn(odd_samples, method, **options)
    loaded = saved_and_loaded(fit, tmp_path)
    assert_same_fit(loaded, fit)
    levels = [variable.levels for variable in loaded.variables]
    assert levels[:3] == [("no", "yes"), (1, 2), (0, 1)]


@pytest.mark.parametrize("threshold", [0, 0.3])
def test_a_saved_ring_keeps_its_ties_and_layout(threshold, tmp_path):
    ring = iv.models.chain(6, 3, couplings=(0, 0.5), seed=4)
    samples = iv.sample(ring, 2000, seed=1)
    fit = iv.learn(samples, "closed-form", structure=ring, threshold=threshold)
    loaded = saved_and_loaded(fit, tmp_path)
    assert_same_fit(loaded, fit)
    assert plain(loaded.structure) == plain(ring)


def test_a_loaded_caveat_still_follows_a_threshold(tmp_path):
    model = iv.Model({(0, 1): 0.1, (1, 2): 0.9}, names=[("q", 1), 2, "{c}"])
    caveat = TermCaveat("Doubt {count}: {terms}.", [(("q", 1), 2), (2, "{c}")])
    fit = replace(iv.Fit.of(model), caveats=["Plain {braces}.", caveat])
    loaded = saved_and_loaded(fit, tmp_path)
    assert loaded.caveats == fit.caveats
    assert loaded.thresholded(0.5).caveats == ["Plain {braces}.", "Doubt 1: (2, {c})."]


def test_a_fit_of_version_1_opens_whole(tmp_path):
    fit = iv.io.load_fit(SAVED / "fit-1.json")
    assert fit.variables[0] == iv.Variable("sleep", "binary", (-1, 1))
    assert fit.model.names[0] == "sleep"
    assert len(fit.edges) == 5
    assert fit.inverse_fisher.shape == (11, 11)
    assert fit.structure is None

    iv.io.save_fit(fit, tmp_path / "again.json")
    old = document_of(SAVED / "fit-1.json")
    again = document_of(tmp_path / "again.json")
    assert {key: again[key] for key in old} == old | {"version": 2}


def test_a_closed_form_fit_of_version_1_has_its_own_terms_as_its_structure():
    fit = iv.io.load_fit(SAVED / "fit-1-ring.json")
    assert plain(fit.structure) == plain(fit.model)


@pytest.mark.parametrize(
    ("name", "threshold", "kept_parameters"),
    [("tree", 0.55, [0, 1, 2, 3, 4, 5, 6, 8, 9]), ("ring", 0.3, [0, 2])],
)
def test_a_thresholded_fit_of_version_1_opens_whole(name, threshold, kept_parameters, tmp_path):
    whole = iv.io.load_fit(SAVED / f"fit-1-{name}.json")
    fit = iv.io.load_fit(SAVED / f"fit-1-{name}-thresholded.json")
    kept_block = whole.inverse_fisher.toarray()[np.ix_(kept_parameters, kept_parameters)]
    assert np.array_equal(fit.inverse_fisher.toarray(), kept_block)
    assert fit.unreliable == []
    assert fit.entropy is None
    cut = whole.thresholded(threshold)
    assert_same_fit(fit, cut, but=["structure", "caveats"])
    assert cut.caveats == [CUT_BY_THRESHOLD, *fit.caveats]  # a file keeps the caveats that it has
    assert_same_fit(saved_and_loaded(fit, tmp_path), fit)


def test_a_threshold_of_version_1_that_dropped_nothing_keeps_the_entropy(tmp_path):
    fit = iv.io.load_fit(edited("fit-1.json", {"options": {"threshold": 0.01}}, tmp_path))
    assert fit.entropy == document_of(SAVED / "fit-1.json")["entropy"]


def test_a_fit_of_version_2_opens_whole(tmp_path):
    fit = iv.io.load_fit(SAVED / "fit-2.json")
    assert fit.variables[1] == iv.Variable("mood", "binary", ("no", "yes"))
    assert fit.structure.edges == fit.edges == [(0, 1), (1, 2), (2, 3)]
    assert fit.caveats == ["Within noise of zero: (mood, energy)."]
    assert fit.thresholded(0.3).caveats == []

    iv.io.save_fit(fit, tmp_path / "again.json")
    assert document_of(tmp_path / "again.json") == document_of(SAVED / "fit-2.json")


def test_a_calibration_of_version_1_opens_whole(tmp_path):
    calibration = iv.annealer.Calibration.load(SAVED / "calibration-1.json")
    assert calibration.n_reads == 4000
    assert len(calibration.field_bias) == 8
    assert len(calibration.coupler_bias) == 16
    assert calibration.beta == pytest.approx(7, abs=3 * calibration.beta_stderr)

    calibration.save(tmp_path / "again.json")
    assert document_of(tmp_path / "again.json") == document_of(SAVED / "calibration-1.json")


@pytest.mark.parametrize(("version", "steps"), [(1, "ab"), (2, "b"), (3, "")])
def test_a_document_takes_only_the_upgrades_that_it_lacks(version, steps, tmp_path):
    def step(letter):
        return lambda old: old | {"steps": old["steps"] + letter}

    upgrades = (step("a"), step("b"))
    SavedFormat("note", upgrades[: version - 1]).save({"steps": ""}, tmp_path / "note.json")
    assert document_of(tmp_path / "note.json")["version"] == version
    with SavedFormat("note", upgrades).opened(tmp_path / "note.json") as document:
        assert document["steps"] == steps


def test_a_newer_version_asks_for_a_newer_isingviz(tmp_path):
    with pytest.raises(iv.InputError, match="version 3; upgrade isingviz"):
        iv.io.load_fit(edited("fit-2.json", {"version": 3}, tmp_path))
    with pytest.raises(iv.InputError, match="version 2; upgrade isingviz"):
        iv.annealer.Calibration.load(edited("calibration-1.json", {"version": 2}, tmp_path))


@pytest.mark.parametrize("version", [0, -1, 1.5, 99.5, "1", None, True, [1], float("inf")])
def test_a_version_that_is_no_whole_number_is_damage(version, tmp_path):
    with pytest.raises(iv.InputError, match="damaged: its version must be a whole number"):
        iv.io.load_fit(edited("fit-1.json", {"version": version}, tmp_path))


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("fit-1.json", {"options": None}),
        ("fit-1.json", {"inverse_fisher": {"rows": [11], "columns": [0], "values": [1.0]}}),
        ("fit-1.json", {"version": 2}),
        ("fit-1-tree-thresholded.json", {"ties": [0]}),
        ("fit-2.json", {"variables": []}),
        ("fit-2.json", {"structure": {"names": []}}),
        ("fit-2.json", {"layout": [[0, 0]]}),
        ("fit-2.json", {"n_samples": float("inf")}),
        ("fit-2.json", {"term_caveats": [{"template": "{terms:>99}", "terms": []}]}),
        ("fit-2.json", {"term_caveats": [{"template": "{terms.upper}", "terms": []}]}),
    ],
)
def test_a_damaged_fit_gets_one_clear_error(name, changes, tmp_path):
    with pytest.raises(iv.InputError, match=f"{name} is damaged"):
        iv.io.load_fit(edited(name, changes, tmp_path))


def test_a_variable_keeps_its_label(tmp_path):
    fit = iv.learn(iv.sample(iv.models.chain(4, seed=0), 200, seed=0))
    variables = tuple(each._replace(label="Sleeps badly?") for each in fit.variables)
    iv.io.save_fit(dataclasses.replace(fit, variables=variables), tmp_path / "fit.json")
    assert iv.io.load_fit(tmp_path / "fit.json").variables == variables
