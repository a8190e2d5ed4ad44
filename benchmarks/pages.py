"""The pages in a real browser: time to the first plot, and from a slider to new pixels."""

import statistics
import sys
from pathlib import Path

from common import print_table

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browsing import HELPERS, chromium, serving, slider

# (page, slider, the plots that must all have changed)
CASES = [
    ("", "beta", [0, 1]),
    ("reconstruct", "beta", [0, 1, 2, 3, 4, 5]),
    ("reconstruct", "n_samples", [4, 5]),
    ("reconstruct?family=regular&size=200", "beta", [0, 1, 2, 3, 4, 5]),
    ("your_data?method=rple", "penalty", [0, 1]),
    ("methods", "beta", [0, 1]),
    ("screening", "trial_a", [1, 2]),
    ("precision", "beta", [0, 1, 2]),
    ("locality", "beta", [0, 1, 2, 3]),
    ("annealer?round=3", "round", [1]),
    ("annealer?size=16&reads=2000&round=3", "round", [1]),
]

FIRST_PLOT = """
window.firstPlot = new Promise(resolve => {
  const look = () => canvases().slice(0, 1).some(fingerprint)
    ? resolve(performance.now())
    : setTimeout(look, 25)
  look()
})
"""
WATCH = """plots => {
  const watched = plots.map(index => canvases()[index]), before = watched.map(fingerprint)
  // Your data replaces its figures. Looking for them is slow, so it is done only then.
  const hasChanged = (canvas, k) => {
    const shown = canvas.isConnected ? canvas : canvases()[plots[k]]
    return shown && ![0, before[k]].includes(fingerprint(shown))
  }
  window.latency = new Promise(resolve => window.addEventListener("keydown", event => {
    const look = () => watched.every(hasChanged)
      ? resolve(performance.now() - event.timeStamp)
      : performance.now() - event.timeStamp > 5000 ? resolve(Infinity) : setTimeout(look, 4)
    look()
  }, {once: true, capture: true}))
}"""


def measure(browser, address, path, option, plots):
    page = browser.new_page(viewport={"width": 1400, "height": 900})  # with an empty cache
    page.add_init_script(HELPERS + FIRST_PLOT)
    page.goto(f"{address}/{path}")
    first = page.evaluate("firstPlot")
    page.wait_for_timeout(1000)
    page.get_by_role("progressbar", name="Working").wait_for(state="detached")
    slider(page, option).focus()
    times = []
    for key in ["ArrowRight", "ArrowLeft", "ArrowLeft", "ArrowRight"] * 3:
        page.evaluate(WATCH, plots)
        page.keyboard.press(key)
        times.append(page.evaluate("latency"))
        page.wait_for_timeout(300 if len(times) % 4 else 1000)  # both during and after slower work
    page.close()
    return {
        "page": f"`/{path}`",
        "slider": option,
        "median": f"{statistics.median(times):.0f} ms",
        "worst of 12": f"{max(times):.0f} ms",
        "first plot": f"{first / 1000:.2f} s",
    }


def main():
    with serving() as address, chromium() as browser:
        print_table("Pages", (measure(browser, address, *case) for case in CASES))
