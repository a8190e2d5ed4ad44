"""Tooltips that name spins. Glyphs carry the spins' numbers, so the names travel only once."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from bokeh.models import CustomJS, CustomJSHover, HoverTool

from isingviz.base.wording import TERM_SEPARATOR
from isingviz.plots import style

_NAME_OF_NUMBER = "return names.data.name[Math.round(value)] ?? ''"
_NOTHING_HOVERED = "export default ({other}) => other.inspected.is_empty()"


class SpinTooltips:
    """The tooltips of one figure. `names` is the source that has each spin's name."""

    def __init__(self, figure: Any) -> None:
        self._figure = figure
        self.names = style.empty_source("name")

    def set_names(self, names: Iterable[Hashable]) -> None:
        style.replace(self.names, name=[str(name) for name in names])

    def add(
        self,
        renderer: Any,
        heading: str,
        spins: Sequence[str],
        *,
        rows: Sequence[tuple[str, str]] = (),
        line_policy: str = "nearest",
        yields_to: Any = None,
    ) -> None:
        """Give a renderer's glyphs a tooltip. Bokeh escapes the names in it.

        Args:
            heading: what the spins make up, such as "pair".
            spins: the fields that hold their numbers, such as "@i".
            rows: further rows, each a heading and a field.
            line_policy: Bokeh's, for where on a line the tooltip points.
            yields_to: a renderer with an earlier tooltip, which this one must not cover.
        """
        as_name = CustomJSHover(args={"names": self.names}, code=_NAME_OF_NUMBER)
        named = TERM_SEPARATOR.join(f"{field}{{name}}" for field in spins)
        hover = HoverTool(
            renderers=[renderer],
            tooltips=[(heading, named), *rows],
            formatters=dict.fromkeys(spins, as_name),
            visible=False,
            limit=1,
            line_policy=line_policy,
        )
        if yields_to is not None:
            is_clear = CustomJS(args={"other": yields_to.data_source}, code=_NOTHING_HOVERED)
            hover.filters = {spins[0]: is_clear}
        self._figure.add_tools(hover)
