"""What a file's columns hold, and which of them became what."""

import numpy as np
import pandas as pd
import pytest

import isingviz as iv
from isingviz.io.read import overview
from isingviz.io.read.options import ReadOptions

N_ROWS = 200


def described(path, **options):
    try:
        samples = iv.read_samples(path, **options)
    except iv.InputError:
        samples = None
    reading = ReadOptions(**options)
    table = overview.table_to_describe(path, reading)
    return overview.describe_table(table, reading, samples)


def roles(path, **options):
    return {column.name: column.role for column in described(path, **options).columns}


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "id": np.arange(N_ROWS),
            "mood": rng.choice(["No", "yes", "YES"], N_ROWS),
            "site": rng.choice(["north", "south", "west"], N_ROWS),
            "sleep": rng.integers(1, 3, N_ROWS),
            "age": rng.uniform(20, 80, N_ROWS).round(3),
            "person": np.arange(N_ROWS) // 20,
        }
    )
    table.loc[:2, "mood"] = "?"
    table.loc[5:9, "age"] = [-99, -99, np.nan, np.nan, np.nan]
    return table


def saved(table, folder, **options):
    table.to_csv(folder / "table.csv", index=False, **options)
    return folder / "table.csv"


def test_each_column_has_its_role_values_and_gaps(table, tmp_path):
    options = {"group": "SITE", "cluster": "person", "series": "person", "covariates": ["age"]}
    columns = described(saved(table, tmp_path), missing=[-99], **options).columns
    assert [(each.name, each.role, each.n_values, each.n_missing) for each in columns] == [
        ("id", "left out", N_ROWS, 0),
        ("mood", "variable", 2, 3),
        ("site", "group", 3, 0),
        ("sleep", "variable", 2, 0),
        ("age", "covariate", table.age[table.age > 0].nunique(), 5),
        ("person", "cluster and series", 10, 0),
    ]
    assert columns[0].values == (0, 1, 2, N_ROWS - 1)
    assert [each.variable.levels[1] for each in columns if each.variable] == ["yes", 2]


@pytest.mark.parametrize(
    ("options", "numbers"),
    [
        ({}, {1: 0, 3: 1}),
        ({"binarise": "median"}, {1: 0, 3: 1, 4: 2, 5: 3}),
        ({"exclude": [1]}, {3: 3}),
        ({"group": 2}, {1: 1, 3: 3}),
    ],
)
def test_a_column_without_a_header_knows_its_number_in_the_samples(
    table, tmp_path, options, numbers
):
    path = saved(table, tmp_path, header=False)
    columns = described(path, header=False, counts=False, **options).columns
    assert {each.name: each.variable.name for each in columns if each.variable} == numbers


@pytest.mark.parametrize(
    ("name", "counts"),
    [("histogram.csv", 0), ("dimod-frame.csv", "num_occurrences")],
)
def test_counts_that_reading_found_by_itself_are_named(inputs, name, counts):
    found = roles(inputs / name)
    assert found[counts] == "counts"
    assert list(found.values()).count("variable") == 6


def test_a_refused_file_is_described_but_not_decided(inputs):
    columns = described(inputs / "one-typo.csv").columns
    (undecided,) = [column for column in columns if column.role is None]
    assert (undecided.name, undecided.values) == ("focus", (0, 1, 11))
    assert not any(column.variable for column in columns)
    assert len(described(inputs / "clean.csv", group="absent").columns) == 6


def test_a_file_of_several_arrays_has_no_columns_until_one_is_chosen(tmp_path):
    np.savez(tmp_path / "two.npz", first=np.eye(9, 3), second=np.eye(9, 2))
    assert described(tmp_path / "two.npz").columns == ()
    assert len(described(tmp_path / "two.npz", array="second").columns) == 2


@pytest.mark.parametrize("header", [True, False])
def test_units_are_listed_after_the_columns_of_their_spikes(tmp_path, header):
    rng = np.random.default_rng(0)
    spikes = pd.DataFrame({"unit": rng.integers(0, 2, 300), "time": rng.uniform(0, 100, 300)})
    columns = described(
        saved(spikes, tmp_path, header=header), bin_width=0.5, header=header
    ).columns
    assert [column.role for column in columns] == 2 * ["spike times"] + 2 * ["variable"]
    assert [column.is_in_file for column in columns] == [True, True, False, False]


def test_a_column_of_times_for_each_unit_is_that_unit(tmp_path):
    times = np.random.default_rng(0).uniform(0.1, 1, (50, 3)).cumsum(axis=0)
    path = saved(pd.DataFrame(times, columns=list("cab")), tmp_path)
    found = roles(path, bin_width=0.5, exclude=["a"])
    assert found == {"c": "variable", "a": "left out", "b": "variable"}


def test_a_very_wide_table_is_cut_short(inputs, monkeypatch):
    monkeypatch.setattr(overview, "MOST_COLUMNS", 4)
    for listed in (
        described(inputs / "clean.csv"),
        overview.describe_samples(iv.read_samples(inputs / "clean.csv")),
    ):
        assert (len(listed.columns), listed.n_unlisted) == (4, 2)


def test_every_variable_of_every_text_input_is_listed_once_in_its_column(inputs):
    for path in sorted(inputs.glob("*.[ct]*")):
        try:
            samples = iv.read_samples(path)
        except iv.InputError:
            continue
        columns = described(path).columns
        variables = [each.variable for each in columns if each.is_in_file and each.variable]
        assert tuple(variables) == samples.variables, path.name
