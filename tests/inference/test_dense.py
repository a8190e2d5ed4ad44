"""The fit of every pair, against enumeration, quadrature and simulated truths."""

import numpy as np
import pytest
from oracle import all_states, probabilities, pseudo_loss
from scipy import integrate, stats

import isingviz as iv
from isingviz.base.job import Job
from isingviz.core.crosstabs import pair_tables
from isingviz.inference.engines.dense import matching
from isingviz.inference.engines.dense.adjusted import fitting
from isingviz.inference.engines.dense.adjusted.conditionals import ShiftedConditionals
from isingviz.inference.engines.dense.conditionals import Conditionals, as_model
from isingviz.inference.engines.dense.prior import Cavity, Prior
from isingviz.inference.engines.dense.quadratic import times_blocks


def dense_model(n_spins, mean, spread, seed, fields=(-0.3, 0)):
    rng = np.random.default_rng(seed)
    J = np.triu(rng.normal(mean, spread, (n_spins, n_spins)), 1)
    return iv.Model.from_arrays(J + J.T, rng.uniform(*fields, n_spins))


def moments(spins, weights=None):
    """The means, then the products of pairs."""
    i, j = np.triu_indices(spins.shape[1], 1)
    return np.average(np.hstack([spins, spins[:, i] * spins[:, j]]), axis=0, weights=weights)


def test_the_derivatives_are_those_of_the_pseudo_likelihood():
    model = dense_model(5, 0.1, 0.2, seed=1, fields=(-1, 1))
    samples = iv.sample(model, 300, seed=1)
    centres = samples.spins.mean(axis=0)
    conditionals = Conditionals.of(samples, centres, Job())
    theta = model.J + np.diag(model.h)
    evaluation = conditionals.evaluate(theta)
    blocks = conditionals.hessian_blocks(evaluation.curvatures)

    def loss(theta):
        return pseudo_loss(as_model(theta, centres, model.names), samples.spins) * 300 * 5 / 2

    assert evaluation.loss == pytest.approx(loss(theta), rel=1e-5)
    for i, j in [(0, 0), (0, 3), (2, 4)]:
        nudge = np.zeros((5, 5))
        nudge[i, j] = nudge[j, i] = 1e-3
        up = loss(theta + nudge)
        down = loss(theta - nudge)
        curvature = blocks[i, j, j] if i == j else blocks[i, j, j] + blocks[j, i, i]
        assert evaluation.gradient[i, j] == pytest.approx((up - down) / 2e-3, abs=1e-3)
        assert curvature == pytest.approx((up + down - 2 * loss(theta)) / 1e-6, rel=1e-3)


def test_the_posterior_of_a_coupling_is_that_of_quadrature():
    prior = Prior(np.array([0.5, 0.3, 0.2]), np.array([0, 0.05, 0]), np.array([0, 0.001, 0.09]))
    posterior = prior.posterior(Cavity(np.array([0.12]), np.array([0.05**2])))
    x = np.linspace(-2, 2, 40_001)
    slab = 0.3 * stats.norm.pdf(x, 0.05, 0.001**0.5) + 0.2 * stats.norm.pdf(x, 0, 0.3)
    density = slab * stats.norm.pdf(0.12, x, 0.05)
    total = integrate.trapezoid(density, x) + 0.5 * stats.norm.pdf(0.12, 0, 0.05)
    mean, square, positive = (integrate.trapezoid(density * f, x) / total for f in (x, x**2, x > 0))
    assert posterior.mean[0] == pytest.approx(mean)
    assert posterior.variance[0] == pytest.approx(square - mean**2)
    assert posterior.chance_of_sign(np.ones(1))[0] == pytest.approx(positive, abs=1e-3)


@pytest.mark.parametrize(("mean", "spread", "n_samples"), [(0.07, 0.08, 400), (0, 0.12, 500)])
def test_sizes_are_true_and_intervals_hold(mean, spread, n_samples):
    pairs = np.triu_indices(14, 1)
    errors, sparse_errors, z, field_z, is_wrong = [], [], [], [], []
    for seed in range(40):
        truth = dense_model(14, mean, spread, seed)
        samples = iv.sample(truth, n_samples, seed=seed)
        fit = iv.learn(samples)
        errors.append((fit.model.J - truth.J)[pairs])
        sparse_errors.append((iv.learn(samples, background="never").model.J - truth.J)[pairs])
        z += [(fit.model[edge] - truth[edge]) / fit.stderr[edge] for edge in fit.edges]
        is_wrong += [fit.model[edge] * truth[edge] <= 0 for edge in fit.edges]
        field_z.append((fit.model.h - truth.h) / fit.stderr.h)
    assert np.std(errors) < 0.7 * np.std(sparse_errors)
    assert len(z) > 300
    assert 0.9 < np.mean(np.abs(z) < 1.96) < 0.995
    assert 0.9 < np.mean(np.abs(field_z) < 1.96) < 0.995
    assert np.mean(is_wrong) < 0.05


