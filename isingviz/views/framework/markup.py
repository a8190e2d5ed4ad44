"""The HTML around the plots. Whatever comes from a user is escaped before it gets here."""

import asyncio
from collections.abc import Callable, Iterable
from html import escape
from io import BytesIO
from typing import Any, ClassVar

import panel as pn
import panel_material_ui as pmui
import param
from bokeh.models import Div

from isingviz.inference.method import Method
from isingviz.plots import style
from isingviz.report.tables import TABLE_CSS

CSS = f"""
:host {{ font: 13px/1.4 Roboto, system-ui, sans-serif; }}
h1 {{ font-size: 20px; font-weight: 500; margin: 0; }}
h2 {{ font-size: 14px; font-weight: 600; margin: 0; }}
h3 {{ font-size: 11px; font-weight: 600; letter-spacing: .08em; text-transform: uppercase; opacity: .65; margin: 0; }}
p {{ margin: 0; }}
nav {{ display: flex; flex-wrap: wrap; gap: 0 20px; }}
nav a {{ color: white; opacity: .78; font-size: 14px; text-decoration: none; border-bottom: 2px solid transparent; }}
nav a:hover, nav a[aria-current] {{ opacity: 1; border-color: white; }}
a {{ color: {style.FOUND}; }}
.compiling {{ background: {style.FOUND}; color: white; padding: 6px 12px; }}
.quiet {{ opacity: .72; }}
.caption {{ opacity: .72; font-size: 12px; line-height: 1.3; }}
.notice {{ border-left: 4px solid {style.POSITIVE}; background: {style.POSITIVE}1a; padding: 8px 12px; }}
.tiles {{ display: flex; flex-wrap: wrap; gap: 4px 22px; align-items: baseline; }}
.tiles b {{ font-size: 22px; font-weight: 500; margin-right: 4px; font-variant-numeric: tabular-nums; }}
.key {{ display: inline-block; width: 18px; border-top: 3px solid; vertical-align: middle; margin-right: 4px; }}
progress {{ display: block; width: 100%; height: 6px; accent-color: {style.FOUND}; }}
summary {{ cursor: pointer; opacity: .72; }}
pre {{ white-space: pre-wrap; overflow-wrap: anywhere; background: {style.FAINT}; padding: 8px; border-radius: 6px; }}
{TABLE_CSS}
.notes p {{ margin-bottom: 5px; overflow-wrap: anywhere; }}
"""
THEME = {
    "palette": {"primary": {"main": style.FOUND}},
    "typography": {"fontSize": 12},
    "components": {
        "MuiAppBar": {
            "styleOverrides": {"root": {"backgroundColor": "#22313f", "boxShadow": "none"}}
        }
    },
}
_CARD = {
    "border": f"1px solid {style.FAINT}",
    "border-radius": "8px",
    "padding": "8px 10px 4px",
    "min-width": "0",
}
STICKY = {"position": "sticky", "top": "0", "z-index": "2"}


def text(html: str = "", **options: Any) -> pn.pane.HTML:
    return pn.pane.HTML(
        html,
        disable_math=True,
        **{"stylesheets": [CSS], "sizing_mode": "stretch_width", "margin": (3, 8), **options},
    )


def live_text(**options: Any) -> Div:
    """For text that changes. A Panel pane would send its styles again each time, and from a CDN in a notebook."""
    return Div(
        stylesheets=[CSS, ".bk-clearfix { width: 100% }"],
        disable_math=True,
        **{"sizing_mode": "stretch_width", "margin": (3, 8), **options},
    )


def text_button(label: str, on_click: Callable[[Any], object], help: str) -> pmui.Button:
    """A quiet button for the side bar."""
    sx = {"textTransform": "none", "justifyContent": "flex-start", "fontSize": 13}
    look = {
        "variant": "text",
        "size": "small",
        "sx": sx,
        "sizing_mode": "stretch_width",
        "margin": (0, 10),
    }
    return pmui.Button(label=label, on_click=on_click, description=f"{label}: {help}", **look)


def button(
    label: str, on_click: Callable[[Any], object], help: str, variant: str = "outlined"
) -> pmui.Button:
    return pmui.Button(
        label=label,
        on_click=on_click,
        description=f"{label}: {help}",
        variant=variant,
        size="small",
        margin=4,
    )


