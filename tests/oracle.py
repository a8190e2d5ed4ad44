"""Brute force over all states: slow, plain, and sharing no code with the package."""

import json
from itertools import combinations

import dimod
import numpy as np
from scipy import stats

import isingviz as iv


def all_states(n_spins):
    return 1 - 2 * (np.arange(2**n_spins)[:, None] >> np.arange(n_spins) & 1)


def features(spins, terms):
    return np.column_stack(
        [np.ones(len(spins))] + [spins[:, list(term)].prod(axis=1) for term in terms]
    )[:, 1:]


def log_weights(model):
    return features(all_states(model.n_spins), model.terms) @ np.array(list(model.terms.values()))


def probabilities(model):
    weights = np.exp(log_weights(model) - log_weights(model).max())
    return weights / weights.sum()


def chi_square_p(observed, expected):
    """The p-value of Pearson's test, with rare cells pooled."""
    order = np.argsort(expected)
    rare = order[
        : max(np.count_nonzero(expected < 5), np.searchsorted(expected[order].cumsum(), 5) + 1)
    ]
    observed, expected = (
        np.append(np.delete(cells, rare), cells[rare].sum()) for cells in (observed, expected)
    )
    return stats.chisquare(observed, expected).pvalue if len(expected) > 1 else 1.0


def goodness_of_fit(samples, model):
    states = (samples.spins < 0) @ (1 << np.arange(model.n_spins))
    observed = np.bincount(states, samples.counts, 2**model.n_spins)
    return chi_square_p(observed, samples.n_samples * probabilities(model))


def random_model(seed, n_spins, order=2, density=0.5, scale=0.5):
    rng = np.random.default_rng(seed)
    terms = [term for size in range(1, order + 1) for term in combinations(range(n_spins), size)]
    chosen = [term for term in terms if rng.random() < density ** max(1, len(term) - 1)]
    return iv.Model({term: rng.normal(0, scale) for term in chosen}, n_spins=n_spins)


def exact_samples(model, total=2**48):
    """Every state, counted in proportion to its probability."""
    return iv.Samples(all_states(model.n_spins), np.round(probabilities(model) * total))


def entropy(model):
    return stats.entropy(probabilities(model))


def fisher(model, terms):
    """The covariance, under `model`, of the sum of each parameter's terms in `terms`."""
    sums = (
        features(all_states(model.n_spins), terms.terms) @ np.eye(terms.ties.max() + 1)[terms.ties]
    )
    return np.atleast_2d(np.cov(sums.T, aweights=probabilities(model), ddof=0))


def histogram(model, n_samples, seed, known={}):  # noqa: B006  (a cache)
    """Counted samples, from one multinomial draw over all states."""
    key = tuple(model.terms.items())
    if key not in known:
        known[key] = all_states(model.n_spins).astype(np.int8), probabilities(model)
    states, weights = known[key]
    counts = np.random.default_rng(seed).multinomial(n_samples, weights)
    return iv.Samples(states[counts > 0], counts[counts > 0], independent=True)


def markov_chains(model, n_chains, n_rows, updates_a_row, seed):
    """[chain, row, spin] from heat-bath updates of random spins, thinned by `updates_a_row`."""
    rng, chains, J, h = np.random.default_rng(seed), np.arange(n_chains), model.J, model.h
    spins = iv.sample(model, n_chains, seed=rng).spins.astype(float)
    rows = np.empty((n_chains, n_rows, model.n_spins), np.int8)
    for row in range(n_rows):
        for site in rng.integers(model.n_spins, size=(updates_a_row, n_chains)):
            field = np.einsum("ci,ci->c", J[site], spins) + h[site]
            spins[chains, site] = np.where(rng.logistic(size=n_chains) < 2 * field, 1, -1)
        rows[:, row] = spins
    return rows


def pseudo_loss(model, spins):
    """The mean of -ln P(spin | the others)."""
    return np.logaddexp(0, -2 * spins * (spins @ model.J + model.h)).mean()


def save_runs(chip, folder):
    """A problem and its reads for two opposite inputs, as files in dimod's JSON."""
    paths = []
    for sign in (1, -1):
        problem = dimod.BQM(
            dict.fromkeys(chip.nodelist, sign * 0.03),
            dict.fromkeys(chip.edgelist, sign * 0.03),
            "SPIN",
        )
        for name, content in (
            ("problem", problem),
            ("reads", chip.sample(problem, num_reads=10_000, seed=2 + sign)),
        ):
            paths.append(folder / f"{name}{2 + sign}.json")
            paths[-1].write_text(json.dumps(content.to_serializable()))
    return paths
