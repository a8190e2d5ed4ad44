import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import psutil
import pytest
from browsing import (
    downloaded,
    go_by_menu,
    running,
    settle,
    slider,
    visit,
    wait_for_change,
    wait_for_plots,
    with_ci_taking,
)
from listening import announced
from playwright.sync_api import expect
from tornado.httpclient import HTTPClientError
from visitor import Visitor

from isingviz.cli import main
from isingviz.views import LESSONS

APPS = Path(__file__).parents[2] / "apps"
# For each page: its plots, a slider, and the plots that it must change.
DRIVES = {
    "Reconstruct": (6, "beta", range(6)),
    "Your data": (11, "threshold", [0, 1]),
    "Methods": (8, "beta", range(8)),
    "Screening": (3, "trial_a", [1, 2]),
    "Precision": (4, "beta", range(4)),
    "Locality": (4, "beta", range(4)),
    "Annealer": (5, "size", range(4)),
}
PHONE = {"width": 390, "height": 844}
PROJECTOR = {"width": 1280, "height": 720}
NOTHING_SCROLLS_SIDEWAYS = """() => {
  const all = root => [...root.querySelectorAll("*")].flatMap(element =>
    [element, ...(element.shadowRoot ? all(element.shadowRoot) : [])])
  const overflows = element =>
    element.clientWidth > 0 && element.scrollWidth > element.clientWidth + 1
  const canScroll = element => element == document.documentElement
    || ["auto", "scroll"].includes(getComputedStyle(element).overflowX)
  const isTable = element => element.matches(".scroll")
  return !all(document).some(each => overflows(each) && !isTable(each) && canScroll(each))
}"""


@pytest.fixture(scope="module")
def panel_serve(browser):
    listening = ["--address", "127.0.0.1", "--port", "{port}"]
    origin = ["--allow-websocket-origin", "127.0.0.1:{port}"]
    with running(
        "-m", "panel", "serve", *APPS.glob("*.py"), *listening, *origin, "--index", "home"
    ) as served:
        yield served


def fits_projector_and_tablet(tab):
    for width, height in ((820, 1180), (1280, 720)):
        tab.set_viewport_size({"width": width, "height": height})
        tab.wait_for_function(NOTHING_SCROLLS_SIDEWAYS)


def shows_slider_number_and_plot_on_a_phone(tab, thumb):
    tab.set_viewport_size(PHONE)
    tab.wait_for_function(NOTHING_SCROLLS_SIDEWAYS)
    plot = tab.locator(".bk-Canvas").first
    # Scrolling is repeated, since the text above takes some frames to wrap.
    is_in_sight = """plot => {
      plot.scrollIntoView({block: "end"})
      return plot.getBoundingClientRect().right <= innerWidth
    }"""
    tab.wait_for_function(is_in_sight, arg=plot.element_handle())
    for element in (plot, tab.get_by_role("status"), thumb):
        expect(element).to_be_in_viewport(ratio=0.95)


@pytest.mark.parametrize("title", with_ci_taking(["Reconstruct", "Screening"], of=DRIVES))
def test_every_page_follows_a_slider_under_panel_serve(tab, panel_serve, title):
    n_plots, option, changing = DRIVES[title]
    visit(tab, f"{panel_serve}/")
    go_by_menu(tab, title)
    tab.wait_for_url(f"**/{title.lower().replace(' ', '_')}?*")
    before = wait_for_plots(tab, n_plots)
    slider(tab, option).press("End" if option == "threshold" else "ArrowRight")
    wait_for_change(tab, before, changing)
    fits_projector_and_tablet(tab)


def test_sample_size_finishes_under_panel_serve(tab, panel_serve):
    visit(tab, f"{panel_serve}/sample_size")
    expect(tab.get_by_role("status")).to_contain_text("6 of 6 points")
    fits_projector_and_tablet(tab)


def test_each_diagnosis_ends_in_what_it_means_under_panel_serve(tab, panel_serve):
    visit(tab, f"{panel_serve}/diagnosis")
    meanings = ["looks hotter", "not explain the reads with fields", "couples qubits", "0.85"]
    for meaning in [*meanings, "still helps"]:
        expect(tab.locator("strong", has_text=meaning)).to_be_visible()
    fits_projector_and_tablet(tab)


