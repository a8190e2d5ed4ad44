"""Terms by name, the network of a result, and a threshold that reaches every part of a fit."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import random_model

import isingviz as iv
from isingviz.core.fit import CUT_BY_THRESHOLD
from isingviz.core.recovery import recovery

NAMES = ["mood", "sleep", "pain", "focus"]
MODEL = iv.Model({(0,): 0.1, (0, 1): 0.4, (1, 2): 0.0, (1, 2, 3): -0.7}, names=NAMES)


def test_terms_are_found_by_name_in_any_order():
    assert MODEL["sleep", "mood"] == MODEL["mood", 1] == MODEL[0, 1] == 0.4
    assert MODEL["mood"] == 0.1
    assert MODEL["focus", "sleep", "pain"] == MODEL.network()["focus", "sleep", "pain"] == -0.7
    assert MODEL["mood", "focus"] == MODEL.network()["mood", "focus"] == 0
    for lookup in (MODEL, MODEL.network()):
        with pytest.raises(iv.InputError, match="No variable is named 'Mood'"):
            lookup["Mood", "sleep"]


def test_a_whole_number_is_a_position_and_its_text_is_a_name():
    qubits = iv.Model({(0, 1): 0.4, (1, 2): -0.3}, names=[2, 1, 0])
    assert qubits[0, 1] == 0.4
    assert qubits["0", "1"] == -0.3


def test_names_may_be_tuples():
    grid = iv.models.from_graph(nx.grid_2d_graph(2, 2), coupling=0.3)
    assert grid[(0, 0), (0, 1)] == 0.3
    assert grid[(0, 0), (1, 1)] == 0


@pytest.mark.parametrize("holder", [MODEL, MODEL.network()], ids=["model", "network"])
def test_in_says_whether_the_term_is_there(holder):
    for term in [(0, 1), (1, 0), ["mood", "sleep"], (1, 2), (3, 2, 1)]:
        assert term in holder
    for term in [(0, 2), (0, 9), ("mood", "age"), (0, 0), (), 0.0, None, (False, True), (-1, 0)]:
        assert term not in holder


def test_a_model_iterates_over_its_terms():
    assert list(MODEL) == list(MODEL.terms)
    assert "mood" in MODEL
    assert "sleep" not in MODEL


def test_a_network_holds_couplings_of_any_order():
    network = MODEL.network()
    assert network.terms == [(0, 1), (1, 2), (1, 2, 3)]
    assert network.edges == [(0, 1)]
    assert network.fields.tolist() == [0.1, 0, 0, 0]
    assert network.strongest().terms == [(1, 2, 3), (0, 1)]
    assert network.strongest(1).labels == ["sleep \N{EN DASH} pain \N{EN DASH} focus"]
    assert network.strongest(0).terms == []


def test_a_directed_network_tells_source_from_target():
    variables = MODEL.variables
    pairs = iv.Network.of_couplings(variables, np.array([[1, 0], [0, 1]]), np.array([0.5, -0.2]))
    network = replace(pairs, directed=True)
    assert network["sleep", "mood"] == network.matrix()[1, 0] == 0.5
    assert network["mood", "sleep"] == network.matrix()[0, 1] == -0.2
    assert network.strength_of(np.array([[0, 1], [1, 0], [2, 0]])).tolist() == [-0.2, 0.5, 0]
    assert network.labels[0] == "sleep \N{RIGHTWARDS ARROW} mood"


@given(st.integers(0, 10**6), st.floats(0, 0.5))
def test_recovery_agrees_with_sets_of_terms(seed, threshold):
    truth = random_model(seed, 6, order=3, density=0.3)
    estimate = random_model(seed + 1, 6, order=2 + seed % 2, density=0.3)
    result = recovery(estimate.network(), truth.network(), threshold)
    true = {term for term in truth if len(term) > 1}
    kept = {term for term in estimate if len(term) > 1 and abs(estimate[term]) > threshold}
    assert set(result.network.take(result.found).terms) == true & kept
    assert set(result.network.take(result.missed).terms) == true - kept
    assert set(result.network.take(result.false).terms) == kept - true
    assert result.true.tolist() == [truth[term] for term in result.network.terms]
    assert np.array_equal(result.network.matrix(), estimate.J)


def test_a_threshold_reaches_every_part_of_a_fit():
    model = iv.Model({(0, 1): 0.8, (1, 2): 0.3}, names=NAMES)
    whole = iv.learn(iv.sample(model, 2000, seed=1), "chow-liu")
    (spurious,) = whole.unreliable
    assert "focus" in whole.caveats[0]
    assert not whole.network.reliable[whole.network.terms.index(spurious)]

    fit = whole.thresholded(0.55)
    assert fit.edges == [(0, 1)]
    assert list(fit.stderr) == list(fit.model)
    assert fit.unreliable == []
    assert fit.caveats == [CUT_BY_THRESHOLD]
    assert fit.entropy is None
    variances = fit.inverse_fisher.diagonal()[fit.model.ties] / fit.n_samples
    assert np.allclose(np.sqrt(variances), fit.stderr.values)
    assert fit.thresholded(0.1).options["threshold"] == 0.55
    assert whole.thresholded(1e-9).entropy == whole.entropy


def test_a_caveat_keeps_the_terms_that_pass_even_beside_a_constant_spin():
    rows = [[1, 1, 1, 1, 1], [1, 1, 1, 1, -1], [1, -1, -1, 1, 1], [1, -1, 1, -1, -1]]
    samples = iv.Samples(rows, [40, 30, 20, 10], names=["fixed", *NAMES])
    structure = [("mood", "sleep"), ("sleep", "pain"), ("pain", "focus")]
    whole = iv.learn(samples, structure=structure)
    weakest, *others = sorted(whole.unreliable, key=lambda term: abs(whole.model[term]))
    fit = whole.thresholded(abs(whole.model[weakest]))
    assert others
    assert sorted(fit.unreliable) == sorted(others)
    for i, j in whole.unreliable:
        label = f"({samples.names[i]}, {samples.names[j]})"
        assert (label in " ".join(fit.caveats)) == ((i, j) != weakest)