def bursts(n_spins, n_samples, seed):
    """Rare spikes with a shared, heavy-tailed rate, which no pairwise model has made."""
    rng = np.random.default_rng(seed)
    rates = 0.04 * rng.gamma(0.7, 1 / 0.7, (n_samples, 1)) * rng.uniform(0.5, 1.5, n_spins)
    return np.where(rng.random((n_samples, n_spins)) < rates, 1, -1)


def test_a_small_model_has_the_moments_of_the_data():
    spins = bursts(14, 20_000, seed=1)
    errors = np.sqrt((1 - moments(spins) ** 2) / len(spins))

    def misses(fit):
        return np.abs(moments(all_states(14), probabilities(fit.model)) - moments(spins)) / errors

    assert misses(iv.learn(spins, match_moments=False))[:14].max() > 5
    fit = iv.learn(spins)
    assert misses(fit)[:14].max() < 0.3
    assert misses(fit).max() < 3
    assert not any("give" in caveat for caveat in fit.caveats)


def test_a_large_model_has_them_too_on_any_number_of_threads():
    spins = bursts(30, 10_000, seed=1)
    unmatched = iv.learn(spins, match_moments=False)
    assert iv.sample(unmatched.model, 10_000, seed=1).spins.mean() > spins.mean() + 0.5
    done = []
    fit = iv.learn(spins, progress=done.append)
    simulated = iv.sample(fit.model, 100_000, seed=1).spins
    errors = np.sqrt((1 - moments(spins) ** 2) / len(spins))
    assert (np.abs(moments(simulated) - moments(spins)) < 4 * errors).all()
    assert fit.edges == unmatched.edges
    assert np.diff([0, *done]).max() < 0.35
    assert iv.learn(spins, threads=1).model == fit.model


def test_a_model_that_misses_the_data_says_so_first_and_by_how_much(monkeypatch):
    monkeypatch.setattr(matching, "_MAX_STEPS", 0)
    spins = bursts(14, 20_000, seed=1).astype(float)
    spins[0, 0] = np.nan
    fit = iv.learn(spins)
    shares = (1 + moments(all_states(14), probabilities(fit.model))[:14]) / 2
    worst = np.argmax(shares - np.mean(spins > 0, axis=0))
    assert fit.caveats[0].startswith("The model does not give back the data.")
    assert f"{shares[worst]:.1%} of the model" in fit.caveats[0]


def test_the_model_has_every_pair_and_the_edges_are_those_established(tmp_path):
    fit = iv.learn(iv.sample(dense_model(10, 0.05, 0.1, seed=1), 600, seed=1))
    everything = iv.io.edge_table(fit, all_couplings=True)
    assert len(everything) == np.count_nonzero(np.triu(fit.stderr.J)) == 45
    assert sorted(everything[everything.established].index) == fit.edges
    assert sorted(iv.io.edge_table(fit).index) == fit.edges
    assert 3 < len(fit.edges) < 30
    assert set(fit.thresholded(0.15).edges) < set(fit.edges)
    iv.io.save_fit(fit, tmp_path / "fit.json")
    loaded = iv.io.load_fit(tmp_path / "fit.json")
    assert (loaded.edges, loaded.notes) == (fit.edges, fit.notes)


@pytest.mark.parametrize("background", ["auto", "always"])
def test_edges_between_one_hot_columns_are_never_reliable(background):
    rng = np.random.default_rng(1)
    one_hot = np.eye(3)[rng.integers(3, size=2000)]
    table = iv.io.edge_table(
        iv.learn(np.column_stack([one_hot, rng.integers(2, size=2000)]), background=background)
    )
    assert sorted(table.index) == [(0, 1), (0, 2), (1, 2)]
    assert table.smallest_cell.tolist() == [0, 0, 0]
    assert not table.reliable.any()


