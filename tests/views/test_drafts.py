"""Pages draw a quick fit first, and show the weak couplings of a dense one only on request."""

import asyncio
from itertools import combinations

import numpy as np
import pandas as pd
import panel as pn
import panel_material_ui as pmui
import pytest
from bokeh.models import Div, Plot
from editing import saved

import isingviz as iv
from isingviz.base.job import Job
from isingviz.inference.learning import learn_in_stages
from isingviz.inference.methods import auto
from isingviz.views.pages.computing import reconstruct

PAIRS = list(combinations(range(16), 2))
DENSE = iv.Model(dict(zip(PAIRS, np.random.default_rng(1).normal(0, 0.15, 120), strict=True)))
PAGES = {
    "explore": iv.explore,
    "your data": lambda samples, **more: iv.views.YourData(samples, resamples=4, **more),
}


@pytest.fixture(scope="module")
def samples():
    return iv.sample(DENSE, 600, seed=1)


@pytest.fixture
def searches(monkeypatch):
    """The samples of each search for a sparse graph."""
    searched = []
    search = auto.search_terms

    def recorded(samples, *arguments, **options):
        searched.append(samples)
        return search(samples, *arguments, **options)

    monkeypatch.setattr(auto, "search_terms", recorded)
    return searched


def bokeh_models(page, kind):
    shown = [pane.object for pane in page.main.select(pn.pane.Bokeh)]
    return [model for root in shown for model in root.select({"type": kind})]


def all_text(page):
    return " ".join(div.text for div in bokeh_models(page, Div))


def move(make_page, on_draw, **settings):
    """As a visitor would, until the page has a fit that is not provisional."""

    async def drive():
        live = make_page()
        finished = asyncio.Event()

        def watch():
            on_draw(live)
            if "Provisional" not in live.score.text:
                finished.set()

        live.on_draw.append(watch)
        assert not live.state.load(settings)
        live.recompute()
        await asyncio.wait_for(finished.wait(), 120)
        live.stop()
        return live

    return asyncio.run(drive())


@pytest.mark.parametrize("name", PAGES)
def test_a_draft_is_marked_cannot_be_saved_and_gives_way(name, samples):
    seen = []

    def record(page):
        results = page.main.select(lambda each: "results" in each.css_classes)[0]
        can_save = results.styles["--saving-visibility"] != "hidden" or any(
            not button.disabled for button in page.main.select(pmui.FileDownload)
        )
        seen.append(("Provisional" in page.score.text, page.fit.established is None, can_save))

    page = move(lambda: PAGES[name](samples, method="tap"), record, method="auto")
    assert seen[:2] == [(True, True, False), (False, False, True)]
    assert page.fit.model == iv.learn(samples).model
    assert "every pair was fitted" in all_text(page)


def test_a_sparse_answer_has_no_draft(searches):
    seen = []
    page = move(lambda: iv.explore(size=12), lambda page: seen.append(page.score.text), draw=1)
    assert len(searches) == 2  # the script's first fit, and then the visitor's
    assert "Provisional" not in "".join(seen)
    expected = iv.learn(page.samples)
    assert page.fit.model == expected.model
    assert page.fit.options == expected.options
    assert page.fit.notes == expected.notes


def test_a_draft_is_not_searched_for_twice(samples, searches):
    move(lambda: iv.explore(samples, method="tap"), lambda _: None, method="auto")
    assert len(searches) == 1


def test_a_moving_threshold_brings_no_draft_back(samples, searches):
    seen = []
    move(lambda: iv.explore(samples), lambda page: seen.append(page.score.text), threshold=0.2)
    assert len(searches) == 1
    assert "Provisional" not in "".join(seen)


def figure_in(layout):
    """A layout's own figure, if it has one."""
    if isinstance(layout, Plot):
        return layout
    return next(filter(None, map(figure_in, getattr(layout, "children", []))), None)


def lines_of(card):
    layout = card.select(pn.pane.Bokeh)[0]  # any other holds the buttons that save it
    # Not by `select`, which follows the hover links into the other plots.
    sources = {renderer.data_source for renderer in figure_in(layout.object).renderers}
    (lines,) = (source.data for source in sources if "dashed" in source.data)
    return lines


def test_weak_couplings_are_drawn_on_request(samples):
    page = iv.explore(samples)
    card = "Inferred couplings"
    lines = lines_of(page.cards[card])
    assert sorted(zip(lines["i"], lines["j"], strict=True)) == page.fit.edges
    assert lines["dashed"].sum() == len(page.fit.unreliable)
    page.set(all_couplings=True)
    lines = lines_of(page.cards[card])
    assert len(lines["i"]) == len(PAIRS)
    assert (lines["opacity"] == 1).sum() == len(page.fit.edges)


def test_the_matrix_follows_the_switch(samples):
    def n_pairs(page):
        (image,) = page.cards["Coupling matrix"].figure.renderers[0].data_source.data["image"]
        return np.count_nonzero(np.triu(image))

    page = iv.explore(samples)
    assert n_pairs(page) == len(page.fit.edges)
    assert n_pairs(iv.explore(samples, all_couplings=True)) == len(PAIRS)


def n_drawn_couplings(page):
    """The lines of the legend have no tooltip."""
    renderers = figure_in(page.cards["The network"].figure).renderers
    sources = [
        each.data_source for each in renderers if each.data_source.name in ("solid", "dashed")
    ]
    return len({tip for source in sources for tip in source.data["tip"] if tip})


def test_the_network_the_tables_and_the_code_follow_the_switch(samples):
    page = PAGES["your data"](samples)
    assert n_drawn_couplings(page) == len(page.fit.edges)
    assert "rows in rarest combination" in all_text(page)
    assert "<td>not established</td>" not in all_text(page)
    page.set(all_couplings=True)
    assert n_drawn_couplings(page) == len(PAIRS)
    assert all_text(page).count("<td>not established</td>") == len(PAIRS) - len(page.fit.edges)
    assert len(pd.read_csv(saved(page, "Edge table"))) == len(PAIRS)
    assert "all_couplings=True" in page.python()


def test_no_threshold_is_offered_for_a_pair_that_is_not_established():
    truth = iv.Model({(0, 1): 0.5, (1, 2): 0.2}).network()
    model = iv.Model({(0, 1): 0.5, (1, 2): 0.2, (0, 2): 0.01})
    fit = iv.Fit(model, "auto", 100, established=np.array([True, False, False]))
    inferred = iv.studies.recovery(fit.network, truth)
    assert inferred.gap is not None
    assert reconstruct._candidates(fit, truth, inferred).gap is None


def test_the_draft_of_a_crowded_graph_has_the_edges_of_the_answer():
    signs = np.random.default_rng(1).choice([-0.15, 0.15], len(PAIRS))
    crowded = iv.sample(iv.Model(dict(zip(PAIRS, signs, strict=True))), 20_000, seed=1)
    progress = []
    job = Job(progress=progress.append)
    draft, answer = learn_in_stages(crowded, auto.Auto(), structure=None, job=job)
    assert (draft.is_draft, answer.is_draft) == (True, False)
    assert draft.fit.edges == answer.fit.edges == PAIRS
    assert answer.fit.model == iv.learn(crowded).model
    assert "not matched" in draft.fit.caveats[0]
    assert not answer.fit.caveats
    assert progress == sorted(progress)
    assert np.diff([0, *progress]).max() < 0.2
