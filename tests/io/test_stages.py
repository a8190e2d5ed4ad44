"""From cells to samples: orientation, counts, groups, tick boxes, cuts and spike times."""

import numpy as np
import pandas as pd
import pytest

import isingviz as iv
from isingviz.io.read.table import RawTable


def test_orientation_is_asked_for(inputs, clean):
    path = inputs / "variables-as-rows.tsv"
    with pytest.raises(iv.InputError, match=r"ambiguous.*`variables`"):
        iv.read_samples(path)
    assert np.array_equal(iv.read_samples(path, variables="rows").spins, clean)


def test_excluding_a_column_by_number_leaves_the_others_theirs(read_text):
    assert read_text("1,0,1\n0,1,1\n0,0,0\n1,1,0\n", exclude=1).names == (0, 2)


def test_a_typo_is_located(inputs):
    with pytest.raises(iv.InputError, match="Column focus, line 252: the value 11"):
        iv.read_samples(inputs / "one-typo.csv")
    assert iv.read_samples(inputs / "one-typo.csv", missing=[11]).n_missing == 1
    assert iv.read_samples(inputs / "one-typo.csv", exclude="Focus").n_spins == 5


@pytest.mark.parametrize("first", "abcd")
def test_among_equally_rare_values_the_later_one_is_the_stray(read_text, first):
    second, *others = sorted(set("abcd") - {first})
    cells = [first, second, *others, *["seen"] * 400]
    text = "\n".join(f"{cell},{row % 2}" for row, cell in enumerate(cells))
    with pytest.raises(iv.InputError, match=f"line 2: the value '{second}' is neither '{first}'"):
        read_text(text, header=False)


@pytest.mark.parametrize(
    "words",
    [("Unchecked", "Checked"), ("incorrect", "correct"), ("Nein", "Ja"), ("not met", "met")],
)
def test_a_negated_word_is_minus_one(words, table, clean):
    assert np.array_equal(iv.Samples(table.map(words.__getitem__)).spins, clean)


def test_ids_times_and_variables_are_not_counts(tmp_path):
    rng = np.random.default_rng(0)
    spins = rng.choice([-1, 1], (300, 30))
    for first in (10 * np.arange(1, 301), rng.permutation(300) + 1):
        np.savetxt(tmp_path / "table.txt", np.column_stack([first, spins]), "%d")
        assert iv.read_samples(tmp_path / "table.txt").n_samples == 300

    variable_named_count = pd.DataFrame({"count": spins[:, 0] > 0, "b": spins[:, 1]})
    assert iv.Samples(variable_named_count).spins.shape == (300, 2)

    two_valued_counts = pd.DataFrame({"freq": rng.integers(1, 3, 300), "a": spins[:, 0]})
    two_valued_counts.to_csv(tmp_path / "freq.csv", index=False)
    with pytest.raises(iv.InputError, match="Column freq may count"):
        iv.read_samples(tmp_path / "freq.csv")


def test_counts_are_taken_only_where_they_are_certain(read_text):
    assert read_text("1,1,-1\n1,-1,1\n7,1,1\n").counts.tolist() == [1, 1, 7]
    assert read_text("1,1,-1\n2,-1,1\n3,1,1\n").n_samples == 3  # a running index
    assert read_text("a,b,Count\n0,1,4\n1,1,9\n1,0,2\n").n_samples == 15
    repeated = "5,1,-1\n9,1,-1\n7,-1,1\n"
    with pytest.raises(iv.InputError, match="Column 0 may count the rows"):
        read_text(repeated)
    assert read_text(repeated, counts=0).n_samples == 21
    assert read_text(repeated, counts=False).n_samples == 3


def test_counts_under_other_names_are_asked_about(read_text):
    merged = iv.sample(iv.models.lattice(4, 5, coupling=0.6), 5000, seed=1).merged()
    table = pd.DataFrame(merged.spins).add_prefix("q")
    with pytest.raises(iv.InputError, match="may count"):
        read_text(table.assign(times=merged.counts).to_csv(index=False))
    with pytest.raises(iv.InputError, match="shares"):
        read_text(table.assign(p=merged.counts / 5000).to_csv(index=False))


def test_counts_beside_bit_strings(read_text):
    samples = read_text("state,count\n011,37\n000,5\n101,1\n")
    assert samples.spins.tolist() == [[-1, 1, 1], [-1, -1, -1], [1, -1, 1]]
    assert samples.counts.tolist() == [37, 5, 1]


def test_a_group_splits_the_rows_whatever_its_letter_case(table, read_text):
    text = table.assign(Arm=["Drug", "placebo", "DRUG ", ""] * 100).to_csv(index=False)
    samples = read_text(text, group="arm")
    assert samples.spins.shape == (400, 6)
    assert list(samples.groups) == ["Drug", "placebo"]
    assert "100 rows" in samples.caveats[0]
    assert np.array_equal(samples.groups["Drug"].spins, samples.spins[::2])