def test_pair_tables_count_rows_with_counts_and_gaps():
    rng = np.random.default_rng(1)
    cells = rng.choice([-1, 1, np.nan], (200, 3))
    counts = rng.integers(1, 10**6, 200)
    (table,) = pair_tables(iv.Samples(cells, counts), np.array([[2, 0]]))
    expected = [
        [counts[(cells[:, 2] == a) & (cells[:, 0] == b)].sum() for b in (-1, 1)] for a in (-1, 1)
    ]
    assert table.tolist() == expected


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("adhd_symptoms/derived_ADHD.csv", {}),
        ("adhd_symptoms/derived_ADHD.csv", {"exclude": "group"}),
        ("house_votes_84/house-votes-84.data", {}),
        ("fmri_regions/testdata_1.dat", {"variables": "rows"}),
    ],
)
def test_the_default_gives_back_real_data(data, name, options):
    samples = iv.read_samples(data / name, **options)
    table = iv.studies.check_model(iv.learn(samples), samples).table
    assert not table[table.kind.isin(["means", "pairs"])].off.any()


@pytest.mark.parametrize("n_samples", [20, 100, 500])
def test_errors_are_finite_where_the_spins_move_as_one(n_samples):
    for seed in range(10):
        model = iv.models.lattice(4, 5, coupling=0.9, fields=(0, 0.1), seed=seed)
        fit = iv.learn(iv.sample(model, n_samples, seed=seed), "predictive")
        assert np.isfinite(fit.stderr.values).all()


def is_fit_of_every_pair(samples):
    return iv.learn(samples, match_moments=False).established is not None


def test_a_background_is_noticed_in_a_small_table():
    chain = np.eye(6, k=1) * 0.35
    J = np.triu(np.full((6, 6), 0.08), 1) + chain
    truth = iv.Model.from_arrays(J + J.T, np.full(6, -0.1))
    noticed = [is_fit_of_every_pair(iv.sample(truth, 1000, seed=seed)) for seed in range(60)]
    assert np.mean(noticed) > 0.9


def test_a_small_sparse_table_is_seldom_taken_for_dense():
    J = np.eye(6, k=1) * 0.5
    truth = iv.Model.from_arrays(J + J.T)
    assert sum(is_fit_of_every_pair(iv.sample(truth, 1000, seed=seed)) for seed in range(400)) <= 3


def test_the_hessian_with_effects_is_that_of_the_profile_likelihood():
    rng = np.random.default_rng(1)
    model = dense_model(4, 0.1, 0.2, seed=1, fields=(-1, 1))
    spins = iv.sample(model, 400, seed=1).spins
    covariates = spins[:, :2] + rng.normal(size=(400, 2))
    samples = iv.Samples(spins, covariates=covariates, weights=rng.uniform(1, 2, 400))
    conditionals = ShiftedConditionals([samples], spins.mean(axis=0), None, Job())
    theta = model.J + np.diag(model.h)
    blocks = conditionals.hessian_blocks(conditionals.evaluate(theta).curvatures)
    nudge = rng.normal(0, 0.02, (4, 4))
    nudge += nudge.T
    up, down = (conditionals.evaluate(theta + sign * nudge).gradient for sign in (1, -1))
    assert (up - down) / 2 == pytest.approx(times_blocks(blocks, nudge), abs=0.1)


def test_a_dense_table_with_groups_is_not_searched_pair_by_pair(monkeypatch):
    monkeypatch.setattr(fitting, "search_pairs", None)
    spins = iv.sample(dense_model(40, 0, 0.08, seed=1), 3000, seed=1).spins
    done = []
    fit = iv.learn(iv.Samples(spins, group=np.arange(3000) % 2), progress=done.append)
    assert fit.established is not None
    assert np.diff([0, *done]).max() < 0.3


def test_predictive_gives_groups_their_own_fields():
    rng = np.random.default_rng(1)
    site = np.arange(2000) % 2
    spins = np.where(rng.random((2000, 8)) < 0.25 + 0.5 * site[:, None], 1, -1)
    assert len(iv.learn(spins, "predictive").edges) > 20
    assert not iv.learn(iv.Samples(spins, group=site), "predictive").edges
    with pytest.raises(iv.InputError, match="cannot allow for `weights`"):
        iv.learn(iv.Samples(spins, weights=1.5 + site), "predictive", structure=[(0, 1)])


@pytest.mark.parametrize("n_samples", [2000, 20_000])
def test_equal_couplings_pool_their_evidence_however_many_the_rows(n_samples):
    truth = dense_model(8, 0.12, 0, seed=1)
    pairs = np.triu_indices(8, 1)
    fits = [iv.learn(iv.sample(truth, n_samples, seed=seed)) for seed in range(10)]
    errors = np.array([fit.model.J[pairs] - 0.12 for fit in fits])
    # On its own, no coupling can be known to better than 1 / sqrt(rows).
    assert np.sqrt(np.mean(errors**2)) < 0.6 / np.sqrt(n_samples)
