import itertools
import tracemalloc

import networkx as nx
import numpy as np
import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import exact_samples, features

import isingviz as iv
from isingviz.base.job import Job
from isingviz.exact.elimination import Elimination

seeds = st.integers(0, 9999)
SIGNS = list(itertools.product((1, -1), repeat=2))


def random_forest(seed):
    tree = iv.models.tree(9, couplings=(-1, 1), fields=(-0.7, 0.7), seed=seed)
    kept = (tree.orders == 1) | (np.random.default_rng(seed).random(len(tree.values)) < 0.75)
    return tree.with_terms(kept)


def random_chordal(seed):
    graph, _ = nx.complete_to_chordal_graph(nx.gnm_random_graph(9, 6 + seed % 8, seed=seed))
    return iv.models.from_cliques(nx.find_cliques(graph), couplings=(-0.3, 0.3), seed=seed)


def assert_agrees_with_enumeration(model):
    fit = iv.learn(
        exact_samples(model), "closed-form", structure=model.with_values(np.ones(len(model.values)))
    )
    assert fit.caveats == []
    assert fit.model.terms.keys() == model.terms.keys()
    assert max(abs(fit.model[term] - value) for term, value in model.terms.items()) < 1e-9
    assert abs(fit.entropy - oracle.entropy(model)) < 1e-9
    expected = np.linalg.inv(oracle.fisher(model, fit.model))
    assert np.abs(fit.inverse_fisher.toarray() - expected).max() < 1e-9 * max(
        1, np.abs(expected).max()
    )
    assert np.allclose(
        fit.stderr.values,
        np.sqrt(expected.diagonal()[fit.model.ties] / fit.n_samples),
        rtol=1e-8,
        atol=0,
    )


@given(seeds)
def test_forests_agree_with_enumeration(seed):
    assert_agrees_with_enumeration(random_forest(seed))


@given(seeds)
def test_chordal_graphs_agree_with_enumeration(seed):
    assert_agrees_with_enumeration(random_chordal(seed))


@given(
    seeds,
    st.sampled_from(
        [(5, 1, 1), (3, 2, 1), (9, 3, 1), (8, 4, 2), (12, 4, 2), (9, 3, 3), (10, 5, 2), (12, 4, 3)]
    ),
    st.sampled_from([None, 2]),
)
def test_rings_agree_with_enumeration(seed, shape, order):
    assert_agrees_with_enumeration(
        iv.models.chain(*shape, couplings=(-0.25, 0.25), order=order, seed=seed)
    )


@given(seeds)
def test_elimination_gives_the_fisher_matrix(seed):
    model = oracle.random_model(seed, 7, order=3)
    assert np.abs(Elimination(model).fisher(Job()) - oracle.fisher(model, model)).max() < 1e-12


def test_equations_17_and_18():
    tree = random_forest(3)
    samples = iv.sample(tree, 20_000, seed=1)
    fit = iv.learn(samples, "closed-form", structure=tree)
    spins, graph = samples.spins.astype(float), nx.from_numpy_array(tree.J)
    m, c = spins.mean(axis=0), spins.T @ spins / len(spins)
    index = {term: k for k, term in enumerate(fit.model.terms)}
    g, inverse = np.zeros(len(index)), np.zeros((len(index), len(index)))
    for i in graph:
        h = index[i,]
        for a in (1, -1):
            g[h] += (1 - graph.degree[i]) * a * np.log((1 + a * m[i]) / 2) / 2
            inverse[h, h] += (1 - graph.degree[i]) / 4 / ((1 + a * m[i]) / 2)
        for j, (a, b) in itertools.product(graph[i], SIGNS):
            p, pair = (1 + a * m[i] + b * m[j] + a * b * c[i, j]) / 4, index[min(i, j), max(i, j)]
            g[h] += a * np.log(p) / 4
            g[pair] += a * b * np.log(p) / 8  # each edge is met from both ends
            inverse[pair, pair] += 1 / p / 32
            inverse[[pair, h], [h, pair]] += b / p / 16
            inverse[h, h] += 1 / p / 16
            inverse[h, index[j,]] += a * b / p / 16
    assert np.abs(fit.model.values - g).max() < 1e-12
    assert np.abs(fit.inverse_fisher.toarray() - inverse).max() < 1e-9
    assert fit.inverse_fisher.nnz == np.count_nonzero(inverse)


