"""The frame around a served page, and the pages' entry point for notebooks."""

from collections.abc import Callable
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui
from panel.util import edit_readonly

from isingviz.views.framework import markup
from isingviz.views.framework.page import Page
from isingviz.views.home_page import home
from isingviz.views.lessons.lesson import lesson
from isingviz.views.lessons.texts import LESSONS
from isingviz.views.pages import PAGES
from isingviz.views.pages.reconstruct import Reconstruct

ROUTES: dict[str, Callable[[], Page]] = {
    "": home,
    "home": home,
    **PAGES,
    **{f"lesson-{name}": partial(lesson, name) for name in LESSONS},
}
_TITLES = {"home": "Lessons"} | {slug: page.title for slug, page in PAGES.items()}


def app(page: Page, *, links: bool = True) -> pmui.Page:
    """A whole browser page around `page`, with `links` to the others."""
    navigation = markup.live_text(align="center", margin=(0, 24), visible=links)
    frame = pmui.Page(
        title="isingviz",
        header=[navigation],
        main=[page.main],
        sidebar=[page.controls] if len(page.controls) else [],
        sidebar_width=270,
        sidebar_resizable=False,
        sidebar_variant="persistent",
        busy_indicator=None,
        theme_config=markup.THEME,
        meta_title=f"isingviz: {page.title}",
        dark_theme=pn.state.session_args.get("theme") == [b"dark"],
    )

    def follow_theme(*_: object) -> None:
        page.link_extras.pop("theme", None)
        page.link_extras |= {"theme": "dark"} if frame.dark_theme else {}
        navigation.text = markup.navigation(
            _TITLES, page.slug if page.slug in PAGES else "home", "?theme=dark" * frame.dark_theme
        )
        page.write_url()

    frame.param.watch(follow_theme, "dark_theme")
    follow_theme()
    # Unlinked from Panel's busy flag, each flip of which renders the whole frame again.
    with edit_readonly(frame):
        frame.busy = False
    return frame


def explore(samples: Any = None, **settings: Any) -> Reconstruct:
    """The Reconstruct page: on a simulated model, or on `samples` with no truth to compare.

    It displays itself in a notebook; in a script, call `.show()` on it. `settings` are the keys of the page's
    URL, such as `family="lattice"` or `method="rise"`.
    """
    return Reconstruct(samples, **settings)
