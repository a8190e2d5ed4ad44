"""HoloViews with two backends: Bokeh shows a figure, and matplotlib saves it.

HoloViews is slow to import, so it is imported on use.
"""

import sys
import threading
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from bokeh.document import Document
from bokeh.models import HoverTool

from isingviz.plots import style

# matplotlib's settings belong to the whole process, and HoloViews rewrites them while it draws.
MATPLOTLIB_LOCK = threading.RLock()
_MATPLOTLIB_BACKEND = "holoviews.plotting.mpl"


def load_backends() -> None:
    """Load both, and leave the user's choice of backend and matplotlib's settings as they are."""
    import_module("holoviews.plotting.bokeh")  # the first to be loaded becomes the current one
    with MATPLOTLIB_LOCK:
        if _MATPLOTLIB_BACKEND not in sys.modules:
            with import_module("matplotlib").rc_context():
                import_module(_MATPLOTLIB_BACKEND)


def styled(element: Any, *, bokeh: Mapping[str, Any], matplotlib: Mapping[str, Any]) -> Any:
    """The element with its options for Bokeh, and for matplotlib once that has been loaded.

    So a page, which only shows its figures, never waits for matplotlib's backend.
    """
    import holoviews as hv

    import_module("holoviews.plotting.bokeh")
    element = element.opts(backend="bokeh", **bokeh)
    with MATPLOTLIB_LOCK:
        if "matplotlib" in hv.Store.renderers:
            element = element.opts(backend="matplotlib", **matplotlib)
    return element


def bokeh_figure(overlay: Any) -> Any:
    """The Bokeh figure of an overlay, as wide as its place."""
    import holoviews as hv

    # With a document of its own, HoloViews leaves the theme and the callbacks of the page's alone.
    figure = hv.Store.renderers["bokeh"].get_plot(overlay, doc=Document()).state
    figure.update(width=None, sizing_mode="stretch_width")
    return figure


def dress_chart(plot: Any, _: object) -> None:
    """A hook that gives a Bokeh chart the app's look, and no tool but its tooltips."""
    figure = style.dress(plot.state)
    figure.update(output_backend="canvas", toolbar_location=None, min_border=4)
    figure.tools = figure.select(HoverTool)
    for hover in figure.tools:
        hover.limit = 1
