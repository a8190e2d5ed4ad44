"""The verdict is plain and true, and no flag contradicts the bootstrap."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import isingviz as iv
from isingviz.base.wording import LeadingCaveat
from isingviz.core.fit import Fit
from isingviz.inference.engines.dense import MAX_ALL_PAIRS_SPINS
from isingviz.io.write.tables import with_weak_couplings
from isingviz.studies import analyse
from isingviz.validation.analysis import analysis_steps
from isingviz.validation.misses import sizes_of_misses
from isingviz.validation.stability import on_stability
from isingviz.validation.statistics import ACTIVE_COUNT
from isingviz.validation.verdict import verdict_on

CHAIN = iv.Model({(0, 1): 0.6, (1, 2): -0.5, (2, 3): 0.4}, names="abcd")


def dense_samples():
    pairs = list(combinations(range(16), 2))
    values = np.random.default_rng(1).normal(0, 0.15, len(pairs))
    return iv.sample(iv.Model(dict(zip(pairs, values, strict=True))), 600, seed=1)


@pytest.fixture(scope="module")
def dense():
    samples = dense_samples()
    return analyse(iv.learn(samples), samples, repeats=20)


def test_a_right_model_gets_a_plain_yes():
    samples = iv.sample(CHAIN, 2000, seed=1)
    analysis = analyse(iv.learn(samples), samples, repeats=10)
    assert analysis.findings[0].startswith("Yes: ")
    assert analysis.verdict.advice == ()
    cautious = verdict_on(analysis.fit.with_caveat("The means drift."), analysis.check)
    assert cautious.answer.startswith("Yes, with caveats: ")


def test_an_unchecked_fit_gets_no_yes():
    samples = iv.sample(CHAIN, 2000, seed=1)
    analysis = analyse(iv.learn(samples), samples, repeats=10, check=False)
    assert analysis.verdict.answer.startswith("Not known")


def test_a_missed_pair_is_sized_as_a_correlation():
    pair = iv.Model({(0,): 0.8, (0, 1): 0.7}, names=["a, b", "c", "d"])
    samples = iv.sample(pair, 5000, seed=1)
    verdict = analyse(iv.learn(samples, structure=[(1, 2)]), samples, repeats=0).verdict
    correlation = np.corrcoef(samples.spins.T)[0, 1]
    assert verdict.answer.startswith("No: ")
    assert f"(a, b, c) has a correlation of {correlation:.2f} in the data" in str(verdict)
    assert "structure" in " ".join(verdict.advice)


def test_a_missed_mean_is_sized_as_a_share_of_rows():
    samples = iv.sample(iv.Model({(0,): 0.6, (0, 1): 0.9}, names="ab"), 5000, seed=1)
    verdict = analyse(iv.learn(samples, threshold=2), samples, repeats=0).verdict
    share = (samples.spins[:, 1] == 1).mean()
    assert f"b is +1 in {share:.1%} of the data's rows" in str(verdict)
    assert "`threshold`" in " ".join(verdict.advice)


def test_missing_only_triples_is_another_answer():
    samples = iv.sample(iv.Model({(0, 1, 2): 0.5}, names="abcd"), 20_000, seed=1)
    verdict = analyse(iv.learn(samples), samples, repeats=0).verdict
    excess = 100 * ((samples.spins[:, :3] == 1).all(axis=1).mean() - 1 / 8)
    stated = float(str(verdict).partition("more often than the model says, by ")[2].split()[0])
    assert verdict.answer.startswith("Partly: the model has the data's means and pair")
    assert stated == pytest.approx(excess, abs=0.5)


def test_a_small_miss_gets_enough_decimals():
    row = {"kind": "means", "label": "a", "data": -0.998, "model": -0.9986, "off": True}
    (sentence,) = sizes_of_misses(pd.DataFrame([row]))
    assert "0.10% of the data's rows and 0.07% of" in sentence


def test_the_methods_own_doubt_is_never_overruled():
    samples = iv.sample(CHAIN, 2000, seed=1)
    fit = iv.learn(samples).with_caveat(LeadingCaveat("It misses by 3%."))
    assert str(verdict_on(fit)).startswith("No, not as a model of the data. It misses by 3%.")
    assert analyse(fit, samples, repeats=0).verdict.answer.startswith("Not known")


def test_the_methods_own_doubt_survives_saving(tmp_path):
    fit = iv.learn(iv.sample(CHAIN, 2000, seed=1)).with_caveat(LeadingCaveat("It misses by 3%."))
    iv.io.save_fit(fit, tmp_path / "fit.json")
    assert verdict_on(iv.io.load_fit(tmp_path / "fit.json")) == verdict_on(fit)


def test_the_bootstrap_alone_trusts_no_unstable_edge(dense):
    table = iv.studies.bootstrap(iv.learn(dense.samples), dense.samples, 20)
    assert (table.stability < 0.8).any()
    assert not table.reliable[table.stability < 0.8].any()


def test_the_outcome_says_how_many_edges_are_near_the_bar():
    table = pd.DataFrame({"stability": [1, 0.84, 0.74, 0.1]})
    assert "Of the 4 edges, 2 came back in at least 80% of 50" in on_stability(table, 50, "edge")
    assert "The stability of 2 edges was too close to 80%" in on_stability(table, 50, "edge")
    assert "too close" not in on_stability(table, 5000, "edge")
    assert on_stability(table[:1], 50, "edge").startswith("The edge came back in at least 80%")


def test_edges_that_nothing_tested_get_no_yes():
    samples = iv.sample(CHAIN, 2000, seed=1)
    verdict = analyse(iv.learn(samples, "rple"), samples, repeats=0).verdict
    assert verdict.answer.endswith("Its edges are untested.")


def test_the_advice_knows_the_limit_of_the_dense_engine():
    def advice(n_spins):
        fit = Fit(iv.Model({}, n_spins=n_spins), "auto", 100, caveats=[LeadingCaveat("It misses.")])
        return verdict_on(fit).advice[0]

    assert "`background`" in advice(MAX_ALL_PAIRS_SPINS)
    assert f"at most {MAX_ALL_PAIRS_SPINS} variables" in advice(MAX_ALL_PAIRS_SPINS + 1)


def test_an_unstable_edge_is_reliable_in_no_table_or_file(dense, tmp_path):
    unstable = set(dense.edges.index[dense.edges.stability < 0.8])
    before = iv.io.edge_table(iv.learn(dense.samples))
    assert before.reliable[sorted(unstable)].any()

    iv.io.write_model(dense.fit, tmp_path / "fit.json")
    iv.io.write_model(dense.fit, tmp_path / "fit.graphml")
    loaded = iv.io.load_fit(tmp_path / "fit.json")
    graph = nx.read_graphml(tmp_path / "fit.graphml", node_type=int)
    for edge in before.index:
        expected = before.reliable[edge] and edge not in unstable
        assert dense.edges.reliable[edge] == expected
        assert iv.io.edge_table(loaded).reliable[edge] == expected
        assert graph.edges[edge]["reliable"] == expected
    assert f"{dense.edges.reliable.sum()} of its {len(before)} edges" in dense.verdict.answer


def test_weak_couplings_join_the_table_without_trust_or_stability(dense):
    table = with_weak_couplings(dense.edges, dense.fit)
    weak = table[~table.established]
    assert len(table) == 120
    assert len(weak) == dense.n_weak > 0
    assert not weak.reliable.any()
    assert weak.stability.isna().all()
    pd.testing.assert_frame_equal(table[table.established][dense.edges.columns], dense.edges)


def test_analysing_a_fit_again_repeats_no_caveat(dense):
    again = analyse(dense.fit, dense.samples, repeats=20, check=False)
    assert again.fit.caveats == dense.fit.caveats


def test_only_the_last_step_is_finished():
    samples = iv.sample(CHAIN, 500, seed=1)
    fit = iv.learn(samples)
    steps = analysis_steps(fit, samples, repeats=2)
    assert [step.is_finished for step in steps] == [False, False, True]


def groups_with(couplings):
    """Each group has its own coupling of a and b, and all share that of c and d."""
    models = [iv.Model({(0, 1): coupling, (2, 3): 0.5}, names="abcd") for coupling in couplings]
    spins = np.vstack([iv.sample(model, 300, seed=k).spins for k, model in enumerate(models)])
    table = pd.DataFrame(spins, columns=list("abcd"))
    samples = iv.Samples(table, group=np.repeat(np.arange(len(models)), 300))
    return analyse(iv.learn(samples), samples, repeats=0)


@pytest.mark.parametrize("couplings", [(0.6, -0.6), (0.9, 0.9, 0.2)])
def test_groups_that_differ_get_no_yes(couplings):
    analysis = groups_with(couplings)
    verdict = analysis.verdict
    assert verdict.answer.startswith("Partly")
    assert "The groups differ in a \N{EN DASH} b." in str(verdict)
    assert verdict.advice[0].startswith("Fit each group's rows alone")
    by_group = analysis.comparison.table.iloc[0, 2:-1].to_numpy(float)
    np.testing.assert_allclose(by_group, couplings, atol=0.2)
    assert list(analysis.edges.index[analysis.edges.reliable]) == [(2, 3)]


def test_three_groups_that_are_alike_get_a_plain_yes():
    assert groups_with([0.6] * 3).verdict.answer.startswith("Yes: ")


def test_groups_that_were_not_compared_are_said_to_be():
    verdict = groups_with([0.6] * 11).verdict
    assert verdict.answer.startswith("Yes, with caveats")
    assert "assumed, and was not tested" in str(verdict)


def test_a_model_that_predicts_worse_than_independence_gets_no_yes():
    samples = iv.sample(CHAIN, 2000, seed=1)
    analysis = analyse(iv.learn(samples), samples, repeats=0)
    verdict = verdict_on(analysis.fit, replace(analysis.check, loss=0.9, independent_loss=0.69))
    assert verdict.answer.startswith("Partly")
    assert "0.9000, against 0.6900" in str(verdict)
    close = replace(analysis.check, loss=0.691, independent_loss=0.69)
    assert verdict_on(analysis.fit, close).answer.startswith("Yes")


def test_a_threshold_that_cuts_into_the_model_is_the_first_caveat(dense):
    assert "threshold removed couplings" in dense.fit.thresholded(0.1).caveats[0]
    samples = iv.sample(CHAIN, 2000, seed=1)
    cut = iv.learn(samples, threshold=0.45)
    assert "threshold removed couplings" in cut.caveats[0]
    assert not any("no more signal" in note for note in cut.notes)
    assert cut.thresholded(0.55).caveats == cut.caveats
    untouched = iv.learn(samples, threshold=0.1)
    assert untouched.caveats == []
    assert "no more signal" in untouched.notes[0]


def test_a_model_that_was_not_matched_is_judged_by_the_check():
    samples = iv.sample(CHAIN, 2000, seed=1)
    fit = iv.learn(samples, "predictive")
    assert verdict_on(fit).answer == "Not known: the model has not been checked."
    assert analyse(fit, samples, repeats=0).verdict.answer.startswith("Yes, with caveats")


def test_a_misfit_that_a_column_explains_is_cured_by_that_column():
    samples = iv.read_samples(Path(__file__).parents[1] / "inputs" / "four-waves.csv")
    verdict = analyse(iv.learn(samples), samples, repeats=0).verdict
    assert verdict.answer.startswith("No")
    assert "person as the `cluster`" in " ".join(verdict.advice)
    assert "`background`" not in " ".join(verdict.advice)


def test_one_percentage_point_is_singular():
    row = {"kind": "triples", "label": "a, b, c", "data": 0.08, "model": 0, "off": True}
    (sentence,) = sizes_of_misses(pd.DataFrame([row]))
    assert sentence.endswith("by 1 percentage point.")


def test_many_triples_do_not_hide_a_miss_in_the_counts(data):
    samples = iv.read_samples(data / "adhd_symptoms/derived_ADHD.csv")
    table = iv.studies.check_model(iv.learn(samples), samples).table
    none_active = table[table.kind == ACTIVE_COUNT].iloc[0]
    assert none_active.data == pytest.approx(np.mean((samples.spins < 0).all(axis=1)))
    assert none_active.off
