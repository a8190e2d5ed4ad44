"""Every kind of samples, through each study that takes samples."""

import numpy as np
import pandas as pd
import pytest

import isingviz as iv
from isingviz.studies import correlations, penalty_path
from isingviz.studies.screening import screen

MODEL = iv.models.tree(5, fields=0.3, seed=1)


def with_gaps(spins):
    is_missing = np.random.default_rng(2).random(spins.shape) < 0.2
    return np.where(is_missing, np.nan, spins)


@pytest.fixture(params=["array", "frame", "gaps", "counts", "counted gaps", "groups", "series"])
def data(request, tmp_path):
    """What a user passes, and the same as an array with one row a sample and NaN for a gap."""
    spins = iv.sample(MODEL, 600, seed=1).spins.astype(float)
    kind = request.param
    if kind == "array":
        return (spins > 0).astype(int), spins
    if kind == "frame":
        return pd.DataFrame(with_gaps(spins), columns=list("abcde")), with_gaps(spins)
    if kind == "gaps":
        return iv.Samples(with_gaps(spins)), with_gaps(spins)
    if kind == "counts":
        return iv.Samples(spins).merged(), spins
    if kind == "counted gaps":
        return iv.Samples(with_gaps(spins)).merged(), with_gaps(spins)
    if kind == "groups":
        table = pd.DataFrame(spins.astype(int), columns=list("abcde"))
        table.assign(site=["x", "y", "z"] * 200).to_csv(tmp_path / "table.csv", index=False)
        return iv.read_samples(tmp_path / "table.csv", group="site"), spins
    series = np.repeat(spins, 4, axis=0)
    return iv.Samples(series, independent=False), series


def test_correlations_are_pearsons_on_the_rows_that_have_both_spins(data):
    given, spins = data
    expected = pd.DataFrame(spins).corr().to_numpy() - np.eye(5)
    assert correlations(given) == pytest.approx(expected, abs=1e-6)


def test_a_constant_spin_and_a_pair_never_seen_together_have_no_correlation():
    gap = np.nan
    rows = [[1, gap, 1], [-1, gap, 1], [gap, 1, 1], [gap, -1, 1]]
    assert not correlations(np.array(rows * 3)).any()


def test_the_screening_loss_is_that_of_the_complete_rows(data):
    given, spins = data
    complete = spins[~np.isnan(spins).any(axis=1)]
    guesses = np.array([[0.3, 0, -0.2, 0.1, 0.5], [0, 0, 0, 0, 0]])
    products = complete * complete[:, [1]]
    weights = np.exp(-guesses @ products.T)
    loss, influences = screen(given, 1, guesses)
    assert loss == pytest.approx(weights.mean(axis=1))
    assert influences == pytest.approx(weights @ products / weights.sum(axis=1, keepdims=True))


@pytest.mark.parametrize(
    ("spin", "guesses", "message"),
    [(5, np.zeros((1, 5)), "spin"), (0, np.zeros((1, 4)), "column"), (0, np.zeros(5), "column")],
)
def test_a_guess_of_the_wrong_shape_is_refused(spin, guesses, message):
    with pytest.raises(iv.InputError, match=message):
        screen(iv.sample(MODEL, 50, seed=1), spin, guesses)


def test_the_penalty_path_holds_the_fit_at_each_penalty(data):
    given, _ = data
    path = penalty_path(given, "rple", [0.1, 2, 0.5])
    assert list(path.index) == [2, 0.5, 0.1]
    for penalty, row in path.iterrows():
        model = iv.learn(given, "rple", penalty=penalty).model
        assert list(row) == pytest.approx([model[pair] for pair in path.columns], abs=1e-4)
