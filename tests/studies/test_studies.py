import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np
import oracle
import pandas as pd
import pytest

import isingviz as iv
from isingviz.inference.method import METHODS
from isingviz.models.catalogue import PRECISION_MENU
from isingviz.studies import PRESETS, Theory, Trial, run_trial, stream, sweep


def paper_model(family, size):
    return PRECISION_MENU[family].build(size, seed=1)


@cache
def figure(number):
    """Enough repeats that 10% is four standard errors, even for the chain's few parameters."""
    return PRESETS[f"figure-{number}"].run(repeats=200 if number < 4 else 2000)


@pytest.mark.parametrize("number", [2, 3, 4, 5])
def test_simulation_meets_prediction_where_all_states_are_observed(number):
    table = figure(number).query("unobserved < 1e-6")
    assert len(table) >= 12
    assert (table.variance / table.predicted).between(0.9, 1.1).all()
    assert np.abs((table.variance - table.predicted) / table.variance_stderr).max() < 4.5
    assert table.coverage.between(0.93, 0.97).all()


def test_figure_2_falls_as_one_over_the_samples():
    for terms, (low, high) in {"couplings": (9, 36), "fields": (12, 48)}.items():
        rows = figure(2).query(f"unobserved < 1e-6 and terms == {terms!r}")
        slope, _ = np.polyfit(np.log(rows.n_samples), np.log(rows.variance), 1)
        assert slope == pytest.approx(-1, abs=0.01)
        assert low < (rows.n_samples * rows.variance).mean() < high


def test_figure_4_counts_every_cell():
    assert (figure(4).variance * figure(4).n_samples * 25).mean() == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(
    ("number", "terms", "best", "least", "frozen"),
    [
        (3, "couplings", (0.5, 0.8), (4.5e-5, 7.5e-5), (1.2, 1.9)),
        (5, "all", (0.15, 0.3), (0.8e-5, 2.8e-5), (0.5, 1.0)),
    ],
)
def test_figures_3_and_5_have_a_best_temperature(number, terms, best, least, frozen):
    rows = figure(number).query("terms == @terms")
    assert rows.variance.iloc[0] * 1e5 * (25 if number == 5 else 1) == pytest.approx(1, abs=0.06)
    scaled = (rows.variance / rows.beta**2)[rows.unobserved < np.log(2)]
    assert best[0] < rows.beta[scaled.idxmin()] < best[1]
    assert least[0] < scaled.min() < least[1]
    assert frozen[0] < rows.beta[rows.unobserved > np.log(2)].min() <= frozen[1]


@pytest.mark.parametrize(
    "model",
    [
        paper_model("tree", 9),
        paper_model("chain", 8),
        paper_model("lattice", 9),
        iv.models.random_regular(8, seed=1),
        iv.Model({(0, 1, 2): 0.5}),
    ],
)
def test_the_prediction_is_the_inverse_fisher_matrix(model):
    theory = Theory(model)
    cooled = theory.parameters.model.with_values(0.4 * theory.parameters.model.values)
    expected = np.linalg.inv(oracle.fisher(cooled, cooled)).diagonal()
    assert np.allclose(theory.at(0.4).unit_variances, expected, rtol=1e-9)


def test_the_number_of_unobserved_states_is_predicted():
    tree = paper_model("tree", 20)
    tables = [iv.sample_counts(tree, 100, seed=seed) for seed in range(300)]
    seen = np.mean([(counts.tables[counts.clusters[:, 1] >= 0] == 0).sum() for counts in tables])
    assert Theory(tree).table(1, 100).unobserved[0] == pytest.approx(seen, rel=0.07)


@pytest.mark.parametrize("method", ["closed-form", "rple"])
def test_the_table_does_not_depend_on_the_executor(method):
    arguments = {
        "beta": [[0.3], [0.6]],
        "n_samples": [200, 1000],
        "method": method,
        "repeats": 130 if method == "closed-form" else 25,
    }
    tree = paper_model("tree", 8)
    alone = sweep(tree, **arguments)
    assert len(alone) == 8
    for executor in (
        ThreadPoolExecutor(3),
        ProcessPoolExecutor(2, multiprocessing.get_context("spawn")),
    ):
        with executor:
            pd.testing.assert_frame_equal(
                sweep(tree, executor=executor, **arguments), alone, check_exact=True
            )
    assert not sweep(tree, seed=1, **arguments).equals(alone)


@pytest.mark.parametrize(
    ("family", "method", "options"),
    [
        ("lattice", "rise", {"penalty": 0}),
        ("pairs", "rple", {"penalty": 0}),
        ("tree", "chow-liu", {}),
    ],
)
def test_methods_that_need_samples_come_near_the_bound(family, method, options):
    model = iv.models.tree(9, seed=1) if family == "tree" else paper_model(family, 9)
    table = sweep(model, beta=0.4, n_samples=4000, method=method, repeats=300, **options)
    assert (table.variance / table.predicted).between(0.85, 1.35).all()


def test_plaquettes_pay_for_their_extra_terms_and_their_errors_say_so():
    table = sweep(paper_model("lattice", 9), beta=0.4, n_samples=4000, repeats=300)
    assert (table.variance > 1.1 * table.predicted).all()
    assert table.coverage.between(0.93, 0.97).all()


def test_the_plain_formula_loses_its_coverage():
    ring = iv.models.chain(12, 4, 2, couplings=(0, 0.3), seed=1)
    plain = sweep(ring, n_samples=10**5, repeats=1000, newton=False).coverage[0]
    exact = sweep(ring, n_samples=10**5, repeats=1000, newton=True).coverage[0]
    assert plain < 0.6
    assert 0.93 < exact < 0.97


def test_a_stream_grows_and_can_be_cancelled():
    cancel = threading.Event()
    model = paper_model("chain", 10)
    tables = stream(model, n_samples=1000, repeats=900, interval=0, cancel=cancel)
    assert [next(tables).repeats[0] for _ in range(3)] == [100, 200, 300]
    cancel.set()
    with pytest.raises(iv.Cancelled):
        next(tables)


def test_a_subclass_of_the_closed_form_is_studied_through_its_own_fit(monkeypatch):
    class Doubled(METHODS["closed-form"]):
        def fit(self, task):
            fit = super().fit(task)
            return replace(fit, model=fit.model.with_values(2 * fit.model.values))

    monkeypatch.setitem(METHODS, "doubled", Doubled)
    trial = Trial(iv.Model({(0, 1): 0.5}), beta=1.0, n_samples=10_000, method="doubled")
    assert run_trial(trial).estimates[0, 0] == pytest.approx(1.0, abs=0.1)


def test_an_unknown_example_is_refused():
    with pytest.raises(iv.InputError, match="symptoms, votes and spikes"):
        iv.studies.example_table("vote")
