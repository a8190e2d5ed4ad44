import subprocess
import sys

import dimod
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import random_model

import isingviz as iv


def test_a_model_holds_terms_of_any_order():
    model = iv.Model({(0,): 0.1, (1, 0): 0.4, (0, 1, 2): -0.2})
    assert dict(model.terms) == {(0,): 0.1, (0, 1): 0.4, (0, 1, 2): -0.2}
    assert (model[0, 1], model[1, 0], model[2, 0, 1], model[0], model[1, 2]) == (
        0.4,
        0.4,
        -0.2,
        0.1,
        0,
    )
    assert model.J.tolist() == [[0, 0.4, 0], [0.4, 0, 0], [0, 0, 0]]
    assert model.h.tolist() == [0.1, 0, 0]
    assert model.names == (0, 1, 2)


@given(st.integers(0, 999), st.integers(1, 8))
def test_arrays_and_terms_describe_the_same_model(seed, n_spins):
    model = random_model(seed, n_spins)
    assert iv.Model.from_arrays(model.J, model.h) == model


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: iv.Model({(0, 0): 1}), "repeats a spin"),
        (lambda: iv.Model({(0, 1): 1, (1, 0): 2}), "given twice"),
        (lambda: iv.Model({(0, -1): 1}), "spin indices"),
        (lambda: iv.Model({(0, 1): np.nan}), "finite"),
        (lambda: iv.Model({(0, 5): 1}, n_spins=3), "uses spin 5"),
        (lambda: iv.Model.from_arrays([[0, 1], [0, 0]]), "symmetric"),
        (lambda: iv.Model.from_arrays(np.eye(2)), "zero diagonal"),
        (lambda: iv.Model.from_arrays(np.zeros((2, 2)), [1]), "one field for each"),
        (lambda: iv.Samples([1, -1]), "a row for each sample"),
        (lambda: iv.Samples([[1, -1], [1]]), "same number"),
        (lambda: iv.Samples(np.empty((0, 3))), "empty"),
        (lambda: iv.Samples([[1, -1]], [0.5]), "whole numbers"),
        (lambda: iv.Samples([[1, -1]], [-1]), "negative"),
        (lambda: iv.Samples([[1, -1]], [0]), "every count is zero"),
        (lambda: iv.Samples([[1, -1]], names="aa"), "repeated: a"),
        (lambda: iv.Samples("votes.csv"), "read_samples"),
        (
            lambda: iv.Samples(np.random.default_rng(0).normal(size=(99, 3))),
            "No column has two values",
        ),
    ],
)
def test_bad_input_is_explained(build, message):
    with pytest.raises(iv.InputError, match=message):
        build()


@pytest.mark.parametrize(
    ("low", "high"),
    [
        (-1, 1),
        (0, 1),
        (False, True),
        (1, 2),
        (0.0, 1.0),
        ("no", "yes"),
        ("low", "high"),
        ("cat", "dog"),
    ],
)
@pytest.mark.parametrize("wrap", [np.array, pd.DataFrame, np.ndarray.tolist])
def test_any_coding_gives_the_same_spins(low, high, wrap):
    spins = np.array([[1, -1, -1], [-1, 1, -1], [1, 1, -1]])
    assert np.array_equal(iv.Samples(wrap(np.where(spins > 0, high, low))).spins, spins)


def test_samples_do_not_share_or_change_the_callers_array():
    array = np.array([[1, 0], [0, 1]], np.int8)
    samples = iv.Samples(array)
    assert array.tolist() == [[1, 0], [0, 1]]
    array[:] = 1
    assert samples.spins.tolist() == [[1, -1], [-1, 1]]


def test_rows_with_gaps_are_counted_in_the_fit():
    frame = pd.DataFrame({"a": [1, 0, np.nan, 1], "b": ["y", "n", "y", "n"]})
    assert [iv.learn(frame, method).n_samples for method in ("auto", "rple")] == [4, 3]
    assert iv.learn(frame).caveats[0] == "Missing cells: 1, in 1 of the 4 rows."


def test_a_sample_set_is_aligned_by_label_and_weighted():
    rows = ([[1, 0, 0], [0, 1, 1]], [7, 2, 4])
    reads = dimod.SampleSet.from_samples(
        rows, "BINARY", [0, 0], num_occurrences=[3, 5], sort_labels=False
    )
    samples = iv.Samples(reads)
    assert samples.names == (2, 4, 7)
    assert samples.spins.tolist() == [[-1, -1, 1], [1, 1, -1]]
    assert samples.counts.tolist() == [3, 5]
    assert iv.Samples(reads.samples()).names == (7, 2, 4)
    frame = reads.to_pandas_dataframe().assign(chain_break_fraction=0.0)
    assert iv.Samples(frame).names == iv.Samples(frame, frame.num_occurrences).names == (7, 2, 4)


@pytest.mark.parametrize("n_spins", [3, 64, 70])
def test_merging_keeps_every_row_and_count(n_spins):
    rng = np.random.default_rng(0)
    spins = rng.choice([-1, 1], (5, n_spins))[rng.integers(5, size=50)]
    merged = iv.Samples(spins).merged()
    assert len(merged.spins) == len(np.unique(spins, axis=0))
    assert sorted(np.repeat(merged.spins, merged.counts, axis=0).tolist()) == sorted(spins.tolist())


def test_the_library_loads_neither_panel_nor_dwave():
    program = (
        "import sys, isingviz as iv; iv.learn(iv.sample(iv.models.tree(5), 50));"
        "heavy = ('panel', 'bokeh', 'dimod', 'neal', 'dwave');"
        "print([name for name in heavy if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
