import dimod
import numpy as np
import pytest
from oracle import markov_chains

import isingviz as iv

MODEL = iv.models.lattice(3, 4, fields=(-0.3, 0.3), coupling=0.25, seed=1)
SPINS = iv.sample(MODEL, 3000, seed=1).spins
HELD = np.repeat(SPINS, 10, axis=0)


def test_rows_held_for_ten_steps_are_worth_a_tenth():
    samples = iv.Samples(HELD)
    assert 2300 < samples.n_effective < 3100
    assert iv.Samples(samples, independent=True).n_effective == 30_000
    assert iv.Samples(iv.Samples(HELD, independent=True)).n_effective == 30_000


def test_the_time_of_a_two_state_chain_is_its_formula():
    flips = np.random.default_rng(1).random((400_000, 2)) < 0.05
    dependence = iv.Samples(np.cumsum(flips, axis=0) % 2).dependence
    assert dependence.field_inflation == pytest.approx((1 + 0.9) / (1 - 0.9), rel=0.1)
    assert dependence.inflation == pytest.approx((1 + 0.81) / (1 - 0.81), rel=0.1)


@pytest.mark.parametrize("method", ["auto", "chow-liu", "max-likelihood"])
def test_repeating_rows_does_not_narrow_any_error(method):
    structure = iv.models.tree(12, seed=1)
    once, repeated = (
        iv.learn(rows, method, structure=structure).stderr.values for rows in (SPINS, HELD)
    )
    assert 0.95 < np.mean(repeated / once) < 1.15


def test_the_penalty_follows_the_effective_sample_size():
    assert np.abs(iv.learn(SPINS, "rple").model.J - iv.learn(HELD, "rple").model.J).max() < 0.01


def test_a_magnets_slow_direction_does_not_hide_its_couplings():
    magnet = iv.models.lattice(5, coupling=0.45)
    assert iv.learn(markov_chains(magnet, 1, 15_000, 25, seed=1)[0]).edges == magnet.edges


def test_tables_that_are_only_sorted_or_counted_are_independent():
    energy = np.einsum("ri,ij,rj->r", SPINS, MODEL.J / 2, SPINS) + SPINS @ MODEL.h
    merged, score = iv.Samples(SPINS).merged(), SPINS @ np.random.default_rng(1).normal(size=12)
    orders = [
        np.argsort(key, kind="stable") for key in (energy, SPINS.sum(axis=1), SPINS[:, 3], score)
    ]
    tables = [
        SPINS,
        *(SPINS[order] for order in orders),
        SPINS[np.lexsort(SPINS.T)],
        SPINS[np.lexsort(SPINS.T[:4])],
    ]
    shuffled = np.random.default_rng(1).permutation(len(merged.counts))
    tables += [np.repeat(merged.spins[shuffled], merged.counts[shuffled], axis=0), merged]
    assert [iv.Samples(table).n_effective for table in tables] == [3000] * len(tables)


def test_a_sampleset_is_a_time_series_only_in_raw_order():
    def sampleset(energy):
        return iv.Samples(dimod.SampleSet.from_samples(HELD, "SPIN", energy))

    assert sampleset(np.arange(30_000)).n_effective == 30_000
    assert sampleset(HELD.sum(axis=1)).n_effective < 4000


def test_a_condition_column_does_not_hide_a_time_series():
    assert iv.Samples(np.column_stack([HELD, np.repeat([-1, 1], 15_000)])).n_effective < 4000


def test_counted_rows_cannot_be_a_time_series():
    with pytest.raises(iv.InputError, match="no order in time"):
        iv.Samples(SPINS, np.full(3000, 2), independent=False)


@pytest.mark.parametrize(
    ("n_rows", "n_spins", "rate"), [(200, 5, 0.01), (100, 10, 0.05), (1000, 2, 0.005)]
)
def test_short_slow_series_of_independent_spins_seldom_show_an_edge(n_rows, n_spins, rate):
    flips = np.random.default_rng(2).random((200, n_rows, n_spins)) < rate
    assert sum(bool(iv.learn(series).edges) for series in np.cumsum(flips, axis=1) % 2) <= 4
