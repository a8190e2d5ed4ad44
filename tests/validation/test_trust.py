"""Errors, the bootstrap, the model check and the comparison of groups hold their stated rates."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from oracle import markov_chains

import isingviz as iv
from isingviz.studies import bootstrap, check_model, compare_groups

SMALL = iv.models.lattice(2, 3, coupling=0.4, glass=True, fields=(-0.3, 0.3), seed=1)


def with_gaps(spins, share, seed):
    return np.where(np.random.default_rng(seed).random(spins.shape) < share, np.nan, spins)


def slow(n_rows, n_spins, seed):
    """Independent variables that each flip about once in twenty rows."""
    flips = np.random.default_rng(seed).random((n_rows, n_spins)) < 0.05
    return np.cumsum(flips, axis=0) % 2


def held(model, n_rows, seed, renewal=0.1):
    """Exact draws that each last about 1 / renewal rows."""
    spins = iv.sample(model, n_rows, seed=seed).spins
    return spins[np.cumsum(np.random.default_rng(seed).random(n_rows) < renewal)]


def n_failed_checks(tables, structure=None):
    checks = [check_model(iv.learn(rows, structure=structure), rows) for rows in tables]
    return sum(not check.passed for check in checks)


def test_a_tenth_of_the_cells_missing_costs_neither_edges_nor_size():
    model = iv.models.lattice(5, 6, glass=True, seed=1)
    tables = [with_gaps(iv.sample(model, 5000, seed=seed).spins, 0.1, seed) for seed in range(20)]
    fits = [iv.learn(rows) for rows in tables]
    assert sum(fit.edges == model.edges for fit in fits) >= 19
    slopes = [(fit.model.J * model.J).sum() / (model.J**2).sum() for fit in fits]
    assert np.mean(slopes) == pytest.approx(1, abs=0.03)


def test_errors_include_the_missing_cells_even_when_others_decide_which():
    covered = []
    widening = []
    for seed in range(60):
        spins = iv.sample(SMALL, 2000, seed=seed).spins
        share_missing = np.where(spins[:, :1] > 0, 0.5, 0.1)
        gappy = np.column_stack([spins[:, 0], with_gaps(spins[:, 1:], share_missing, seed)])
        fit = iv.learn(gappy, structure=SMALL)
        whole = iv.learn(spins, structure=SMALL)
        for term, value in SMALL.terms.items():
            covered.append(abs(fit.model[term] - value) < 1.96 * fit.stderr[term])
        widening.append(fit.stderr[1, 2] / whole.stderr[1, 2])
    assert 0.93 < np.mean(covered) < 0.975
    assert np.mean(widening) > 1.25


def test_gaps_in_counted_constant_and_independent_columns():
    rng = np.random.default_rng(1)
    rows = with_gaps(np.column_stack([rng.choice([-1, 1], (3000, 5)), np.ones(3000)]), 0.2, 1)
    for samples in (iv.Samples(rows), iv.Samples(rows).merged()):
        fit = iv.learn(samples)
        assert not fit.edges
        assert fit.n_samples == 3000
        assert any("Constant" in caveat for caveat in fit.caveats)


def test_the_bootstrap_agrees_with_the_standard_errors_on_any_executor():
    samples = iv.sample(SMALL, 2000, seed=1)
    fit = iv.learn(samples)
    table = bootstrap(fit, samples, 300)
    assert (table.stability == 1).all()
    relative_widths = (table.boot_high - table.boot_low) / (table.high - table.low)
    assert relative_widths.mean() == pytest.approx(1, abs=0.1)
    with ThreadPoolExecutor(2) as threads:
        assert bootstrap(fit, samples, 25, executor=threads).equals(bootstrap(fit, samples, 25))


def test_the_bootstrap_of_a_slow_series_keeps_its_rows_in_blocks():
    excludes_zero = []
    for seed in range(30):
        series = slow(3000, 4, seed)
        table = bootstrap(iv.learn(series, "mean-field"), series, 100)
        excludes_zero += list(table.boot_low * table.boot_high > 0)
    assert np.mean(excludes_zero) < 0.1


def test_a_rare_item_may_be_constant_in_a_resample_or_a_fold(inputs):
    samples = iv.read_samples(inputs / "rare-item.csv")
    analysis = iv.studies.analyse(iv.learn(samples), samples, repeats=40)
    assert not analysis.problems
    assert np.isfinite(analysis.check.loss)
    assert np.isfinite(analysis.edges.stability).all()


def test_the_model_check_passes_true_models_of_slow_series():
    series = [held(SMALL, 4000, seed) for seed in range(30)]
    series += list(markov_chains(SMALL, 10, 3000, 1, seed=1))
    assert n_failed_checks(series, structure=SMALL) <= 3
    assert n_failed_checks(slow(3000, 5, seed) for seed in range(40)) <= 4


def test_the_model_check_sees_a_triple():
    samples = iv.sample(iv.Model({**SMALL.terms, (0, 2, 4): 0.15}), 3000, seed=1)
    check = check_model(iv.learn(samples), samples)
    assert "0, 2, 4" in set(check.table.label[check.table.off])
    assert "triple correlations" in str(check)
    assert check_model(iv.learn(samples, order=3), samples).passed


def test_the_held_out_loss_of_a_pair_is_its_conditional_entropy():
    samples = iv.sample(iv.Model({(0, 1): 0.6}), 100_000, seed=1)
    check = check_model(iv.learn(samples), samples)
    agree = 1 / (1 + np.exp(-1.2))
    entropy = -agree * np.log(agree) - (1 - agree) * np.log(1 - agree)
    assert check.loss == pytest.approx(entropy, abs=0.004)
    assert check.independent_loss == pytest.approx(np.log(2), abs=0.004)


def alike_groups(kind, seed):
    """Two groups with the couplings of SMALL."""
    if kind == "slow":
        return held(SMALL, 3000, 2 * seed), held(SMALL, 2000, 2 * seed + 1)
    other = SMALL
    if kind == "other fields":
        other = SMALL.with_values(SMALL.values - 0.4 * (SMALL.orders == 1))
    return iv.sample(SMALL, 600, seed=2 * seed), iv.sample(other, 400, seed=2 * seed + 1)


@pytest.mark.parametrize(
    ("kind", "n_tables", "most"),
    [("independent", 60, 7), ("slow", 60, 7), ("other fields", 120, 12)],
)
def test_groups_with_the_same_couplings_seldom_differ(kind, n_tables, most):
    results = [compare_groups(*alike_groups(kind, seed), 39) for seed in range(n_tables)]
    assert sum(result.p_value <= 0.05 for result in results) <= most
    assert sum((result.table.p_value <= 0.05).any() for result in results) <= most
    assert 0.38 < np.mean([result.p_value for result in results]) < 0.62


FASTER_GROUPS = {
    "independent": lambda model, seed: iv.sample(model, 1000, seed=seed),
    "counted": lambda model, seed: iv.sample(model, 1000, seed=seed).merged(),
    "fast series": lambda model, seed: held(model, 4000, seed, renewal=0.5),
}


@pytest.mark.parametrize("kind", FASTER_GROUPS)
def test_a_slow_series_differs_from_a_faster_group_only_if_its_couplings_do(kind):
    draw = FASTER_GROUPS[kind]
    results = [
        compare_groups(held(SMALL, 1500, seed), draw(SMALL, 100 + seed), 19) for seed in range(20)
    ]
    assert sum(result.p_value <= 0.05 for result in results) <= 3
    opposite = SMALL.with_values(-SMALL.values)
    assert compare_groups(held(SMALL, 1500, 1), draw(opposite, 2), 39).p_value <= 0.05


def test_a_pair_that_differs_is_found_even_if_it_cancels_in_the_pool():
    first = iv.sample(iv.Model({**SMALL.terms, (0, 4): 0.2}), 1000, seed=3)
    second = iv.sample(iv.Model({**SMALL.terms, (0, 4): -0.2}), 1000, seed=1)
    result = compare_groups(with_gaps(first.spins, 0.05, 1), second, 199)
    assert result.p_value <= 0.01
    differing = result.table[result.table.p_value <= 0.05]
    assert list(zip(differing.spin_1, differing.spin_2, strict=True)) == [(0, 4)]


def test_each_groups_own_couplings_are_reported_despite_gaps():
    noise = with_gaps(np.random.default_rng(1).choice([-1, 1], (2000, 6)), 0.4, 1)
    table = compare_groups(iv.sample(SMALL, 4000, seed=1), noise, 19).table
    assert abs((table.second * np.sign(table["first"])).mean()) < 0.04
