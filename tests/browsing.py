"""Servers on loopback and a real Chromium, for the browser tests and the page benchmark."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from isingviz.plots.results import Figure
from isingviz.report.standalone import captioned, figure_grid, standalone

LOOPBACK = "127.0.0.1"
STARTUP_SECONDS = 120  # a first start compiles the numerical code
PATIENCE = 1000 * STARTUP_SECONDS  # in milliseconds, since any step may be the one that compiles
NO_BACKGROUND_TRAFFIC = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]

# Bokeh draws inside shadow roots, which querySelector does not enter.
HELPERS = """
window.canvases = (root = document) => [...root.querySelectorAll("*")].flatMap(element =>
  element.shadowRoot ? canvases(element.shadowRoot)
  : isPlot(element) ? [element] : [])
const isPlot = element => element.tagName == "CANVAS" && element.checkVisibility()
  && element.parentNode.querySelector("canvas") == element
  && element.getRootNode().host.matches(".bk-Canvas") // a legend has canvases too
const thumbnail = new OffscreenCanvas(96, 96).getContext("2d", {willReadFrequently: true})
window.fingerprint = canvas => {
  if (!canvas.width || !canvas.height) return 0
  thumbnail.clearRect(0, 0, 96, 96)
  thumbnail.drawImage(canvas, 0, 0, 96, 96)
  const pixels = new Int32Array(thumbnail.getImageData(0, 0, 96, 96).data.buffer)
  return pixels.reduce((hash, pixel) => (hash * 31 + pixel) | 0, 0)
}
window.fingerprints = () => canvases().map(fingerprint)
// A served page is drawn well before it takes input: until then, a cover lies over it.
window.isReady = () => {
  const documents = window.Bokeh?.documents ?? []
  const isCovered = document.getElementById("loader")?.checkVisibility()
  // In a notebook each document has a root for its messages, which is never drawn.
  const isDrawn = root => root.type.endsWith("CommManager") || Bokeh.index.get(root)?.is_idle
  const isIdle = each => each.is_idle || each.roots().every(isDrawn)
  return documents.length > 0 && documents.every(isIdle) && !isCovered
}
window.isSettled = () => isReady()
  && ![...Bokeh.index.all_views()].some(view => view.el?.ariaBusy == "true")
window.figures = () => [...Bokeh.index.all_views()].filter(view => view.model.type == "Figure")
window.afterFrames = async count => {
  for (let frame = 0; frame < count; frame++) {
    await new Promise(done => setTimeout(() => requestAnimationFrame(done)))
  }
}
"""


def with_ci_taking(chosen, *, of):
    """A test's parameters. CI has time for the chosen, and `-m every_page` takes the rest."""
    return [
        pytest.param(each, marks=() if each in chosen else pytest.mark.every_page) for each in of
    ]


def find_chromium():
    names = [os.environ.get("ISINGVIZ_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_chromium(), args=NO_BACKGROUND_TRAFFIC
        )
        yield browser
        browser.close()


@contextmanager
def running(*arguments, **options):
    """Run `python arguments`, with {port} filled in, and yield its address once it answers.

    `options` go to Popen. At the end, the program must have logged no traceback.
    """
    port = _free_port()
    filled_in = [str(argument).replace("{port}", str(port)) for argument in arguments]
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        options = {"cwd": folder} | options
        with log.open("w") as output:
            command = [sys.executable, *filled_in]
            process = subprocess.Popen(command, stdout=output, stderr=output, **options)
            try:
                _wait_until_answering(process, port, log)
                yield f"http://{LOOPBACK}:{port}"
            finally:
                process.terminate()
                process.wait()
        _assert_no_traceback(log.read_text())


def _free_port():
    with socket.create_server((LOOPBACK, 0)) as probe:
        return probe.getsockname()[1]


def _wait_until_answering(process, port, log):
    deadline = time.monotonic() + STARTUP_SECONDS
    while not _answers(port):
        assert process.poll() is None, log.read_text()
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.1)


def _assert_no_traceback(log):
    """But for those that Tornado logs when a tab closes in the middle of a message."""
    closed_tabs = re.findall(r"^tornado\.\w+\.\w+ClosedError", log, re.MULTILINE)
    assert log.count("Traceback") == len(closed_tabs), log


def serving():
    return running("-m", "isingviz", "serve", "--port", "{port}", "--no-browser")


