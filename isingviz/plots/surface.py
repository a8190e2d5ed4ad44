"""The two pictures of screening: the influence that is left, and the loss."""

from collections.abc import Sequence

import numpy as np
from bokeh.models import FactorRange, LinearColorMapper, Range1d, Span
from bokeh.palettes import interp_palette

from isingviz.plots import style


class InfluencePlot:
    """Bars within the shaded band are no more than sampling noise."""

    def __init__(self, names: Sequence[str], height: int = 330) -> None:
        self.figure = figure = style.new_figure(
            x_range=FactorRange(*names),
            y_range=Range1d(-1, 1),
            y_axis_label="influence that is left",
            height=height,
        )
        self._names, self._bars = (
            list(names),
            style.empty_source("name", "top", "colour", "noise", "below"),
        )
        figure.xgrid.visible = False
        figure.vbar("name", 0.6, "top", source=self._bars, color="colour")
        figure.vbar(
            "name", 1, "noise", "below", source=self._bars, fill_color=style.FAINT, line_color=None
        )
        figure.add_layout(Span(location=0, dimension="width", line_color=style.INK))

    def show(self, influences: np.ndarray, noise: float) -> None:
        colours = [style.POSITIVE if value > 0 else style.NEGATIVE for value in influences]
        band = np.full(len(influences), noise)
        style.replace(
            self._bars, name=self._names, top=influences, colour=colours, noise=band, below=-band
        )


class SurfacePlot:
    """A function of two values on a square grid, in bands, with the present point and the true one."""

    def __init__(self, x_label: str, y_label: str, reach: float, height: int = 330) -> None:
        ranges = {"x_range": Range1d(-reach, reach), "y_range": Range1d(-reach, reach)}
        self.figure = figure = style.new_figure(
            x_axis_label=x_label, y_axis_label=y_label, height=height, **ranges
        )
        self._heights, self._here, self._true = (
            style.empty_source("image"),
            style.empty_source("x", "y"),
            style.empty_source("x", "y"),
        )
        bands = LinearColorMapper(
            palette=interp_palette([style.FOUND + "dd", style.FOUND + "08"], 12), low=0, high=1
        )
        figure.image(
            "image",
            x=-reach,
            y=-reach,
            dw=2 * reach,
            dh=2 * reach,
            source=self._heights,
            color_mapper=bands,
        )
        figure.scatter(
            "x",
            "y",
            source=self._true,
            marker="star",
            size=16,
            fill_color="white",
            line_color=style.INK,
        )
        figure.scatter(
            "x", "y", source=self._here, size=14, fill_color=style.HIGHLIGHT, line_color=style.INK
        )

    def show(self, heights: np.ndarray, here: np.ndarray, true: np.ndarray) -> None:
        # The root spaces the bands of a bowl evenly.
        style.replace(
            self._heights,
            image=[np.sqrt((heights - heights.min()) / (np.ptp(heights) or 1)).astype(np.float32)],
        )
        for source, point in ((self._here, here), (self._true, true)):
            style.replace(source, x=point[:1], y=point[1:])
