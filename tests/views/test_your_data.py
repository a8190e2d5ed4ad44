"""The controls and the words of the Your data page, on a file of the user's."""

import numpy as np
import pandas as pd
import pytest
from paging import control, upload

import isingviz as iv


@pytest.fixture
def page():
    """With a file whose `site` has three values, and whose `age` is a number."""
    spins = iv.sample(iv.models.tree(8, seed=1), 600, seed=1).spins
    table = pd.DataFrame(spins, columns=list("abcdefgh")).assign(
        site=np.resize(["x", "y", "z"], 600), age=np.random.default_rng(1).uniform(20, 80, 600)
    )
    page = iv.views.YourData(resamples=0, check=False)
    upload(page, "sites.csv", table.to_csv(index=False))
    return page


def test_a_column_of_three_values_can_be_the_group(page):
    menu = control(page, "group")
    assert "“site”" in menu.options
    menu.value = "“site”"
    assert sorted(page.samples.groups) == ["x", "y", "z"]


@pytest.mark.parametrize(
    ("option", "wrong"), [("covariates", "age; agee"), ("weights", "w"), ("bin_width", "wide")]
)
def test_the_control_with_a_mistake_is_marked_until_that_is_put_right(page, option, wrong):
    def marked():
        return page.controls.select(lambda each: getattr(each, "error_state", False))

    control(page, "exclude").value = "a"
    control(page, option).value = wrong
    assert marked() == [control(page, option)]
    control(page, option).value = ""
    assert marked() == []
