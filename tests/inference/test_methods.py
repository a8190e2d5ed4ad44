"""One contract for every method, and each remaining method against enumeration."""

import threading

import numpy as np
import pytest
from oracle import all_states, exact_samples, features, fisher, probabilities, random_model

import isingviz as iv
from isingviz.cli import main
from isingviz.inference.engines.dense import likelihood

TREE = iv.models.tree(8, couplings=(0.25, 0.4), fields=(-0.2, 0.2), glass=True, seed=3)
SAMPLES = iv.Samples(iv.sample(TREE, 20_000, seed=1), names="abcdefgh")
every_method = pytest.mark.parametrize("key", iv.METHODS)


def learn(samples, key, **options):
    return iv.learn(
        samples, key, structure=TREE if iv.METHODS[key].needs_structure else None, **options
    )


def error(fit, model):
    return max(np.abs(fit.model.J - model.J).max(), np.abs(fit.model.h - model.h).max())


@every_method
def test_the_contract(key):
    method, seen = iv.METHODS[key], []
    assert all(len(text) > 20 for text in (method.summary, method.fails_when, method.citation))
    fit = learn(SAMPLES, key, progress=seen.append, threads=3)
    assert (fit.method, fit.n_samples, fit.model.names) == (key, 20_000, SAMPLES.names)
    assert error(fit, TREE) < (0.3 if key == "independent-pair" else 0.07)
    assert fit.stderr is None or (
        list(fit.stderr.terms) == list(fit.model.terms) and fit.stderr.values.min() > 0
    )
    assert seen == sorted(seen) and seen[-1] == 1
    assert learn(SAMPLES, key, threads=1).model == fit.model
    assert learn(SAMPLES, key, threshold=0.2).edges == TREE.edges
    assert error(learn(SAMPLES.merged(), key), fit.model) < 1e-3
    assert set(iv.learn(SAMPLES, key, structure=[("a", "b"), ("c", "b")]).edges) <= {(0, 1), (1, 2)}
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(iv.Cancelled):
        learn(SAMPLES, key, cancel=cancel)


@every_method
def test_awkward_samples_give_a_finite_fit_that_says_why(key):
    spins = SAMPLES.spins[:500].copy()
    spins[:, 2], spins[:, 5] = -1, -spins[:, 4]
    fit = learn(spins, key)
    assert fit.caveats and fit.model.h[2] < -1
    for rows in (spins[:1], spins[:2], SAMPLES.spins[:5], SAMPLES.spins[:30]):
        assert np.abs(learn(rows, key).model.values).max() < 1000
    if not iv.METHODS[key].needs_structure:
        assert iv.learn(spins[:, :1], key).edges == []


@every_method
def test_the_command_runs_it(key, inputs, tmp_path):
    (tmp_path / "pairs.csv").write_text("mood,worry\nsleep,energy\n")
    structure = ["--structure", str(tmp_path / "pairs.csv")] * iv.METHODS[key].needs_structure
    assert (
        main(
            [
                "fit",
                str(inputs / "clean.csv"),
                "--method",
                key,
                "-o",
                str(tmp_path / "fit.csv"),
                *structure,
            ]
        )
        == 0
    )
    assert "mood,worry" in (tmp_path / "fit.csv").read_text()


@pytest.mark.parametrize("seed", range(5))
def test_bethe_is_exact_on_trees(seed):
    tree = iv.models.tree(9, couplings=(-1, 1), fields=(-0.7, 0.7), seed=seed)
    assert error(iv.learn(exact_samples(tree), "bethe"), tree) < 1e-8


@pytest.mark.parametrize(
    ("key", "order"),
    [("mean-field", 2), ("independent-pair", 2), ("tap", 3), ("bethe", 3), ("sessak-monasson", 4)],
)
def test_each_expansion_errs_at_its_order_in_the_couplings(key, order):
    base = random_model(1, 6, density=1)
    models = [iv.Model.from_arrays(scale * base.J, base.h) for scale in (0.02, 0.01)]
    fits = [iv.learn(exact_samples(model), key).model for model in models]
    coarse, fine = (
        np.abs([*(fit.J - model.J), fit.h - model.h])
        for fit, model in zip(fits, models, strict=True)
    )
    assert np.log2(coarse[:-1].max() / fine[:-1].max()) == pytest.approx(order, abs=0.2)
    assert np.log2(coarse[-1].max() / fine[-1].max()) > order - 0.2


