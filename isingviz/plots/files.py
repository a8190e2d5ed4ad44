"""Figures as SVG, PDF and PNG files, drawn by matplotlib with no browser and no window."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from isingviz.base.errors import InputError
from isingviz.base.wording import listing
from isingviz.io.files import FilePath, atomic, check_writable
from isingviz.io.suffixes import FIGURE
from isingviz.plots.backends import MATPLOTLIB_LOCK, load_backends
from isingviz.plots.figures import Result, network_figure
from isingviz.plots.fonts import families_for
from isingviz.plots.look import Colours, Labels, Layout

_DOTS_PER_INCH = 600  # what journals ask of line drawings
_MOST_PIXELS = 8000  # along a side, a limit on memory
_MARGIN_INCHES = 0.03
_PANEL_GAP_INCHES = 0.2
_SETTINGS = {
    "svg.fonttype": "none",  # text stays text
    "pdf.fonttype": 42,  # TrueType, which journals accept and editors can change
    "svg.hashsalt": "isingviz",  # the same figure gives the same file
    "text.parse_math": False,
    "font.size": 8,
}
_UNDATED = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


def save(
    thing: Any,
    path: FilePath,
    *,
    labels: Labels | None = None,
    colours: Colours | None = None,
    layout: Layout | None = None,
    all_couplings: bool = False,
) -> None:
    """Write a figure at its size in print. It may be called from any thread.

    Args:
        thing: a Fit, a Model or an Analysis, whose network is drawn; or a HoloViews object.
        path: the file to write, which ends in .svg, .pdf or .png.
        labels, colours, layout, all_couplings: for a network, as in `network_figure`.
    """
    FIGURE.check(path)
    suffix = FIGURE.suffix_of(path)
    check_writable(path)
    if isinstance(thing, Result):
        thing = network_figure(
            thing, labels=labels, colours=colours, layout=layout, all_couplings=all_couplings
        )
    elif all_couplings or any(choice is not None for choice in (labels, colours, layout)):
        raise InputError(
            "labels, colours, layout and all_couplings are for a Fit, a Model or an Analysis. "
            "Give them to the function that makes the figure."
        )
    with printed(thing) as figure:
        check_letters(_texts(figure).values(), suffix)
        with atomic(path) as temporary:
            figure.savefig(
                temporary,
                format=suffix[1:],
                dpi=min(_DOTS_PER_INCH, _MOST_PIXELS / max(figure.get_size_inches())),
                bbox_inches="tight",
                pad_inches=_MARGIN_INCHES,
                metadata=_UNDATED.get(suffix),
            )


def check_letters(texts: Iterable[str], suffix: str) -> None:
    """Refuse texts that no installed font can draw. In an SVG, the viewer chooses the font."""
    texts = list(dict.fromkeys(texts))
    with MATPLOTLIB_LOCK:
        _, missing = families_for(texts)
    if missing and suffix != ".svg":
        unprintable = [text for text in texts if missing.intersection(text)]
        raise InputError(
            f"No installed font has the letters of {listing(unprintable, most=3)}. Save the figure "
            "as .svg, which keeps them as text, give short names in other letters, or install a "
            "font for this script, such as one of the Noto fonts."
        )


@contextmanager
def printed(thing: Any) -> Iterator[Any]:
    """A matplotlib figure of a HoloViews object, while our settings hold in place of the user's."""
    load_backends()
    from matplotlib import pyplot, style

    with (
        MATPLOTLIB_LOCK,
        style.context(["default", _SETTINGS]),
        pyplot.ioff(),  # HoloViews turns the interactive mode off, and this turns it back on
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing")  # see `check_letters`
        warnings.filterwarnings("ignore", "Matplotlib currently does not support")
        yield _figure_of(_rows_of_panels(thing))


def _rows_of_panels(thing: Any) -> list[list[Any]]:
    import holoviews as hv

    panels = list(thing) if isinstance(thing, hv.Layout | hv.NdLayout) else [thing]
    if not panels or not all(
        isinstance(each, hv.Element | hv.Overlay | hv.NdOverlay) for each in panels
    ):
        raise InputError(
            "save takes a Fit, a Model, an Analysis, or HoloViews elements joined by * and +, such "
            f"as iv.plots.network_figure(fit). It cannot draw this {type(thing).__name__}."
        )
    n_columns = thing.shape[1] if len(panels) > 1 else 1
    return [panels[start : start + n_columns] for start in range(0, len(panels), n_columns)]


def _figure_of(rows: list[list[Any]]) -> Any:
    """The panels side by side, each at its own size.

    HoloViews would lay them out through pyplot, which opens windows and needs the main thread.
    """
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from matplotlib.transforms import Bbox

    # While the figure is an inch square, positions in it are in inches.
    figure = Figure(figsize=(1, 1))
    FigureCanvasAgg(figure)
    panels = [[_add_panel(figure, panel) for panel in row] for row in rows]
    texts = _texts(figure)
    families, _ = families_for(texts.values())
    for text in texts:
        text.set_fontfamily([*families, "sans-serif"])

    places: dict[Any, Any] = {}
    top = 0.0
    boxes = []
    for row in panels:
        left = 0.0
        for group in row:
            box = Bbox.union([axes.get_tightbbox() for axes in group])
            box = box.transformed(figure.dpi_scale_trans.inverted())
            shift = (left - box.x0, top - box.y1)
            places |= {axes: axes.get_position().translated(*shift) for axes in group}
            boxes.append(box.translated(*shift))
            left += box.width + _PANEL_GAP_INCHES
        top = min(box.y0 for box in boxes) - _PANEL_GAP_INCHES

    whole = Bbox.union(boxes)
    figure.set_size_inches(whole.size)
    for axes, place in places.items():
        axes.set_position(Bbox((place.get_points() - whole.p0) / whole.size))
    return figure


def _add_panel(figure: Any, panel: Any) -> list[Any]:
    """Draw at the size that the panel's options ask for. A colour bar makes a second axes."""
    import holoviews as hv
    from matplotlib.ticker import LogFormatterMathtext

    renderer = hv.Store.renderers["matplotlib"]
    options = hv.Store.lookup_options("matplotlib", panel, "plot").kwargs
    inches = np.broadcast_to(options.get("fig_inches", 4), 2)
    left, bottom, right, top = options.get("fig_bounds", (0.15, 0.15, 0.85, 0.85))
    n_before = len(figure.axes)
    axes = figure.add_axes((0, 0, *(inches * (right - left, top - bottom))))
    renderer.get_plot(panel, fig=figure, axis=axes)
    for axis in (axes.xaxis, axes.yaxis):
        if isinstance(axis.get_major_formatter(), LogFormatterMathtext):  # mathematics is off
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter("")
    return figure.axes[n_before:]


def _texts(figure: Any) -> dict[Any, str]:
    from matplotlib.text import Text

    return {text: text.get_text() for text in figure.findobj(Text)}
