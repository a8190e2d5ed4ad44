import os
from pathlib import Path

import pytest
from browsing import HELPERS, PATIENCE, chromium, find_chromium, serving
from hypothesis import settings
from playwright.sync_api import expect

expect.set_options(timeout=PATIENCE)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    """Of the tests that need a browser, only those of test_browser.py count as quick."""
    for item in items:
        if "browser" in item.fixturenames and item.path.name != "test_browser.py":
            item.add_marker("slow")


@pytest.fixture(scope="session")
def data():
    if "ISINGVIZ_DATA" not in os.environ:
        pytest.skip("ISINGVIZ_DATA does not name the folder of other people's data")
    return Path(os.environ["ISINGVIZ_DATA"])


@pytest.fixture(scope="session")
def inputs():
    return Path(__file__).parent / "inputs"


@pytest.fixture
def undrawn(monkeypatch):
    """Your data without its figures and tables, which are slow to draw."""
    draw = "isingviz.views.pages.your_data_results.ResultCards.draw"
    monkeypatch.setattr(draw, lambda *_, **__: None)


@pytest.fixture(scope="module")
def browser():
    if find_chromium() is None:
        stop = pytest.fail if os.environ.get("ISINGVIZ_REQUIRE_BROWSER") else pytest.skip
        stop("no Chromium on PATH or in ISINGVIZ_CHROMIUM")
    with chromium() as launched:
        yield launched


@pytest.fixture
def new_tab(browser):
    """Opens tabs that fail their test on a console error or a request that leaves the machine."""
    pages = []

    def open_tab():
        pages.append(_watched_page(browser))
        return pages[-1]

    yield open_tab
    faults = [fault for page in pages for fault in page.faults]
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def tab(new_tab):
    return new_tab()


def _watched_page(browser):
    page = browser.new_page(viewport={"width": 1400, "height": 900})
    page.add_init_script(HELPERS)
    page.set_default_timeout(PATIENCE)
    slowdown = float(os.environ.get("ISINGVIZ_SLOW_BROWSER", 1))
    if slowdown > 1:
        devtools = page.context.new_cdp_session(page)
        devtools.send("Emulation.setCPUThrottlingRate", {"rate": slowdown})
    page.faults = []

    def check(request):
        if request.url.startswith("http") and not request.url.startswith("http://127.0.0.1:"):
            page.faults.append(request.url)

    page.on("request", check)
    page.on("pageerror", lambda error: page.faults.append(str(error)))
    page.on("console", lambda message: message.type == "error" and page.faults.append(message.text))
    return page


@pytest.fixture(scope="module")
def address(browser):
    with serving() as served:
        yield served
