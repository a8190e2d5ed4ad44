"""Centralities and communities agree with independent sums, and their bootstrap with theory."""

import threading
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from oracle import all_states, exact_samples, probabilities, random_model
from scipy import stats

import isingviz as iv
from isingviz.studies import CaseDropping, bootstrap, drop_cases, resample
from isingviz.validation import bootstrap as bootstrap_module
from isingviz.validation import case_dropping
from isingviz.validation.analysis import analysis_steps
from isingviz.validation.communities import communities
from isingviz.validation.differences import differences, holm

STAR = iv.Model({(0, 1): 0.6, (0, 2): -0.4, (0, 3): 0.4, (3, 4): 0.3}, names="abcde")
HALVES = {"a": "x", "b": "x", "c": "x", "d": "y", "e": "y"}


def test_the_sums_are_those_of_networkx():
    model = random_model(1, 9)
    own = {spin: "abc"[spin % 3] for spin in range(9)}
    table = iv.centrality(model, communities=own)
    sizes = nx.from_numpy_array(np.abs(model.J))
    assert dict(table.strength) == pytest.approx(dict(sizes.degree(weight="weight")))
    signed = nx.from_numpy_array(model.J).degree(weight="weight")
    assert dict(table.expected_influence) == pytest.approx(dict(signed))
    for spin in sizes:
        outside = [other for other in sizes if own[other] != own[spin]]
        assert table.bridge_strength[spin] == pytest.approx(
            nx.cut_size(sizes, [spin], outside, weight="weight")
        )
    assert dict(table.community) == own


def test_a_larger_term_counts_for_each_of_its_variables():
    model = iv.Model({(0, 1, 2): -0.5, (2, 3, 4): 0.2, (3, 4): 0.1}, names="abcde")
    table = iv.centrality(model, communities=HALVES)
    assert list(table.strength) == pytest.approx([0.5, 0.5, 0.7, 0.3, 0.3])
    assert list(table.expected_influence) == pytest.approx([-0.5, -0.5, -0.3, 0.3, 0.3])
    assert list(table.bridge_strength) == pytest.approx([0, 0, 0.2, 0.2, 0.2])


@pytest.mark.parametrize("order", [2, 3])
def test_predictability_is_that_of_the_best_guess_in_every_state(order):
    model = random_model(2, 6, order)
    chances = probabilities(model)
    expected = []
    for spin, values in enumerate(all_states(6).T):
        mistakes = np.minimum(chances, chances[np.arange(64) ^ (1 << spin)]).sum() / 2
        expected.append(1 - mistakes / min(chances[values > 0].sum(), chances[values < 0].sum()))
    assert max(expected) > 0.2
    assert list(iv.centrality(model).predictability) == pytest.approx(expected)
    in_rows = iv.centrality(model, exact_samples(model)).predictability
    assert list(in_rows) == pytest.approx(expected)


def test_a_simulated_predictability_comes_with_its_error():
    """Of two coupled spins without fields, each has the predictability tanh J."""
    model = iv.Model({(spin, spin + 1): 0.5 for spin in range(0, 40, 2)})
    table = iv.centrality(model)
    z = (table.predictability - np.tanh(0.5)) / table.predictability_stderr
    assert 0.6 < np.sqrt(np.mean(z**2)) < 1.6


def test_predictability_uses_each_rows_weight_and_fields():
    rng = np.random.default_rng(0)
    group = np.arange(3000) % 2
    follows_group = group ^ (rng.random(3000) < 0.1)
    samples = iv.Samples(np.column_stack([follows_group, rng.integers(2, size=3000)]), group=group)
    found = iv.centrality(iv.learn(samples), samples).predictability
    assert list(found) == pytest.approx([0.8, 0], abs=0.04)
    weighted = iv.Samples([[1, 1], [-1, -1], [1, -1], [-1, 1]] * 10, weights=[4, 4, 1, 1] * 10)
    assert list(iv.centrality(iv.Model({(0, 1): 1.0}), weighted).predictability) == pytest.approx(
        [0.6, 0.6]
    )


def test_constant_and_unlinked_variables_get_zeros_and_communities_of_their_own():
    spins = np.column_stack([np.random.default_rng(0).choice([-1, 1], (400, 4)), np.ones(400)])
    table = iv.centrality(iv.learn(spins, background="always"), spins)
    assert list(table.community) == [1, 2, 3, 4, 5]
    assert table.iloc[4, :4].tolist() == [0, 0, 0, 0]


