"""A whole browser window: the bar of links, the side bar and the switch of themes."""

from collections.abc import Callable, Mapping

import panel as pn
import panel_material_ui as pmui
from panel.util import edit_readonly

from isingviz.views.framework import markup, panes
from isingviz.views.framework.theme import MATERIAL_THEME, SIDEBAR_WIDTH


def window(
    main: pn.Column,
    controls: pn.Column,
    *,
    title: str,
    links: Mapping[str, str],
    current_link: str | None,
    on_theme: Callable[[bool], None],
) -> pmui.Page:
    """The window around a served page.

    Args:
        main: the page's results.
        controls: its side bar, which may be empty.
        title: for the browser's tab.
        links: the title of each page to link to, by its slug.
        current_link: the slug of the link to mark.
        on_theme: told whether the theme is dark, at once and at each switch.
    """
    navigation = panes.live_text(align="center", margin=(0, 24), visible=bool(links))
    frame = pmui.Page(
        title="isingviz",
        header=[navigation],
        main=[main],
        sidebar=[controls] if len(controls) else [],
        sidebar_width=SIDEBAR_WIDTH,
        sidebar_resizable=False,
        sidebar_variant="persistent",
        busy_indicator=None,
        theme_config=MATERIAL_THEME,
        meta_title=f"isingviz: {title}",
        dark_theme=pn.state.session_args.get("theme") == [b"dark"],
    )

    def follow_theme(*_: object) -> None:
        query = "?theme=dark" if frame.dark_theme else ""
        navigation.text = markup.navigation(links, current_link, query)
        on_theme(frame.dark_theme)

    frame.param.watch(follow_theme, "dark_theme")
    follow_theme()
    # Unlinked from Panel's busy flag, each flip of which renders the whole frame again.
    with edit_readonly(frame):
        frame.busy = False
    return frame
