import itertools
import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from oracle import goodness_of_fit, probabilities, random_model

import isingviz as iv
from isingviz.studies import race
from isingviz.studies.contest import judge, observe

TREE = iv.models.tree(6, seed=1)


def test_a_hidden_spin_leaves_the_exact_marginal():
    model = random_model(4, 6, density=0.8)
    samples, effective = observe(model, 200_000, seed=1, hidden=[1, 4])
    summed = probabilities(model).reshape([2] * 6).sum(axis=(4, 1)).ravel()
    assert effective.names == (0, 2, 3, 5)
    assert effective.order > 2
    assert np.allclose(probabilities(effective), summed, atol=1e-9)
    assert goodness_of_fit(samples, effective) > 0.01


def test_a_fit_is_judged_on_its_pairs():
    truth = iv.Model({(0, 1): 0.8, (1, 2): 0.6, (1, 4): 0.01, (3, 4, 5): 0.4, (0, 5): 0.0})
    judged = judge(iv.sample(truth, 150, seed=1), truth, "mean-field", threshold=0.12)
    found = set(judged.fit.edges)
    assert judged.missed == len(set(truth.edges) - found) > 0
    assert judged.false == len(found - set(truth.edges)) > 0
    distance = np.linalg.norm(judged.fit.model.J - truth.J)
    assert judged.error == pytest.approx(distance / np.linalg.norm(truth.J))


def test_the_rows_do_not_depend_on_the_executor():
    def table(executor):
        points = [(0.5, 300), (1.0, 500)]
        rows = race(TREE, ["bethe", "closed-form"], points, hidden=[2], executor=executor)
        return pd.DataFrame(rows).drop(columns="seconds")

    alone = table(None)
    assert list(alone.told_structure) == [False, True] * 2
    spawn = multiprocessing.get_context("spawn")
    for executor in (ThreadPoolExecutor(3), ProcessPoolExecutor(1, spawn)):
        with executor:
            pd.testing.assert_frame_equal(table(executor), alone, check_exact=True)


@pytest.mark.parametrize(
    "points",
    [(0.5, 1000), [1000], 1000, [(0.5,)], [(0.5, 100, 1)], [("cold", 100)], [(np.nan, 100)], None],
)
def test_malformed_points_are_explained_at_once(points):
    with pytest.raises(iv.InputError, match=r"list of \(beta, n_samples\)"):
        race(TREE, "bethe", points)


def test_a_point_the_wrong_way_round_is_explained():
    with pytest.raises(iv.InputError, match=r"n_samples in the point \(1000, 0.5\)"):
        race(TREE, "bethe", [(0.5, 100), (1000, 0.5)])


def test_points_may_be_an_array_none_at_all_or_endless():
    assert [row["n_samples"] for row in race(TREE, "bethe", np.array([[0.5, 1e2]]))] == [100]
    assert not list(race(TREE, "bethe", []))
    rows = race(TREE, "bethe", ((1.0, size) for size in itertools.count(100)))
    assert [next(rows)["n_samples"] for _ in range(2)] == [100, 101]
