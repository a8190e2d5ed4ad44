"""Effects and couplings that no number of such rows could measure are named, and never trusted."""

import numpy as np
import pandas as pd
import pytest

import isingviz as iv
from isingviz.base.wording import UnmeasuredCaveat
from isingviz.validation.verdict import verdict_on

N_ROWS = 600
PAIR = iv.Model({(0, 1): 0.6}, names="abc")


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    spins = iv.sample(PAIR, N_ROWS, seed=1).spins.astype(float)
    return pd.DataFrame(spins, columns=list("abc")).assign(
        site=rng.choice(["east", "north", "south"], N_ROWS),
        age=rng.uniform(20, 80, N_ROWS),
        noise=rng.normal(size=N_ROWS),
    )


def samples_of(table, **covariates):
    covariates = {"age": table.age, **covariates}
    return iv.Samples(table[list("abc")], group=table.site, covariates=covariates)


def answer(fit, samples):
    return verdict_on(fit, iv.studies.check_model(fit, samples)).answer


def unmeasured(fit):
    return " ".join(caveat for caveat in fit.caveats if isinstance(caveat, UnmeasuredCaveat))


def flagged_effects(fit):
    lost = fit.effects[~fit.effects.reliable]
    return set(zip(lost.variable, lost.covariate, lost.level, strict=True))


def test_covariates_that_are_merely_correlated_get_no_caveat(table):
    samples = samples_of(table, height=table.age + 5 * table.noise)
    fit = iv.learn(samples)
    assert fit.effects.reliable.all()
    assert answer(fit, samples).startswith("Yes: ")


def test_collinear_covariates_are_named_and_change_no_edge(table):
    samples = samples_of(table, months=(12 * table.age).round(), noise=table.noise)
    fit = iv.learn(samples)
    assert "effects of age and months cannot be told apart" in unmeasured(fit)
    assert flagged_effects(fit) == {(v, name, "") for v in "abc" for name in ("age", "months")}
    assert iv.io.edge_table(fit).reliable.tolist() == [True]
    assert answer(fit, samples).startswith("Partly")


def test_a_covariate_that_is_constant_within_the_groups(table):
    fit = iv.learn(samples_of(table, size=table.site.map({"east": 5, "north": 9, "south": 70})))
    assert "effects of site and size cannot be told apart" in unmeasured(fit)
    assert {name for _, name, _ in flagged_effects(fit)} == {"site", "size"}


@pytest.mark.parametrize(("site", "lost"), [("south", ["south"]), ("east", ["north", "south"])])
@pytest.mark.parametrize(
    ("value", "words"), [(np.nan, "never seen in some rows"), (-1, "never varies within a level")]
)
def test_a_variable_that_one_group_never_shows_or_never_varies(table, site, lost, value, words):
    table.loc[table.site == site, "c"] = value
    fit = iv.learn(samples_of(table))
    assert f"{words}: c where site is {site}." in unmeasured(fit)
    assert flagged_effects(fit) == {("c", "site", level) for level in lost}


@pytest.mark.parametrize("how", ["copy", "near copy", "cut", "sum"])
def test_a_variable_that_the_covariates_predict(table, how):
    z = {
        "copy": table.a,
        "near copy": table.a.where(table.index > 2, -table.a),
        "cut": table.a + table.noise.clip(-0.99, 0.99),
        "sum": 5 * table.a + table.age,
    }[how]
    samples = samples_of(table, z=z)
    fit = iv.learn(samples)
    causes = "site, age and z" if how == "sum" else "z"
    assert f"a (by {causes})" in unmeasured(fit)
    assert not fit.effects.reliable[fit.effects.variable == "a"].any()
    assert not iv.io.edge_table(fit).reliable.any()
    assert "more rows may" not in str(verdict_on(fit))
    assert answer(fit, samples).startswith("Partly")


def test_the_flags_and_the_verdict_survive_saving(table, tmp_path):
    fit = iv.learn(samples_of(table, z=table.a))
    iv.io.save_fit(fit, tmp_path / "fit.json")
    loaded = iv.io.load_fit(tmp_path / "fit.json")
    assert flagged_effects(loaded) == flagged_effects(fit) != set()
    assert unmeasured(loaded) == unmeasured(fit)


@pytest.mark.parametrize(("n_levels", "n_rows", "n_gaps"), [(3, 600, 0), (8, 200, 0), (3, 600, 30)])
def test_one_hot_columns_are_not_blamed_on_few_rows(table, n_levels, n_rows, n_gaps):
    rng = np.random.default_rng(2)
    ticks = pd.get_dummies(rng.integers(n_levels, size=n_rows), prefix="{k}", dtype=float)
    ticks[:n_gaps] = np.nan
    cells = (2 * ticks - 1).join(table[list("abc")])
    fit = iv.learn(cells[rng.permutation(cells.columns)])
    edges = iv.io.edge_table(fit)
    among_ticks = edges[edges.spin_1.isin(ticks.columns) & edges.spin_2.isin(ticks.columns)]
    assert len(among_ticks)
    assert not among_ticks.reliable.any()
    assert all(name in unmeasured(fit) for name in [*ticks.columns, "truly infinite"])
    said = " ".join([*fit.caveats, str(verdict_on(fit))])
    assert not any(words in said for words in ("few rows", "under 5 rows", "more rows may"))


def test_a_combination_that_never_occurs_is_an_exclusion_only_if_it_was_expected(table):
    table["c"] = table.c.where(table.a > 0, -1)
    fit = iv.learn(table[list("abc")])
    assert any("exclude each other" in caveat and "(a, c)" in caveat for caveat in fit.caveats)
    assert not iv.io.edge_table(fit).reliable[0, 2]
    assert "more rows may" not in str(verdict_on(fit))

    table.loc[table.index[table.c > 0][6:], "c"] = -1
    fit = iv.learn(table[list("abc")], structure=[(0, 2)])
    assert not any("exclude each other" in caveat for caveat in fit.caveats)
    assert not iv.io.edge_table(fit).reliable[0, 2]


def test_the_caveat_on_gaps_names_each_method_that_uses_them(table):
    table.loc[0, "a"] = np.nan
    caveats = " ".join(iv.learn(table[list("abc")], "rple").caveats)
    assert all(key in caveats for key in ("auto", "predictive", "max-likelihood"))
