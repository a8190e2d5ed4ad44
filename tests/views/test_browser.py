import socket
from urllib.parse import urlsplit

import pytest
from browsing import (
    choose,
    click_in_place,
    go_by_menu,
    hover,
    running,
    slider,
    visit,
    wait_for_change,
    wait_for_closed_menu,
    wait_for_plots,
)
from playwright.sync_api import expect


def test_the_page_opens_on_an_example_and_follows_a_slider(tab, address):
    visit(tab, f"{address}/reconstruct")
    expect(tab.get_by_role("status")).to_contain_text("49of 49 edges found")
    before = wait_for_plots(tab, 6)
    slider(tab, "beta").press("Home")
    wait_for_change(tab, before, range(6))
    expect(tab.get_by_role("status")).to_contain_text("0of 0 edges found")


def test_the_url_holds_the_whole_state(tab, address):
    visit(tab, f"{address}/reconstruct?family=torus&glass=true&size=25&n_samples=300&seed=7")
    wait_for_plots(tab, 6)
    choose(tab, "method", "logRISE")
    tab.wait_for_url("**penalty=0.8*")
    slider(tab, "penalty").press("ArrowRight")
    tab.wait_for_url("**penalty=0.82*")
    pixels = wait_for_plots(tab, 6)
    score = tab.get_by_role("status").inner_text()
    assert "25 spins, 300 simulated samples" in score
    tab.reload()
    expect(tab.get_by_role("status")).to_have_text(score, use_inner_text=True)
    assert wait_for_plots(tab, 6)[:3] == pixels[:3]


def test_a_closing_menu_leaves_the_focus_where_the_visitor_has_put_it(tab, address):
    visit(tab, f"{address}/locality")
    wait_for_plots(tab, 4)
    tab.locator(".option-family [role=combobox]").click()
    tab.locator(".MuiMenuItem-root").first.evaluate(
        "async (item, next) => { item.click(); await afterFrames(3); next.focus() }",
        slider(tab, "beta").element_handle(),
    )
    wait_for_closed_menu(tab)
    expect(slider(tab, "beta")).to_be_focused()


@pytest.mark.parametrize(
    ("plot", "source", "tooltip"), [(0, "nodes", "spin"), (4, "points", "inferred")]
)
def test_hovering_marks_every_plot(tab, address, plot, source, tooltip):
    visit(tab, f"{address}/reconstruct")
    before = wait_for_plots(tab, 6)
    hover(tab, plot, source)
    wait_for_change(tab, before, range(6))
    expect(tab.locator(".bk-Tooltip").first).to_contain_text(tooltip)


def test_a_bad_link_is_explained_as_text(tab, address):
    visit(tab, f"{address}/reconstruct?size=1e9&family=<i>x</i>&controls=<u>y")
    expect(tab.get_by_role("alert")).to_contain_text(
        ["no control '<u>y'", "not '<i>x</i>'", "from 4 to 512"]
    )
    expect(tab.get_by_role("status")).to_contain_text("edges found")


def test_a_heavy_job_neither_blocks_the_page_nor_outlives_new_input(tab, address):
    visit(tab, f"{address}/reconstruct?family=torus&glass=true&size=400&beta=10&n_samples=1000000")
    expect(tab.locator(".busy [role=progressbar]")).to_be_visible()
    expect(tab.locator("[aria-busy=true]")).to_be_attached()
    slider(tab, "n_samples").press("Home")
    slider(tab, "size").press("Home")
    expect(tab.get_by_role("status")).to_contain_text("4 spins, 50 simulated samples")
    expect(tab.locator("[aria-busy=false]")).to_be_attached()
    expect(tab.locator(".busy [role=progressbar]")).to_be_hidden()


def test_the_app_listens_on_loopback_alone(address):
    # A server on every interface would also hold this port on the second loopback address.
    with socket.socket() as probe:
        assert probe.connect_ex(("127.0.0.2", urlsplit(address).port)) != 0


