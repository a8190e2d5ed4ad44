import threading

import numpy as np
import pytest
from oracle import goodness_of_fit, random_model
from scipy import special

import isingviz as iv
from isingviz.base.job import Job
from isingviz.sampling.markov.chains import sweep_chains
from isingviz.sampling.markov.moves import ClusterFlips, SingleFlips
from isingviz.sampling.markov.starts import satisfying_state
from isingviz.sampling.markov.tempering import Tempering

SMALL = {
    "tree": iv.models.tree(9, fields=(-0.5, 0.5), glass=True, seed=1),
    "chain": iv.models.chain(10, 4, 2, couplings=(-0.4, 0.4), seed=1),
    "lattice": iv.models.lattice(3, coupling=0.6, glass=True, fields=0.1, seed=1),
    "dense": random_model(1, 8, order=4, density=0.7, scale=0.3),
    "free spins": iv.Model({(1,): 0.3}, n_spins=3),
}


@pytest.mark.parametrize("method", ["exact", "markov"])
@pytest.mark.parametrize("name", SMALL)
def test_samples_follow_the_enumerated_law(name, method):
    samples = iv.sample(SMALL[name], 200_000, seed=2, method=method)
    assert goodness_of_fit(samples, SMALL[name]) > 1e-3


def test_the_test_notices_a_three_percent_error():
    model = SMALL["lattice"]
    samples = iv.sample(model.with_values(1.03 * model.values), 200_000, seed=2)
    assert goodness_of_fit(samples, model) < 1e-6


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        (SingleFlips, "lattice"),
        (ClusterFlips, "lattice"),
        (Tempering, "lattice"),
        (Tempering, "dense"),
    ],
)
def test_each_move_keeps_the_law(kind, name):
    model = SMALL[name]
    move = kind(model, np.random.default_rng(3))
    snapshots = np.empty((60_000 // move.width, model.n_spins, move.width), np.int8)
    move.snapshots(move.batches[0], 100 if kind is SingleFlips else 20, snapshots, Job())
    rows = snapshots[2:].transpose(0, 2, 1).reshape(-1, model.n_spins)
    assert goodness_of_fit(iv.Samples(rows), model) > 1e-3


def test_cluster_moves_alone_keep_the_law(monkeypatch):
    monkeypatch.setattr(ClusterFlips, "sweeps_per_step", 0)
    test_each_move_keeps_the_law(ClusterFlips, "lattice")


@pytest.mark.parametrize(
    "model",
    [
        iv.models.tree(3000, seed=1),
        iv.models.chain(500, 5, 2, seed=1),
        iv.models.lattice(12, 40, periodic=False),
        random_model(0, 20, density=1),
    ],
)
def test_small_treewidth_is_sampled_exactly(model):
    assert "exact" in iv.sample(model, 10, seed=0).notes[0]


def test_a_cold_ferromagnet_has_onsagers_energy_and_both_phases():
    coupling = 0.6
    model = iv.models.lattice(32, 32, coupling=coupling)
    spins = iv.sample(model, 4000, seed=1).spins
    modulus = 2 * np.sinh(2 * coupling) / np.cosh(2 * coupling) ** 2
    tanh = np.tanh(2 * coupling)
    bond = (1 + 2 / np.pi * (2 * tanh**2 - 1) * special.ellipk(modulus**2)) / tanh / 2
    i, j = np.array(model.edges).T
    assert (spins[:, i] * spins[:, j]).mean() == pytest.approx(bond, abs=6e-4)
    magnetisation = spins.mean(axis=1)
    assert (magnetisation > 0).mean() == pytest.approx(0.5, abs=0.03)
    spontaneous = (1 - np.sinh(2 * coupling) ** -4) ** (1 / 8)
    assert np.abs(magnetisation).mean() == pytest.approx(spontaneous, abs=5e-4)


@pytest.mark.parametrize(
    ("model", "move"),
    [
        (iv.models.lattice(8, coupling=1.2, fields=(-0.02, 0.04), seed=1), ""),
        (
            iv.models.tree(150, couplings=(1.5, 3), glass=True, fields=(-0.1, 0.1), seed=1),
            "cluster",
        ),
        (iv.models.lattice(6, coupling=2.5, glass=True, fields=(-0.2, 0.2), seed=3), "tempering"),
    ],
)
def test_cold_chains_agree_with_exact_samples(model, move):
    n_samples = 6000
    chains = iv.sample(model, n_samples, seed=4, method="markov")
    exact = iv.sample(model, n_samples, seed=4, method="exact")
    assert move in chains.notes[0]
    moments = [
        np.column_stack([np.ones(n_samples), s.spins]).T @ s.spins / n_samples
        for s in (chains, exact)
    ]
    noise = np.sqrt((2 - moments[0] ** 2 - moments[1] ** 2 + 0.01) / n_samples)
    assert np.abs((moments[0] - moments[1]) / noise).max() < 4.8


def test_chain_samples_are_nearly_independent():
    spins = iv.sample(iv.models.lattice(16, coupling=0.43), 256 * 40, seed=1).spins
    order = np.abs(spins.mean(axis=1)).reshape(40, 256)
    assert abs(np.corrcoef(order[1:].ravel(), order[:-1].ravel())[0, 1]) < 0.05


def test_a_hidden_ordered_phase_is_not_overlooked():
    rng = np.random.default_rng(0)
    planted = rng.choice([-1, 1], 300)
    terms = {tuple(sorted(rng.choice(300, 3, replace=False))) for _ in range(3000)}
    model = iv.Model({term: 0.08 * planted[list(term)].prod() for term in terms})
    assert np.array_equal(satisfying_state(model), planted)
    with pytest.raises(iv.MixingError):
        iv.sample(model, 100, seed=1, effort=0.02)


def test_chains_that_cannot_mix_say_so():
    model = iv.models.random_regular(300, 6, coupling=3, glass=True, seed=1)
    with pytest.raises(iv.MixingError, match="did not mix"):
        iv.sample(model, 100, seed=0, effort=0.02)


@pytest.mark.parametrize("method", ["exact", "markov"])
def test_a_seed_fixes_the_samples_on_any_number_of_threads(method):
    model = iv.models.lattice(6, glass=True, seed=1)
    one = iv.sample(model, 20_001, seed=5, threads=1, method=method)
    three = iv.sample(model, 20_001, seed=5, threads=3, method=method)
    other = iv.sample(model, 20_001, seed=6, threads=1, method=method)
    assert one.spins.shape == (20_001, 36)
    assert np.array_equal(one.spins, three.spins)
    assert not np.array_equal(one.spins, other.spins)


@pytest.mark.parametrize("method", ["exact", "markov"])
def test_sampling_reports_progress_and_can_be_cancelled(method):
    cancel = threading.Event()
    seen = []

    def progress(done):
        seen.append(done)
        cancel.set()

    with pytest.raises(iv.Cancelled):
        iv.sample(SMALL["tree"], 10**6, method=method, cancel=cancel, progress=progress)
    assert 0 < max(seen) < 0.5


@pytest.mark.parametrize("n_samples", [0, -1, 2.5, "9", 10**12])
def test_a_bad_sample_count_is_refused(n_samples):
    with pytest.raises(iv.InputError, match="n_samples"):
        iv.sample(SMALL["tree"], n_samples)


@pytest.mark.parametrize("draw", [iv.sample, iv.sample_counts])
def test_a_matrix_is_not_taken_for_a_model(draw):
    with pytest.raises(iv.InputError, match="takes a Model, not ndarray"):
        draw(SMALL["tree"].J, 10)


@pytest.mark.parametrize("pull", [0.0, 3.0, 300.0, 1e7])
def test_sweeps_are_exact_far_below_their_sixteen_bit_rounding(pull):
    """Spin 0 is held up, and its pull on the others cancels most of their field."""
    fields = np.repeat([4.5, -5.5, 0.00004, 1.0], 500)
    terms = {(0,): 50 + 3000 * pull} | {(k,): h + pull for k, h in enumerate(fields, 1)}
    model = iv.Model(terms | {(0, k): -pull for k in range(1, 2001)})
    n_chains = 20_000 if pull < 1e3 else 2000
    spins = sweep_chains(model, n_chains, 1, np.random.default_rng(1), Job())[:, 1:]
    up = (spins > 0).reshape(len(spins), 4, 500).sum(axis=(0, 2))
    chance = 1 / (1 + np.exp(-2 * fields[::500]))
    n_draws = 500 * len(spins)
    assert (np.abs(up - n_draws * chance) < 3.5 * np.sqrt(n_draws * chance * (1 - chance))).all()
