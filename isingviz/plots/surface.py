"""The two pictures of screening: the influence that is left, and the loss."""

from collections.abc import Sequence

import numpy as np
from bokeh.models import ColumnDataSource, FactorRange, LinearColorMapper, Range1d, Span
from bokeh.palettes import interp_palette

from isingviz.plots import style

_N_BANDS = 12


class InfluencePlot:
    """A bar for each of `names`. Bars within the shaded band are no more than sampling noise."""

    def __init__(self, names: Sequence[str], height: int = 330) -> None:
        self._names = list(names)
        self.figure = style.new_figure(
            x_range=FactorRange(*names),
            y_range=Range1d(-1, 1),
            y_axis_label="influence that is left",
            height=height,
        )
        self.figure.xgrid.visible = False
        self._bars = style.empty_source("name", "top", "colour", "noise", "below")
        self.figure.vbar(x="name", width=0.6, top="top", source=self._bars, color="colour")
        self.figure.vbar(
            x="name",
            width=1,
            top="noise",
            bottom="below",
            source=self._bars,
            fill_color=style.FAINT,
            line_color=None,
        )
        self.figure.add_layout(Span(location=0, dimension="width", line_color=style.INK))

    def show(self, influences: np.ndarray, noise: float) -> None:
        """The band reaches `noise` each way from zero."""
        band = np.full(len(influences), noise)
        style.replace(
            self._bars,
            name=self._names,
            top=influences,
            colour=style.sign_colours(influences),
            noise=band,
            below=-band,
        )


class SurfacePlot:
    """A function of two values, in bands, with the present point and the true one.

    Args:
        x_label, y_label: the titles of the axes.
        reach: both values run from -reach to reach.
        height: in pixels.
    """

    def __init__(self, x_label: str, y_label: str, reach: float, height: int = 330) -> None:
        self.figure = style.new_figure(
            x_range=Range1d(-reach, reach),
            y_range=Range1d(-reach, reach),
            x_axis_label=x_label,
            y_axis_label=y_label,
            height=height,
        )
        self._heights = style.empty_source("image")
        palette = interp_palette([style.FOUND + "dd", style.FOUND + "08"], _N_BANDS)
        self.figure.image(
            "image",
            x=-reach,
            y=-reach,
            dw=2 * reach,
            dh=2 * reach,
            source=self._heights,
            color_mapper=LinearColorMapper(palette=palette, low=0, high=1),
        )
        self._true = self._add_point(marker="star", size=16, colour="white")
        self._here = self._add_point(marker="circle", size=14, colour=style.HIGHLIGHT)

    def show(self, heights: np.ndarray, here: np.ndarray, true: np.ndarray) -> None:
        """`heights` is a square grid with a row for each y. `here` and `true` are (x, y)."""
        shares = (heights - heights.min()) / (np.ptp(heights) or 1)
        # The root spaces the bands of a bowl evenly.
        style.replace(self._heights, image=[np.sqrt(shares).astype(np.float32)])
        style.replace(self._here, x=here[:1], y=here[1:])
        style.replace(self._true, x=true[:1], y=true[1:])

    def _add_point(self, *, marker: str, size: int, colour: str) -> ColumnDataSource:
        source = style.empty_source("x", "y")
        self.figure.scatter(
            "x",
            "y",
            source=source,
            marker=marker,
            size=size,
            fill_color=colour,
            line_color=style.INK,
        )
        return source
