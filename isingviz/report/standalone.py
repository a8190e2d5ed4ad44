"""An HTML page with Bokeh figures that needs no server and no network."""

from collections.abc import Sequence
from html import escape
from typing import Any

from bokeh.embed import components
from bokeh.models import Plot
from bokeh.resources import Resources

from isingviz.plots.results import Figure
from isingviz.plots.saving import with_save_buttons
from isingviz.report.tables import TABLE_CSS

_CSS = """
body {
  font: 15px/1.5 system-ui, sans-serif; color: #1d2329;
  max-width: 1040px; margin: 32px auto; padding: 0 20px;
}
h1 { font-weight: 500; margin-bottom: 0; overflow-wrap: anywhere; }
h2 { font-size: 18px; margin-top: 28px; }
figure { margin: 0; min-width: 0; }
figcaption, .quiet { color: #5d6570; font-size: 13px; }
.figures { display: grid; gap: 16px; grid-template-columns: repeat(auto-fit, minmax(230px, 1fr)); }
pre { background: #f3f4f6; padding: 12px; white-space: pre-wrap; }
.scroll { max-height: none !important; }
"""


def standalone(title: str, body: str, css: str = "") -> str:
    """A whole page with Bokeh inside it. `title` is plain text, and `body` is HTML."""
    # Only the inline scripts: the rest would be links to the files of Panel's extensions.
    scripts = Resources("inline", components=["bokeh", "bokeh-widgets"]).js_raw
    head = [
        '<meta charset="utf-8">',
        f"<title>{escape(title)}</title>",
        '<meta name="viewport" content="width=device-width">',
        '<link rel="icon" href="data:,">',  # or the browser would ask for one
        f"<style>{css}{TABLE_CSS}{_CSS}</style>",
        *(f"<script>{script}</script>" for script in scripts),
    ]
    return f'<!DOCTYPE html><html lang="en"><head>{"".join(head)}</head><body>{body}</body></html>'


def captioned(figures: Sequence[Figure]) -> tuple[str, list[str]]:
    """The script that draws the figures, and the HTML that holds each."""
    script, holders = components([_saveable(figure) for figure in figures])
    drawn = [
        f"<figure>{holder}{_caption(figure)}</figure>"
        for holder, figure in zip(holders, figures, strict=True)
    ]
    return script, drawn


def figure_grid(figures: list[str]) -> str:
    """The figures side by side, as far as the width allows."""
    if not figures:
        return ""
    return f'<div class="figures">{"".join(figures)}</div>'


def _saveable(figure: Figure) -> Any:
    """Its layout, with buttons that save it if it is a bare plot."""
    if isinstance(figure.layout, Plot):
        return with_save_buttons(figure.layout, figure.title)
    return figure.layout


def _caption(figure: Figure) -> str:
    if not figure.title:
        return ""
    return f"<figcaption><b>{figure.title}.</b> {figure.caption}</figcaption>"
