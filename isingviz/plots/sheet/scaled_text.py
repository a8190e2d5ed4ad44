"""Text that keeps its proportion to the nodes when matplotlib draws a sheet at another size."""

from collections.abc import Iterable
from typing import Any

from matplotlib.artist import Artist

from isingviz.plots.fonts import families_for


class ScaledText(Artist):
    """Draws nothing, but sets the size of these texts just before they are drawn.

    Their present sizes are taken to be in the units of the axes.
    """

    zorder = -1

    def __init__(self, texts: Iterable[Any]) -> None:
        super().__init__()
        self.set_in_layout(False)
        self._sizes = {text: text.get_fontsize() for text in texts}
        families, _ = families_for(text.get_text() for text in self._sizes)
        for text in self._sizes:
            text.set(parse_math=False, usetex=False, fontfamily=families)

    def draw(self, renderer: Any) -> None:
        for text, size in self._sizes.items():
            (start, _), (end, _) = text.axes.transData.transform([(0, 0), (size, 0)])
            text.set_fontsize((end - start) / renderer.points_to_pixels(1))
