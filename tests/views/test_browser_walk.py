"""Wherever a visitor has wandered, a page shows what a fresh load of its address does."""

import os
import random
import time

import pytest
from browsing import STARTUP_SECONDS, choose, settle, type_into, visit, with_ci_taking
from listening import announced_controls, without_name_or_value
from playwright.sync_api import expect
from walking import Walker, all_shown

from isingviz.views.frame import ROUTES

SEED = os.environ.get("ISINGVIZ_WALK_SEED", "0")
PAGES_IN_CI = {"home", "locality", "lesson-tree"}
# Where a page's own start would take long.
QUICK_QUERIES = {
    "reconstruct": "n_samples=500",
    "your_data": "resamples=0&check=false",
    "methods": "size=6&n_samples=500&hide=true&hidden=2",
    "precision": "size=8&repeats=10",
    "annealer": "size=2&reads=1000&rounds=2",
}
QUICK_CHOICES = {
    "Random tree",
    "RISE",
    "Closed form",
    "A first look, against β",
    "Chimera",
    "Gibbs sampler",
}
# How each is made, in which control, and the wrong and the right entry.
MISTAKES = {
    "reconstruct": (choose, "method", "Neighbourhood search", "Auto"),
    "your_data": (type_into, "binarise", "no such cut", ""),
    "methods": (type_into, "hidden", "99", "2"),
}


def make_and_mend(tab, mistake):
    enter, option, wrong, right = mistake
    enter(tab, option, wrong)
    expect(tab.get_by_role("alert")).to_be_visible()
    enter(tab, option, right)
    expect(tab.get_by_role("alert")).not_to_be_attached()


def stop_and_go_back(tab):
    choose(tab, "study", "Glass lattice, against β")
    expect(tab.get_by_role("progressbar", name="Working")).to_be_attached()
    tab.get_by_role("button", name="Stop").click()
    settle(tab)
    tab.go_back()


def assert_soon_alike(tab, other):
    """The last answers of the server may still be on their way to either."""
    deadline = time.monotonic() + STARTUP_SECONDS
    while True:
        settle(tab)
        settle(other)
        shown = all_shown(tab)
        expected = all_shown(other)
        if shown == expected or time.monotonic() > deadline:
            break
    assert shown == expected


@pytest.mark.parametrize("page", with_ci_taking(PAGES_IN_CI, of=filter(None, ROUTES)))
def test_after_a_random_walk_a_page_is_as_a_fresh_load_of_its_address(tab, new_tab, address, page):
    visit(tab, f"{address}/{page}?{QUICK_QUERIES.get(page, '')}")
    if page in MISTAKES:
        make_and_mend(tab, MISTAKES[page])
    Walker(tab, random.Random(page + SEED), QUICK_CHOICES).walk()
    if page == "sample_size":
        stop_and_go_back(tab)
    settle(tab)

    fresh = new_tab()
    visit(fresh, tab.url)
    assert_soon_alike(tab, fresh)
    assert without_name_or_value(announced_controls(tab)) == []
