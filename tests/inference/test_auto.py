import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import features, histogram, markov_chains, pseudo_loss, random_model
from scipy import io, optimize

import isingviz as iv
from isingviz.inference.engines.sparse import sandwich

GLASS = iv.models.lattice(4, glass=True, fields=(-0.3, 0.3), seed=1)


def covered(fit, model):
    """Whether each true term's interval holds it; a missed term does not."""
    return [
        abs(fit.model[term] - value) <= 1.96 * fit.stderr[term]
        for term, value in model.terms.items()
    ]


def assert_coverage(fits, model):
    hits = np.array([covered(fit, model) for fit in fits])
    for order in np.unique(model.orders):
        assert 0.93 <= hits[:, model.orders == order].mean() <= 0.97


@pytest.mark.parametrize(
    ("model", "n_samples"),
    [
        (iv.models.lattice(4, coupling=0.7, weak_edges=[0.4], seed=1), 26_000),
        (iv.models.lattice(4, coupling=0.9, weak_edges=[0.4], seed=1), 520_000),
        (iv.models.lattice(4, coupling=1.2, glass=True, weak_edges=[0.4, -0.4], seed=1), 26_000),
        (iv.models.random_regular(16, coupling=1.0, weak_edges=[0.4], seed=1), 10_000),
    ],
)
def test_it_recovers_graphs_that_the_others_miss_with_twice_the_samples(model, n_samples):
    def successes(method, size, **options):
        return sum(
            iv.learn(histogram(model, size, seed), method, **options).edges == model.edges
            for seed in range(40)
        )

    assert successes("auto", n_samples) >= 38
    assert (
        max(
            successes(method, 2 * n_samples, threshold=0.2)
            for method in ("rise", "logrise", "rple")
        )
        < 38
    )


def test_a_given_structure_gets_the_optimum_and_the_sandwich_written_out():
    model = random_model(2, 6, order=3)
    samples = iv.sample(model, 3000, seed=1)
    fit = iv.learn(samples, structure=model)
    terms = list(fit.model.terms)
    phi, holds = (
        features(samples.spins, terms),
        np.array([[i in term for term in terms] for i in range(6)]),
    )

    def objective(theta):
        return np.logaddexp(0, -2 * (phi * theta) @ holds.T).sum() / 2 + theta @ theta / 8

    theta = optimize.minimize(objective, np.zeros(len(terms)), jac="3-point").x
    assert set(terms) >= set(model.terms)
    assert np.abs(fit.model.values - theta).max() < 1e-5
    q = 1 / (1 + np.exp(2 * (phi * theta) @ holds.T))
    prior, u = np.eye(len(terms)) / 4, phi * (q @ holds)
    bread = np.linalg.inv(
        prior
        + sum(
            (phi * row).T * (2 * p * (1 - p)) @ (phi * row)
            for row, p in zip(holds, q.T, strict=True)
        )
    )
    assert np.allclose(
        fit.stderr.values, np.sqrt(np.diag(bread @ (u.T @ u + prior) @ bread)), rtol=1e-3
    )


@pytest.mark.parametrize("dense_terms", [600, 0])
def test_intervals_cover_on_independent_samples(monkeypatch, dense_terms):
    monkeypatch.setattr(sandwich, "MAX_INVERTED_TERMS", dense_terms)
    assert_coverage([iv.learn(histogram(GLASS, 4000, seed)) for seed in range(400)], GLASS)


@pytest.mark.parametrize(("n_rows", "updates"), [(6000, 16), (16_000, 3)])
def test_intervals_cover_on_an_unthinned_markov_chain(n_rows, updates):
    fits = [iv.learn(rows) for rows in markov_chains(GLASS, 400, n_rows, updates, seed=1)]
    assert_coverage(fits, GLASS)
    assert "time series" in fits[0].caveats[0] and "`independent`" in fits[0].caveats[0]


@pytest.mark.parametrize("method", ["rise", "logrise", "rple"])
def test_the_screening_refit_has_intervals_that_cover(method):
    fits = [
        iv.learn(histogram(GLASS, 5000, seed), method, threshold=0.2, refit=True)
        for seed in range(100)
    ]
    assert_coverage(fits, GLASS)


def test_barely_detectable_edges_are_flagged():
    model = iv.Model({**GLASS.terms, (0, 5): 0.07})
    fits = [iv.learn(histogram(model, 4000, seed)) for seed in range(200)]
    found = [fit for fit in fits if (0, 5) in fit.edges]
    assert 10 < len(found) < 150
    assert np.mean([(0, 5) in fit.unreliable for fit in found]) > 0.8
    assert all(set(fit.unreliable).isdisjoint(GLASS.edges) for fit in fits)
    assert any("Barely detected" in caveat and "(0, 5)" in caveat for caveat in found[0].caveats)


def flips(rng, shape, rate):
    return (np.cumsum(rng.random(shape) < rate, axis=0) + rng.integers(2, size=shape[1])) % 2


