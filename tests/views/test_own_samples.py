"""The pages that take a user's samples, on every kind of samples."""

import numpy as np
import pandas as pd
import pytest
from paging import all_words, words

import isingviz as iv

PAGES = {
    "explore": iv.explore,
    "your data": lambda samples, **settings: iv.views.YourData(samples, resamples=4, **settings),
}


def spins():
    return iv.sample(iv.models.tree(6, seed=1), 1500, seed=1).spins


def frame_with_gaps():
    frame = pd.DataFrame(spins(), columns=list("abcdef"), dtype=float)
    return frame.mask(np.random.default_rng(1).random(frame.shape) < 0.1)


def samples_of_kind(kind, folder):
    if kind == "plain":
        return iv.Samples(spins())
    if kind == "gaps":
        return iv.Samples(frame_with_gaps())
    if kind == "counts":
        distinct, counts = np.unique(spins(), axis=0, return_counts=True)
        return iv.Samples(distinct, counts)
    frame = frame_with_gaps().assign(site=np.resize(["north", "south"], 1500))
    frame.to_csv(folder / "sites.csv", index=False)
    return iv.read_samples(folder / "sites.csv", group="site")


@pytest.mark.parametrize("name", PAGES)
@pytest.mark.parametrize("kind", ["plain", "gaps", "counts", "groups"])
def test_a_page_fits_the_very_samples_that_it_is_given(name, kind, tmp_path):
    samples = samples_of_kind(kind, tmp_path)
    page = PAGES[name](samples)
    assert page.error is None
    assert page.samples is samples
    assert page.copy().samples is samples
    assert page.fit.model == iv.learn(samples).model
    assert page.fit.edges == iv.models.tree(6, seed=1).edges
    assert "1,500 samples" in words(page.score.text)


def test_given_samples_have_no_true_model():
    assert iv.explore(spins()).model is None


def test_the_code_of_a_page_fits_the_given_samples_again():
    page = iv.explore(spins(), method="rise")
    names = {"samples": page.samples}
    exec(page.python(), names)
    assert names["page"].samples is page.samples
    assert names["page"].fit.model == page.fit.model


def test_given_groups_are_compared(tmp_path):
    page = PAGES["your data"](samples_of_kind("groups", tmp_path))
    assert page.analysis.comparison is not None
    assert "in north" in all_words(page)


@pytest.mark.parametrize("name", PAGES)
def test_a_frame_with_gaps_keeps_them(name):
    frame = frame_with_gaps()
    assert PAGES[name](frame).samples.n_missing == frame.isna().sum().sum()


@pytest.mark.parametrize("name", PAGES)
def test_a_fit_of_one_three_body_term_reads_as_one(name):
    model = iv.Model({(0, 1, 2): 0.8}, names=["mood", "sleep", "diet", "work"])
    page = PAGES[name](iv.sample(model, 3000, seed=1), order=3)
    assert page.error is None
    assert page.fit.network.strongest().terms == [(0, 1, 2)]
    assert "0 edges 1 term of three or more variables" in words(page.score.text)
    assert "No edge was found" not in all_words(page)


def test_your_data_resamples_a_three_body_term_and_lists_it():
    model = iv.Model({(0, 1, 2): 0.8}, names=["mood", "sleep", "diet", "work"])
    page = PAGES["your data"](iv.sample(model, 3000, seed=1), order=3)
    assert list(page.analysis.edges.stability) == [1.0]
    assert "mood sleep diet" in all_words(page)


def test_a_simulation_counts_its_larger_terms_apart():
    page = iv.explore(family="triples", size=8, n_samples=50_000, order=3)
    n_larger = sum(len(term) > 2 for term in page.model.terms)
    assert f"{n_larger} of {n_larger} larger terms found, 0 false" in words(page.score.text)
    page.set(order=2)
    assert f"0 of {n_larger} larger terms found, 0 false" in words(page.score.text)


def test_your_data_lists_effects_only_where_there_are_some(tmp_path):
    for kind in ("groups", "plain"):
        page = PAGES["your data"](samples_of_kind(kind, tmp_path))
        assert page.cards["Effects of groups and covariates"].visible == (kind == "groups")
        assert ("covariate level effect" in all_words(page)) == (kind == "groups")
