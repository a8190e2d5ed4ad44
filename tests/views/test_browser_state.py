"""The controls, the address and the results say the same, whatever the visitor does."""

from browsing import (
    choose,
    downloaded,
    visit,
)
from playwright.sync_api import expect


def test_an_error_is_in_sight_and_the_results_come_back_after_it(tab, address):
    tab.set_viewport_size({"width": 1400, "height": 600})
    visit(tab, f"{address}/precision?family=chain&repeats=0")
    tab.get_by_text("Presets. They give").scroll_into_view_if_needed()
    choose(tab, "method", "TAP")
    expect(tab.get_by_role("alert")).to_be_in_viewport(ratio=1)
    expect(tab.locator(".results")).to_have_css("opacity", "0.25")
    choose(tab, "method", "Closed form")
    expect(tab.locator(".results")).to_have_css("opacity", "1")


def test_a_second_click_downloads_the_same_file_again(tab, address):
    visit(tab, f"{address}/annealer?size=2&reads=500&rounds=1")
    first = downloaded(tab, "Save the calibration").read_bytes()
    assert downloaded(tab, "Save the calibration").read_bytes() == first
