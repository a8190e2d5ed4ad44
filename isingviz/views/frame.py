"""The app as a whole: the address of every page, and the links between them."""

from collections.abc import Callable
from functools import partial

import panel_material_ui as pmui

from isingviz.views.framework.navigation import Link
from isingviz.views.framework.page import Page
from isingviz.views.home_page import home
from isingviz.views.lessons.lesson import lesson, lesson_slug
from isingviz.views.lessons.texts import LESSONS
from isingviz.views.pages import GROUPS, LEARN, PAGES, Group

ROUTES: dict[str, Callable[[], Page]] = {
    "": home,
    "home": home,
    **PAGES,
    **{lesson_slug(name): partial(lesson, name) for name in LESSONS},
}
_HOME = Link("home", "Lessons", "Start here: the problem, one claim at a time.")


def app(page: Page) -> pmui.Page:
    """A whole browser window around `page`, with links to the others."""
    current_link = page.slug if page.slug in PAGES else _HOME.slug
    menus = {group.title: _links(group) for group in GROUPS}
    return page.in_window(menus, current_link)


def _links(group: Group) -> list[Link]:
    links = [Link(page.slug, page.title, page.summary) for page in group.pages]
    return [_HOME, *links] if group is LEARN else links
