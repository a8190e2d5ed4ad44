"""What `learn` sees to, whatever the method does."""

import numpy as np
import pytest

import isingviz as iv
from isingviz.inference.method import Method

TRUTH = iv.Model({(0, 1): 0.5, (1, 2): -0.4, (1, 2, 3): 0.3}, names="abcd")
SAMPLES = iv.sample(TRUTH, 1000, seed=1)


@pytest.fixture
def careless():
    """A method that names no spin and ignores the structure."""

    class Careless(Method):
        key = "careless"

        def fit(self, task):
            return self.fit_of(iv.Model.from_arrays(0.1 * (1 - np.eye(4))), task)

    yield Careless.key
    del iv.METHODS[Careless.key]


def test_the_model_gets_the_names_of_the_samples(careless):
    fit = iv.learn(SAMPLES, careless)
    assert fit.model["a", "d"] == 0.1
    assert set(iv.io.term_table(fit).spin_1) == set("abc")


def test_a_structure_that_was_ignored_is_not_recorded(careless):
    fit = iv.learn(SAMPLES, careless, structure=[("a", "b")])
    assert fit.structure is None
    assert "did not keep to the structure" in fit.caveats[-1]


@pytest.mark.parametrize("key", iv.METHODS)
def test_a_larger_term_of_the_structure_is_fitted_or_refused(key):
    try:
        fit = iv.learn(SAMPLES, key, structure=TRUTH)
    except iv.InputError as error:
        assert "fits pairs" in str(error)
    else:
        assert fit.model["b", "c", "d"] == pytest.approx(0.3, abs=0.12)


@pytest.mark.parametrize("key", ["auto", "rple"])
def test_a_variable_that_is_never_seen_is_refused_by_name(key):
    cells = SAMPLES.spins.astype(float)
    cells[:500, 0] = np.nan
    first_wave = iv.Samples(cells, names="abcd").take(slice(500))
    with pytest.raises(iv.InputError, match="Missing in every row: a"):
        iv.learn(first_wave, key)


def test_accepts_takes_what_learn_takes():
    assert iv.METHODS["rple"].accepts(SAMPLES.spins)
    assert not iv.METHODS["rple"].accepts(np.where(np.eye(4), np.nan, 1))


@pytest.mark.parametrize(
    "call",
    [
        lambda: iv.Samples(SAMPLES.spins, independent="no"),
        lambda: iv.learn(SAMPLES).thresholded(np.nan),
        lambda: TRUTH[0, 9],
    ],
)
def test_a_bad_value_gets_an_error_for_the_user(call):
    with pytest.raises(iv.InputError):
        call()