@pytest.mark.parametrize(("reach", "period"), [(2, 1), (4, 2), (3, 3)])
def test_equations_26_and_27(reach, period):
    n_spins, model = 12, iv.models.chain(12, reach, period, couplings=(-0.2, 0.2), seed=1)
    samples = iv.sample(model, 5000, seed=1)
    fit = iv.learn(samples, "closed-form", structure=model, newton=False)
    tie = dict(zip(model.terms, model.ties, strict=True))
    means = np.bincount(model.ties, features(samples.spins, model.terms).mean(axis=0)) / (
        n_spins / period
    )
    g, inverse = 0, 0
    for sign, size in [(1, reach), (-1, reach - period)]:
        subsets = [
            subset
            for order in range(1, size + 1)
            for subset in itertools.combinations(range(size), order)
        ]
        membership = np.eye(len(means))[[tie[subset] for subset in subsets]]
        slopes = features(oracle.all_states(size), subsets) @ membership / 2**size
        p = 2.0**-size + slopes @ means
        g, inverse = (
            g + sign * slopes.T @ np.log(p),
            inverse + sign * period / n_spins * slopes.T @ (slopes / p[:, None]),
        )
    assert np.abs(fit.model.values - g[model.ties]).max() < 1e-12
    assert np.abs(fit.inverse_fisher.toarray() - inverse).max() < 1e-12
    assert np.allclose(fit.stderr.values**2, inverse.diagonal()[model.ties] / 5000)


def test_the_plain_formula_shows_its_bias():
    ring = iv.models.chain(10, couplings=1, fields=0)
    plain, exact = (
        iv.learn(exact_samples(ring), "closed-form", structure=ring, newton=newton)
        for newton in (False, True)
    )
    assert plain.model[0, 1] - 1 == pytest.approx(0.086, abs=0.001)
    assert "biased" in plain.caveats[0]
    assert exact.model[0, 1] == pytest.approx(1, abs=1e-9)


def test_intervals_cover_on_a_short_ring():
    ring = iv.models.chain(12, 4, 2, couplings=(0, 0.3), seed=1)
    fits = [
        iv.learn(iv.sample(ring, 20_000, seed=seed), "closed-form", structure=ring)
        for seed in range(300)
    ]
    assert (
        0.93
        < np.mean(
            [np.abs(fit.model.values - ring.values) < 1.96 * fit.stderr.values for fit in fits]
        )
        < 0.97
    )


@pytest.mark.parametrize(("shape", "periodic"), [((3, 4), False), ((2, 5), False), ((4, 4), True)])
def test_a_lattice_is_approximate_and_says_so(shape, periodic):
    model = iv.models.lattice(
        *shape, coupling=(-0.3, 0.3), fields=(-0.2, 0.2), periodic=periodic, seed=1
    )
    fit = iv.learn(exact_samples(model), "closed-form", structure=model)
    assert fit.model.terms.keys() == model.terms.keys()
    assert "Approximate" in fit.caveats[0] and "Kikuchi" in fit.caveats[0]
    # A ladder of plaquettes is a junction tree, so there the approximation is exact. Elsewhere
    # it misses longer loops, such as the three edges that lead around a 4x4 torus.
    assert np.abs(fit.model.J - model.J).max() < (
        1e-9 if shape[0] == 2 else np.tanh(0.3) ** 3 if periodic else 0.01
    )
    assert fit.entropy == pytest.approx(oracle.entropy(model), abs=0.01)


@pytest.mark.parametrize(
    "graph", [nx.cycle_graph(5), nx.complete_graph(3), nx.petersen_graph(), nx.complete_graph(60)]
)
def test_loops_are_never_triangulated(graph):
    with pytest.raises(iv.InputError, match=r"has loops.*auto or max-likelihood"):
        iv.learn(np.eye(len(graph)), "closed-form", structure=graph)


