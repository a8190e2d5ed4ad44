"""Serving the whole app."""

from collections.abc import Callable

from isingviz.views.frame import ROUTES, app
from isingviz.views.framework.hosting import LOOPBACK, serve_windows
from isingviz.views.framework.page import Page


def serve(*, host: str = LOOPBACK, port: int | None = None, browser: bool = True) -> None:
    """Serve every page and lesson until interrupted.

    Args:
        host: the address to listen on. By default only this machine can connect.
        port: by default 5006, or any free one if that is taken.
        browser: whether to open one.
    """
    windows = {path: _window_maker(make_page) for path, make_page in ROUTES.items()}
    serve_windows(windows, warm_up=ROUTES[""], host=host, port=port, browser=browser)


def _window_maker(make_page: Callable[[], Page]) -> Callable[[], object]:
    """Panel calls a plain function for each visitor, but would try to display a `partial`."""
    return lambda: app(make_page())
