"""SPSS, Stata, SAS and R files, and stored categories wherever they come from."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata

import isingviz as iv


@pytest.mark.parametrize("name", ["clean.sav", "clean.dta", "clean.rds", "clean.sas7bdat"])
def test_each_program_gives_the_clean_table(inputs, table, clean, name):
    samples = iv.read_samples(inputs / name)
    assert samples.names == tuple(table)
    assert np.array_equal(samples.spins, clean[:40] if "sas" in name else clean)


@pytest.mark.parametrize("suffix", ["sav", "dta", "rds", "RData"])
def test_labels_and_declared_gaps_are_kept(inputs, clean, suffix):
    array = "study$items" if suffix == "RData" else None
    path = inputs / f"labelled.{suffix}"
    samples = iv.read_samples(path, array=array, group="arm", covariates="day")
    expected = clean[:40].copy()
    expected[[2, 4, 6], [0, 2, 5]] = 0
    assert np.array_equal(samples.spins, expected)
    sleep, mood, _, focus, worry, _ = samples.variables
    assert (sleep.levels, sleep.label) == (("no", "yes"), "Schläfst du schlecht?")
    assert (mood.levels, mood.label) == (("well", "ill"), "")
    assert worry.levels == ("seldom", "often")
    assert focus.label == "Trouble with focus"
    assert list(samples.groups) == ["placebo", "drug"]
    assert samples.covariates["day"][0] == 19783  # days from 1970 to March 2024
    assert iv.Samples(samples, names="abcdef").take(columns="d").variables[0].label == focus.label


def test_a_workspace_offers_its_tables(inputs, table, clean):
    path = inputs / "labelled.RData"
    with pytest.raises(iv.Question) as question:
        iv.read_samples(path)
    assert question.value.choices == ["study$items", "study$raster"]
    samples = iv.read_samples(path, array="study$raster", variables="rows")
    assert samples.names == tuple(table)
    assert np.array_equal(samples.spins, clean[:40])


def test_an_r_file_without_a_table_says_so(tmp_path):
    rdata.write_rds(tmp_path / "a.rds", np.arange(3.0))
    with pytest.raises(iv.InputError, match="holds no data frame or matrix"):
        iv.read_samples(tmp_path / "a.rds")


def test_real_r_files(data):
    ability = iv.read_samples(data / "sapa_items/ability.rda")
    assert ability.spins.shape == (1525 - 16, 16)
    assert "16 empty rows" in ability.notes[0]
    with pytest.raises(iv.Question, match="`variables`"):
        iv.read_samples(data / "senate_106/Senate.rda")
    senate = iv.read_samples(data / "senate_106/Senate.rda", variables="rows")
    assert senate.spins.shape == (672, 102)
    assert senate.names[:2] == ("SESSIONS", "SHELBY")
    assert "id, statecode, state and party" in repr(senate)


@pytest.fixture
def coded(tmp_path):
    """An item with a code for "unsure" that is not declared missing, and two scales."""
    scale = [1, 2, 3, 4, 5] * 4
    cells = pd.DataFrame({"item": [1, 2, 1, 8] * 5, "all": scale, "ends": scale[::-1]})
    labels = {
        "item": {1: "Yes", 2: "No", 8: "Unsure"},
        "all": dict(enumerate(["never", "seldom", "at times", "often", "always"], start=1)),
        "ends": {1: "not at all", 5: "very"},
    }
    pyreadstat.write_sav(cells, tmp_path / "a.sav", variable_value_labels=labels)
    return tmp_path / "a.sav"


@pytest.mark.parametrize("missing", [8, "unsure"])
def test_a_gap_goes_by_code_or_label_and_a_scale_is_cut_by_its_codes(coded, missing):
    samples = iv.read_samples(coded, missing=missing, binarise=3)
    assert samples.spins[:5].T.tolist() == [
        [1, -1, 1, 0, 1],
        [-1, -1, -1, 1, 1],
        [1, 1, -1, -1, -1],
    ]


@pytest.mark.parametrize("suffix", [None, "parquet", "feather"])
@pytest.mark.parametrize(
    ("categories", "ordered", "up"),
    [
        (["well", "ill"], False, "ill"),
        (["seldom", "at times", "often"], True, "often"),
        (["yes", "no"], True, "no"),
        (["yes", "no"], False, "yes"),
        (["high", "low"], False, "high"),
    ],
)
def test_the_stored_order_of_categories_decides(tmp_path, suffix, categories, ordered, up):
    words = [categories[0], categories[-1], categories[0], None]
    frame = pd.DataFrame({"a": pd.Categorical(words, categories, ordered), "b": [0, 1, 1, 0]})
    if suffix is None:
        samples = iv.Samples(frame)
    else:
        getattr(frame, f"to_{suffix}")(tmp_path / f"a.{suffix}")
        samples = iv.read_samples(tmp_path / f"a.{suffix}")
    assert samples.variables[0].levels[1] == up
    assert (samples.spins[:, 0] == 1).tolist() == [word == up for word in words]


def test_groups_and_covariates_keep_their_stored_order(table):
    doses = ["none", "low", "high"]
    dose = pd.Categorical(["low", "high", "none", "low"] * 100, doses)
    grouped = iv.Samples(table, group=dose)
    assert list(grouped.groups) == doses
    assert np.array_equal(grouped.groups["none"].spins, grouped.spins[2::4])
    adjusted = iv.Samples(table, covariates={"dose": dose})
    assert list(adjusted.covariates["dose"].cat.categories) == doses
    assert list(adjusted.covariates["dose"]) == list(dose)