def _answers(port):
    try:
        with socket.create_connection((LOOPBACK, port), timeout=STARTUP_SECONDS) as connection:
            connection.sendall(b"HEAD /favicon.ico HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
            return bool(connection.recv(1))
    except OSError:
        return False


def slider(page, option):
    return page.locator(f".option-{option} input[type=range]")


def box(page, option):
    return page.locator(f".option-{option} input[type=text]")


def type_into(page, option, text):
    box(page, option).fill(text)
    box(page, option).press("Enter")


def drag(page, option, share):
    """Take a slider's thumb to this share of its rail, by way of other values."""
    page.locator(f".option-{option} .MuiSlider-thumb").hover()
    rail = page.locator(f".option-{option} .MuiSlider-rail").bounding_box()
    page.mouse.down()
    page.mouse.move(rail["x"] + share * rail["width"], rail["y"], steps=6)
    page.mouse.up()
    page.evaluate("afterFrames(1)")


def visit(page, url):
    page.goto(url)
    wait_until_ready(page)


def go_by_menu(page, title):
    """Follow the link to a page in the top bar, opening its group's menu if it has one."""
    bar = page.get_by_role("navigation", name="Pages")
    slug = title.lower().replace(" ", "_")
    bar.wait_for()
    menu = bar.locator(f"button:has(+ [popover] > a[href^='./{slug}'])")
    if menu.count():
        menu.click()
    bar.get_by_role("link", name=title, exact=True).click()


def wait_until_ready(page):
    """Until the page takes input. Unlike a click, a key or a move of the pointer does not wait."""
    page.wait_for_function("isReady()", polling=100)


def settle(page):
    """Until the work that the page has begun is done and drawn."""
    page.wait_for_function("isSettled()", polling=100)


def wait_for_plots(page, count):
    """The fingerprints of the page's plots, once its work is done and all are drawn and still."""
    page.wait_for_function(
        """count => {
          if (!isSettled()) return false
          const now = fingerprints()
          const still = String(now) == window.earlier
          window.earlier = String(now)
          return still && now.length == count && now.every(Boolean)
        }""",
        arg=count,
        polling=400,
    )
    return page.evaluate("window.earlier = null, fingerprints()")


def wait_for_change(page, before, plots):
    """Until each of the plots at these positions differs from its fingerprint `before`."""
    changed = """([before, plots]) => {
      const now = fingerprints()
      return plots.every(k => now[k] != before[k])
    }"""
    page.wait_for_function(changed, arg=[before, list(plots)], polling=100)


def choose(page, option, label):
    page.locator(f".option-{option} [role=combobox]").click()
    page.locator(".MuiMenuItem-root").get_by_text(label, exact=True).click()
    wait_for_closed_menu(page)


def wait_for_closed_menu(page):
    """A menu hands the focus back to its box in the frame after it has gone."""
    page.locator(".MuiMenu-root").wait_for(state="detached")
    page.evaluate("afterFrames(1)")


def hover(tab, plot, source):
    """Point at the last item of a plot's named source."""
    settle(tab)
    x, y = tab.wait_for_function(
        """([plot, name]) => {
          const sources = figures()[plot].model.renderers.map(renderer => renderer.data_source)
          const {x, y} = sources.find(source => source.name == name).data
          return x.length && [x.at(-1), y.at(-1)]
        }""",
        arg=[plot, source],
    ).json_value()
    hover_at(tab, plot, x, y)


def hover_at(tab, plot, x, y):
    """Point at a place in a plot, given in the units of its axes."""
    pixel = tab.evaluate(
        """([plot, x, y]) => {
          const {canvas_view, frame} = figures()[plot]
          const box = canvas_view.el.getBoundingClientRect()
          return [box.x + frame.x_scale.compute(x), box.y + frame.y_scale.compute(y)]
        }""",
        [plot, x, y],
    )
    tab.mouse.move(*pixel)
    tab.evaluate("afterFrames(1)")


def click_in_place(tab):
    tab.mouse.down()
    tab.mouse.up()


def downloaded(tab, name):
    with tab.expect_download() as download:
        tab.get_by_role("button", name=name).first.click()
    return Path(download.value.path())


def open_figures(tab, figures, folder):
    script, holders = captioned([Figure("", "", figure) for figure in figures])
    path = folder / "figures.html"
    path.write_text(standalone("Figures", figure_grid(holders) + script), "utf-8")
    visit(tab, path.as_uri())
