"""What must be legible, in both themes."""

import numpy as np
from browsing import visit, wait_for_plots

LINE_HEIGHT = 14  # pixels, of a tick's label
HEIGHTS_OF_TICKS = """label => {
  const axis = [...Bokeh.index.all_views()].find(view => view.model.axis_label == label)
  const [, shares] = axis.tick_coords.major
  return Array.from(axis.plot_view.frame.y_scale.v_compute(shares))
}"""


def test_the_labels_of_the_shares_of_rows_stand_apart(tab, address):
    visit(tab, f"{address}/your_data?resamples=0")
    wait_for_plots(tab, 6)
    heights = tab.evaluate(HEIGHTS_OF_TICKS, "share of rows")
    assert len(heights) >= 2
    assert np.abs(np.diff(heights)).min() > LINE_HEIGHT
