"""The app and a saved lesson in Firefox, driven by Mozilla's Marionette."""

import os
import shutil
import socket
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
from browsing import HELPERS, LOOPBACK, STARTUP_SECONDS, serving
from PIL import Image

from isingviz.views.lessons.lesson import lesson_html

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:.telnetlib")]

# Marionette's profile turns off updates, telemetry and the like. Without DNS, nothing else leaves.
NO_BACKGROUND_TRAFFIC = {"network.dns.disabled": True, "network.proxy.type": 0}
CHOSEN_FOLDER = 2  # of Firefox's places for downloads
FIND = """
const everyElement = root => [...root.querySelectorAll("*")].flatMap(element =>
  [element, ...(element.shadowRoot ? everyElement(element.shadowRoot) : [])])
window.find = (selector, text = "") => everyElement(document)
  .find(each => each.matches(selector) && each.textContent.includes(text))
"""


class Firefox:
    def __init__(self, driver, wait, downloads):
        self._driver = driver
        self._wait = wait
        self._downloads = downloads

    def value(self, expression):
        return self._driver.execute_script(f"return {expression}", sandbox=None)

    def until(self, expression):
        return self._wait.until(lambda _: self.value(expression), message=expression)

    def visit(self, url):
        self._driver.navigate(url)
        self._driver.execute_script(HELPERS + FIND, sandbox=None)
        self.until("isSettled() && canvases().length > 0 && fingerprints().every(Boolean)")

    def element(self, selector, text=""):
        return self.until(f"find({selector!r}, {text!r})")

    def press(self, key):
        self._driver.actions.sequence("key", "keyboard").key_down(key).key_up(key).perform()

    def leave(self):
        self._driver.navigate("about:blank")

    def save(self, format):
        """The first figure. Firefox makes an empty file first, and fills it all at once."""
        self.element("button", f"Save {format.upper()}").click()

        def finished(_):
            paths = list(self._downloads.glob(f"*.{format}"))
            return paths and paths[0].stat().st_size and paths[0]

        return self._wait.until(finished)


@pytest.fixture
def firefox(tmp_path):
    stop = pytest.fail if os.environ.get("ISINGVIZ_REQUIRE_BROWSER") else pytest.skip
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        stop("no Firefox on PATH")
    try:
        from marionette_driver import Wait
        from marionette_driver.marionette import Marionette
    except ImportError:
        stop("no marionette-driver, which the dev extra installs")
    with socket.create_server((LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    saving = {"browser.download.folderList": CHOSEN_FOLDER, "browser.download.dir": str(tmp_path)}
    driver = Marionette(
        LOOPBACK,
        port,
        app="fxdesktop",
        bin=program,
        headless=True,
        prefs=NO_BACKGROUND_TRAFFIC | saving,
        gecko_log=str(tmp_path / "firefox.log"),
    )
    try:
        driver.start_session()
        driver.set_window_rect(width=1280, height=900)
        yield Firefox(driver, Wait(driver, timeout=STARTUP_SECONDS), tmp_path)
    finally:
        driver.cleanup()


def test_the_app_and_a_saved_lesson_work_and_save_figures(firefox, tmp_path):
    from marionette_driver.keys import Keys

    with serving() as address:
        firefox.visit(f"{address}/your_data?resamples=0&check=false&theme=dark")
        assert "13edges" in firefox.value("find('[role=status]').textContent")
        drawing = ElementTree.parse(firefox.save("svg"))
        assert "insomnia" in [text.text for text in drawing.iterfind(".//{*}text")]

        firefox.element("button", "Learn").click()
        firefox.element("nav a", "Reconstruct").click()
        firefox.until("location.pathname == '/reconstruct'")
        firefox.visit(f"{address}/reconstruct")
        firefox.element("[role=status]", "49of 49 edges found")
        firefox.value("find('.option-beta').shadowRoot.querySelector('[type=range]').focus()")
        firefox.press(Keys.HOME)
        firefox.element("[role=status]", "0of 0 edges found")
        firefox.leave()

    lesson = tmp_path / "lesson.html"
    lesson.write_text(lesson_html("tree"), "utf-8")
    firefox.visit(lesson.as_uri())
    firefox.element("[type=radio]").click()
    before = firefox.value("String(fingerprints())")
    firefox.value("find('[role=slider]').focus()")
    firefox.press(Keys.END)
    firefox.until(f"String(fingerprints()) != {before!r}")
    pixels = np.asarray(Image.open(firefox.save("png")))
    assert (pixels[0, 0] == 255).all()
    assert (pixels[..., :3] < 200).any()