@pytest.mark.parametrize("name", with_ci_taking(["correlation", "annealer"], of=LESSONS))
def test_a_lesson_asks_unveils_follows_its_slider_and_links_on(tab, panel_serve, name):
    lesson = LESSONS[name]
    tab.set_viewport_size(PROJECTOR)
    visit(tab, f"{panel_serve}/home")
    tab.get_by_role("link", name=lesson.title).click()
    tab.wait_for_url(f"**/lesson-{name}?*")
    settle(tab)
    reply = tab.locator(".reply-0")
    expect(reply).to_be_hidden()
    spoken = " ".join(each.name for each in announced(tab))
    assert "Predict" in spoken
    assert not any(words in spoken for words in ["Try it", "Save SVG", *lesson.cards])
    tab.get_by_role("radio").first.press("Space")
    expect(reply).to_be_visible()
    veil = tab.evaluate(f"document.documentElement.style.getPropertyValue('--veil-{name}')")
    assert veil == "none"
    expect(reply).to_contain_text(lesson.claim)
    for above_the_fold in (tab.locator(".task"), tab.get_by_role("status")):
        expect(above_the_fold).to_be_in_viewport(ratio=0.99)
    assert tab.locator("[class*=option-]").count() == len(lesson.controls)
    before = tab.evaluate("afterFrames(2).then(fingerprints)")
    link = tab.url
    slider(tab, lesson.controls[0]).press("End")
    tab.wait_for_url(lambda url: url != link)
    wait_for_change(tab, before, [0])
    fits_projector_and_tablet(tab)
    settle(tab)
    rail = tab.locator(f".option-{lesson.controls[0]} .MuiSlider-rail")
    shows_slider_number_and_plot_on_a_phone(tab, rail)
    settings = parse_qs(urlsplit(tab.url).query)
    del settings["controls"]
    tab.get_by_role("link", name="Open this in the full").click()
    tab.wait_for_url(f"**/{lesson.page}?*")
    assert parse_qs(urlsplit(tab.url).query) == settings


@pytest.mark.parametrize("name", LESSONS)
def test_a_saved_lesson_works_without_a_server(tab, tmp_path, name):
    assert main(["lesson", name, "-o", str(tmp_path / "lesson.html")]) == 0
    visit(tab, (tmp_path / "lesson.html").as_uri())
    tab.get_by_role("radio").last.check()
    tab.wait_for_function(f"fingerprints().filter(Boolean).length == {len(LESSONS[name].cards)}")
    before = tab.evaluate("afterFrames(2).then(fingerprints)")
    expect(tab.locator(".task")).to_have_text(f"Try it. {LESSONS[name].task}")
    expect(tab.get_by_role("link")).to_have_count(0)
    finding = tab.get_by_role("status").inner_text()
    tab.get_by_role("slider").press("End" if name == "annealer" else "Home")
    wait_for_change(tab, before, [0])
    expect(tab.get_by_role("status")).not_to_have_text(finding, use_inner_text=True)
    shows_slider_number_and_plot_on_a_phone(tab, tab.get_by_role("slider"))


def test_spins_flip_live_and_a_lesson_downloads(tab, address):
    visit(tab, f"{address}/home")
    for _ in range(3):
        tab.wait_for_function("fingerprints().filter(Boolean).length == 2")
        wait_for_change(tab, tab.evaluate("fingerprints()"), [0])
    visit(tab, f"{address}/lesson-correlation")
    assert "Correlation is not coupling" in downloaded(tab, "Save as one HTML file").read_text()


def test_a_link_hides_controls_and_the_theme_follows_the_visitor(tab, address):
    visit(tab, f"{address}/reconstruct?controls=beta,seed&size=9&theme=dark")
    expect(tab.get_by_role("status")).to_contain_text("9 spins")
    assert tab.locator("[class*=option-]").count() == 2
    tab.wait_for_url("**controls=beta%2Cseed&theme=dark")
    go_by_menu(tab, "Locality")
    tab.wait_for_url("**/locality?*seed=*theme=dark")


def test_another_origin_is_refused():
    flags = ["--host", "127.0.0.1", "--port", "{port}", "--no-browser"]
    with running("-m", "isingviz", "serve", *flags) as address:

        async def visit(origin):
            visitor = await Visitor.open(address, "screening", origin=origin)
            visitor.close()

        in_thread(visit(address))
        with pytest.raises(HTTPClientError, match="403"):
            in_thread(visit("http://127.0.0.1:1"))


def in_thread(coroutine):
    """Playwright has an event loop running on this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()


def test_a_closed_tab_stops_its_work(tab, address):
    visit(tab, f"{address}/sample_size?study=glass-lattice")
    expect(tab.get_by_role("status")).to_contain_text("of 24 points")
    port = address.rpartition(":")[2]
    server = next(child for child in psutil.Process().children() if port in child.cmdline())
    assert server.cpu_percent(1) > 10
    tab.goto("about:blank")
    assert any(server.cpu_percent(1) < 5 for _ in range(8))
