"""Samples never change, and every part of them keeps its meaning."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import isingviz as iv

TABLE = pd.DataFrame(
    {
        "mood": ["Yes", "no", None, "yes", "no", "no"],
        "sleep": [0, 1, 1, 0, 1, 1],
        "always": [1, None, 1, 1, None, None],
        "site": ["north", "south", "north", "north", "south", None],
    }
)


@pytest.fixture
def survey(tmp_path):
    TABLE.to_csv(tmp_path / "survey.csv", index=False)
    return iv.read_samples(tmp_path / "survey.csv", group="site", blank="missing")


def test_variables_say_what_is_plus_one(survey):
    assert survey.variables[0] == iv.Variable("mood", "binary", ("no", "yes"))
    assert survey.variables[1].levels == (0, 1)
    assert iv.learn(survey).network.variables == survey.variables


def test_wrapping_samples_again_decodes_nothing(survey):
    again = iv.Samples(survey, names="abc")
    assert again.spins[:, 2].tolist() == [1, 0, 1, 1, 0, 0]
    assert np.array_equal(again.spins, survey.spins)
    assert again.variables[0] == iv.Variable("a", "binary", ("no", "yes"))
    assert "'yes' is +1 and 'no' is -1 in a." in again.notes
    assert list(again.groups) == ["north", "south"]
    assert again.caveats == survey.caveats


def test_samples_cannot_be_changed(survey):
    for name in ("spins", "names", "dependence", "n_samples", "notes", "rows"):
        with pytest.raises(AttributeError):
            setattr(survey, name, None)
    for array in (survey.spins, survey.counts, survey.rows.group.codes):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    before = repr(survey)
    survey.notes.clear()
    survey.caveats.clear()
    survey.groups.clear()
    assert repr(survey) == before
    assert len(survey.groups) == 2


def test_a_part_says_only_what_is_true_of_it(survey):
    part = survey.take([0, 3, 1], columns=[1])
    assert part.spins.tolist() == [[-1], [-1], [1]]
    assert part.notes == [
        "1 is +1 and 0 is -1.",
        "The column site makes the groups north (2) and south (1).",
    ]
    assert part.caveats == []
    assert survey.groups["north"].caveats == ["Missing cells: 1, in 1 of the 3 rows."]


def test_other_counts_keep_the_groups_aligned(survey):
    resample = survey.take(counts=[0, 5, 0, 2, 0, 1])
    assert resample.counts.tolist() == [5, 2, 1]
    assert {label: part.n_samples for label, part in resample.groups.items()} == {
        "north": 2,
        "south": 5,
    }
    assert resample.n_missing == 6


def test_merging_keeps_groups_and_gaps_apart(survey):
    merged = survey.merged()
    assert sorted(merged.counts) == [1, 1, 2, 2]
    assert merged.rows.group_sizes() == survey.rows.group_sizes()
    assert merged.n_missing == survey.n_missing
    assert sorted(survey.pooled().merged().counts) == [1, 2, 3]


def test_a_resample_of_a_series_is_worth_what_the_series_was():
    held = np.repeat(iv.sample(iv.models.tree(6, seed=1), 500, seed=1).spins, 8, axis=0)
    series = iv.Samples(held)
    assert series.n_effective == pytest.approx(500, rel=0.4)
    for same_worth in (
        series.merged(),
        series.take(counts=np.ones(4000)),
        series.take(columns=[0]),
    ):
        assert same_worth.n_effective == series.n_effective
    assert not series.merged().dependence.is_series
    assert series.take(slice(None, None, 8)).n_effective == 500


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rows": np.zeros(6, bool)}, "no row"),
        ({"counts": np.zeros(6)}, "every count is zero"),
        ({"counts": [1, 2]}, "one number for each"),
        ({"counts": np.full(6, 0.5)}, "whole numbers"),
        ({"rows": [6]}, "6 rows"),
        ({"rows": True}, "6 rows"),
        ({"rows": slice(0, 5, 0)}, "6 rows"),
        ({"columns": [True, False]}, "not by True or False"),
        ({"columns": slice(2)}, "No variable is named"),
        ({"rows": []}, "no row"),
        ({"columns": [3]}, "3 columns"),
        ({"columns": []}, "no column"),
        ({"columns": [0, 0]}, "repeated: mood"),
        ({"columns": ["pain"]}, "No variable is named 'pain'"),
    ],
)
def test_a_bad_part_is_explained(survey, arguments, message):
    with pytest.raises(iv.InputError, match=message):
        survey.take(**arguments)


def test_columns_are_taken_by_name_too(survey):
    assert survey.take(columns=["sleep", 0]).names == ("sleep", "mood")
    assert survey.take(columns="sleep").names == ("sleep",)


@given(st.integers(0, 10**6))
def test_taking_agrees_with_indexing_the_expanded_table(seed):
    rng = np.random.default_rng(seed)
    cells = rng.choice([-1, 1, np.nan], (12, 5), p=[0.45, 0.45, 0.1])
    cells[0] = 1
    cells[1] = -1
    rows = rng.integers(12, size=7)
    columns = rng.permutation(5)[:3]
    counts = np.append(1, rng.integers(4, size=6))
    part = iv.Samples(cells).take(rows, columns=columns, counts=counts)
    expected = np.repeat(np.nan_to_num(cells)[rows][:, columns], counts, axis=0)
    assert np.array_equal(np.repeat(part.spins, part.counts, axis=0), expected)
    assert part.n_missing == np.count_nonzero(expected == 0)
    assert part.names == tuple(columns)
