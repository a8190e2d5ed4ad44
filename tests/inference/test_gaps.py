"""Patterns of missing cells that mislead a fit."""

import numpy as np
import pytest

import isingviz as iv

SEEDS = range(5)


def cells_of(model, n_rows, seed):
    return iv.sample(model, n_rows, seed=seed).spins.astype(float)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_hub_that_is_seldom_seen_keeps_its_edges(seed):
    hub = iv.Model({(0, leaf): 0.5 for leaf in range(1, 5)})
    cells = cells_of(hub, 4000, seed)
    cells[400:, 0] = np.nan
    fit = iv.learn(cells)
    assert fit.edges == hub.edges
    assert all(abs(fit.model[edge] - 0.5) < 3.5 * fit.stderr[edge] for edge in hub.edges)


@pytest.mark.parametrize("seed", SEEDS)
def test_two_forms_of_a_questionnaire_give_one_graph(seed):
    """Items 0 to 2 are on both forms, 3 and 4 on the first, and 5 and 6 on the second."""
    edges = [(0, 3), (1, 3), (2, 5), (1, 5), (3, 4), (5, 6)]
    model = iv.Model(dict.fromkeys(edges, 0.5))
    cells = cells_of(model, 4000, seed)
    cells[:2000, 5:] = np.nan
    cells[2000:, 3:5] = np.nan
    fit = iv.learn(cells)
    assert fit.edges == model.edges
    assert any("measured" in caveat and "(3, 5), (3, 6)" in caveat for caveat in fit.caveats)


@pytest.mark.parametrize("background", ["auto", "always"])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_skipped_question_is_named_and_its_stand_in_flagged(seed, background):
    cells = cells_of(iv.Model({(0, 1): 0.8, (1, 2): 0.5}), 4000, seed)
    cells[cells[:, 0] < 0, 1] = np.nan
    fit = iv.learn(iv.Samples(cells, names="ABC"), background=background)
    assert any("cannot be measured" in caveat and "(A, B)" in caveat for caveat in fit.caveats)
    assert (0, 1) not in fit.edges
    assert (0, 2) not in fit.edges or (0, 2) in fit.unreliable
    assert fit.model["B", "C"] == pytest.approx(0.5, abs=0.12)


@pytest.mark.parametrize(("n_spins", "share"), [(10, 0.002), (10, 0.03), (40, 0.05)])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_sorted_table_with_gaps_is_no_time_series(seed, n_spins, share):
    cells = cells_of(iv.models.tree(n_spins, seed=seed), 2000, seed)
    cells = cells[np.lexsort(cells.T[:2])]
    cells[np.random.default_rng(seed).random(cells.shape) < share] = np.nan
    assert iv.Samples(cells).n_effective == 2000


@pytest.mark.parametrize("background", ["auto", "always"])
def test_a_column_of_one_value_and_gaps_is_constant(background):
    cells = cells_of(iv.models.tree(4, seed=1), 800, 1)
    always = np.where(np.arange(800) % 3, -1, np.nan)
    fit = iv.learn(np.column_stack([always, cells]), background=background)
    assert any("Constant in every sample: 0" in caveat for caveat in fit.caveats)
    assert fit.model.h[0] < -3
    assert [(i - 1, j - 1) for i, j in fit.edges] == iv.models.tree(4, seed=1).edges


@pytest.mark.parametrize("method", ["auto", "predictive", "max-likelihood"])
def test_every_row_is_used_and_the_intervals_allow_for_the_gaps(method):
    model = iv.models.tree(5, fields=(-0.3, 0.3), seed=1)
    z = []
    for seed in range(20):
        cells = cells_of(model, 1500, seed)
        cells[np.random.default_rng(seed).random(cells.shape) < 0.2] = np.nan
        fit = iv.learn(cells, method)
        assert fit.n_samples == 1500
        assert any("All 1,500 rows are used" in caveat for caveat in fit.caveats)
        z += [(fit.model[edge] - model[edge]) / fit.stderr[edge] for edge in model.edges]
    assert abs(np.mean(z)) < 0.4
    assert 0.7 < np.std(z) < 1.25


