"""The column of a page's controls, all of them or those that a link or a lesson lists."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from isingviz.base.wording import listing
from isingviz.views.framework import panes
from isingviz.views.framework.sections import EXTRAS, Section

_ALL = "all"
_NONE = "none"


def show_only(sections: Sequence[Section], listed: str) -> list[str]:
    """Keep the controls in this list of names. Returns a sentence on any name that is wrong."""
    names = listed.replace(",", " ").split()
    for section in sections:
        section.shown = None if _ALL in names else names
    known = [name for section in sections for name in (*section.settings(), *section.labels())]
    wrong = [repr(name) for name in names if name not in (*known, EXTRAS, _ALL, _NONE)]
    if not wrong:
        return []
    return [f"There is no control {listing(wrong)}."]


def side_bar(sections: Sequence[Section], presets: Mapping[str, Callable[[Any], None]]) -> Any:
    """`presets` has what a click on each of their buttons does, by its label."""
    return panes.column(*_content(sections, presets), margin=(0, 0, 16, 0))


def _content(
    sections: Sequence[Section], presets: Mapping[str, Callable[[Any], None]]
) -> Iterator[Any]:
    for section in sections:
        widgets = section.widgets()
        if widgets:
            yield panes.heading(section.title)
            yield from widgets
    shows_all = all(section.shown is None for section in sections)
    if presets and shows_all:
        yield panes.heading("Presets")
        for label, load in presets.items():
            yield panes.text_button(label, load, "Load these settings.")
