"""A whole browser window: the bar of links, the side bar and the switch of themes."""

from collections.abc import Callable

import panel as pn
import panel_material_ui as pmui
from panel.util import edit_readonly

from isingviz.views.framework import panes
from isingviz.views.framework.navigation import NAVIGATION_CSS, Menus, navigation
from isingviz.views.framework.theme import MATERIAL_THEME, PHONE, SIDEBAR_WIDTH

_BAR_HEIGHT = 48  # pixels
# On a phone the controls lie below the results, and each scrolls by itself. So any slider can be
# seen together with any plot, and neither covers the other.
_PHONE_LAYOUT = {
    "flexDirection": "column",
    "& .header .MuiToolbar-root": {"padding": "0 2px"},
    "& .header .MuiIconButton-root": {"margin": 0},
    "& .header .title": {"display": "none"},
    "& > .main": {"width": "100%", "minHeight": 0, "flex": "1 1 0", "margin": 0},
    "& > nav": {"order": 1, "width": "100%", "flex": "none"},
    "& > nav .MuiDrawer-root": {"height": "auto"},
    "& > nav .MuiDrawer-root .sidebar": {
        "width": "100%",
        "height": "auto",
        "maxHeight": "32dvh",
        "borderRight": 0,
        "borderTop": "2px solid",
        "borderColor": "primary.main",
    },
    "& .sidebar > .MuiToolbar-root": {"display": "none"},
    "&:has([aria-label='Open drawer']) > nav": {"display": "none"},
}
_LAYOUT = {
    "height": "100dvh",  # unlike 100vh, this leaves out a phone's own bars
    "& .MuiToolbar-root": {"minHeight": _BAR_HEIGHT},
    PHONE: _PHONE_LAYOUT,
}


def window(
    main: pn.Column,
    controls: pn.Column,
    *,
    title: str,
    links: Menus,
    current_link: str | None,
    on_theme: Callable[[bool], None],
) -> pmui.Page:
    """The window around a served page.

    Args:
        main: the page's results.
        controls: its side bar, which may be empty.
        title: for the browser's tab.
        links: the pages to link to.
        current_link: the slug of the link to mark.
        on_theme: told whether the theme is dark, at once and at each switch.
    """
    bar = panes.live_text(css=NAVIGATION_CSS, align="center", margin=0, visible=bool(links))
    frame = pmui.Page(
        title="isingviz",
        header=[bar],
        main=[main],
        sidebar=[controls] if len(controls) else [],
        sidebar_width=SIDEBAR_WIDTH,
        sidebar_resizable=False,
        sidebar_variant="persistent",
        busy_indicator=None,
        sx=_LAYOUT,
        theme_config=MATERIAL_THEME,
        meta_title=f"isingviz: {title}",
        dark_theme=pn.state.session_args.get("theme") == [b"dark"],
    )

    def follow_theme(*_: object) -> None:
        query = "?theme=dark" if frame.dark_theme else ""
        bar.text = navigation(links, current_link, query)
        on_theme(frame.dark_theme)

    frame.param.watch(follow_theme, "dark_theme")
    follow_theme()
    # Unlinked from Panel's busy flag, each flip of which renders the whole frame again.
    with edit_readonly(frame):
        frame.busy = False
    return frame
