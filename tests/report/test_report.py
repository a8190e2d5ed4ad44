"""The report says what was found and done, and works as a file."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from browsing import downloaded, wait_for_plots
from playwright.sync_api import expect

import isingviz as iv
from isingviz.inference.engines.dense import all_pairs
from isingviz.report import methods_paragraph, report_html

NAMES = ["mood", "sleep", "<b>pain", "work"]
CHAIN = iv.Model({(0, 1): 0.6, (1, 2): -0.5, (2, 3): 0.4}, names=NAMES)
TRIPLE = iv.Model({(0, 1, 2): 0.5}, names=NAMES)


def analysed(samples, method="auto", repeats=0, check=False, **options):
    fit = iv.learn(samples, method, **options)
    return iv.studies.analyse(fit, samples, repeats=repeats, check=check)


def text_of(analysis):
    """The report's body, up to the script that draws the figures."""
    body = report_html(analysis).rpartition("</head><body>")[2]
    return body.partition("<script")[0]


def test_a_lone_three_body_term_is_reported():
    text = text_of(analysed(iv.sample(TRIPLE, 2000, seed=1), order=3, repeats=5))
    assert "No edge was found" not in text
    assert "0 edges and 1 larger term" in text
    assert "<h2>Couplings</h2>" in text
    assert "<td>&lt;b&gt;pain</td>" in text
    assert "A square joins" in text
    assert "A coupling&#x27;s stability" in text


def test_a_fit_of_pairs_speaks_of_edges():
    text = text_of(analysed(iv.sample(CHAIN, 2000, seed=1), repeats=5))
    assert "2,000 samples of 4 variables; 3 edges<" in text
    assert "<h2>Edges</h2>" in text
    assert "Each of the 3 edges came back" in text
    assert "square" not in text


def test_an_empty_fit_says_so():
    assert "No edge was found" in text_of(analysed(iv.sample(TRIPLE, 2000, seed=1), repeats=5))


GIVEN = "given in advance, and not selected"
CANDIDATES = "selected from among candidates"


@pytest.mark.parametrize(
    ("method", "options", "expected"),
    [
        ("auto", {}, GIVEN),
        ("mean-field", {}, GIVEN),
        ("auto", {"threshold": 0.2}, CANDIDATES),
        ("chow-liu", {}, CANDIDATES),
        ("rple", {"penalty": 5}, CANDIDATES),
    ],
)
def test_the_methods_say_whether_the_data_chose_the_terms(method, options, expected):
    samples = iv.sample(CHAIN, 2000, seed=1)
    structure = [*CHAIN.edges, (0, 3)]
    paragraph = methods_paragraph(analysed(samples, method, structure=structure, **options))
    assert expected in paragraph
    if expected == GIVEN:
        assert "selected graph" not in paragraph
    assert "in advance" not in methods_paragraph(analysed(samples, method, **options))


def test_the_methods_know_a_structure_that_only_the_analysis_was_told():
    samples = iv.sample(CHAIN, 500, seed=1)
    fit = replace(iv.learn(samples, structure=CHAIN), structure=None)
    analysis = iv.studies.analyse(fit, samples, repeats=0, check=False, structure=CHAIN)
    assert GIVEN in methods_paragraph(analysis)


def test_the_methods_describe_the_rows_that_were_fitted():
    rng = np.random.default_rng(1)
    series = np.repeat(iv.sample(CHAIN, 500, seed=1).spins, rng.geometric(0.1, 500), axis=0)
    gappy = np.where(rng.random(series.shape) < 0.15, np.nan, series)
    complete = iv.Samples(gappy[~np.isnan(gappy).any(axis=1)])
    paragraph = methods_paragraph(analysed(gappy, "rple"))
    assert f"The {len(gappy) - complete.n_samples:,} samples with a missing cell" in paragraph
    assert f"worth {complete.n_effective:,.0f} independent samples" in paragraph
    assert f"blocks of {complete.dependence.block} " in paragraph


def test_a_fit_is_no_analysis_and_leaves_no_file(tmp_path):
    fit = iv.learn(iv.sample(CHAIN, 200, seed=1))
    with pytest.raises(iv.InputError, match="analyse"):
        iv.report.write_report(fit, tmp_path / "report.html")
    assert not list(tmp_path.iterdir())


def test_a_saved_report_draws_and_saves_its_figures(tab, tmp_path):
    analysis = analysed(iv.sample(TRIPLE, 2000, seed=1), order=3, repeats=5, check=True)
    path = tmp_path / "report.html"
    iv.report.write_report(analysis, path, title="<i>Pain", code="x = 1 < 2")
    tab.goto(path.as_uri())
    wait_for_plots(tab, 7)
    expect(tab.get_by_role("heading", name="<i>Pain")).to_be_visible()
    expect(tab.locator("pre")).to_have_text("x = 1 < 2")
    drawing = downloaded(tab, "Save SVG").read_text()
    assert all(f">{name}<" in drawing for name in ("mood", "sleep", "&lt;b&gt;pain", "work"))
    assert downloaded(tab, "Save PNG").read_bytes().startswith(b"\x89PNG")


def test_the_report_opens_with_the_verdict():
    text = text_of(analysed(iv.sample(CHAIN, 2000, seed=1), repeats=5, check=True))
    assert text.partition("<h2>")[2].startswith("Can I trust it?</h2><p><b>Yes: ")
    assert "A sparse graph suffices" in text
    assert "rows in rarest combination" in text


def test_the_methods_keep_a_setting_of_zero():
    assert "penalty = 0" in methods_paragraph(
        analysed(iv.sample(CHAIN, 500, seed=1), "rple", penalty=0)
    )