def test_bad_arguments_are_named():
    with pytest.raises(iv.InputError, match="lacks d and e"):
        iv.centrality(STAR, communities={"a": 1, "b": 1, "c": 2})
    with pytest.raises(iv.InputError, match="maps each variable"):
        iv.centrality(STAR, communities="communities")
    with pytest.raises(iv.InputError, match="takes a Model"):
        iv.centrality(np.ones((3, 3)))


@pytest.mark.parametrize("seed", range(3))
def test_planted_communities_are_found_whatever_the_order_and_coding(seed):
    rng = np.random.default_rng(seed)
    planted = rng.permutation(np.repeat([0, 1, 2], [3, 4, 6]))
    are_together = planted[:, None] == planted
    signs = rng.choice([-1, 1], 13)
    upper = np.triu(np.where(are_together, 0.2, 0.03) * np.outer(signs, signs), 1)
    samples = iv.sample(iv.Model.from_arrays(upper + upper.T), 2000, seed=seed)
    found = communities(iv.learn(samples, match_moments=False).network)
    assert list(found) == list(pd.factorize(planted)[0])


def test_equal_couplings_make_one_community():
    assert not communities(iv.Model.from_arrays(0.1 * (1 - np.eye(10))).network()).any()


def test_the_communities_of_the_ability_items_are_their_subtests(data):
    samples = iv.read_samples(data / "sapa_items" / "ability.rda")
    table = iv.centrality(iv.learn(samples), samples)
    subtests = table.index.str.split(".").str[0]
    assert list(table.community - 1) == list(pd.factorize(subtests)[0])


def test_no_community_of_symptoms_mixes_inattention_with_hyperactivity(data):
    samples = iv.read_samples(data / "adhd_symptoms" / "derived_ADHD.csv", exclude=["group"])
    found = communities(iv.learn(samples).network)
    assert set(found[:9]).isdisjoint(found[9:])


@pytest.fixture(scope="module")
def star():
    samples = iv.sample(STAR, 3000, seed=1)
    fit = iv.learn(samples)
    return fit, samples, resample(fit, samples, 100)


def test_the_intervals_are_as_wide_as_the_errors_of_a_trees_independent_edges(star):
    fit, _, resamples = star
    table = resamples.centrality
    stderr = np.sqrt((fit.stderr.J**2).sum(axis=1))
    for measure in ("strength", "expected_influence"):
        widths = table[f"{measure}_high"] - table[f"{measure}_low"]
        spread = resamples[measure].std()
        assert list(spread) == pytest.approx(stderr, rel=0.25)
        # They also allow for the four pairs of each spin, each about as uncertain as an edge.
        assert (widths >= 2 * 1.96 * spread).all()
        assert (widths < 1.25 * 2 * 1.96 * 2 * fit.stderr.J.max()).all()
    assert list(resamples["strength"].mean()) == pytest.approx([1.4, 0.6, 0.4, 0.7, 0.3], abs=0.06)
    assert table.community_stability.between(0.9, 1).all()


def test_unequal_variables_and_edges_differ_and_equal_ones_do_not(star):
    _, _, resamples = star
    assert resamples.differences().set_index(["larger", "smaller"]).p_value["a", "d"] < 1e-6
    assert resamples.differences("expected_influence").p_uncorrected.min() < 1e-6
    twins = iv.sample(iv.Model({(0, 1): 0.4, (2, 3): 0.4, (4, 5): 0.7}), 3000, seed=1)
    tests = resample(iv.learn(twins), twins, 30).differences("edges")
    assert list(tests.p_value <= 0.05) == [True, True, False]
    with pytest.raises(iv.InputError, match="only strength"):
        resamples.differences("betweenness")


