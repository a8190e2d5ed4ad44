"""Buttons that save a figure from the browser alone, so that they work in a report too."""

from typing import Any

from bokeh.layouts import column, row
from bokeh.models import Button, CustomJS

from isingviz.plots.javascript import browser_code

_QUIET_BUTTON = """
.bk-btn { background: none !important; border: 0; color: inherit; opacity: .7; font-size: 11px; }
"""


def with_save_buttons(figure: Any, name: str) -> Any:
    """The figure, over buttons that download it as `name`.svg and `name`.png."""
    buttons = [_save_button(figure, name, format) for format in ("svg", "png")]
    return column(figure, row(*buttons, align="end"), sizing_mode="stretch_width")


def _save_button(figure: Any, name: str, format: str) -> Button:
    button = Button(
        label=f"Save {format.upper()}", stylesheets=[_QUIET_BUTTON], margin=0, height=20
    )
    arguments = {"plot": figure, "name": name, "format": format}
    button.js_on_click(CustomJS(args=arguments, code=browser_code("save_figure.js")))
    return button
