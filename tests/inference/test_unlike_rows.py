"""Groups, covariates, weights, clusters and series, against known truths and independent fits."""

import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special

import isingviz as iv
from isingviz.core.resampling import block_of_row, folds, resampled

INPUTS = Path(__file__).parents[1] / "inputs"
TRUTH = iv.Model({(0, 1): 0.5, (1, 2): -0.4, (3, 4): 0.5, (2,): 0.2}, n_spins=6)
SLOPES = np.array([0.5, 0.4, 0.0, 0.5, -0.3, 0.6])


def drawn(model, shifts, rng):
    """A row for each row of `shifts`, by listing the states."""
    states = np.array(list(itertools.product([-1, 1], repeat=model.n_spins)))
    energies = np.einsum("si,ij,sj->s", states, model.J, states) / 2 + (model.h + shifts) @ states.T
    chances = special.softmax(energies, axis=1).cumsum(axis=1)
    return states[(chances < rng.random((len(shifts), 1))).sum(axis=1)]


def with_age(rng, n_rows=1500, model=TRUTH):
    age = rng.normal(50, 10, n_rows)
    slopes = np.resize(SLOPES, model.n_spins)
    return drawn(model, np.outer((age - 50) / 10, slopes), rng), pd.DataFrame({"age": age})


def with_persons(rng, n_persons=200, n_waves=6):
    """Each person repeats one draw, and now and then draws afresh."""
    person = np.tile(np.arange(n_persons), n_waves)
    spins = drawn(TRUTH, np.zeros((len(person), 6)), rng)
    repeats = rng.random(len(person)) < 0.8
    return np.where(repeats[:, None], spins[person], spins), person


def slow_column(rng, n_rows, length):
    return np.cumprod(np.where(rng.random(n_rows) < 1 / length, -1, 1))


def z_of_edges(fit):
    return [(fit.model[edge] - TRUTH[edge]) / fit.stderr[edge] for edge in TRUTH.edges]


def assert_calibrated(z):
    assert np.mean(np.abs(z) < 1.96) > 0.88
    assert 0.7 < np.sqrt(np.mean(np.square(z))) < 1.25


def has_caveat(fit, *words):
    return any(all(word in caveat for word in words) for caveat in fit.caveats)


def test_two_sites():
    fit = iv.learn(iv.read_samples(INPUTS / "two-sites.csv", group="site"))
    assert fit.edges == []
    assert list(fit.effects) == ["variable", "covariate", "level", "effect", "stderr", "reliable"]
    table = pd.read_csv(INPUTS / "two-sites.csv")
    fields = np.arctanh(2 * table.groupby("site").mean() - 1)
    assert np.allclose(fit.effects.effect, fields.loc["south"] - fields.loc["north"], atol=0.01)
    assert np.allclose(fit.model.h, fields.mean(), atol=0.01)
    assert has_caveat(iv.learn(iv.read_samples(INPUTS / "two-sites.csv")), "site", "`group`")


def test_four_waves():
    assert iv.learn(iv.read_samples(INPUTS / "four-waves.csv", cluster="person")).edges == []
    unaware = iv.learn(iv.read_samples(INPUTS / "four-waves.csv"))
    assert has_caveat(unaware, "column person", "`cluster`")
    assert not has_caveat(unaware, "column wave")


def test_only_the_ratios_of_weights_matter():
    samples = iv.read_samples(INPUTS / "survey-weights.csv", weights="weight")
    fit = iv.learn(samples)
    doubled = iv.learn(iv.Samples(samples, weights=2 * samples.rows.weights))
    assert np.allclose(doubled.stderr.values, fit.stderr.values)
    assert np.allclose(doubled.model.values, fit.model.values)


