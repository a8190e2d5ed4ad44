"""What the pages say, against what they show."""

import re
from itertools import product
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from paging import all_words, control, words

import isingviz as iv
from isingviz.views.framework.request import Request, StageCache
from isingviz.views.pages import diagnosis_text
from isingviz.views.pages.computing import screening
from isingviz.views.pages.your_data_text import trust_text

NO_FAULTS = {
    "beta_field": 7,
    **dict.fromkeys(["beta_spread", "field_bias", "coupler_bias", "susceptibility"], 0),
    **dict.fromkeys(["dead", "idle", "drift", "day_drift"], 0),
}


def is_screened(true, trial, n_samples, seed):
    names = ["true_a", "true_b", "trial_a", "trial_b", "n_samples", "seed"]
    settings = dict(zip(names, [*true, *trial, n_samples, seed], strict=True))
    request = Request(settings, method_options={}, inputs=None, is_live=False)
    (result,) = screening.compute(request, SimpleNamespace(cache=StageCache()))
    return result.is_screened


@pytest.mark.parametrize("true", [(0.8, -0.5), (1.5, -1.5), (0, 0)])
@pytest.mark.parametrize("n_samples", [20, 5000])
def test_the_true_couplings_are_hardly_ever_rejected(true, n_samples):
    assert sum(not is_screened(true, true, n_samples, seed) for seed in range(40)) <= 1


def test_the_band_of_noise_is_that_of_theory_when_samples_are_many():
    """Each weighted sum has the variance M, and without couplings the four are independent."""
    samples = iv.sample(iv.Model({}, names=list("XABCD")), 10_000, seed=1).merged()
    z_of_one_in_2000 = 3.48
    band = screening._largest_by_chance(samples, np.zeros(5))
    assert band == pytest.approx(z_of_one_in_2000 * 100, rel=0.08)


def test_wrong_couplings_are_never_called_the_true_ones():
    page = iv.views.Screening(trial_a=1.5, trial_b=-1.5, n_samples=100)
    assert "X is not screened" in all_words(page)
    verdicts = set()
    for seed in range(10):
        page.set(seed=seed)
        verdicts.add(re.search("X (is not|is|looks) screened", all_words(page))[1])
    assert verdicts == {"is not", "looks"}


def test_precisions_lattice_opens_on_a_method_that_meets_the_bound():
    page = iv.views.Precision(size=9, repeats=0)
    control(page, "family").value = "lattice"
    assert control(page, "method").value == "max-likelihood"
    control(page, "family").value = "chain"
    assert control(page, "method").value == "closed-form"
    for method in ("closed-form", "rise"):
        page = iv.views.Precision(family="lattice", size=9, repeats=0, method=method)
        assert page.state.values()["method"] == method


@pytest.mark.parametrize(
    ("settings", "comparison"),
    [
        ({"family": "tree"}, "close to the bound"),
        ({"family": "tree", "beta": 2.5, "n_samples": 100}, "below the bound"),
        ({"family": "lattice"}, "close to the bound"),
        ({"family": "lattice", "method": "closed-form"}, "times the bound"),
    ],
)
def test_precision_tells_a_methods_own_error_from_the_bound(settings, comparison, monkeypatch):
    computing = "isingviz.views.pages.computing.precision"
    monkeypatch.setattr(f"{computing}.sample_grid", lambda *_: np.array([100, 200]))
    monkeypatch.setattr(f"{computing}.beta_grid", lambda *_: np.array([0.1, 0.2]))
    page = iv.views.Precision(**{"size": 25, "repeats": 10} | settings)
    text = words(page.score.text)
    assert comparison in text
    bound, error = map(float, re.findall(r"±([\d.e+-]+)", text))
    assert (0.8 < error / bound < 1.2) == (comparison == "close to the bound")


@pytest.mark.parametrize("family", ["tree", "triples", "ring", "lattice"])
def test_locality_says_how_much_reaches_distant_terms(family):
    page = iv.views.Locality(family=family)
    for beta, term in product([0, 0.5, 2], [0, 13]):
        page.set(beta=beta, term=term)
        terms = list(page.model.terms)
        graph = nx.Graph(pair for each in terms for pair in product(each, each))
        steps = nx.multi_source_dijkstra_path_length(graph, set(terms[term]))
        is_distant = [max(steps[spin] for spin in each) > 1 for each in terms]
        said = re.search("take (.+) of the change in .*, and (.+) of that", words(page.score.text))
        matrices = (page.response.fisher, page.response.inverse)
        for matrix, phrase in zip(matrices, said.groups(), strict=True):
            changes = np.abs(matrix[:, term])
            percent = 100 * changes[is_distant].sum() / changes.sum()
            assert (phrase == "none") == (percent == 0)
            assert phrase == f"{percent:.0f}%" or percent < 1
    page.set(nudge=0)
    assert "Distant" not in page.score.text


def test_diagnosis_finds_no_fault_where_none_is_planted():
    text = all_words(iv.views.Diagnosis(**NO_FAULTS))
    meanings = ["One β is enough", "no sign", "serve for both", "no typical bias to correct"]
    assert [meaning for meaning in meanings if meaning not in text] == []


@pytest.mark.parametrize(
    ("betas", "meaning"),
    [
        ([4, 7], "looks hotter"),
        ([6.9, 7], "no freeze-out"),
        ([9, 7], "does not hold for another"),
        ([np.nan, 7], "cannot be measured"),
    ],
)
def test_freeze_out_is_claimed_only_beyond_noise(betas, meaning):
    columns = {"annealing_time": [5, 100], "coupling": [0.25, 0.03], "beta": betas, "stderr": 0.1}
    assert meaning in diagnosis_text.meaning_of("freeze_out", pd.DataFrame(columns))


def test_a_method_that_is_given_the_graph_finds_no_edges():
    page = iv.explore(size=12, method="closed-form")
    errors = [page.fit.model[edge] - page.model[edge] for edge in page.model.edges]
    assert "found" not in page.score.text
    assert f"{np.sqrt(np.mean(np.square(errors))):.2g}" in page.score.text


@pytest.mark.parametrize("beta", [0.001, 3, 10])
def test_a_typed_beta_beyond_the_slider_stays_on_the_curves(beta):
    page = iv.views.Precision(beta=beta, repeats=0)
    assert page.error is None
    x_range = page.cards["There is a best temperature"].figure.x_range
    assert x_range.start <= beta <= x_range.end


def test_a_verdict_that_points_to_caveats_shows_them(inputs):
    samples = iv.read_samples(inputs / "two-sites.csv")
    analysis = iv.studies.analyse(iv.learn(samples), samples, repeats=0)
    assert "site is fitted as a variable" in trust_text(analysis, str)


def test_two_dates_say_nothing_of_a_kind_whose_biases_are_noise():
    sizes = pd.DataFrame(
        {"persistent": [0.01, 0], "drifts": 0, "persistent_stderr": 0.001, "drifts_stderr": 0.001},
        index=["coupler", "field"],
    )
    meaning = diagnosis_text.meaning_of("dates", SimpleNamespace(sizes=sizes))
    assert "in the couplers, so yesterday's correction still helps" in meaning


def test_screening_gives_no_noise_beyond_the_largest_influence():
    page = iv.views.Screening(true_a=1.5, trial_a=1.5, trial_b=-0.5, n_samples=20)
    noises = []
    for seed in range(10):
        page.set(seed=seed)
        noises.append(page.result.noise)
    assert max(noises) == 1
