"""Every kind of samples, through every entry point that takes samples.

A new kind goes into `KINDS`, and a new entry point gets a test that takes `kind`. Each kind is the
same simulated tree, so each entry point must find that tree, and keep what the kind means.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import isingviz as iv
from isingviz.cli import main
from isingviz.core.recovery import recovery

NAMES = ["mood", "sleep", "pain", "focus", "worry"]
TRUTH = iv.Model({(0, 1): 0.6, (1, 2): -0.5, (1, 3): 0.5, (3, 4): 0.6, (2,): 0.2}, names=NAMES)
N_DRAWS = 2400
HELD = 4  # rows for which a time series or a cluster holds each draw
KINDS = [
    "plain",
    "gaps",
    "counts",
    "groups",
    "series",
    "gaps counts",
    "counts groups",
    "gaps groups series",
    "covariates",
    "weights",
    "clusters",
    "trials series",
    "gaps groups covariates weights clusters",
]
OPTION_OF = {"covariates": "covariates", "weights": "weights", "clusters": "cluster"}
N_TRIALS = 12


@dataclass(frozen=True)
class Kind:
    features: set
    cells: pd.DataFrame  # one row for each sample, as +-1 or NaN
    path: Path
    flags: list
    samples: iv.Samples

    @property
    def complete(self):
        return self.cells.dropna()

    @property
    def demands(self):
        """The options that a method must allow for or refuse."""
        return [option for feature, option in OPTION_OF.items() if feature in self.features]


@pytest.fixture(scope="module", params=KINDS)
def kind(request, tmp_path_factory):
    features = set(request.param.split())
    rng = np.random.default_rng(1)
    spins = iv.sample(TRUTH, N_DRAWS, seed=1).spins.astype(float)
    if "gaps" in features:
        spins[rng.random(spins.shape) < 0.04] = np.nan
    if features & {"series", "clusters"}:
        spins = np.repeat(spins, HELD, axis=0)
    cells = pd.DataFrame(spins, columns=NAMES)

    table = cells.replace({1.0: "yes", -1.0: "no"}).fillna("NA")
    options = {}
    if "groups" in features:
        table["Site"] = np.where(np.arange(len(table)) < len(table) // 2, "north", "south")
        options["group"] = "Site"
    draw_of_row = np.arange(len(table)) * N_DRAWS // len(table)
    if "covariates" in features:
        table["age"] = rng.integers(20, 70, N_DRAWS)[draw_of_row]
        options["covariates"] = "age"
    if "weights" in features:
        table["w"] = rng.uniform(0.7, 1.3, N_DRAWS)[draw_of_row]
        options["weights"] = "w"
    if "clusters" in features:
        table["person"] = draw_of_row
        options["cluster"] = "person"
    if "trials" in features:
        table["trial"] = draw_of_row * N_TRIALS // N_DRAWS
        options["series"] = "trial"
    if "counts" in features:
        table = table.value_counts().reset_index()
    path = tmp_path_factory.mktemp("kind") / "samples.csv"
    table.to_csv(path, index=False)
    flags = [f"--{name}={value}" for name, value in options.items()]
    if "covariates" in features:
        options["covariates"] = ["age"]
    return Kind(features, cells, path, flags, iv.read_samples(path, **options))


@pytest.fixture(scope="module")
def fit(kind):
    return iv.learn(kind.samples)


def sorted_rows(samples):
    return sorted(np.repeat(samples.spins, samples.counts, axis=0).tolist())


def assert_keeps_its_meaning(samples, kind):
    assert samples.names == tuple(NAMES)
    assert {variable.levels for variable in samples.variables} == {("no", "yes")}
    assert sorted_rows(samples) == sorted(kind.cells.fillna(0).to_numpy().tolist())
    assert samples.rows.is_counted == ("counts" in kind.features)
    assert samples.dependence.is_series == ("series" in kind.features)
    assert samples.n_effective == pytest.approx(N_DRAWS, rel=0.25)
    rows = samples.rows
    roles = [samples.covariates, rows.weights, rows.cluster, rows.series]
    for feature, role in zip(["covariates", "weights", "clusters", "trials"], roles, strict=True):
        assert (role is not None) == (feature in kind.features)
    sizes = {label: part.n_samples for label, part in samples.groups.items()}
    halves = dict.fromkeys(["north", "south"], len(kind.cells) // 2)
    assert sizes == (halves if "groups" in kind.features else {})


def test_reading(kind):
    assert_keeps_its_meaning(kind.samples, kind)


def test_wrapping_and_taking_everything(kind):
    assert_keeps_its_meaning(iv.Samples(kind.samples), kind)
    assert_keeps_its_meaning(kind.samples.take(slice(None), columns=NAMES), kind)


def test_showing(kind):
    for text in (repr(kind.samples), kind.samples._repr_html_()):
        assert f"{len(kind.cells):,} of 5 spins" in text
        assert ("Missing cells" in text) == ("gaps" in kind.features)
        assert ("north" in text) == ("groups" in kind.features)


def test_the_default_fit_has_the_errors_of_the_draws_behind_it(kind, fit):
    assert fit.edges == TRUTH.edges
    assert fit.variables == kind.samples.variables
    for edge in TRUTH.edges:
        # On a tree without fields, the Cramer-Rao error of a coupling is cosh(J) / sqrt(M).
        least = np.cosh(TRUTH[edge]) / np.sqrt(N_DRAWS)
        assert 0.7 * least < fit.stderr[edge] < 1.5 * least
        assert abs(fit.model[edge] - TRUTH[edge]) < 3.5 * fit.stderr[edge]
    assert any("time series" in caveat for caveat in fit.caveats) == ("series" in kind.features)
    assert (fit.effects is not None) == bool(kind.features & {"groups", "covariates"})
    assert any("Missing cells" in caveat for caveat in fit.caveats) == ("gaps" in kind.features)


@pytest.mark.parametrize("key", iv.METHODS)
def test_every_method(kind, key):
    method = iv.METHODS[key]
    if kind.demands and not method.max_adjusted_spins:
        assert all(f"`{option}`" in method.refusal(kind.samples) for option in kind.demands)
        with pytest.raises(iv.InputError, match="cannot allow for"):
            iv.learn(kind.samples, key, structure=TRUTH)
        return
    assert method.accepts(kind.samples)
    fit = iv.learn(kind.samples, key, structure=TRUTH if method.needs_structure else None)
    assert fit.n_samples == len(kind.cells if method.takes_gaps else kind.complete)
    is_pooled = "groups" in kind.features and fit.effects is None
    assert any("are pooled" in caveat for caveat in fit.caveats) == is_pooled
    assert recovery(fit.network, TRUTH.network()).gap is not None


def test_the_bootstrap(kind, fit):
    table = iv.studies.bootstrap(fit, kind.samples, repeats=40)
    assert sorted(table.index) == TRUTH.edges
    assert (table.stability == 1).all()
    widths = (table.boot_high - table.boot_low) / (table.high - table.low)
    assert 0.7 < widths.mean() < 1.3


def test_the_model_check(kind, fit):
    check = iv.studies.check_model(fit, kind.samples)
    assert check.passed
    assert check.loss < check.independent_loss - 0.1
    means = check.table[check.table.kind == "means"].data
    assert np.allclose(means, kind.cells.mean(), atol=0.02)


def test_comparing_groups(kind):
    same = iv.studies.compare_groups(kind.samples, kind.samples, permutations=39)
    assert same.p_value > 0.5
    flipped = kind.samples.with_spins(kind.samples.spins * np.int8([-1, 1, 1, 1, 1]))
    different = iv.studies.compare_groups(kind.samples, flipped, permutations=39)
    first = different.table.iloc[0]
    assert different.p_value <= 0.05
    assert (first.spin_1, first.spin_2) == ("mood", "sleep")


def test_the_analysis_and_its_report(kind, fit):
    analysis = iv.studies.analyse(fit, kind.samples, repeats=4)
    has_groups = "groups" in kind.features
    assert not analysis.problems
    assert (analysis.comparison is not None) == has_groups
    strengths = np.abs(TRUTH.J).sum(axis=1)
    assert analysis.centrality.strength.to_numpy() == pytest.approx(strengths, abs=0.12)
    paragraph = iv.report.methods_paragraph(analysis)
    assert ("missing" in paragraph) == ("gaps" in kind.features)
    assert ("time series" in paragraph) == ("series" in kind.features)
    assert f"{len(kind.cells):,} samples of 5 variables" in iv.report.report_html(analysis)


def test_the_penalty_path(kind):
    if kind.demands:
        with pytest.raises(iv.InputError, match="cannot allow for"):
            iv.studies.penalty_path(kind.samples, "rple", [0.1, 100])
        return
    path = iv.studies.penalty_path(kind.samples, "rple", [0.1, 100])
    assert np.allclose(path.loc[0.1], TRUTH.J[np.triu_indices(5, 1)], atol=0.1)
    assert not path.loc[100].any()


def test_correlations(kind):
    expected = kind.cells.corr().to_numpy() - np.eye(5)
    if kind.features == {"weights"}:
        covariance = np.cov(kind.cells.T, aweights=pd.read_csv(kind.path).w)
        spreads = np.sqrt(covariance.diagonal())
        expected = covariance / np.outer(spreads, spreads) - np.eye(5)
    tolerance = 0.07 if "gaps" in kind.features else 1e-5
    assert np.allclose(iv.studies.correlations(kind.samples), expected, atol=tolerance)


def test_writing_and_reading_back(kind, tmp_path):
    iv.io.write_samples(kind.samples, tmp_path / "again.csv")
    options = dict(flag.removeprefix("--").split("=") for flag in kind.flags)
    again = iv.read_samples(tmp_path / "again.csv", **options)
    assert again.rows.notes() == kind.samples.rows.notes()
    assert again.names == kind.samples.names
    assert np.array_equal(again.spins, kind.samples.spins)
    assert np.array_equal(again.counts, kind.samples.counts)


def test_the_command(kind, fit, tmp_path):
    assert main(["fit", str(kind.path), *kind.flags, "-o", str(tmp_path / "fit.json")]) == 0
    loaded = iv.io.load_fit(tmp_path / "fit.json")
    assert loaded.model == fit.model
    assert loaded.effects is None if fit.effects is None else loaded.effects.equals(fit.effects)


@pytest.mark.parametrize("page", ["explore", "YourData"])
def test_the_pages(kind, fit, page):
    if page == "explore":
        shown = iv.explore(kind.samples)
    else:
        shown = iv.views.YourData(kind.samples, resamples=2)
    assert shown.error is None
    assert_keeps_its_meaning(shown.samples, kind)
    assert shown.fit.model == fit.model


@pytest.mark.parametrize("key", iv.METHODS)
def test_a_method_accepts_what_learn_takes_and_says_why_not(key):
    method = iv.METHODS[key]
    no_complete_row = np.where(
        np.eye(5)[np.arange(600) % 5], np.nan, iv.sample(TRUTH, 600, seed=1).spins
    )
    cases = [
        (iv.Samples(no_complete_row, names=NAMES), method.takes_gaps),
        (iv.sample_counts(TRUTH, 600, seed=1), method.takes_counts),
    ]
    for data, is_taken in cases:
        assert method.accepts(data) == is_taken
        if is_taken:
            assert iv.learn(data, key, structure=TRUTH).edges == TRUTH.edges
        else:
            with pytest.raises(iv.InputError) as refusal:
                iv.learn(data, key, structure=TRUTH)
            assert str(refusal.value) == method.refusal(data)