def test_the_fit_is_the_weighted_pseudo_likelihoods_optimum():
    rng = np.random.default_rng(0)
    spins, covariates = with_age(rng, 4000)
    weights = rng.lognormal(0, 0.5, len(spins))
    age = covariates.age.to_numpy() - np.average(covariates.age, weights=weights)

    def loss(values):
        J = iv.Model(dict(zip(TRUTH.edges, values[12:], strict=True)), n_spins=6).J
        fields = spins @ J + values[:6] + np.outer(age / 10, values[6:12])
        return np.average(np.logaddexp(0, -2 * spins * fields).sum(axis=1), weights=weights)

    best = optimize.minimize(loss, np.zeros(15)).x
    fit = iv.learn(iv.Samples(spins, covariates=covariates, weights=weights))
    assert fit.edges == TRUTH.edges
    assert np.allclose(fit.model.h, best[:6], atol=0.002)
    assert np.allclose(10 * fit.effects.effect, best[6:12], atol=0.002)
    assert np.allclose([fit.model[edge] for edge in TRUTH.edges], best[12:], atol=0.002)


@pytest.mark.parametrize("share_missing", [0, 0.15])
def test_a_covariate_makes_no_edges_and_its_intervals_cover(share_missing):
    rng = np.random.default_rng(1)
    n_right, z_edges, z_effects = 0, [], []
    for _ in range(30):
        spins, covariates = with_age(rng)
        cells = np.where(rng.random(spins.shape) < share_missing, np.nan, spins)
        fit = iv.learn(iv.Samples(cells, covariates=covariates))
        n_right += fit.edges == TRUTH.edges
        z_edges += z_of_edges(fit)
        z_effects += list((fit.effects.effect - SLOPES / 10) / fit.effects.stderr)
    assert n_right >= 28
    assert_calibrated(z_edges)
    assert_calibrated(z_effects)
    assert len(iv.learn(spins).edges) > len(TRUTH.edges)


def test_weights_undo_a_selection_and_their_intervals_cover():
    rng = np.random.default_rng(2)
    n_right, z = 0, []
    for _ in range(30):
        spins = drawn(TRUTH, np.zeros((4000, 6)), rng)
        chances = np.where(spins[:, 0] == spins[:, 5], 0.9, 0.15)
        is_kept = rng.random(len(spins)) < chances
        fit = iv.learn(iv.Samples(spins[is_kept], weights=1 / chances[is_kept]))
        n_right += fit.edges == TRUTH.edges
        z += z_of_edges(fit)
    assert n_right >= 28
    assert_calibrated(z)
    assert (0, 5) in iv.learn(spins[is_kept]).edges


def test_clusters_make_no_edges_and_their_intervals_cover():
    rng = np.random.default_rng(3)
    n_false, z = 0, []
    for _ in range(30):
        spins, person = with_persons(rng)
        samples = iv.Samples(spins, cluster=person)
        n_false += len(set(iv.learn(samples).edges) - set(TRUTH.edges))
        z += z_of_edges(iv.learn(samples, structure=TRUTH))
    assert n_false <= 1
    assert_calibrated(z)


def test_folds_and_resamples_keep_clusters_whole():
    rng = np.random.default_rng(4)
    spins, person = with_persons(rng)
    samples = iv.Samples(spins, cluster=person)
    for training, test in folds(samples):
        assert set(training.rows.cluster).isdisjoint(test.rows.cluster)
        assert training.n_samples + test.n_samples == samples.n_samples
    assert np.unique_counts(resampled(samples, rng).rows.cluster).counts.tolist() == [6] * 200


def test_slow_design_columns_erase_no_edge_and_make_none():
    rng = np.random.default_rng(5)
    n_right, z = 0, []
    for _ in range(20):
        slow = [slow_column(rng, 3000, 250) for _ in range(3)]
        samples = iv.Samples(np.column_stack([drawn(TRUTH, np.zeros((3000, 6)), rng), *slow]))
        fit = iv.learn(samples)
        n_right += fit.edges == TRUTH.edges
        z += z_of_edges(fit)
    assert samples.n_effective < 100
    assert n_right >= 18
    assert_calibrated(z)
    assert (iv.studies.bootstrap(fit, samples, 10).stability.loc[TRUTH.edges] == 1).all()