@pytest.mark.parametrize("key", ["tap", "independent-pair", "sessak-monasson", "bethe"])
def test_pairs_without_a_solution_are_named(key):
    samples = iv.Samples([[1, 1], [1, -1], [-1, 1]], [600, 200, 200], names=["x", "y"])
    fit = iv.learn(samples, key)
    assert "(x, y)" in fit.caveats[0] and fit.unreliable == [(0, 1)] and fit.model[0, 1] < 0


def test_exact_maximum_likelihood_matches_moments_even_of_the_wrong_model():
    samples = iv.sample(random_model(1, 7, order=3), 50_000, seed=1)
    fit = iv.learn(samples, "max-likelihood")
    terms = list(fit.model.terms)
    mismatch = probabilities(fit.model) @ features(all_states(7), terms) - features(
        samples.spins, terms
    ).mean(axis=0)
    assert np.abs(mismatch).max() < 2e-5
    expected = np.sqrt(np.linalg.inv(fisher(fit.model, fit.model)).diagonal() / 50_000)
    assert np.allclose(fit.stderr.values, expected, rtol=1e-2)


def test_boltzmann_learning_reaches_the_exact_fit(monkeypatch):
    samples = iv.sample(random_model(1, 7, order=3), 20_000, seed=1)
    exact = iv.learn(samples, "max-likelihood")
    assert (
        np.abs(
            (iv.learn(samples, structure=exact).model.values - exact.model.values)
            / exact.stderr.values
        ).max()
        > 3
    )
    monkeypatch.setattr(likelihood, "_MAX_TABLE_ENTRIES", 1)
    sampled = iv.learn(samples, "max-likelihood")
    assert "Boltzmann" in sampled.caveats[-1]
    assert np.abs((sampled.model.values - exact.model.values) / exact.stderr.values).max() < 1.3


def test_the_full_cluster_expansion_is_exact_and_a_short_one_says_so():
    model = random_model(2, 6, density=1)
    assert error(iv.learn(exact_samples(model), "cluster-expansion"), model) < 1e-6
    assert (
        "not converged" in iv.learn(exact_samples(model), "cluster-expansion", largest=3).caveats[0]
    )


@pytest.mark.parametrize("key", ["greedy", "neighbourhood-search"])
def test_neighbourhood_searches_find_a_lattice_or_say_that_the_degree_is_too_low(key):
    model = iv.models.lattice(4, glass=True, seed=1)
    samples = iv.sample(model, 8000, seed=1)
    assert iv.learn(samples, key).edges == model.edges
    assert "Raise `degree`" in iv.learn(samples, key, degree=2).caveats[0]


@pytest.mark.parametrize(
    ("key", "n_spins", "options"),
    [
        ("neighbourhood-search", 100, {}),
        ("greedy", 5001, {}),
        ("cluster-expansion", 400, {}),
        ("max-likelihood", 150, {}),
        ("auto", 200, {"order": 3}),
        ("rise", 60, {"order": 4}),
    ],
)
def test_a_size_that_cannot_finish_is_refused(key, n_spins, options):
    with pytest.raises(iv.InputError, match=r"limit|too long"):
        iv.learn(np.random.default_rng(0).integers(2, size=(200, n_spins)), key, **options)


def test_a_cluster_expansion_that_finds_nothing_says_that_it_has_not_converged():
    fit = iv.learn(
        iv.sample(iv.models.lattice(4, coupling=0.5), 10_000, seed=1), "cluster-expansion"
    )
    assert "has not converged" in fit.caveats[0]


def test_greedy_takes_no_chance_twins_for_edges():
    assert not iv.learn(np.random.default_rng(0).choice([-1, 1], (10, 50)), "greedy").edges
