"""The look of the app outside its plots."""

from isingviz.plots import style
from isingviz.report.tables import TABLE_CSS

SIDEBAR_WIDTH = 270  # pixels
# `style.FOUND`, darkened and lightened until small text in it is easy to read.
_ACCENT_ON_LIGHT = "#0e7568"
_ACCENT_ON_DARK = "#4fd1bf"
BAR_COLOUR = "#22313f"
PHONE = "@media (max-width: 699.95px)"  # too narrow for a plot beside the side bar
_BAR_STYLES = {"backgroundColor": BAR_COLOUR, "boxShadow": "none", "color": "white !important"}
# Its place in the page is inside its control, whose box would otherwise squeeze and clip it.
_TOOLTIP = {
    "defaultProps": {
        "disableInteractive": True,
        "slotProps": {"popper": {"popperOptions": {"strategy": "fixed"}}},
    },
    "styleOverrides": {
        "tooltip": {"width": "max-content", "maxWidth": 260, "fontSize": 12, "background": "#444"},
        "arrow": {"color": "#444"},
    },
}
# For a button in a row, whose neighbour the usual tooltip, to the right, would cover.
TOOLTIP_ABOVE = {
    "components": {"MuiTooltip": {"defaultProps": {"slotProps": {"popper": {"placement": "top"}}}}}
}
_SHARED_THEME = {
    "typography": {"fontSize": 12},
    "components": {
        "MuiAppBar": {"styleOverrides": {"root": _BAR_STYLES}},
        # Once a menu has faded out it takes the focus back, even from a control that the visitor
        # has moved on to meanwhile. So it closes at once.
        "MuiMenu": {"defaultProps": {"transitionDuration": 0}},
        "MuiTooltip": _TOOLTIP,
    },
}
MATERIAL_THEME = {
    "light": {"palette": {"primary": {"main": _ACCENT_ON_LIGHT}}, **_SHARED_THEME},
    "dark": {"palette": {"primary": {"main": _ACCENT_ON_DARK}}, **_SHARED_THEME},
}


def legible(colour: str) -> str:
    """A plot's colour for text: mixed with the theme's ink, so darker or lighter as need be."""
    # Not currentColor, a mix with which Chromium leaves as it was when the theme is switched.
    return f"color-mix(in srgb, {colour} 65%, var(--panel-on-background-color, CanvasText))"


PAGE_CSS = f"""
:host {{ font: 13px/1.4 Roboto, system-ui, sans-serif; }}
:host > div {{ visibility: inherit !important; }} /* Panel would show it in a hidden column */
h1 {{ font-size: 20px; font-weight: 500; margin: 0; }}
h2 {{ font-size: 14px; font-weight: 600; margin: 0; }}
h3 {{
  font-size: 11px; font-weight: 600; letter-spacing: .08em; text-transform: uppercase;
  opacity: .65; margin: 0;
}}
p {{ margin: 0; }}
a {{ color: {legible(style.FOUND)}; }}
.compiling {{ background: {_ACCENT_ON_LIGHT}; color: white; padding: 6px 12px; }}
.quiet {{ opacity: .8; }}
.caption {{ opacity: .72; font-size: 12px; line-height: 1.3; }}
.notice {{
  border-left: 4px solid {style.POSITIVE}; background: {style.POSITIVE}1a; padding: 8px 12px;
}}
.tiles {{ display: flex; flex-wrap: wrap; gap: 4px 22px; align-items: baseline; }}
.tiles .notice {{ padding: 2px 10px; }}
.tiles b {{
  font-size: 22px; font-weight: 500; margin-right: 4px; font-variant-numeric: tabular-nums;
}}
.key {{
  display: inline-block; width: 18px; border-top: 3px solid; vertical-align: middle;
  margin-right: 4px;
}}
progress {{ display: block; width: 100%; height: 6px; accent-color: {style.FOUND}; }}
summary {{ cursor: pointer; opacity: .72; }}
pre {{
  white-space: pre-wrap; overflow-wrap: anywhere; background: {style.FAINT}; padding: 8px;
  border-radius: 6px;
}}
{TABLE_CSS}
.answer {{ font-size: 16px; font-weight: 600; margin: 2px 0 6px; }}
.notes p {{ margin-bottom: 5px; overflow-wrap: anywhere; }}
"""
