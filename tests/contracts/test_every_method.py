"""Every method, with and without a threshold and a structure, through all that takes a fit.

A method is tested here as soon as it is in `iv.METHODS`. A new use of fits gets a test that takes
`case`.
"""

import dataclasses
from collections import defaultdict
from html import escape
from itertools import product
from typing import NamedTuple

import numpy as np
import pytest

import isingviz as iv
from isingviz.report import document

NAMES = ["mood", "sleep", "<b>pain</b>", "focus", "worry"]
TRUTH = iv.Model({(0, 1): 0.8, (1, 2): -0.7, (2, 3): 0.25, (3, 4): 0.7, (0,): 0.2}, names=NAMES)
SAMPLES = iv.Samples(iv.sample(TRUTH, 3000, seed=1).spins > 0, names=NAMES)
THRESHOLD = 0.5  # which drops the true edge (2, 3)
# It lacks the true edge (3, 4), so a refit that forgot the structure would predict better.
STRUCTURE = iv.Model(dict.fromkeys([(0, 1), (1, 2), (2, 3)], 1.0), names=NAMES)

VARIANTS = {key: (key, {}) for key in iv.METHODS} | {"refit": ("rple", {"refit": True})}
CASES = [
    pytest.param((key, options, threshold, structure), id=f"{name}-{threshold}-{bool(structure)}")
    for (name, (key, options)), threshold, structure in product(
        VARIANTS.items(), [0, THRESHOLD], [None, STRUCTURE]
    )
    if structure or not iv.METHODS[key].needs_structure
]


class Case(NamedTuple):
    fit: iv.Fit
    threshold: float
    structure: iv.Model | None


@pytest.fixture(scope="module", params=CASES)
def case(request):
    key, options, threshold, structure = request.param
    fit = iv.learn(SAMPLES, key, structure=structure, threshold=threshold, **options)
    return Case(fit, threshold, structure)


@pytest.fixture(scope="module")
def loaded(case, tmp_path_factory):
    path = tmp_path_factory.mktemp("fit") / "fit.json"
    iv.io.save_fit(case.fit, path)
    return iv.io.load_fit(path)


@pytest.fixture(scope="module")
def analysis(loaded):
    """Of the loaded fit, since that must hold all that is needed to repeat it."""
    return iv.studies.analyse(loaded, SAMPLES, repeats=10)


def test_its_parts_hold_the_same_terms(case):
    fit = case.fit
    assert {(0, 1), (1, 2)} <= set(fit.edges)
    assert ((2, 3) in fit.edges) == (not case.threshold)
    assert ((3, 4) in fit.edges) == (case.structure is None)
    assert fit.structure == case.structure
    assert fit.network.edges == fit.edges
    assert all(term in fit.model for term in fit.unreliable)
    if fit.stderr is not None:
        assert list(fit.stderr) == list(fit.model)
        assert fit.stderr["mood", "sleep"] == fit.network.stderr[fit.network.terms.index((0, 1))]
    if fit.inverse_fisher is not None:
        variances = fit.inverse_fisher.diagonal()[fit.model.ties] / fit.n_samples
        assert fit.inverse_fisher.shape == (len(fit.model.values),) * 2
        assert np.allclose(variances, fit.stderr.values**2)


def test_it_loads_back_whole(case, loaded):
    for field in dataclasses.fields(iv.Fit):
        before = getattr(case.fit, field.name)
        after = getattr(loaded, field.name)
        if hasattr(before, "toarray"):
            assert np.array_equal(after.toarray(), before.toarray())
        elif isinstance(before, np.ndarray):
            assert np.array_equal(after, before)
        else:
            assert after == before, field.name


def test_it_holds_all_that_repeats_it(loaded):
    again = iv.learn(SAMPLES, loaded.method, structure=loaded.structure, **loaded.options)
    assert again.model == loaded.model


def test_the_bootstrap_resamples_the_same_estimator(case, analysis):
    edges = analysis.edges
    assert analysis.problems == ()
    assert sorted(edges.index) == case.fit.edges
    true_edges = edges[edges.index.isin(TRUTH.edges)]
    assert (true_edges.stability == 1).all()
    middle = (true_edges.boot_low + true_edges.boot_high) / 2
    assert np.allclose(middle, true_edges.coupling, atol=0.04)


def test_the_model_check_judges_the_same_estimator(case, analysis):
    """With so many samples, the held-out loss is nearly the fit's loss on its own samples."""
    spins = SAMPLES.spins
    z = spins * (spins @ case.fit.model.J + case.fit.model.h)
    assert analysis.check.loss == pytest.approx(np.log1p(np.exp(-2 * z)).mean(), abs=0.005)
    if case.structure or case.threshold:
        assert not analysis.check.passed


def test_the_report_and_the_tables_show_its_edges(case, analysis, tmp_path, monkeypatch):
    if case.threshold or case.structure:
        # Figures take nearly all the time, and see only a fit's network, so one case draws them.
        monkeypatch.setattr(document, "_figures", lambda *_: ("", defaultdict(str)))
    html = iv.report.report_html(analysis)
    assert f"{len(case.fit.edges)} edges" in html
    assert f"<td>{case.fit.model['mood', 'sleep']:.3f}</td>" in html
    assert f"<td>{escape(NAMES[2])}</td>" in html
    assert iv.METHODS[case.fit.method].citation in iv.report.methods_paragraph(analysis)

    graph = iv.io.to_networkx(case.fit)
    assert iv.models.from_graph(graph).edges == case.fit.edges
    iv.io.write_model(case.fit, tmp_path / "terms.csv")
    assert set(iv.io.read_structure(tmp_path / "terms.csv").names) == set(NAMES)
