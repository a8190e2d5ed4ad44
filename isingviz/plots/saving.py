"""Buttons that save a figure from the browser alone, so that they work in a report too."""

import re
from html import unescape
from typing import Any

from bokeh.layouts import column, row
from bokeh.models import Button, CustomJS

from isingviz.plots import style
from isingviz.plots.javascript import browser_code

# A CSS variable. Where it is "hidden", no figure can be saved.
SAVING_VISIBILITY = "--saving-visibility"
# The tag of a figure whose colours are explained once for several figures, outside their cards.
SHARES_KEY = "shares key"

_QUIET_BUTTON = f"""
.bk-btn {{
  background: none !important; border: 0; color: inherit; opacity: .7; font-size: 11px;
  visibility: var({SAVING_VISIBILITY});
}}
.bk-btn::after {{ content: "" / var(--figure-name); }}
"""


def with_save_buttons(figure: Any, title: str) -> Any:
    """The figure, over its `save_buttons`."""
    return column(figure, save_buttons(title), sizing_mode="stretch_width")


def save_buttons(title: str) -> Any:
    """A row of buttons that save the figure beside them as SVG and PNG, named after `title`.

    They look for it in the browser, since a HoloViews plot has no figure until it is shown.
    """
    words = re.findall(r"\w+", unescape(title).lower()) or ["figure"]
    name = "-".join(words)
    code = browser_code("finish_figure.js", "save_figure.js")
    save = CustomJS(args={"name": name, "ink": style.INK, "shares_key": SHARES_KEY}, code=code)
    buttons = []
    for format in ("svg", "png"):
        button = Button(
            label=f"Save {format.upper()}",
            tags=[format],
            stylesheets=[_QUIET_BUTTON],
            styles={"--figure-name": f'"of {" ".join(words)}"'},  # for a screen reader
            margin=0,
            height=20,
        )
        button.js_on_click(save)
        buttons.append(button)
    return row(*buttons, align="end")
