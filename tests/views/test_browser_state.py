"""The controls, the address and the results say the same, whatever the visitor does."""

import pytest
from browsing import (
    box,
    choose,
    downloaded,
    drag,
    slider,
    type_into,
    visit,
    wait_for_plots,
)
from listening import announced_controls, without_name_or_value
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


@pytest.mark.parametrize(
    ("option", "first", "second"), [("beta", "2", "0.5"), ("size", "7", "9"), ("seed", "7", "8")]
)
def test_a_box_takes_one_number_after_another_and_never_stays_empty(
    tab, address, option, first, second
):
    visit(tab, f"{address}/locality")
    for text in (first, second):
        type_into(tab, option, text)
        tab.wait_for_url(f"**{option}={text}*")
    for no_number in ("", "x"):
        type_into(tab, option, no_number)
        expect(box(tab, option)).to_have_value(second)
    type_into(tab, option, first)
    tab.wait_for_url(f"**{option}={first}*")
    box(tab, option).fill("")
    box(tab, "term").focus()
    expect(box(tab, option)).to_have_value(first)


def test_a_slider_steps_on_from_a_value_between_its_steps(tab, address):
    visit(tab, f"{address}/reconstruct?size=9&n_samples=300")
    for key, label in (("ArrowRight", "500"), ("ArrowRight", "1,000"), ("ArrowLeft", "500")):
        slider(tab, "n_samples").press(key)
        expect(tab.get_by_role("status")).to_contain_text(f"{label} simulated samples")
        expect(tab.locator(".option-n_samples strong")).to_have_text(label)


def test_back_and_forward_move_the_page_by_one_drag_or_choice(tab, address):
    visit(tab, f"{address}/reconstruct?size=9")
    tab.wait_for_url("**method=auto*")
    n_entries = tab.evaluate("history.length")
    drag(tab, "size", 0.3)
    size = box(tab, "size").input_value()
    tab.wait_for_url(f"**size={size}&*")
    choose(tab, "method", "RISE")
    tab.wait_for_url("**method=rise*")
    assert tab.evaluate("history.length") == n_entries + 2
    tab.go_back()
    expect(tab.locator(".option-method [role=combobox]")).to_have_text("Auto")
    tab.go_back()
    expect(tab.get_by_role("status")).to_contain_text("9 spins")
    expect(box(tab, "size")).to_have_value("9")
    tab.go_forward()
    expect(tab.get_by_role("status")).to_contain_text(f"{size} spins")
    assert tab.evaluate("history.length") == n_entries + 2


def test_links_in_the_content_keep_the_dark_theme(tab, address):
    visit(tab, f"{address}/home?theme=dark")
    tab.get_by_role("link", name="Why the inverse problem is local").click()
    tab.wait_for_url("**/locality?*theme=dark")


@pytest.mark.parametrize(
    ("link", "n_plots", "option", "choice"),
    [
        ("your_data?resamples=0&check=false", 4, "example", "Votes, with absences"),
        ("annealer?size=2&reads=500&rounds=1", 5, "topology", "Pegasus"),
    ],
)
def test_another_network_or_chip_is_shown_whole(tab, address, link, n_plots, option, choice):
    is_whole = """() => {
      const nodes = [...Bokeh.index.all_views()]
        .find(view => ["nodes", "qubits"].includes(view.model.data_source?.name))
      if (!nodes) return false // between two figures
      const {x} = nodes.model.data_source.data
      const {start, end} = nodes.plot_view.model.x_range
      return x.every(place => start < place && place < end)
    }"""
    visit(tab, f"{address}/{link}")
    wait_for_plots(tab, n_plots)
    for _ in range(3):
        tab.locator(".bk-tool-icon-zoom-in").first.click()
    tab.wait_for_function(f"!({is_whole})()")
    choose(tab, option, choice)
    tab.wait_for_function(is_whole)


def test_a_value_that_is_drawn_late_does_not_undo_the_next(tab, address):
    """As when Play goes on while the browser is busy."""
    visit(tab, f"{address}/annealer?size=2&reads=500&rounds=3")
    slider(tab, "round").press("ArrowLeft")
    expect(tab.get_by_role("status")).to_contain_text("in round 2")
    slider(tab, "round").evaluate(
        """rail => {
          const {host} = rail.getRootNode()
          const {data} = [...Bokeh.index.all_views()].find(view => view.el == host).model
          const receive = value => data.setv({value}, {sync: false})
          new MutationObserver(async (_, observer) => {
            observer.disconnect()
            receive(3)
            await afterFrames(5)
            window.kept = data.value
          }).observe(rail, {attributeFilter: ["aria-valuenow"]})
          receive(1)
        }"""
    )
    assert tab.wait_for_function("window.kept").json_value() == 3
    slider(tab, "round").press("Home")
    expect(tab.get_by_role("status")).to_contain_text("in round 1")


def test_controls_have_names_values_and_help_even_those_that_come_later(tab, address):
    visit(tab, f"{address}/reconstruct?size=9&n_samples=300")
    choose(tab, "method", "RISE")
    expect(tab.get_by_role("textbox", name="Penalty")).to_have_value("0.4")
    expect(slider(tab, "n_samples")).to_have_attribute("aria-valuetext", "300")
    controls = announced_controls(tab)
    assert without_name_or_value(controls) == []
    assert {
        ("slider", "Spins", "9"),
        ("textbox", "Spins", "9"),
        ("combobox", "Method", "RISE"),
        ("switch", "Spin glass", "false"),
        ("textbox", "Seed", "1"),
        ("button", "Increase Seed", ""),
    } <= {(each.role, each.name, each.value) for each in controls}
    assert "How the couplings are learned." in [each.description for each in controls]
