import threading

import numpy as np
import pytest
from paging import control, words_in

import isingviz as iv
from isingviz.core.recovery import recovery
from isingviz.models.catalogue import RECIPE_MENU
from isingviz.studies import correlations
from isingviz.studies.trial import run_trial
from isingviz.views.pages import tally
from isingviz.views.pages.computing import sample_size


@pytest.mark.parametrize("family", RECIPE_MENU.choices.values())
def test_each_family_opens_on_a_recovered_graph(family):
    settings = {}
    if family == "triples":
        settings = {"method": "closed-form"}
    elif family.startswith(("ferro", "hardest", "glass")):  # made to need many samples
        settings = {"size": 16, "n_samples": 10**7}
    page = iv.explore(family=family, **settings)
    assert page.error is None
    assert page.fit.edges == page.model.edges


def test_a_method_that_does_not_suit_is_explained():
    assert "has loops" in iv.explore(family="regular", method="closed-form").error
    error = iv.views.Precision(family="chain", method="tap").error
    assert "Closed form and Maximum likelihood would" in error


@pytest.mark.parametrize(
    ("family", "method"),
    [
        ("tree", "closed-form"),
        ("chain", "closed-form"),
        ("lattice", "closed-form"),
        ("pairs", "rise"),
    ],
)
def test_precision_simulates_both_sweeps_and_tallies(family, method):
    page = iv.views.Precision(
        family=family, method=method, size=9, repeats=10, n_samples=500, beta=0.2
    )
    assert page.error is None
    assert page.table.beta.nunique() == page.table.n_samples.nunique() == 21
    assert page.table.n_samples.max() == (10**9 if family in ("tree", "chain") else 20_000)
    page.tally.draw(1)
    page.tally.draw(100)
    assert len(np.unique(page.tally.outcome.estimates, axis=0)) == 121


@pytest.mark.parametrize(("name", "settings"), [("Reconstruct", {}), ("Precision", {"repeats": 0})])
def test_maximum_likelihoods_seed_leaves_the_pages_own_alone(name, settings):
    page = getattr(iv.views, name)(family="tree", size=8, seed=7, **settings)
    model = page.model
    control(page, "method").value = "max-likelihood"
    assert page.error is None
    assert page.model == model
    assert page.state.values()["seed"] == control(page, "seed").value == 7


def test_without_repeats_the_tally_is_of_the_present_settings_alone():
    page = iv.views.Precision(size=9, repeats=10, beta=0.2)
    assert "of 20 draws" in words_in(page.tally.card)
    page.set(repeats=0, beta=0.3)
    assert "draws" not in words_in(page.tally.card)
    page.tally.draw(1)
    assert "of 1 draws" in words_in(page.tally.card)
    assert page.tally.trial.beta == 0.3


def test_the_tally_shows_its_progress(monkeypatch):
    page = iv.views.Precision(size=9, repeats=0)
    bar = page.tally.card[2].object
    is_shown = threading.Event()
    bar.on_change("text", lambda _name, _old, new: "progressbar" in new and is_shown.set())

    def run_once_shown(trial):
        assert is_shown.wait(60)
        return run_trial(trial)

    monkeypatch.setattr(tally, "run_trial", run_once_shown)
    page.tally.draw(100)
    assert "of 100 draws" in words_in(page.tally.card)
    assert bar.text == ""


@pytest.mark.parametrize("family", ["tree", "triples"])
@pytest.mark.parametrize("beta", [0.5, 2])
def test_on_a_junction_tree_only_terms_of_one_clique_answer(family, beta):
    result = iv.views.Locality(family=family, beta=beta).response
    terms = list(map(set, result.model.terms))
    together = np.array([[any(a | b <= term for term in terms) for a in terms] for b in terms])
    assert np.array_equal(result.inverse != 0, together)
    assert np.count_nonzero(result.fisher) > 0.9 * result.fisher.size


@pytest.mark.parametrize(
    "settings",
    [
        {"beta": 0},
        {"beta": 100},
        {"n_samples": 2},
        {"size": 4},
        {"threshold": 50},
        {"method": "rple", "penalty": 99},
    ],
)
def test_extreme_settings_still_draw(settings):
    page = iv.explore(**settings)
    assert page.error is None
    assert page.samples.n_spins == page.fit.model.n_spins


