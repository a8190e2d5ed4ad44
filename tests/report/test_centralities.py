"""The centralities and the compared groups, in figures, tables and the report."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from browsing import wait_for_plots

import isingviz as iv
from isingviz.plots.centrality import centrality_figure, difference_figure, stability_figure
from isingviz.plots.comparison import comparison_figure
from isingviz.report import methods_paragraph, report_html, tables

LONG = "How often did you worry about <b>money</b>?"
NAMES = [LONG, "$$x^$$", "<i>pain", "work"]
CHAIN = iv.Model({(0, 1): 0.7, (1, 2): -0.5, (2, 3): 0.3}, names=NAMES)
LABELS = {LONG: "worry"}


@pytest.fixture(scope="module")
def analysis():
    other = iv.Model({**CHAIN.terms, (2, 3): 0.8}, names=NAMES)
    spins = np.vstack([iv.sample(model, 800, seed=1).spins for model in (CHAIN, other)])
    group = np.repeat(["<u>north", "$south$"], 800)
    samples = iv.Samples(pd.DataFrame(spins, columns=NAMES), group=group, independent=True)
    fit = iv.learn(samples, "mean-field", threshold=0.15)
    pooled = iv.studies.analyse(fit, samples.pooled(), repeats=50, check=False)
    comparison = iv.studies.compare_groups(samples, permutations=39)
    return replace(pooled, samples=samples, comparison=comparison)


def test_the_report_has_them_all_with_short_names_and_a_key(analysis):
    text = (
        report_html(analysis, labels=LABELS).rpartition("</head><body>")[2].partition("<script")[0]
    )
    assert len(re.findall("<figure>", text)) == 7
    assert not re.search("<[iu]>|<b>money", text)
    worry = analysis.centrality.loc[LONG]
    interval = f"{worry.strength:.2f} ({worry.strength_low:.2f} to {worry.strength_high:.2f})"
    assert re.search(rf"<td>worry</td>\s*<td>{re.escape(interval)}</td>", text)
    assert re.search(r"<td>worry</td>\s*<td>How often did you worry about &lt;b&gt;money", text)
    assert "How often" not in tables.edges(analysis) + tables.comparison(analysis)
    assert "<td>global strength</td>" in text
    paragraph = methods_paragraph(analysis)
    for words in ("Epskamp", "Holm", "Louvain", "van Borkulo", str(analysis.case_dropping)):
        assert words in paragraph


def test_each_mark_stands_at_its_value_in_the_row_of_its_name(analysis):
    def names_of_rows(figure):
        import holoviews as hv

        axis = hv.render(figure, backend="bokeh").yaxis[0]
        return [label.text for label in axis.major_label_overrides.values()]

    figure = comparison_figure(analysis, labels=LABELS)
    assert names_of_rows(figure)[0] == "* <i>pain \N{EN DASH} work"
    first_row = {dots.label: dots.data.coupling[0] for dots in figure if dots.label}
    assert first_row == pytest.approx({"in <u>north": 0.3, "in $south$": 0.8}, abs=0.1)

    figure = centrality_figure(iv.centrality(CHAIN), labels=LABELS)
    assert names_of_rows(figure) == ["$$x^$$", "<i>pain", "worry", "work"]
    strengths = figure.Scatter.I.data[:4]
    assert list(strengths.row) == [0, -1, -2, -3]
    assert list(strengths.place / strengths.place[0]) == pytest.approx([1, 8 / 12, 7 / 12, 3 / 12])


def test_the_figures_are_saved_with_the_users_text(analysis, tmp_path):
    figures = centrality_figure(analysis) + stability_figure(analysis)
    figures += difference_figure(analysis, "edges") + comparison_figure(analysis)
    iv.plots.save(figures, tmp_path / "figures.svg")
    drawing = (tmp_path / "figures.svg").read_text()
    for text in (">$$x^$$<", ">&lt;i&gt;pain<", ">in $south$<", ">rows dropped<", ">strength<"):
        assert text in drawing


def test_a_figure_without_differences_says_so(analysis, tmp_path):
    noisy = {name: 100 * table for name, table in analysis.resamples.values.items()}
    unsure = replace(analysis, resamples=replace(analysis.resamples, values=noisy))
    assert not difference_figure(analysis).Scatter.Larger.data.empty
    iv.plots.save(difference_figure(unsure), tmp_path / "none.svg")
    assert "No two differ" in (tmp_path / "none.svg").read_text()


def test_a_figure_says_what_it_lacks(analysis):
    bare = replace(analysis, resamples=None, case_dropping=None, comparison=None)
    for figure in (stability_figure, difference_figure, comparison_figure):
        with pytest.raises(iv.InputError, match="This figure takes"):
            figure(bare)


def test_a_browser_draws_them_all(analysis, tab, tmp_path):
    iv.report.write_report(analysis, tmp_path / "report.html")
    tab.goto((tmp_path / "report.html").as_uri())
    wait_for_plots(tab, 7)
