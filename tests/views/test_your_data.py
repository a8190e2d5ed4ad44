"""The controls and the words of the Your data page, on a file of the user's."""

import asyncio

import numpy as np
import pandas as pd
import pytest
from paging import all_words, button, click, control, upload, words_in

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


def test_messages_call_options_by_their_labels():
    page = iv.views.YourData(example="symptoms", resamples=0, check=False)
    control(page, "covariates").value = "worry"
    assert "cannot allow for “Adjust for”" in words_in(page.controls)
    assert "“Weights” or “Adjust for”" in words_in(page.cards["Can I trust it?"])
    assert "`" not in all_words(page) + words_in(page.controls)


def test_an_option_without_a_control_is_quoted_by_its_name():
    page = iv.explore(size=4)
    page.show_error(iv.InputError("Give a `structure`, or fewer `n_samples`."))
    assert page.error == "Give a “structure”, or fewer “Samples”."


def test_a_table_that_scrolls_says_so(page):
    control(page, "group").value = "“site”"
    assert "for all 16 rows" in words_in(page.cards["Effects of groups and covariates"])
    assert "Scroll" not in words_in(page.cards["Every edge"])


def test_a_file_takes_the_place_of_the_menu_of_examples_until_it_is_forgotten(page):
    assert not control(page, "example").visible
    assert "Your file: sites.csv" in words_in(page.controls)
    click(page, "Back to the examples")
    assert control(page, "example").visible
    assert page.samples.n_samples == 1200
    assert control(page, "group").value == "“wave”"


def test_nothing_can_be_downloaded_until_the_checks_are_done():
    async def drive():
        page = iv.views.YourData(resamples=0, check=False)
        report = button(page, "Report")
        assert not report.disabled
        enabled = asyncio.Event()
        report.param.watch(lambda event: event.new or enabled.set(), "disabled")
        control(page, "resamples").value = 4
        assert report.disabled
        await asyncio.wait_for(enabled.wait(), 120)
        assert page.analysis.repeats == 4

    asyncio.run(drive())


def test_the_earlier_results_cannot_be_downloaded_beside_an_error():
    page = iv.views.Annealer(size=2, reads=500, rounds=1)
    assert not button(page, "Save the calibration").disabled
    upload(page, "runs.json", "no JSON")
    assert page.error is not None
    assert button(page, "Save the calibration").disabled
