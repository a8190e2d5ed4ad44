import threading
import tracemalloc

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import all_states, probabilities, random_model
from scipy import special

import isingviz as iv
from isingviz.inference.engines.nodewise import newton, quasi_newton

PENALTIES = {"rise": 0.4, "logrise": 0.8, "rple": 0.2}
every_method = pytest.mark.parametrize("method", PENALTIES)


def optimality_violation(samples, fit, penalty, allowed=True):
    """How far zero is from the subgradient of the objective, written out in plain numpy."""
    spins, weights = samples.spins.astype(float), samples.counts[:, None] / samples.n_samples
    fields = fit.nodewise.diagonal()
    couplings = fit.nodewise - np.diag(fields)
    z = spins * (spins @ couplings.T + fields)
    slope = weights * (2 * special.expit(-2 * z) if fit.method == "rple" else np.exp(-z))
    if fit.method == "logrise":
        slope /= np.maximum(slope.sum(axis=0), 1 / samples.n_samples)
    gradient = -(slope * spins).T @ spins
    level = penalty * np.sqrt(np.log(samples.n_spins**2 / 0.05) / samples.n_samples)
    violation = (
        np.where(couplings, np.abs(gradient + level * np.sign(couplings)), np.abs(gradient) - level)
        * allowed
    )
    np.fill_diagonal(violation, np.abs((slope * spins).sum(axis=0)))
    return violation.max()


@pytest.fixture(scope="module")
def glass():
    model = iv.models.lattice(6, glass=True, fields=(-0.2, 0.2), seed=1)
    return model, iv.sample(model, 8000, seed=2)


@pytest.mark.parametrize("name", ["RISE", "logRISE", "RPLE"])
@pytest.mark.parametrize("case", ["a", "b", "mvt"])
def test_the_authors_fits_are_matched(data, case, name):
    samples = iv.read_samples(data / f"gml_reference/{case}_samples.csv")
    expected = np.loadtxt(data / f"gml_reference/{case}_{name}_learned.csv", delimiter=",")
    if case == "mvt":
        assert np.abs(iv.learn(samples, name, penalty=0.2).nodewise - expected).max() < 2e-4
    else:
        model = iv.learn(samples, name).model
        assert np.abs(model.J + np.diag(model.h) - expected).max() < 1e-6


def test_real_annealer_reads_are_fitted_to_optimality(data):
    samples = iv.read_samples(data / "dwave2x_lanl/dwave_samples.zip")
    assert (samples.n_spins, samples.n_samples) == (62, 500_000)
    fit = iv.learn(samples, "rise")
    assert fit.caveats == []
    assert optimality_violation(samples, fit, 0.4) < 1e-6


@every_method
def test_infinite_data_give_back_the_model(method):
    model = random_model(3, 7)
    fit = iv.learn(
        iv.Samples(all_states(7), np.round(probabilities(model) * 1e15)), method, penalty=0
    )
    assert np.abs(fit.model.J - model.J).max() < 1e-7
    assert np.abs(fit.model.h - model.h).max() < 1e-7


@every_method
@given(
    seed=st.integers(0, 9999),
    n_spins=st.sampled_from([2, 5, 16, 17, 33, 40]),
    n_samples=st.sampled_from([12, 100, 7000]),
    coupling=st.sampled_from([0.2, 0.8, 1.5]),
    field=st.sampled_from([0, 1.5]),
    penalty=st.sampled_from([0, 0.05, 0.4, 3]),
)
def test_every_fit_is_finite_and_optimal(
    method, seed, n_spins, n_samples, coupling, field, penalty
):
    model = iv.models.erdos_renyi(
        n_spins,
        min(2.5, n_spins - 1),
        coupling=(-coupling, coupling),
        fields=(-field, 0),
        seed=seed,
    )
    samples = iv.sample(model, n_samples, seed=seed)
    assert np.isfinite(iv.learn(samples, method, penalty=penalty).nodewise).all()
    # Constant and identical spins have no optimum to check.
    varied = samples.spins[:, np.ptp(samples.spins, axis=0) > 0]
    if varied.size:
        samples = iv.Samples(np.unique(varied * varied[0], axis=1), independent=True)
        assert (
            optimality_violation(samples, iv.learn(samples, method, penalty=penalty), penalty)
            < 2e-4
        )


@every_method
@pytest.mark.parametrize("coupling", [0.4, 0.8])
def test_the_tolerance_bounds_the_distance_to_the_optimum(method, coupling):
    samples = iv.sample(iv.models.lattice(5, coupling=coupling), 10_000, seed=1)
    tight = iv.learn(samples, method, tolerance=1e-10)
    assert optimality_violation(samples, tight, PENALTIES[method]) < 1e-9
    assert np.abs(iv.learn(samples, method).nodewise - tight.nodewise).max() < 1e-4


@every_method
def test_a_threshold_recovers_the_graph(glass, method):
    model, samples = glass
    fit = iv.learn(samples, method, threshold=0.2)
    assert fit.edges == model.edges
    mean = (fit.nodewise + fit.nodewise.T) / 2
    assert np.array_equal(fit.model.J, mean * (model.J != 0))
    assert len(iv.learn(samples, method).edges) > len(model.edges)


def test_counts_stand_for_repeated_rows():
    samples = iv.sample(random_model(1, 6), 5000, seed=1)
    assert (
        np.abs(
            iv.learn(samples, "rple").nodewise - iv.learn(samples.merged(), "rple").nodewise
        ).max()
        < 1e-4
    )