def test_a_group_cannot_be_a_repeated_name(read_text):
    with pytest.raises(iv.InputError, match="repeated: arm"):
        read_text("arm,arm,b\n0,1,1\n1,0,0\n1,1,0\n", group="arm")


def test_ticked_boxes_are_asked_about_and_keep_their_empty_rows(table, read_text):
    ticked_rows = np.flatnonzero(table.any(axis=1))
    table = table[ticked_rows[0] : ticked_rows[-1] + 1]
    text = table.map(["", "x"].__getitem__).to_csv(index=False)
    with pytest.raises(iv.Question, match="`blank`"):
        read_text(text)
    assert np.array_equal(read_text(text, blank="no").spins, 2 * table - 1)
    assert not iv.learn(table.replace(0, np.nan)).edges


@pytest.mark.parametrize("empty_line", ["", ",,"])
def test_counts_and_groups_stay_with_their_ticked_rows(read_text, empty_line):
    text = "\n".join(["a,b,c", "x,x,2", ",x,3", empty_line, "x,,3", ",,2", "x,,2"])
    spins = np.array([[1, 1], [-1, 1], [1, -1], [-1, -1], [1, -1]])

    counted = read_text(text, counts="c", blank="no")
    assert np.array_equal(counted.spins, spins)
    assert counted.counts.tolist() == [2, 3, 3, 2, 2]

    grouped = read_text(text, group="c", blank="no")
    assert np.array_equal(grouped.spins, spins)
    assert np.array_equal(grouped.groups["2"].spins, spins[[0, 3, 4]])
    assert np.array_equal(grouped.groups["3"].spins, spins[[1, 2]])


def test_a_column_set_aside_follows_the_rows_through_any_stage():
    cells = pd.DataFrame({"a": [0, 1, 1], "site": ["x", "y", "z"]}, index=[2, 3, 5])
    table = RawTable(cells, has_header=True).set_aside("group", "site")
    table = table.with_cells(table.cells.reindex([5, 4, 2]))
    assert table.column_for("group").fillna("none").tolist() == ["z", "none", "x"]


def test_numbers_are_cut_on_request(read_text):
    likert = [0, -99, 2, *[3] * 9]
    rows = [f"{k + 1};{k},5;{likert[k]};{'mf'[k % 2]}" for k in range(12)]
    samples = read_text("\n".join(["id;score;likert;sex", *rows]), binarise="median", missing=-99)
    assert samples.names == ("score", "likert", "sex")
    assert "score (6) and likert (2)" in samples.notes[0]
    assert samples.spins[:, :2].T.tolist() == [[-1] * 6 + [1] * 6, [-1, 0, -1] + [1] * 9]


def test_a_first_row_of_measurements_is_asked_about(tmp_path):
    values = np.random.default_rng(1).normal(size=(50, 3))
    path = tmp_path / "b.txt"
    np.savetxt(path, values)
    with pytest.raises(iv.Question, match="`header`"):
        iv.read_samples(path, binarise=0)
    assert np.array_equal(iv.read_samples(path, binarise=0, header=False).spins, np.sign(values))


def test_an_id_is_not_cut(read_text):
    rng = np.random.default_rng(1)
    items = {
        "who": 1001 + 3 * np.arange(40),
        "wide": rng.integers(1, 6, 40),
        "high": rng.integers(4, 6, 40),
    }
    samples = read_text(pd.DataFrame(items).to_csv(index=False), binarise=3)
    assert samples.names == ("wide", "high")
    assert np.array_equal(samples.spins[:, 1] == 1, items["high"] == 5)


@pytest.mark.parametrize(
    "text",
    [
        "Time (s),unit\n0.3,a\n0.05,b\n0.07,b\n0.1,a\n0.31,b\n",
        "a\tb\n0.1\t0.05\n0.3\t0.07\n\t0.31\n",
    ],
)
def test_spike_times_are_binned(text, read_text):
    samples = read_text(text, bin_width=0.1)
    assert samples.names == ("a", "b")
    assert samples.spins.T.tolist() == [[-1, 1, -1, 1], [1, -1, -1, 1]]
    with pytest.raises(iv.InputError, match="limited"):
        read_text(text, bin_width=1e-12)


def test_a_saved_index_is_no_neuron(read_text):
    rng = np.random.default_rng(1)
    times = {
        "a": pd.Series(np.sort(rng.uniform(0, 10, 50))),
        "b": pd.Series(np.sort(rng.uniform(0, 10, 51))),
    }
    assert read_text(pd.DataFrame(times).to_csv(), bin_width=0.1).names == ("a", "b")


def test_spike_times_that_are_all_missing_are_refused(read_text):
    with pytest.raises(iv.InputError, match="no spike times"):
        read_text("time,unit\n-99,a\n-99,b\n-99,a\n", bin_width=0.1, missing=-99)
