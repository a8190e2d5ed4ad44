"""What must be legible, in both themes."""

import numpy as np
from browsing import visit, wait_for_plots

LINE_HEIGHT = 14  # pixels, of a tick's label
HEIGHTS_OF_TICKS = """label => {
  const axis = [...Bokeh.index.all_views()].find(view => view.model.axis_label == label)
  const [, shares] = axis.tick_coords.major
  return Array.from(axis.plot_view.frame.y_scale.v_compute(shares))
}"""

CONTRAST_ON_DARK = 7  # WCAG's enhanced ratio, which thin letters on black need
CONTRAST_ON_LIGHT = 4
CONTRASTS = """button => {
  const {color2rgba} = Bokeh.require("core/util/color")
  const linear = value => value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4
  const light = colour => {
    const [red, green, blue] = color2rgba(colour).map(linear)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
  }
  const names = [...Bokeh.index.all_views()].find(view => view.model.data_source?.name == "labels")
  const paper = light(names.plot_view.model.background_fill_color)
  const inks = [names.model.glyph.text_color.value, getComputedStyle(button).color].map(light)
  return inks.map(ink => Math.max(ink / paper, paper / ink))
}"""


def test_the_labels_of_the_shares_of_rows_stand_apart(tab, address):
    visit(tab, f"{address}/your_data?resamples=0")
    wait_for_plots(tab, 8)
    heights = tab.evaluate(HEIGHTS_OF_TICKS, "share of rows")
    assert len(heights) >= 2
    assert np.abs(np.diff(heights)).min() > LINE_HEIGHT


def test_names_and_buttons_are_legible_in_the_dark_theme_and_back_in_the_light(tab, address):
    def wait_for_contrast(least):
        is_legible = f"button => ({CONTRASTS})(button).every(ratio => ratio > {least})"
        tab.wait_for_function(
            is_legible, arg=tab.get_by_role("button", name="Report").element_handle()
        )

    visit(tab, f"{address}/your_data?resamples=0&check=false&theme=dark")
    wait_for_plots(tab, 4)
    wait_for_contrast(CONTRAST_ON_DARK)
    tab.get_by_role("button", name="Toggle theme").click()
    tab.wait_for_url(lambda url: "theme=dark" not in url)
    wait_for_contrast(CONTRAST_ON_LIGHT)
