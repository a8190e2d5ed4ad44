"""Sites that differ in their means: what is advised, and that the advice cures the edges."""

import numpy as np
import pandas as pd
import pytest

import isingviz as iv
from isingviz.core.levels import FEWEST_ROWS_PER_LEVEL, MOST_LEVELS
from isingviz.studies import analyse
from isingviz.validation.verdict import verdict_on


def sites(n_sites=30, n_rows_each=60, spread=0.6, coupling=0.0):
    """Five variables with a prevalence for each site. Only a and b can be coupled within one."""
    rng = np.random.default_rng(0)
    site = np.repeat(np.arange(n_sites), n_rows_each)
    field = rng.normal(0, spread, n_sites)[site]

    def drawn(field):
        return np.where(rng.random(len(site)) < (1 + np.tanh(field)) / 2, 1, -1)

    a = drawn(field + np.arctanh(np.tanh(coupling) * np.tanh(field)))
    columns = {"a": a, "b": drawn(field + coupling * a)} | {name: drawn(field) for name in "cde"}
    return pd.DataFrame(columns), pd.Series([f"site {k}" for k in site], name="site")


def test_the_advised_option_removes_the_edges_between_sites():
    table, site = sites()
    pooled = iv.learn(table.assign(site=site))
    assert len(pooled.edges) > 5
    assert verdict_on(pooled).advice[0] == "Name site as the `group`."
    assert iv.learn(iv.Samples(table, group=site)).edges == []
    assert iv.learn(iv.Samples(table, covariates=site.to_frame())).edges == []


def test_clusters_that_differ_are_said_to_be_in_the_edges(tmp_path):
    table, site = sites()
    samples = iv.Samples(table, cluster=site)
    analysis = analyse(iv.learn(samples), samples, repeats=0)
    assert "the edges include those differences" in analysis.fit.caveats[0]
    assert analysis.verdict.answer.startswith("Partly")
    assert "relied on" not in analysis.verdict.answer
    assert "name site as the `group`" in analysis.verdict.advice[0]
    iv.io.save_fit(analysis.fit, tmp_path / "fit.json")
    assert verdict_on(iv.io.load_fit(tmp_path / "fit.json")) == verdict_on(analysis.fit)


def test_clusters_that_are_alike_get_no_caveat():
    table, site = sites(spread=0, coupling=0.5)
    fit = iv.learn(iv.Samples(table, cluster=site))
    assert fit.edges == [(0, 1)]
    assert fit.caveats == []


def test_clusters_too_small_for_fields_are_not_sent_to_the_group():
    table, site = sites(n_sites=400, n_rows_each=3)
    (caveat,) = iv.learn(iv.Samples(table, cluster=site)).caveats[-1:]
    assert "the edges include those differences" in caveat
    assert "`group`" not in caveat


def test_sites_may_be_both_groups_and_clusters():
    table, site = sites(coupling=0.5)
    samples = iv.Samples(table, group=site, cluster=site)
    analysis = analyse(iv.learn(samples), samples, repeats=0)
    assert analysis.fit.edges == [(0, 1)]
    assert not analysis.check.predicts_badly
    assert not any("clusters differ" in caveat for caveat in analysis.fit.caveats)


@pytest.mark.parametrize(("n_rows_each", "is_warned"), [(10, True), (60, False)])
def test_the_bias_from_small_groups_is_told(n_rows_each, is_warned):
    table, site = sites(n_rows_each=n_rows_each, coupling=0.5)
    fit = iv.learn(iv.Samples(table, group=site))
    assert any("too large" in caveat for caveat in fit.caveats) == is_warned


@pytest.mark.parametrize(
    ("n_sites", "n_rows_each"), [(30, FEWEST_ROWS_PER_LEVEL - 1), (MOST_LEVELS + 1, 20)]
)
def test_too_many_levels_are_refused(n_sites, n_rows_each):
    table, site = sites(n_sites, n_rows_each)
    for role in ({"group": site}, {"covariates": site.to_frame()}):
        with pytest.raises(iv.InputError, match=f"site has {n_sites} values.*`cluster`"):
            iv.Samples(table, **role)


def test_the_model_of_each_group_has_its_means(tmp_path):
    table, site = sites(n_sites=3, n_rows_each=1000, spread=2, coupling=0.4)
    iv.io.save_fit(iv.learn(iv.Samples(table, group=site)), tmp_path / "fit.json")
    fit = iv.io.load_fit(tmp_path / "fit.json")
    assert any("average row" in note and "model_for({'site'" in note for note in fit.notes)
    for label, rows in table.groupby(site):
        simulated = iv.sample(fit.model_for({"site": label}), 20_000, seed=1)
        np.testing.assert_allclose(simulated.spins.mean(axis=0), rows.mean(), atol=0.04)
    with pytest.raises(iv.InputError, match="no site of 'moon', only site 0, site 1 and site 2"):
        fit.model_for({"site": "moon"})
    with pytest.raises(iv.InputError, match="no effect of age"):
        fit.model_for({"age": 3})
    with pytest.raises(iv.InputError, match="one model for all rows"):
        iv.learn(table).model_for({"site": "site 0"})