@every_method
@pytest.mark.parametrize("side", [4, 12])
def test_a_known_structure_is_a_mask(method, side):
    model = iv.models.lattice(side, glass=True, periodic=False, seed=1)
    samples = iv.sample(model, 2000, seed=1)
    fit = iv.learn(samples, method, structure=model, penalty=0)
    assert fit.edges == model.edges
    assert optimality_violation(samples, fit, 0, model.J != 0) < 1e-4


def test_a_structure_is_aligned_by_name():
    samples = iv.Samples(iv.sample(random_model(1, 4, density=1), 999, seed=1), names="abcd")
    graph = nx.Graph([("d", "b"), ("c", "d")])
    for structure in (
        graph,
        iv.models.from_graph(graph),
        [("d", "b"), ("c", "d")],
        [(1, 3), (3, 2)],
    ):
        assert iv.learn(samples, "rple", structure=structure, penalty=0).edges == [(1, 3), (2, 3)]


def test_numeric_labels_are_never_taken_for_positions():
    spins = iv.sample(random_model(1, 5, density=1), 999, seed=1)
    for qubits in ([0, 1, 3, 4, 5], ["0", "1", "3", "4", "5"]):
        samples = iv.Samples(spins, names=qubits)
        fit = iv.learn(samples, "rple", structure=[(0, 1), (4, 3)], penalty=0)
        assert (
            fit.edges
            == iv.learn(samples, "rple", structure=fit, penalty=0).edges
            == [(0, 1), (2, 3)]
        )
        with pytest.raises(iv.InputError, match="lack: 2"):
            iv.learn(samples, "rple", structure=[(0, 1), (1, 2)])


@every_method
def test_barely_separable_data_converge(method):
    model = iv.models.erdos_renyi(40, 2.5, coupling=(-0.2, 0.2), fields=(-1.5, 0), seed=5)
    assert "do not bound" in iv.learn(iv.sample(model, 100, seed=5), method, penalty=0).caveats[-1]


@every_method
def test_threads_and_warm_starts_do_not_change_the_answer(glass, method):
    _, samples = glass
    cold = iv.learn(samples, method, threads=1)
    assert np.array_equal(cold.nodewise, iv.learn(samples, method, threads=3).nodewise)
    warm = iv.learn(samples, method, warm_start=iv.learn(samples, "rise", penalty=2))
    assert np.abs(cold.nodewise - warm.nodewise).max() < 2e-4


def test_a_warm_start_saves_passes(glass, monkeypatch):
    _, samples = glass
    passes, steps = [], quasi_newton.secant_steps
    monkeypatch.setattr(
        quasi_newton, "secant_steps", lambda *args: (passes.append(1), steps(*args))
    )
    fit = iv.learn(samples, "rple", threads=1)
    n_cold = len(passes)
    iv.learn(samples, "rple", threads=1, warm_start=fit)
    assert len(passes) - n_cold <= 2 < n_cold


@every_method
def test_constant_and_identical_spins_are_named_and_leave_the_rest_alone(glass, method):
    spins = glass[1].spins[:, :6]
    names = [*"abcdef", "never", "copy"]
    fit = iv.learn(
        iv.Samples(np.column_stack([spins, -np.ones(len(spins)), -spins[:, 1]]), names=names),
        method,
    )
    assert np.allclose(fit.model.J[:6, :6], iv.learn(spins, method).model.J, atol=1e-4)
    assert -6 < fit.model.h[6] < -4 and -6 < fit.model[1, 7] < -4
    assert [edge for edge in fit.edges if edge[1] > 5] == [(1, 7)]
    assert "Constant in every sample: never." in fit.caveats[0]
    assert "Identical in every sample: b = not copy." in fit.caveats[1]


@every_method
def test_a_combination_that_never_occurs_is_named(method):
    fit = iv.learn(
        iv.Samples([[1, 1], [-1, 1], [-1, -1]], [300, 200, 400], names=["rain", "wet"]),
        method,
        penalty=0,
    )
    assert 2 < fit.model[0, 1] < 20
    assert "rain and wet" in fit.caveats[0]


def test_an_unconverged_fit_is_an_error(glass, monkeypatch):
    monkeypatch.setattr(quasi_newton, "_MAX_PASSES", 1)
    monkeypatch.setattr(newton, "_MAX_EVALUATIONS", 1)
    with pytest.raises(iv.ConvergenceError, match="did not converge"):
        iv.learn(glass[1], "rple")


def test_progress_rises_to_one_and_cancel_stops(glass):
    seen, cancel = [], threading.Event()
    iv.learn(glass[1], "rple", progress=seen.append)
    assert seen == sorted(seen) and seen[0] < 1 == seen[-1]
    with pytest.raises(iv.Cancelled):
        iv.learn(glass[1], "rple", progress=lambda _: cancel.set(), cancel=cancel)


def test_working_memory_is_less_than_the_samples_themselves():
    samples = iv.sample(iv.models.tree(100, seed=1), 200_000, seed=1)
    iv.learn(samples.spins[:999], "rple")
    tracemalloc.start()
    iv.learn(samples, "rple", threads=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < samples.spins.nbytes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "rize"}, "the methods are"),
        ({"penalti": 1}, "no option 'penalti'"),
        ({"penalty": -1}, "at least 0"),
        ({"penalty": np.nan}, "finite"),
        ({"threshold": "high"}, "must be a number"),
        ({"structure": [(0, 99)]}, "lack: 99"),
        ({"method": "tap", "structure": iv.models.chain(36, 3)}, "terms of 3 spins"),
        ({"structure": iv.models.tree(40)}, "lack: 36, 37"),
        ({"warm_start": 3}, "earlier Fit"),
        ({"threads": 0}, "threads"),
    ],
)
def test_bad_options_are_explained(glass, options, message):
    with pytest.raises(iv.InputError, match=message):
        iv.learn(glass[1], **{"method": "rple", **options})