@pytest.mark.parametrize("method", ["auto", "predictive", "max-likelihood"])
def test_one_gap_removes_no_caveat(method):
    cells = cells_of(iv.models.tree(4, seed=1), 600, 1)
    cells = np.column_stack([cells, -np.ones(600), cells[:, 1]])
    whole = iv.learn(cells, method)
    cells[0, 0] = np.nan
    gappy = iv.learn(cells, method)
    assert {"Constant", "Identical"} <= {caveat.split()[0] for caveat in whole.caveats}
    assert {caveat[:9] for caveat in whole.caveats} <= {caveat[:9] for caveat in gappy.caveats}


def test_one_gap_does_not_hide_the_signal_of_weak_pairs():
    weak = iv.Model.from_arrays(0.05 * (1 - np.eye(12)))
    cells = cells_of(weak, 1000, 1)
    cells[0, 0] = np.nan
    assert "every pair was fitted" in iv.learn(cells).notes[0]
    assert "too large" in " ".join(iv.learn(cells, background="never").caveats)


def trusted_false_edges(fit, truth):
    return [edge for edge in fit.edges if edge not in truth and edge not in fit.unreliable]


def with_skipped_question(n_strays, seed):
    """B is asked only after a yes to A, but a few who said no have answered it too."""
    model = iv.Model({(0, 1): 0.8, (1, 2): 0.5})
    cells = cells_of(model, 3000, seed)
    cells[np.flatnonzero(cells[:, 0] < 0)[n_strays:], 1] = np.nan
    return model, cells


@pytest.mark.parametrize("method", ["auto", "predictive", "max-likelihood"])
@pytest.mark.parametrize("n_strays", [1, 10])
def test_a_few_stray_answers_do_not_measure_a_skipped_question(n_strays, method):
    for seed in SEEDS:
        model, cells = with_skipped_question(n_strays, seed)
        fit = iv.learn(cells, method)
        assert any("cannot be measured" in caveat and "(0, 1)" in caveat for caveat in fit.caveats)
        assert not trusted_false_edges(fit, model)


def test_more_stray_answers_give_the_true_graph():
    fits = [iv.learn(with_skipped_question(30, seed)[1]) for seed in range(20)]
    assert sum(fit.edges == [(0, 1), (1, 2)] for fit in fits) >= 16
    assert np.mean([fit.model[0, 1] for fit in fits]) == pytest.approx(0.8, abs=0.08)


@pytest.mark.parametrize("n_shared", [0, 6, 15])
def test_no_stand_in_across_two_forms_is_trusted(n_shared):
    chain = iv.Model({(i, i + 1): 0.5 for i in range(5)})
    for seed in range(15):
        cells = cells_of(chain, 3000, seed)
        cells[n_shared:1500, 2] = np.nan
        cells[1500:, 3] = np.nan
        assert not trusted_false_edges(iv.learn(cells), chain)


def test_the_fit_of_every_pair_does_not_join_the_leaves_of_a_seldom_seen_hub():
    hub = iv.Model({(0, leaf): 0.5 for leaf in range(1, 5)})
    for seed in range(15):
        cells = cells_of(hub, 4000, seed)
        cells[400:, 0] = np.nan
        assert set(iv.learn(cells, "predictive").edges) <= set(hub.edges)


def test_a_dense_truth_on_two_forms_keeps_its_sizes():
    dense = iv.Model.from_arrays(0.12 * (1 - np.eye(8)))
    for seed in SEEDS:
        cells = cells_of(dense, 2000, seed)
        cells[:1000, :2] = np.nan
        cells[1000:, 6:] = np.nan
        fit = iv.learn(cells)
        assert np.mean([fit.model[edge] for edge in fit.edges]) == pytest.approx(0.12, abs=0.025)