def test_no_block_or_lag_crosses_the_end_of_a_series():
    rng = np.random.default_rng(6)
    held = np.repeat(drawn(TRUTH, np.zeros((600, 6)), rng), 5, axis=0)
    trial = np.arange(3000) // 100
    interleaved = np.argsort(np.arange(3000) % 100, kind="stable")
    in_order = iv.Samples(held, series=trial)
    samples = iv.Samples(held[interleaved], series=trial[interleaved])
    assert samples.dependence == in_order.dependence
    assert samples.n_effective == pytest.approx(600, rel=0.3)
    assert (pd.Series(samples.rows.series).groupby(block_of_row(samples)).nunique() == 1).all()
    assert np.allclose(iv.learn(samples).stderr.values, iv.learn(in_order).stderr.values)
    # With a series for each row, all that near rows share lies across an end.
    assert iv.Samples(held, series=np.arange(3000)).n_effective == pytest.approx(3000, rel=0.01)


@pytest.mark.parametrize("role", ["group", "covariates"])
def test_a_dense_truth_is_fitted_and_checked_given_the_covariates(role):
    rng = np.random.default_rng(7)
    J = np.triu(rng.normal(0.05, 0.1, (10, 10)), 1)
    truth = iv.Model.from_arrays(J + J.T, np.full(10, -0.2))
    if role == "group":
        labels = rng.integers(2, size=2000)
        samples = iv.Samples(drawn(truth, (labels[:, None] - 0.5) * np.ones(10), rng), group=labels)
    else:
        spins, covariates = with_age(rng, 2000, truth)
        samples = iv.Samples(spins, covariates=covariates)
    fit = iv.learn(samples)
    assert fit.established is not None
    assert not has_caveat(fit, "give back")
    pairs = np.triu_indices(10, 1)
    errors = (fit.model.J - truth.J)[pairs]
    assert np.sqrt(np.mean(errors**2)) < 1.5 * np.median(fit.stderr.J[pairs]) < 0.05
    assert iv.studies.check_model(fit, samples).passed


def test_caveats_name_what_explains_the_means_and_nothing_else():
    rng = np.random.default_rng(8)
    spins, covariates = with_age(rng)
    table = pd.DataFrame(spins).assign(age=covariates.age, noise=rng.integers(7, size=len(spins)))
    fit = iv.learn(table)
    assert has_caveat(fit, "column age", "`covariates`")
    assert not has_caveat(fit, "column noise")
    assert not has_caveat(fit, "drift")

    time = np.linspace(-1, 1, 2000)
    drifting = drawn(TRUTH, np.outer(time, SLOPES), rng)
    assert has_caveat(iv.learn(drifting), "drift", "`covariates`")
    adjusted = iv.learn(iv.Samples(drifting, covariates={"time": time}))
    assert not has_caveat(adjusted, "drift")
    assert adjusted.edges == TRUTH.edges
    assert not has_caveat(iv.learn(spins[np.lexsort(spins.T[:2])]), "drift")


def test_constant_spins_and_missing_covariates():
    rng = np.random.default_rng(9)
    spins, covariates = with_age(rng)
    covariates.loc[:9, "age"] = np.nan
    covariates["arm"] = rng.choice(["b", "a", "c", None], len(spins))
    fit = iv.learn(iv.Samples(np.column_stack([spins, np.ones(len(spins))]), covariates=covariates))
    assert fit.edges == TRUTH.edges
    assert set(fit.effects.variable) == set(range(6))
    assert fit.effects.level[:5].tolist() == ["", "(missing)", "b", "c", "(missing)"]
    assert has_caveat(fit, "10 rows lack the covariate age")


def test_a_hub_that_is_seldom_seen_keeps_its_edges():
    rng = np.random.default_rng(10)
    hub = iv.Model({(0, leaf): 0.5 for leaf in range(1, 5)})
    labels = rng.integers(2, size=4000)
    cells = drawn(hub, np.outer(labels - 0.5, SLOPES[:5]), rng).astype(float)
    cells[400:, 0] = np.nan
    assert iv.learn(iv.Samples(cells, group=labels)).edges == hub.edges


def test_a_group_that_never_shows_a_variable_has_no_measured_effect_on_it():
    rng = np.random.default_rng(11)
    labels = rng.integers(2, size=1000)
    cells = drawn(TRUTH, np.zeros((1000, 6)), rng).astype(float)
    cells[labels == 0, 0] = np.nan
    stderr = iv.learn(iv.Samples(cells, group=labels)).effects.stderr
    assert stderr[0] > 1 > 10 * stderr[1:].max()