def test_precision_streams_points_follows_presets_and_tallies(tab, address):
    visit(tab, f"{address}/reconstruct")
    go_by_menu(tab, "Precision")
    expect(tab.get_by_text("of 20 draws")).to_be_visible()
    expect(tab.locator(".busy [role=progressbar]")).to_be_hidden()
    before = wait_for_plots(tab, 4)
    tab.get_by_role("button", name="Draw once").click()
    tab.get_by_role("button", name="Draw 100").click()
    expect(tab.get_by_text("of 121 draws")).to_be_visible()
    wait_for_change(tab, before, [3])
    tab.get_by_role("button", name="Fig. 5").click()
    tab.wait_for_url("**family=chain*beta=0.2*")
    expect(tab.get_by_text("over all 12 parameters")).to_be_visible()
    wait_for_change(tab, before, range(4))
    choose(tab, "method", "TAP")
    expect(tab.get_by_role("alert")).to_contain_text("TAP does not suit this model")


def test_methods_race_and_a_click_hides_a_spin(tab, address):
    tab.set_viewport_size({"width": 1400, "height": 1300})
    visit(tab, f"{address}/methods")
    expect(tab.get_by_text("Bresler, Mossel and Sly")).to_be_visible()
    before = wait_for_plots(tab, 8)
    hover(tab, 5, "nodes")
    click_in_place(tab)
    tab.wait_for_url("**hide=true&hidden=15*")
    wait_for_change(tab, before, range(8))


def test_locality_nudges_the_clicked_term(tab, address):
    visit(tab, f"{address}/locality?family=triples")
    expect(tab.get_by_role("status")).to_contain_text("59of 59 observables move")
    before = wait_for_plots(tab, 4)
    hover(tab, 1, "nodes")
    click_in_place(tab)
    expect(tab.get_by_role("status")).to_contain_text(
        "7of 59 couplings movenudging the term on spins 15"
    )
    wait_for_change(tab, before, range(4))


def test_own_names_stay_text_and_errors_appear_inline(tab, inputs):
    program = f"""
import isingviz as iv
from isingviz.inference.methods.screening import RISE
def fail(*_): raise iv.InputError("<b>no</b> luck")
RISE.fit = fail
samples = iv.read_samples({str(inputs / "clean.csv")!r})
samples = iv.Samples(samples, names=[*"abcde", "<b>mood</b>"])
iv.explore(samples).show(port={{port}}, browser=False)
"""
    with running("-c", program) as served:
        visit(tab, served)
        wait_for_plots(tab, 4)
        hover(tab, 1, "nodes")
        expect(tab.locator(".bk-Tooltip").first).to_contain_text("<b>mood</b>")
        choose(tab, "method", "RISE")
        expect(tab.get_by_role("alert")).to_have_text("<b>no</b> luck")
        tab.goto("about:blank")


def test_a_users_method_gets_working_controls_and_a_refusing_one_says_why(tab, inputs):
    program = f"""
import param
import isingviz as iv
from isingviz.inference.method import Method

class Mine(Method):
    key = "mine"
    free = param.Number(0.5)
    share = param.Number(0.5, bounds=(0, 1))
    count = param.Integer(3)
    unset = param.Number(None)
    switch = param.Boolean(False)
    word = param.String("Aa")
    norm = param.Selector(default="l1", objects=["l1", None])
    weights = param.List([1, 2])

    def fit(self, task):
        model = iv.Model({{(0, 1): self.free}}, names=task.samples.names)
        return self.fit_of(model, task, caveats=[f"Given {{self.values()}}"])

class Small(Mine):
    key = "small"
    max_spins = 3

samples = iv.read_samples({str(inputs / "clean.csv")!r})
iv.explore(samples).show(port={{port}}, browser=False)
"""
    with running("-c", program) as served:
        visit(tab, served)
        wait_for_plots(tab, 4)
        expect(tab.get_by_text("Not offered: small.")).to_contain_text("limited to 3 spins")
        choose(tab, "method", "mine")
        given = tab.get_by_text("Given {")
        slider(tab, "share").press("ArrowRight")
        expect(given).to_contain_text("'share': 0.51")
        tab.locator(".option-free input").fill("0.125")
        tab.locator(".option-free input").press("Enter")
        expect(given).to_contain_text("'free': 0.125")
        choose(tab, "norm", "None")
        expect(given).to_contain_text("'norm': None")
        tab.wait_for_url("**norm=None*")
        text = given.inner_text()
        tab.reload()
        expect(given).to_have_text(text, use_inner_text=True)
        tab.goto("about:blank")