NULLS = {
    "fair": lambda rng: rng.integers(2, size=(2000, 16)),
    "few": lambda rng: rng.integers(2, size=(60, 16)),
    "rare": lambda rng: rng.random((2000, 16)) < 0.01,
    "held for 5": lambda rng: np.repeat(rng.integers(2, size=(2000, 16)), 5, axis=0),
    "held for 20": lambda rng: np.repeat(rng.integers(2, size=(300, 16)), 20, axis=0),
    "held at random": lambda rng: np.repeat(
        rng.integers(2, size=(500, 16)), rng.geometric(0.2, 500), axis=0
    ),
    "sometimes repeated": lambda rng: np.repeat(
        rng.integers(2, size=(500, 16)), rng.geometric(0.8, 500), axis=0
    ),
    "slow": lambda rng: flips(rng, (4000, 16), 0.02),
    "very slow": lambda rng: flips(rng, (2000, 16), 0.003),
    "three slow among fast": lambda rng: flips(
        rng, (3000, 16), np.where(np.arange(16) < 3, 0.01, 0.5)
    ),
    "slow under noise": lambda rng: flips(rng, (4000, 16), 0.01) ^ (rng.random((4000, 16)) < 0.2),
}


@pytest.mark.parametrize("kind", NULLS)
def test_independent_spins_get_no_edge(kind):
    assert (
        sum(bool(iv.learn(NULLS[kind](np.random.default_rng(seed))).edges) for seed in range(200))
        <= 4
    )


@pytest.fixture(scope="module")
def adhd(data):
    return pd.read_csv(data / "adhd_symptoms/derived_ADHD.csv")


def test_sorting_a_survey_changes_nothing(adhd):
    symptoms = list(adhd.columns[1:])
    adhd = adhd.assign(total=adhd[symptoms].sum(axis=1))
    shipped = iv.learn(adhd[symptoms])
    assert len(shipped.edges) > 15 and "every pair was fitted" in shipped.notes[0]
    for keys in (
        ["group"],
        ["total"],
        ["group", "total"],
        ["group", "fidget", "talks"],
        symptoms[::-1],
    ):
        fit = iv.learn(adhd.sort_values(keys)[symptoms])
        assert (fit.edges, fit.caveats) == (shipped.edges, shipped.caveats)


def test_predictive_beats_rple_on_real_data(data, adhd):
    raster = io.loadmat(data / "spikes_sample16/sample_data.mat")["spk"].T
    shuffled = np.random.default_rng(0).permutation(355) % 5
    for table, folds in (
        (adhd.to_numpy()[:, 1:], shuffled),
        (raster, np.arange(104_000) // 20_800),
    ):
        spins = 2 * table.astype(np.int8) - 1
        ours, rple = (
            np.mean(
                [
                    pseudo_loss(iv.learn(spins[folds != k], method).model, spins[folds == k])
                    for k in range(5)
                ]
            )
            for method in ("predictive", "rple")
        )
        assert ours <= rple


def test_it_fits_every_pair_only_for_many_weak_couplings():
    weak = iv.sample(random_model(1, 16, density=1, scale=0.04), 2000, seed=1)
    assert "every pair was fitted" in iv.learn(weak).notes[0]
    assert "too large" in iv.learn(weak, background="never").caveats[-1]
    samples = iv.sample(GLASS, 5000, seed=1)
    sparse = iv.learn(samples)
    assert sparse.caveats == []
    assert "sparse graph suffices" in sparse.notes[0]
    assert sparse.model == iv.learn(samples, background="never").model


@pytest.mark.parametrize("method", ["auto", "rise", "logrise", "rple"])
def test_planted_three_body_terms_are_recovered(method):
    model = iv.Model(
        {**iv.models.tree(14, couplings=0.4, seed=1).terms, (0, 4, 9): 0.4, (2, 3, 13): -0.4}
    )
    options = {} if method == "auto" else {"threshold": 0.2, "refit": True}
    fit = iv.learn(iv.sample(model, 20_000, seed=1), method, order=3, **options)
    assert {term for term in fit.model.terms if len(term) > 1} == set(model.terms)
    assert all(
        abs(fit.model[term] - value) < 4 * fit.stderr[term] < 0.06
        for term, value in model.terms.items()
    )


def test_a_hub_and_strong_fields_are_no_obstacle():
    hub = iv.Model({(0, leaf): 0.25 for leaf in range(1, 80)})
    assert iv.learn(iv.sample(hub, 30_000, seed=1)).edges == hub.edges
    biased = iv.models.lattice(5, glass=True, fields=(-1.5, -0.5), seed=1)
    assert iv.learn(iv.sample(biased, 200_000, seed=1)).edges == biased.edges


@given(
    seed=st.integers(0, 9999),
    n_spins=st.sampled_from([2, 5, 17, 33]),
    n_samples=st.sampled_from([1, 3, 12, 100, 3000]),
    coupling=st.sampled_from([0.2, 1.5, 4]),
    field=st.sampled_from([0, 2]),
)
def test_flipping_spins_flips_the_signs_and_nothing_else(seed, n_spins, n_samples, coupling, field):
    model = iv.models.erdos_renyi(
        n_spins, 1, coupling=(-coupling, coupling), fields=(-field, 0), seed=seed
    )
    spins = iv.sample(model, n_samples, seed=seed).spins
    fit, flipped = (iv.learn(iv.Samples(rows, independent=True)) for rows in (spins, -spins))
    assert fit.edges == flipped.edges
    assert np.allclose(fit.model.J, flipped.model.J, atol=2e-3) and np.allclose(
        fit.model.h, -flipped.model.h, atol=2e-3
    )


def test_a_state_that_never_occurs_is_flagged():
    assert iv.learn(iv.Samples([[1, 1], [-1, 1], [-1, -1]], [500, 500, 1000])).unreliable == [
        (0, 1)
    ]
