"""The app as a whole: the address of every page, and the links between them."""

from collections.abc import Callable
from functools import partial

import panel_material_ui as pmui

from isingviz.views.framework.page import Page
from isingviz.views.home_page import home
from isingviz.views.lessons.lesson import lesson, lesson_slug
from isingviz.views.lessons.texts import LESSONS
from isingviz.views.pages import PAGES

ROUTES: dict[str, Callable[[], Page]] = {
    "": home,
    "home": home,
    **PAGES,
    **{lesson_slug(name): partial(lesson, name) for name in LESSONS},
}
_LINKS = {"home": "Lessons"} | {slug: page.title for slug, page in PAGES.items()}


def app(page: Page) -> pmui.Page:
    """A whole browser window around `page`, with links to the others."""
    current_link = page.slug if page.slug in PAGES else "home"
    return page.in_window(_LINKS, current_link)