def test_the_methods_name_the_sparse_search_and_each_outcome():
    paragraph = methods_paragraph(analysed(iv.sample(CHAIN, 2000, seed=1), repeats=5, check=True))
    assert f"χ² of {np.log(2 * 6 * 2000):.1f}" in paragraph
    assert "expectation propagation" not in paragraph
    assert "Each of the 3 edges came back in at least 80%" in paragraph
    assert "within sampling error" in paragraph


def test_the_methods_name_the_fit_of_every_pair_by_the_engines_own_numbers():
    paragraph = methods_paragraph(analysed(iv.sample(CHAIN, 500, seed=1), background="always"))
    assert "expectation propagation" in paragraph
    assert "stepwise" not in paragraph
    assert f"exceeded {all_pairs.ESTABLISHED_CHANCE:.0%}" in paragraph
    assert "variance was doubled" in paragraph
    assert all_pairs._SELECTION_WIDENING == 2


def test_weak_couplings_are_reported_and_drawn_on_request():
    analysis = analysed(iv.sample(CHAIN, 2000, seed=1), background="always", repeats=5)
    assert "<td>not established</td>" not in report_html(analysis)
    assert report_html(analysis, all_couplings=True).count("<td>not established</td>") == 3
    for all_couplings, n_lines in ((False, 3), (True, 6)):
        figure = iv.plots.network(analysis.fit, all_couplings=all_couplings)
        sources = [renderer.data_source.data for renderer in figure.renderers]
        assert [len(data["i"]) for data in sources if "dashed" in data] == [n_lines]


def test_the_report_tells_each_way_in_which_rows_are_not_alike():
    rng = np.random.default_rng(1)
    age = rng.uniform(20, 80, 1200)
    spins = np.where(rng.random((1200, 3)) < 0.5, 1, -1)
    spins[:, 2] = np.where(rng.random(1200) < (1 + np.tanh(0.03 * (age - 50))) / 2, 1, -1)
    weights = rng.uniform(1, 3, 1200)
    samples = iv.Samples(
        spins,
        covariates={"<i>age": age},
        group=np.resize(["north", "south"], 1200),
        weights=weights,
        cluster=np.arange(1200) // 4,
    )
    analysis = analysed(samples)
    paragraph = methods_paragraph(analysis)
    assert "had its own fields" in paragraph
    assert "adjusted for <i>age (linearly)" in paragraph
    assert f"worth {weights.sum() ** 2 / (weights**2).sum():,.0f} of equal weight" in paragraph
    assert "the 300 clusters" in paragraph
    effects = text_of(analysis).partition("<h2>Effects of groups and covariates</h2>")[2]
    variable, covariate, _, effect, *_ = re.findall("<td>(.*?)</td>", effects)
    assert (variable, covariate) == ("2", "&lt;i&gt;age")
    assert float(effect) == pytest.approx(0.03, abs=0.006)


def test_the_methods_say_that_groups_were_pooled():
    spins = iv.sample(CHAIN, 400, seed=1).spins
    analysis = analysed(iv.Samples(spins, group=np.resize(list("abc"), 400)), "rple")
    assert "were pooled" in methods_paragraph(analysis)
    assert "Effects of" not in text_of(analysis)


def test_options_show_without_backquotes_and_lost_effects_are_marked():
    rng = np.random.default_rng(1)
    age = rng.uniform(20, 80, 400)
    samples = iv.Samples(
        iv.sample(CHAIN, 400, seed=1).spins,
        group=np.resize(["north", "south"], 400),
        covariates={"age": age, "months": 12 * age},
    )
    analysis = analysed(samples)
    paragraph = methods_paragraph(analysis)
    assert "compared by a sign flip test" in paragraph
    assert "The column group split the rows into 2 groups" in paragraph
    assert "age and months cannot be told apart" in paragraph
    text = text_of(analysis)
    assert "`" not in paragraph + text
    assert "<code>threshold</code>" in text_of(analysed(samples, threshold=0.45))
    assert text.count("<td>cannot be measured</td>") == 2 * samples.n_spins


def test_the_methods_stand_alone_and_give_the_user_no_advice():
    rng = np.random.default_rng(1)
    table = pd.DataFrame(iv.sample(CHAIN, 900, seed=1).spins).replace({1: "ill", -1: "well"})
    table["score"] = (table[0] == "ill") + rng.normal(size=900)
    table["rare"] = np.where((table[1] == "ill") & (rng.random(900) < 0.5), "ill", "well")
    table.loc[0, 2] = None
    analysis = analysed(iv.Samples(table), check=True)
    paragraph = methods_paragraph(analysis)
    for words in ("P(s) ∝", "well", "favours it", "score, which was left out", "(1, rare)."):
        assert words in paragraph
    for words in ("caveats", "Name score as", "leave out", " is +1 and ", "flag", "to be trusted"):
        assert words not in paragraph
    assert "as doubtful. The variables excluded each other" in paragraph


def test_the_methods_tell_of_rows_without_weight_and_of_groups_not_compared():
    samples = iv.Samples(
        iv.sample(CHAIN, 400, seed=1).spins,
        group=np.resize(list("abcdefghijk"), 400),
        weights=np.where(np.arange(400) < 30, 0, 2.0),
    )
    analysis = analysed(samples)
    paragraph = methods_paragraph(analysis)
    assert "left out 30 rows of zero weight" in paragraph
    assert paragraph.endswith("That the groups share their couplings was assumed, and not tested.")
    assert "30 rows of zero weight" in text_of(analysis).partition("The data, as understood")[2]


def test_the_methods_state_a_misfit_once():
    samples = iv.sample(CHAIN, 2000, seed=1)
    paragraph = methods_paragraph(analysed(samples, threshold=0.45, check=True))
    assert paragraph.count("misses") == 1