def test_terms_that_complete_a_clique_are_announced():
    model = iv.Model({(0, 1, 2): 0.3})
    fit = iv.learn(exact_samples(model), "closed-form", structure=model)
    assert "adds 3 couplings" in fit.caveats[0]
    assert fit.model[0, 1, 2] == pytest.approx(0.3)


@pytest.mark.parametrize(
    "structure",
    [
        iv.Model({tuple(range(30)): 1}),
        iv.models.chain(30, 9),
        iv.Model({tuple(range(k, k + 12)): 1 for k in range(19)}),
    ],
)
def test_a_wide_structure_is_refused(structure):
    with pytest.raises(iv.InputError, match="too wide"):
        iv.learn(np.eye(30), "closed-form", structure=structure)


@pytest.mark.parametrize(
    ("model", "n_samples"),
    [
        (iv.models.tree(8, couplings=(1, 3), fields=(0, 1), seed=1), 60),
        (iv.models.from_cliques([range(11)], couplings=(-0.02, 0.02), seed=1), 1000),
        (iv.models.chain(12, 4, 2, couplings=(0, 1), seed=1), 200),
        (
            iv.models.chain(5, couplings=-9, fields=0),
            200,
        ),  # every window state occurs, yet no optimum is finite
        (iv.models.chain(12, 4, 1, couplings=5, order=2), 50),
    ],
)
def test_unobserved_states_are_smoothed_lightly_and_consistently(model, n_samples):
    samples = iv.sample(model, n_samples, seed=1)
    fit = iv.learn(samples, "closed-form", structure=model)
    assert "never occur" in fit.caveats[0] and "terms (" in fit.caveats[0]
    assert np.isfinite(fit.stderr.values).all()
    terms, ties = fit.model.terms, fit.model.ties
    seen = np.bincount(ties, features(samples.spins, terms).mean(axis=0))
    fitted = np.bincount(
        ties, oracle.probabilities(fit.model) @ features(oracle.all_states(model.n_spins), terms)
    )
    shrinkage = fitted @ seen / (seen @ seen)
    assert 0.99 < shrinkage < 1
    assert np.abs(fitted - shrinkage * seen).max() < 1e-7


def test_only_the_affected_terms_are_named():
    spins = [[1, 1, 1], [1, 1, -1], [-1, 1, 1], [-1, -1, 1], [-1, -1, -1]]
    fit = iv.learn(
        iv.Samples(spins, names="abc"), "closed-form", structure=[("a", "b"), ("b", "c")]
    )
    assert fit.caveats[0].endswith("the terms (a, b), (b) and (a).")


def test_a_huge_tree_is_fitted_in_linear_memory():
    peaks = []
    for n_spins in (2000, 20_000):
        tree = iv.models.tree(n_spins, seed=1)
        samples = iv.sample(tree, 500, seed=1)
        tracemalloc.start()
        fit = iv.learn(samples, "closed-form", structure=tree)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    errors = [(fit.model[edge] - tree[edge]) / fit.stderr[edge] for edge in tree.edges]
    assert np.std(errors) == pytest.approx(1, abs=0.03)
    assert peaks[1] < 12 * peaks[0]


def test_chow_liu_finds_the_tree_and_fits_it_in_closed_form():
    tree = iv.models.tree(40, fields=(-0.3, 0.3), glass=True, seed=1)
    samples = iv.sample(tree, 5000, seed=1)
    fit = iv.learn(samples, "chow-liu")
    assert fit.edges == tree.edges and fit.caveats == []
    assert fit.model == iv.learn(samples, "closed-form", structure=tree).model


def test_chow_liu_doubts_edges_between_independent_spins():
    assert (
        "within noise"
        in iv.learn(iv.sample(iv.Model({}, n_spins=6), 999, seed=1), "chow-liu").caveats[0]
    )


def test_the_closed_form_asks_for_a_structure():
    with pytest.raises(iv.InputError, match="chow-liu"):
        iv.learn(np.eye(3), "closed-form")