def test_methods_race_and_mean_field_levels_off():
    table = iv.views.Methods(n_samples=2000, beta=1.25).table
    assert set(table.dropna().query("beta == 1.25 and n_samples == 2000").method) == set(iv.METHODS)
    errors = table.query("n_samples == 10**6").set_index("method").error
    assert errors["auto"] < errors["rise"] < 0.02
    assert errors["mean-field"] > 10 * errors["rise"]


def test_hidden_spins_must_exist():
    assert "numbered from 0 to 15" in iv.views.Methods(hide=True, hidden="3, 16").error
    assert "whole numbers" in iv.views.Methods(hide=True, hidden="x").error


def test_each_stage_reruns_only_for_its_own_inputs():
    page = iv.explore(method="rise")
    model = page.model
    samples = page.samples
    nodewise = page.fit.nodewise
    page.set(threshold=0.5)
    assert page.fit.nodewise is nodewise
    assert len(page.fit.edges) < 49
    page.set(penalty=1)
    assert page.samples is samples
    assert page.fit.nodewise is not nodewise
    page.set(n_samples=100)
    assert page.model is model
    assert page.samples.n_samples == 100


def test_the_query_restores_the_whole_state():
    page = iv.explore(family="torus", glass=True, method="logrise", penalty=0.3, n_samples=777)
    other = iv.explore()
    assert other.state.load(page.state.query()) == []
    assert other.state.values() == page.state.values()


def test_a_page_goes_back_to_a_query_that_it_wrote():
    page = iv.explore(size=6, method="rise")
    values = page.state.values()
    query = page.state.query(theme="dark")
    page.set(size=7, method="logrise", penalty=0.3)
    assert page.state.restore(query) == []
    assert page.state.values() == values


def test_every_step_of_a_slider_is_a_value_that_its_option_takes():
    page = iv.views.Annealer(size=2, reads=500, rounds=1)
    (reads,) = [each for each in page.controls if "option-reads" in each.css_classes]
    reads.value = max(reads.options.values())
    assert page.calibration.n_reads == reads.value


@pytest.mark.parametrize(("sent", "kept"), [(0.29999999999999966, "0.3"), (0.123456, "0.123456")])
def test_a_link_has_no_rounding_noise_but_every_typed_digit(sent, kept):
    page = iv.views.Locality()
    control(page, "beta").value = sent
    assert f"beta={kept}&" in page.state.query()


def test_a_wrong_name_among_the_controls_is_explained():
    assert iv.explore(size=4, controls="method, penalty, buttons").error is None
    with pytest.raises(iv.InputError, match="There is no control 'betta'"):
        iv.explore(size=4, controls="betta,seed")


def test_reconstruct_takes_the_settings_of_every_trial_of_a_study():
    state = iv.explore(size=4).state
    for experiment in iv.studies.EXPERIMENTS.values():
        for case in experiment.cases:
            link = sample_size._link(case, seed=1, n_samples=100, draw=1)
            assert state.load(link.partition("?")[2]) == []


def test_bad_settings_are_explained():
    with pytest.raises(iv.InputError, match="size must be a whole number from 4 to 512"):
        iv.explore(size=10**9)


def test_recovery_sorts_pairs_and_finds_the_gap():
    truth = iv.Model({(0, 1): 0.5, (1, 2): -0.5}).network()
    estimates = iv.Model({(0, 1): 0.5, (1, 2): -0.2, (0, 2): 0.1}).network()
    strict = recovery(estimates, truth, 0.3)
    lax = recovery(estimates, truth, 0.05)
    assert strict.network.members[strict.missed].tolist() == [[1, 2]]
    assert not strict.false.any()
    assert lax.network.members[lax.false].tolist() == [[0, 2]]
    assert lax.found.sum() == 2
    assert strict.gap == (0.1, 0.2)


def test_correlations_are_pearsons():
    samples = iv.sample(iv.models.tree(40, fields=0.3, seed=1), 3000, seed=1)
    with_diagonal = correlations(samples.merged()) + np.eye(40)
    assert np.allclose(with_diagonal, np.corrcoef(samples.spins.T), atol=1e-6)
