"""Covariates as real tables have them: with typing errors, long tails and dates."""

import numpy as np
import pandas as pd
import pytest

import isingviz as iv
from isingviz.validation.verdict import verdict_on

N_ROWS = 1500
AGE = np.random.default_rng(0).uniform(20, 80, N_ROWS).round()
TIME = 1.7e9 + 1e5 * AGE
SLOPE = 0.04
# Symptoms that grow more common with age, and have nothing else to do with each other.
SYMPTOMS = np.random.default_rng(1).random((N_ROWS, 4)) < (
    (1 + np.tanh(SLOPE * (AGE[:, None] - 50))) / 2
)


def samples_with(values):
    return iv.Samples(SYMPTOMS, covariates={"x": values})


def fit_with_wild(honest, wild):
    values = honest.copy()
    values[7 : 7 + len(wild)] = wild
    samples = samples_with(values)
    fit = iv.learn(samples)
    assert samples.covariates.x.isna().sum() == len(wild)
    assert any("x, row 7" in caveat and "taken as missing" in caveat for caveat in fit.caveats)
    return fit


@pytest.mark.parametrize(("honest", "wild"), [(AGE, [1985]), (AGE, [1985, 450]), (TIME, [0])])
def test_wild_values_are_named_and_leave_the_adjustment_standing(honest, wild):
    fit = fit_with_wild(honest, wild)
    per_year = fit.effects.query("level == ''").effect * np.ptp(honest) / np.ptp(AGE)
    np.testing.assert_allclose(per_year, SLOPE, atol=0.008)
    assert fit.edges == []


@pytest.mark.parametrize(("honest", "wild"), [(AGE, 2020 - AGE[7:407]), (TIME, [0] * 400)])
def test_many_wild_values_cast_doubt_on_the_edges(honest, wild):
    assert verdict_on(fit_with_wild(honest, wild)).advice[0].startswith("Correct it")


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.lognormal(10, 1, N_ROWS),
        lambda rng: rng.poisson(0.05, N_ROWS) + 2 * (np.arange(N_ROWS) == 0),
        lambda rng: rng.negative_binomial(0.3, 0.05, N_ROWS),
        lambda rng: rng.exponential(500, N_ROWS) * (rng.random(N_ROWS) < 0.2),
        lambda rng: rng.choice([0, 1, 10, 100], N_ROWS),
    ],
    ids=["income", "rare events", "visits", "spending", "doses"],
)
def test_skewed_covariates_are_left_alone(draw):
    for seed in range(10):
        values = draw(np.random.default_rng(seed))
        np.testing.assert_array_equal(samples_with(values).covariates.x, values)


@pytest.mark.parametrize(
    "written",
    [
        lambda days: pd.Timestamp("2020-01-01") + days,
        lambda days: pd.Timestamp("2020-01-01", tz="Asia/Tokyo") + days,
        lambda days: (pd.Timestamp("2020-01-01") + days).dt.strftime("%Y-%m-%d"),
        lambda days: days,
    ],
    ids=["dates", "with a zone", "as text", "durations"],
)
def test_dates_are_counted_in_days(written):
    days = pd.Series(AGE).mask(np.arange(N_ROWS) == 3)
    samples = samples_with(written(pd.to_timedelta(days, "D")))
    read = samples.covariates.x
    np.testing.assert_allclose(read - read[0], days - days[0], atol=1e-6)
    assert any("counted in days" in note for note in samples.notes)


def test_the_model_of_a_row_has_its_fields():
    fit = iv.learn(samples_with(AGE))
    np.testing.assert_allclose(fit.model_for({"x": 75}).h, SLOPE * 25, atol=0.15)
    np.testing.assert_allclose(fit.model_for({}).h, fit.model.h)
