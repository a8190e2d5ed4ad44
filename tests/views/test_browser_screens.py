"""Every page on a phone and on a projector, in both themes."""

import xml.etree.ElementTree as ElementTree
from contextlib import suppress
from html import escape
from pathlib import Path

import numpy as np
import pytest
from browsing import settle, visit, with_ci_taking
from PIL import Image, ImageColor
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from isingviz.views.frame import ROUTES
from isingviz.views.pages import GROUPS, PAGES

PHONE = {"width": 390, "height": 844}
PROJECTOR = {"width": 1280, "height": 720}
LEAST_CONTRAST = 4.5  # WCAG's ratio for small text
MEANINGS_OF_KEYS = "keys => keys.map(key => key.parentNode.textContent)"
SHOWN_AXIS_LABELS = """() => figures().filter(view => view.el.checkVisibility())
  .flatMap(view => view.model.below.map(each => each.axis_label)).filter(Boolean)"""
EVERY_ELEMENT = """
window.everyElement = (root = document) => [...root.querySelectorAll("*")].flatMap(element =>
  [element, ...(element.shadowRoot ? everyElement(element.shadowRoot) : [])])
"""
# Wide tables scroll in their own box. The cards are measured too, since a box may clip them.
FITS_THE_WIDTH = """() => {
  const canScroll = element => element == document.documentElement
    || ["auto", "scroll"].includes(getComputedStyle(element).overflowX)
  const scrolls = element => canScroll(element) && !element.matches(".scroll")
    && element.clientWidth > 0 && element.scrollWidth > element.clientWidth + 1
  const isInScrollBox = element => element != null
    && (element.matches(".scroll")
      || isInScrollBox(element.parentElement ?? element.getRootNode().host))
  const sticksOut = element => element.matches("canvas, h1, h2, p, button")
    && !isInScrollBox(element)
    && element.checkVisibility() && element.getBoundingClientRect().right > innerWidth + 1
  return !everyElement().some(element => scrolls(element) || sticksOut(element))
}"""
# Each text whose contrast with all that lies behind it is too low, unless its control is disabled.
FAINT_TEXTS = """least => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true})
  const parent = element => element.parentElement ?? element.getRootNode().host
  const lineage = element => element ? [...lineage(parent(element)), element] : []
  const linear = value => value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4
  const paint = (colour, opacity = 1) => {
    Object.assign(pen, {fillStyle: colour, globalAlpha: opacity}).fillRect(0, 0, 1, 1)
    const [red, green, blue] = [...pen.getImageData(0, 0, 1, 1).data].map(linear)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
  }
  const contrast = element => {
    const styles = lineage(element).map(each => getComputedStyle(each))
    const paper = ["white", ...styles.map(each => each.backgroundColor)].map(each => paint(each))
    const ink = paint(styles.at(-1).color, styles.reduce((all, each) => all * each.opacity, 1))
    return Math.max(ink / paper.at(-1), paper.at(-1) / ink)
  }
  const hasText = element => [...element.childNodes]
    .some(node => node.nodeType == Node.TEXT_NODE && /\\w/.test(node.data))
  const isRead = element =>
    element.checkVisibility({visibilityProperty: true, opacityProperty: true})
    && !lineage(element).some(each => each.matches(":disabled, .Mui-disabled, option"))
  return everyElement().filter(each => hasText(each) && isRead(each) && contrast(each) < least)
    .map(each => `${each.textContent}: ${contrast(each).toFixed(1)}`)
}"""


def open_page(tab, url, size):
    tab.set_viewport_size(size)
    tab.add_init_script(EVERY_ELEMENT)
    visit(tab, url)
    settle(tab)


def expect_legible(tab):
    """A theme's colours fade in. If they never come right, the assertion names the texts."""
    with suppress(PlaywrightTimeout):
        is_legible = f"least => ({FAINT_TEXTS})(least).length == 0"
        tab.wait_for_function(is_legible, arg=LEAST_CONTRAST, polling=500)
    assert tab.evaluate(FAINT_TEXTS, LEAST_CONTRAST) == []


@pytest.mark.parametrize("path", with_ci_taking(["reconstruct"], of=filter(None, ROUTES)))
def test_a_page_fits_a_phone_and_a_projector_and_is_legible(tab, address, path):
    open_page(tab, f"{address}/{path}?theme=dark", PHONE)
    tab.wait_for_function(FITS_THE_WIDTH)
    bar, results, controls = (
        tab.locator(selector).bounding_box() for selector in (".header", ".main-scroll", ".sidebar")
    )
    assert bar["height"] < 60
    assert results["width"] == PHONE["width"]
    assert results["y"] + results["height"] <= controls["y"] + 1

    plot = tab.locator(".bk-Canvas:visible").first
    kind = "[role=combobox]" if path == "sample_size" else ".MuiSlider-root"  # it has no slider
    control = tab.locator(f"{kind}:visible").first
    for element in (plot, control):
        element.evaluate("element => element.scrollIntoView({block: 'center'})")
    for element in (plot, control):
        expect(element).to_be_in_viewport(ratio=0.99)

    expect_legible(tab)
    tab.set_viewport_size(PROJECTOR)
    tab.get_by_role("button", name="Toggle theme").click()
    tab.wait_for_url(lambda url: "theme=dark" not in url)
    tab.wait_for_function(FITS_THE_WIDTH)
    expect_legible(tab)