def download(label: str, filename: str, content: Callable[[], bytes]) -> pmui.FileDownload:
    look = {
        "variant": "outlined",
        "size": "small",
        "margin": 4,
        "description": f"{label}, as {filename}",
    }

    async def made() -> BytesIO:
        # On a thread that belongs to no session, so that other visitors need not wait.
        return BytesIO(await asyncio.get_running_loop().run_in_executor(None, content))

    return pmui.FileDownload(label=label, filename=filename, callback=made, **look)


def progress_bar(done: float, *, compiling: bool = False) -> str:
    value = f'value="{done:.2f}"' if done else ""
    note = '<p class="compiling">Compiling the numerical code. This happens once, and takes some seconds.</p>'
    return (
        f'<progress role="progressbar" aria-label="Working" {value}></progress>{note * compiling}'
    )


def heading(title: str) -> pn.pane.HTML:
    return text(f"<h3>{title}</h3>", margin=(12, 14, 2, 14))


def navigation(titles: dict[str, str], current: str, query: str = "") -> str:
    here = ' aria-current="page"'
    links = (
        f'<a href="./{slug}{query}"{here * (slug == current)}>{title}</a>'
        for slug, title in titles.items()
    )
    return f"<nav>{''.join(links)}</nav>"


def introduction(question: str, explanation: str) -> pn.pane.HTML:
    return text(f'<h1>{question}</h1><p class="quiet">{explanation}</p>')


class Card(pn.Column):
    title, caption = param.String(), param.String()
    _rename: ClassVar[dict[str, Any]] = {**pn.Column._rename, "title": None, "caption": None}


def card(title: str, caption: str, *content: Any) -> Card:
    header = text(
        f'<h2>{title}</h2><p class="caption">{caption}</p>',
        margin=0,
        min_height=52 if caption else 24,
    )
    panes = (pn.panel(item, sizing_mode="stretch_width", margin=0) for item in content)
    return Card(
        header,
        *panes,
        title=title,
        caption=caption,
        sizing_mode="stretch_width",
        margin=0,
        styles=_CARD,
    )


def method_note(method: type[Method]) -> tuple[str, str]:
    return f"{method.title}.", f"{method.summary} {method.fails_when} {method.citation}."


def grid(
    cards: Iterable[Any], columns: int, narrowest: int = 260, *, hideable: bool = False
) -> pn.Column:
    """At most `columns` abreast, and fewer on a narrow screen."""
    template = f"repeat(auto-fit, minmax(max({narrowest}px, {100 // (columns + 1) + 1}%), 1fr))"
    styles = {"display": "grid", "grid-template-columns": template, "gap": "10px"}
    # Within another column, since the grid's own display would override hiding it.
    laid_out = pn.Column(*cards, sizing_mode="stretch_width", margin=(3, 8), styles=styles)
    return pn.Column(laid_out, sizing_mode="stretch_width", margin=0) if hideable else laid_out


def key(colour: str, meaning: str, line: str = "solid") -> str:
    swatch = f'<span class="key" style="border-top:3px {line} {colour}"></span>'
    return f'<span style="white-space:nowrap;margin-right:6px">{swatch}{meaning}</span>'


def tile(number: str, meaning: str, colour: str = "inherit") -> str:
    return f'<span><b style="color:{colour}">{number}</b>{meaning}</span>'


def tiles(items: Iterable[str], role: str = "status") -> str:
    return f'<div class="tiles" role="{role}">{"".join(items)}</div>'


def copyable(code: str) -> str:
    copy = "const code = this.nextSibling; getSelection().selectAllChildren(code); document.execCommand('copy')"
    button = f'<button onclick="{copy}">Copy</button>'
    return (
        f"<details><summary>Copy as Python</summary>{button}<pre>{escape(code)}</pre></details>"
        * bool(code)
    )


def notes(sentences: Iterable[tuple[str, str]], *, inline: bool = False) -> str:
    """Footnotes, each a label and plain text."""
    items = [f"<b>{label}</b> {escape(body)}" for label, body in sentences]
    return f'<div class="notes"><p>{(" · " if inline else "</p><p>").join(items)}</p></div>'
