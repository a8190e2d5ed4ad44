"""The look of the app outside its plots."""

from isingviz.plots import style
from isingviz.report.tables import TABLE_CSS

SIDEBAR_WIDTH = 270  # pixels
_ACCENT_ON_DARK = "#4fd1bf"  # `style.FOUND`, lightened until small text in it is easy to read
_BAR_STYLES = {"backgroundColor": "#22313f", "boxShadow": "none", "color": "white !important"}
_SHARED_THEME = {
    "typography": {"fontSize": 12},
    "components": {
        "MuiAppBar": {"styleOverrides": {"root": _BAR_STYLES}},
        # Once a menu has faded out it takes the focus back, even from a control that the visitor
        # has moved on to meanwhile. So it closes at once.
        "MuiMenu": {"defaultProps": {"transitionDuration": 0}},
    },
}
MATERIAL_THEME = {
    "light": {"palette": {"primary": {"main": style.FOUND}}, **_SHARED_THEME},
    "dark": {"palette": {"primary": {"main": _ACCENT_ON_DARK}}, **_SHARED_THEME},
}
PAGE_CSS = f"""
:host {{ font: 13px/1.4 Roboto, system-ui, sans-serif; }}
h1 {{ font-size: 20px; font-weight: 500; margin: 0; }}
h2 {{ font-size: 14px; font-weight: 600; margin: 0; }}
h3 {{
  font-size: 11px; font-weight: 600; letter-spacing: .08em; text-transform: uppercase;
  opacity: .65; margin: 0;
}}
p {{ margin: 0; }}
nav {{ display: flex; flex-wrap: wrap; gap: 0 20px; }}
nav a {{
  color: white; opacity: .78; font-size: 14px; text-decoration: none;
  border-bottom: 2px solid transparent;
}}
nav a:hover, nav a[aria-current] {{ opacity: 1; border-color: white; }}
a {{ color: {style.FOUND}; }}
.compiling {{ background: {style.FOUND}; color: white; padding: 6px 12px; }}
.quiet {{ opacity: .72; }}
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
