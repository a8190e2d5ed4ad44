"""The Panel objects from which pages are put together: text, buttons, cards and grids."""

import asyncio
from collections.abc import Callable, Iterable
from io import BytesIO
from typing import Any, ClassVar

import panel as pn
import panel_material_ui as pmui
import param
from bokeh.models import Div, Plot

from isingviz.plots import style
from isingviz.plots.saving import save_buttons
from isingviz.views.framework import markup
from isingviz.views.framework.theme import PAGE_CSS, TOOLTIP_ABOVE

OnClick = Callable[[Any], object]

_MARGIN = (3, 8)
_CARD_STYLES = {
    "border": f"1px solid {style.FAINT}",
    "border-radius": "8px",
    "padding": "8px 10px 4px",
    "min-width": "0",
}
# In pixels. Room for a title and two lines of caption keeps the plots of one row level.
_HEADER_HEIGHT = 52
_TITLE_HEIGHT = 24
_SCORE_HEIGHT = 32  # one row of tiles, so that the plots stay put when the first result comes


def text(html: str, *, css: str | None = None, **layout: Any) -> pn.pane.HTML:
    """Text that never changes, with any `css` of its own. `layout` is as for a Panel pane."""
    stylesheets = [PAGE_CSS] if css is None else [PAGE_CSS, css]
    layout = {"sizing_mode": "stretch_width", "margin": _MARGIN} | layout
    return pn.pane.HTML(html, disable_math=True, stylesheets=stylesheets, **layout)


def live_text(*, css: str = "", **layout: Any) -> Div:
    """Text that changes, through its attribute `text`. `layout` is as for a Bokeh Div.

    A Panel pane would send its styles again each time, and from a CDN in a notebook.
    """
    layout = {"sizing_mode": "stretch_width", "margin": _MARGIN} | layout
    stylesheets = [PAGE_CSS, f".bk-clearfix {{ width: 100% }}{css}"]
    return Div(stylesheets=stylesheets, disable_math=True, **layout)


def score_line() -> Div:
    """Live text for a row of tiles."""
    return live_text(min_height=_SCORE_HEIGHT)


def heading(title: str) -> pn.pane.HTML:
    """Of a section in the side bar."""
    return text(f"<h3>{title}</h3>", margin=(12, 14, 2, 14))


def introduction(question: str, explanation: str) -> pn.pane.HTML:
    return text(f'<h1>{question}</h1><p class="quiet">{explanation}</p>')


def column(*content: Any, **layout: Any) -> pn.Column:
    """As wide as its place, and by default without a margin."""
    layout = {"sizing_mode": "stretch_width", "margin": 0} | layout
    return pn.Column(*content, **layout)


def button(label: str, on_click: OnClick, tooltip: str, *, filled: bool = False) -> pmui.Button:
    return pmui.Button(
        label=label,
        on_click=on_click,
        description=f"{label}: {tooltip}",
        variant="contained" if filled else "outlined",
        size="small",
        margin=4,
        theme_config=TOOLTIP_ABOVE,
    )


def text_button(label: str, on_click: OnClick, tooltip: str) -> pmui.Button:
    """A quiet button for the side bar."""
    return pmui.Button(
        label=label,
        on_click=on_click,
        description=f"{label}: {tooltip}",
        variant="text",
        size="small",
        sx={"textTransform": "none", "justifyContent": "flex-start", "fontSize": 13},
        sizing_mode="stretch_width",
        margin=(0, 10),
    )


def button_row(*buttons: Any) -> pn.Row:
    """For the side bar."""
    return pn.Row(*buttons, margin=(0, 10))


def download(label: str, filename: str, content: Callable[[], bytes]) -> pmui.FileDownload:
    """A button that saves a file. `content` is called on another thread, at the click."""

    async def make_file() -> BytesIO:
        widget.data = None  # the browser saves only when the data change
        # On a thread that belongs to no session, so that other visitors need not wait.
        return BytesIO(await asyncio.get_running_loop().run_in_executor(None, content))

    widget = pmui.FileDownload(
        label=label,
        filename=filename,
        callback=make_file,
        css_classes=["download"],
        description=f"{label}, as {filename}",
        variant="outlined",
        size="small",
        margin=4,
        theme_config=TOOLTIP_ABOVE,
    )
    return widget


class Card(pn.Column):
    """A box with a header. Lessons pick a page's cards by their titles."""

    title = param.String()
    caption = param.String()
    _rename: ClassVar[dict[str, Any]] = {**pn.Column._rename, "title": None, "caption": None}

    @property
    def figure(self) -> Any:
        """The Bokeh figure below the header."""
        return self[1].object


def card(title: str, caption: str, *content: Any) -> Card:
    """If the content has a figure, buttons that save it follow."""
    header = text(
        f"<h2>{title}</h2>{markup.caption(caption)}",
        margin=0,
        min_height=_HEADER_HEIGHT if caption else _TITLE_HEIGHT,
    )
    body = [pn.panel(item, sizing_mode="stretch_width", margin=0) for item in content]
    if any(isinstance(item, Plot | pn.pane.HoloViews) for item in content):
        body.append(pn.pane.Bokeh(save_buttons(title), align="end", margin=0))
    return Card(
        header,
        *body,
        title=title,
        caption=caption,
        sizing_mode="stretch_width",
        margin=0,
        styles=_CARD_STYLES,
        css_classes=["figure-card"],
    )


def grid(
    cards: Iterable[Card], columns: int = 1, *, narrowest: int = 260, hideable: bool = False
) -> pn.Column:
    """At most `columns` cards abreast, and fewer where one would be under `narrowest` pixels."""
    least_percent = 100 // (columns + 1) + 1  # too wide for one more column to fit
    template = f"repeat(auto-fit, minmax(max({narrowest}px, {least_percent}%), 1fr))"
    styles = {"display": "grid", "grid-template-columns": template, "gap": "10px"}
    laid_out = column(*cards, margin=_MARGIN, styles=styles)
    # The grid's own `display` would override hiding it, so another column is what gets hidden.
    return column(laid_out) if hideable else laid_out