def test_a_phone_reaches_every_page_by_its_menus_and_can_put_the_controls_away(tab, address):
    open_page(tab, f"{address}/screening", PHONE)
    bar = tab.get_by_role("navigation", name="Pages")
    for group in GROUPS:
        if len(group.pages) > 1:
            bar.get_by_role("button", name=group.title).click()
        for page in group.pages:
            link = bar.get_by_role("link", name=page.title, exact=True)
            expect(link).to_be_in_viewport(ratio=0.99)
            expect(link).to_have_attribute("href", f"./{page.slug}")
        tab.keyboard.press("Escape")
    tab.get_by_role("button", name="Close drawer").click()
    expect(tab.locator(".sidebar")).to_be_hidden()
    assert tab.locator(".main").bounding_box()["height"] == PHONE["height"]


def test_a_download_stays_enabled_and_tooltips_open_wide_and_clear_of_buttons(tab, address):
    open_page(tab, f"{address}/your_data?resamples=0&check=false", PROJECTOR)
    button = tab.get_by_role("button", name="Edge table").first
    button.evaluate(  # as a late echo of an earlier state would
        """button => {
          const {host} = button.getRootNode()
          const view = [...Bokeh.index.all_views()].find(view => view.el == host)
          view.model.data.disabled = true
          return afterFrames(3)
        }"""
    )
    assert button.is_enabled()
    button.hover()
    tooltip = tab.get_by_role("tooltip")
    expect(tooltip).to_be_in_viewport(ratio=0.99)
    tip = tooltip.bounding_box()
    assert tip["width"] > 3 * tip["height"]
    assert tip["y"] + tip["height"] <= button.bounding_box()["y"] + 1

    tab.get_by_role("navigation", name="Pages").hover()
    tab.mouse.move(2, 300)  # the margin of the side bar, from which an icon is entered directly
    tab.locator(".option-resamples svg:visible").hover()
    expect(tab.get_by_role("tooltip", name="Bootstrap fits")).to_be_visible()


def saved(tab, button):
    with tab.expect_download() as download:
        button.click()
    return Path(download.value.path())


@pytest.mark.parametrize("path", with_ci_taking(["reconstruct"], of=PAGES))
def test_every_figure_saves_on_white_from_the_dark_theme(tab, address, path):
    open_page(tab, f"{address}/{path}?theme=dark", PROJECTOR)
    n_figures = tab.evaluate("canvases().length")
    svg_buttons = tab.get_by_role("button", name="Save SVG").all()
    png_buttons = tab.get_by_role("button", name="Save PNG").all()
    assert len(svg_buttons) == len(png_buttons) == n_figures > 0

    drawings = [saved(tab, button).read_text("utf-8") for button in svg_buttons]
    assert len(set(drawings)) == n_figures
    for drawing in drawings:
        for text in ElementTree.fromstring(drawing).iterfind(".//{*}text"):
            is_outline = text.get("fill") == "none"
            assert is_outline or max(ImageColor.getrgb(text.get("fill"))) < 140
    keys = tab.locator(".caption .key:visible").evaluate_all(MEANINGS_OF_KEYS)
    for words in (*keys, *tab.evaluate(SHOWN_AXIS_LABELS)):
        assert f">{escape(words, quote=False)}</text>" in "".join(drawings)
    if path in ("methods", "precision", "sample_size"):  # whose curves share one key
        shared = tab.locator(".tiles .key:visible").evaluate_all(MEANINGS_OF_KEYS)
        keyed = [all(f">{escape(words)}</text>" in each for words in shared) for each in drawings]
        assert shared
        assert sum(keyed) >= 2
    assert len({button.aria_snapshot() for button in svg_buttons}) == n_figures  # each is named
    for button in png_buttons:
        image = Image.open(saved(tab, button))
        pixels = np.asarray(image)
        assert (pixels[..., 3] == 255).all()
        assert (pixels[0, 0] == 255).all()
        # In blocks of 12 pixels, so that black letters do not count as paper.
        brightness = np.asarray(image.reduce(12))[..., :3].max(axis=2)
        assert brightness.min() >= 40  # the dark theme's paper has 18
        assert (pixels < 200).any(axis=2).mean() > 0.002  # more than a legend alone