def test_a_difference_is_tested_as_scipy_tests_one():
    draws = np.random.default_rng(0).normal(size=(12, 2)) @ [[1, 1], [0, 0.5]]
    test = differences(pd.Series([0.2, 1.0], ["x", "y"]), draws).iloc[0]
    law = stats.t(11, scale=np.std(draws[:, 0] - draws[:, 1], ddof=1))
    assert (test.larger, test.smaller) == ("y", "x")
    assert test.p_uncorrected == pytest.approx(2 * law.sf(0.8))
    assert (test.low, test.high) == pytest.approx(0.8 + np.array(law.interval(0.95)))
    assert list(holm(np.array([0.04, 0.01, 0.03, 0.6]))) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_one_fit_of_each_resample_serves_edges_and_centralities(star, monkeypatch):
    fit, samples, _ = star
    expected = bootstrap(fit, samples, 12)
    with ThreadPoolExecutor(2) as threads:
        assert resample(fit, samples, 12, executor=threads).edges.equals(expected)
    fits = []
    refit = bootstrap_module.refit
    monkeypatch.setattr(
        bootstrap_module, "refit", lambda *args, **more: fits.append(1) or refit(*args, **more)
    )
    analysis = iv.studies.analyse(fit, samples, repeats=12, check=False, communities=HALVES)
    assert len(fits) == len(analysis.resamples) == 12
    assert analysis.edges.equals(expected)
    assert dict(analysis.centrality.community) == HALVES
    bridges = analysis.resamples["bridge_strength"].mean()
    assert list(bridges) == pytest.approx([0.4, 0, 0, 0.4, 0], abs=0.04)


def test_the_cs_coefficient_is_the_last_share_before_the_first_failure():
    def subsamples(*n_low_by_share):
        return np.concatenate([np.where(np.arange(40) < n, 0.69, 0.7) for n in n_low_by_share])

    table = pd.DataFrame(
        {
            "dropped": np.repeat([0.1, 0.25, 0.5], 40),
            "strength": subsamples(0, 2, 3),
            "expected_influence": subsamples(3, 0, 0),
            "bridge_strength": subsamples(0, 0, 0),
        }
    )
    assert list(CaseDropping(table, "rows").coefficients) == [0.25, 0, 0.5]


def test_a_clear_order_is_stable_and_one_of_equals_is_not(star):
    fit, samples, _ = star
    assert drop_cases(fit, samples, 20).coefficients.strength == 0.75
    ring = iv.sample(iv.Model({(spin, (spin + 1) % 6): 0.4 for spin in range(6)}), 1000, seed=1)
    equals = drop_cases(iv.learn(ring, "mean-field"), ring, 20)
    assert equals.coefficients.strength < 0.5


@pytest.mark.parametrize("unit", ["clusters", "blocks of rows"])
def test_rows_that_depend_on_each_other_are_dropped_together(unit, monkeypatch):
    spins = np.repeat(iv.sample(STAR, 1000, seed=1).spins, 3, axis=0)
    # Each row is known by its weight.
    roles = {"cluster": np.arange(3000) // 3} if unit == "clusters" else {}
    samples = iv.Samples(spins, weights=10_000 + np.arange(3000), **roles)
    fit = iv.learn(samples)
    kept = []
    monkeypatch.setattr(
        case_dropping, "refit", lambda fit, rows, *_, **__: kept.append(rows.rows.weights) or fit
    )
    assert drop_cases(fit, samples, 20).unit == unit
    is_kept = np.array([np.isin(samples.rows.weights, weights) for weights in kept])
    assert list(1 - is_kept[:6].mean(axis=1)) == pytest.approx(case_dropping.SHARES, abs=0.02)
    cuts = np.flatnonzero(np.diff(is_kept, axis=1).any(axis=0))
    assert np.diff(cuts).min() >= 3


def test_the_fit_comes_at_once_and_case_dropping_can_be_cancelled(star):
    _, samples, _ = star
    cancel = threading.Event()
    fit = iv.learn(samples, "mean-field")
    steps = analysis_steps(fit, samples, repeats=50, check=False, cancel=cancel)
    assert "strength_low" not in next(steps).centrality
    assert "strength_low" in next(steps).centrality
    cancel.set()
    with pytest.raises(iv.Cancelled):
        next(steps)


def test_intervals_allow_for_couplings_too_faint_for_a_sparse_fit():
    covered = []
    for seed in range(4):
        sizes = np.random.default_rng(seed).uniform(0.05, 0.2, 12)
        truth = iv.Model({(spin, (spin + 1) % 12): size for spin, size in enumerate(sizes)})
        samples = iv.sample(truth, 300, seed=seed)
        table = iv.studies.resample(iv.learn(samples), samples, 20).centrality
        covered += list(
            iv.centrality(truth).strength.between(table.strength_low, table.strength_high)
        )
    assert np.mean(covered) >= 0.9
