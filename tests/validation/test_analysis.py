"""The checks judge the fit that they are given: its structure, its larger terms and its rows."""

import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import isingviz as iv
from isingviz.studies import analyse, bootstrap, check_model

CHAIN = iv.Model({(0, 1): 0.6, (1, 2): -0.5, (2, 3): 0.4})
MIXED = iv.Model({(0, 1): 0.3, (2, 3, 4): -0.6, (0, 4): 0.45})


def test_the_bootstrap_keeps_a_given_term_that_a_search_would_drop():
    samples = iv.sample(CHAIN, 2000, seed=1)
    fit = iv.learn(samples, structure=[*CHAIN.edges, (0, 3)])
    absent = bootstrap(fit, samples, 100).loc[0, 3]
    assert absent.stability > 0.5
    assert absent.boot_low == pytest.approx(absent.low, abs=0.6 * absent.stderr)
    assert absent.boot_high == pytest.approx(absent.high, abs=0.6 * absent.stderr)


def test_the_held_out_loss_is_that_of_the_given_terms():
    samples = iv.sample(iv.Model({(0, 1): 1.0}, n_spins=3), 2000, seed=1)
    useless = iv.learn(samples, structure=[(1, 2)])
    assert check_model(useless, samples).loss == pytest.approx(np.log(2), abs=0.005)
    assert analyse(useless, samples, repeats=0).check.loss == pytest.approx(np.log(2), abs=0.005)


@pytest.mark.parametrize("method", ["auto", "rise", "closed-form"])
def test_a_fit_that_does_not_record_its_structure_can_be_told_it(method):
    samples = iv.sample(CHAIN, 500, seed=1)
    structure = [(0, 1), (0, 3)]
    fit = iv.learn(samples, method, structure=structure)
    expected = analyse(fit, samples, repeats=5)
    forgetful = replace(fit, structure=None)
    told = analyse(forgetful, samples, repeats=5, structure=structure)
    assert told.edges.equals(expected.edges)
    assert told.check.loss == expected.check.loss
    assert bootstrap(forgetful, samples, 5, structure=structure).equals(expected.edges)
    assert check_model(forgetful, samples, structure=structure).loss == expected.check.loss


def test_a_method_that_needs_a_structure_falls_back_on_its_own_terms():
    samples = iv.sample(CHAIN, 500, seed=1)
    fit = iv.learn(samples, "closed-form", structure=CHAIN)
    recalled = bootstrap(replace(fit, structure=None), samples, 5)
    pd.testing.assert_frame_equal(recalled, bootstrap(fit, samples, 5))


def test_a_lone_three_body_term_is_bootstrapped():
    samples = iv.sample(iv.Model({(0, 1, 2): 0.5}, n_spins=4), 3000, seed=1)
    analysis = analyse(iv.learn(samples, order=3), samples, repeats=100)
    assert list(analysis.edges.index) == [(0, 1, 2)]
    triple = analysis.edges.iloc[0]
    assert triple.stability == 1
    # The product of the three spins is one biased coin, whose field has a known variance.
    exact_width = 2 * 1.96 * np.cosh(0.5) / np.sqrt(3000)
    assert triple.boot_high - triple.boot_low == pytest.approx(exact_width, rel=0.25)
    assert any("The coupling came back" in finding for finding in analysis.findings)


def test_each_term_of_a_mixed_fit_gets_its_own_resamples_in_any_process():
    samples = iv.sample(MIXED, 4000, seed=1)
    fit = iv.learn(samples, order=3)
    table = bootstrap(fit, samples, 20)
    assert list(table.index) == [(2, 3, 4), (0, 4, -1), (0, 1, -1)]
    centres = (table.boot_low + table.boot_high) / 2
    assert list(centres) == pytest.approx([-0.6, 0.45, 0.3], abs=0.05)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert bootstrap(fit, samples, 20, executor=pool, cancel=threading.Event()).equals(table)


class UnsignedFit(iv.Fit):
    @property
    def network(self):
        network = super().network
        unsigned = np.zeros_like(network.signed)
        return replace(network, strength=np.abs(network.strength), signed=unsigned)


def test_stability_ignores_the_sign_of_a_coupling_that_has_none():
    samples = iv.sample(CHAIN, 2000, seed=1)
    fit = iv.learn(samples)
    table = bootstrap(UnsignedFit(fit.model, fit.method, fit.n_samples), samples, 10)
    opposed = table.loc[1, 2]
    assert opposed.stability == 1
    assert opposed.boot_low < opposed.coupling < opposed.boot_high


def grouped(spins, labels, folder):
    path = folder / "grouped.csv"
    pd.DataFrame(spins).add_prefix("s").assign(site=labels).to_csv(path, index=False)
    return iv.read_samples(path, group="site")


@pytest.mark.parametrize("method", ["auto", "rple"])
@pytest.mark.parametrize("kind", ["array", "gaps", "counts", "counted gaps", "groups", "series"])
def test_every_kind_of_samples_is_analysed(kind, method, tmp_path):
    rng = np.random.default_rng(1)
    spins = iv.sample(CHAIN, 1500, seed=1).spins
    gappy = np.where(rng.random(spins.shape) < 0.05, np.nan, spins)
    samples = {
        "array": spins,
        "gaps": gappy,
        "counts": iv.Samples(spins).merged(),
        "counted gaps": iv.Samples(gappy).merged(),
        "groups": grouped(spins, rng.choice(["north", "south"], 1500), tmp_path),
        "series": np.repeat(spins, rng.geometric(0.2, 1500), axis=0),
    }[kind]
    shares = []
    fit = iv.learn(samples, method, threshold=0.2)
    analysis = analyse(fit, samples, repeats=20, progress=shares.append)
    assert not analysis.problems
    assert list(analysis.edges.index) == [(0, 1), (1, 2), (2, 3)]
    assert (analysis.edges.stability == 1).all()
    widths = analysis.edges.boot_high - analysis.edges.boot_low
    assert widths.between(0.05, 0.25).all()  # 1,500 independent rows give about 0.11
    assert analysis.check.loss < analysis.check.independent_loss - 0.1
    assert (analysis.comparison is not None) == (kind == "groups")
    assert shares == sorted(shares)
    assert shares[-1] == pytest.approx(1)


def test_one_group_or_too_many_are_named_as_a_problem(tmp_path):
    labels = np.resize(list("abcdefghijk"), 660)
    eleven = grouped(iv.sample(CHAIN, 660, seed=1).spins, labels, tmp_path)
    for samples, n_groups in ((eleven, 11), (eleven.take(labels == "a"), 1)):
        analysis = analyse(iv.learn(samples), samples, repeats=2, check=False)
        (problem,) = analysis.problems
        assert problem.endswith(f"takes 2 to 10 groups, and not {n_groups}.")
        assert analysis.repeats == 2


def test_the_findings_say_that_larger_terms_were_not_compared(tmp_path):
    samples = grouped(iv.sample(MIXED, 600, seed=1).spins, np.resize(["a", "b"], 600), tmp_path)
    analysis = analyse(iv.learn(samples, order=3), samples, repeats=0, check=False)
    assert "in pairs only" in analysis.findings[-1]


def test_other_samples_than_the_fits_are_refused():
    samples = iv.sample(CHAIN, 200, seed=1)
    for result, given in ((iv.learn(samples), samples.spins[:, :3]), (CHAIN, samples)):
        with pytest.raises(iv.InputError, match="the samples that it was learned from"):
            analyse(result, given)