def test_taking_and_merging_keep_each_rows_meaning():
    spins = [[1, 1], [1, 1], [1, 1], [1, 1], [1, -1], [-1, -1]]
    samples = iv.Samples(spins, weights=[1, 1, 2, 1, 3, 0], covariates={"x": [5, 5, 5, 6, 7, 8]})
    merged = samples.merged()
    rows = zip(merged.covariates.x, merged.rows.weights, merged.counts, strict=True)
    assert sorted(rows) == [(5, 1, 2), (5, 2, 1), (6, 1, 1), (7, 3, 1)]
    assert samples.take([4, 2]).covariates.x.tolist() == [7, 5]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [1, -1, 1, 1, 1, 1]}, "row 1: a weight must be a number"),
        ({"weights": "w"}, "one value for each of the 6 rows"),
        ({"weights": [0] * 6}, "every weight is zero"),
        ({"cluster": [1, 1, 1, 2, 2, 2]}, "at least 5 values"),
        ({"cluster": [1, 2, 3, 4, 5, None]}, "row 5: every row needs"),
        ({"covariates": ["age"]}, "a table of 6 rows"),
        ({"covariates": {"age": [3] * 6}}, "age never varies"),
        ({"series": [1] * 6, "independent": True}, "cannot be in a `series`"),
        ({"series": [1] * 6, "cluster": range(6)}, "within one `cluster`"),
    ],
)
def test_bad_roles_are_refused(options, message):
    with pytest.raises(iv.InputError, match=message):
        iv.Samples(np.eye(6), **options)


def test_larger_terms_pool_groups_and_refuse_the_rest():
    grouped = iv.read_samples(INPUTS / "two-sites.csv", group="site")
    assert has_caveat(iv.learn(grouped, order=3), "groups of site are pooled")
    with pytest.raises(iv.InputError, match="With `weights`, only pairs"):
        iv.learn(iv.read_samples(INPUTS / "survey-weights.csv", weights="weight"), order=3)


@pytest.mark.parametrize("stray", [-99, 999, "unknown"])
def test_a_gap_code_in_a_numeric_covariate_is_refused_until_it_is_named(stray, tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(0, 2, (300, 3)), columns=list("abc"))
    table["age"] = rng.integers(20, 80, 300).astype(object)
    table.loc[10:30, "age"] = stray
    table.to_csv(tmp_path / "ages.csv", index=False)
    with pytest.raises(iv.InputError, match="name it in `missing`"):
        iv.read_samples(tmp_path / "ages.csv", covariates=["age"])
    samples = iv.read_samples(tmp_path / "ages.csv", covariates=["age"], missing=[str(stray)])
    assert samples.covariates.age.isna().sum() == 21


def test_an_age_of_99_is_no_gap_code():
    spins = np.random.default_rng(0).integers(0, 2, (40, 3))
    assert iv.Samples(spins, covariates={"age": np.arange(60, 100)}).covariates.age.max() == 99


def test_weights_that_leave_one_row_are_refused():
    spins = np.random.default_rng(0).integers(0, 2, (500, 3))
    with pytest.raises(iv.InputError, match="worth under 10"):
        iv.Samples(spins, weights=[1e5] + [1] * 499)


@pytest.mark.parametrize("numbers", [range(6, 14), [0, 1]])
def test_a_word_among_a_few_numbers_is_named_and_makes_no_categories(numbers):
    spins = np.random.default_rng(0).integers(0, 2, (80, 3))
    ages = pd.Series(np.resize(numbers, 80), dtype=object)
    ages[7] = "Unknown"
    with pytest.raises(iv.InputError, match=r"age, row 7: 'Unknown' stands among the numbers"):
        iv.Samples(spins, covariates={"age": ages})
    declared = iv.Samples(spins, covariates={"age": ages.astype("category")})
    assert len(declared.covariates.age.cat.categories) == len(numbers) + 1
