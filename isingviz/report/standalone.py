"""An HTML page with Bokeh figures that needs no server and no network."""

from collections.abc import Sequence
from html import escape

from bokeh.embed import components
from bokeh.resources import Resources

from isingviz.plots.results import Figure
from isingviz.report.tables import TABLE_CSS

_CSS = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1d2329; max-width: 1040px; margin: 32px auto; padding: 0 20px; }
h1 { font-weight: 500; margin-bottom: 0; overflow-wrap: anywhere; }
h2 { font-size: 18px; margin-top: 28px; }
figure { margin: 0; min-width: 0; }
figcaption, .quiet { color: #5d6570; font-size: 13px; }
.figures { display: grid; gap: 16px; grid-template-columns: repeat(auto-fit, minmax(230px, 1fr)); }
pre { background: #f3f4f6; padding: 12px; white-space: pre-wrap; }
.scroll { max-height: none !important; }
"""


def standalone(title: str, body: str, css: str = "") -> str:
    # Only the inline scripts: the rest would be links to the files of Panel's extensions.
    scripts = Resources("inline", components=["bokeh", "bokeh-widgets"]).js_raw
    bokeh = "".join(f"<script>{script}</script>" for script in scripts)
    return (
        f'<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>{escape(title)}</title>'
        '<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">'
        f"<style>{css}{TABLE_CSS}{_CSS}</style>{bokeh}</head><body>{body}</body></html>"
    )


def captioned(figures: Sequence[Figure]) -> tuple[str, list[str]]:
    """The script that draws the figures, and the HTML that holds each."""
    script, holders = components([figure.layout for figure in figures])
    captions = (
        f"<figcaption><b>{title}.</b> {caption}</figcaption>" * bool(title)
        for title, caption, _ in figures
    )
    return script, [
        f"<figure>{holder}{caption}</figure>"
        for holder, caption in zip(holders, captions, strict=True)
    ]


def figure_grid(figures: list[str]) -> str:
    return f'<div class="figures">{"".join(figures)}</div>' * bool(figures)
