"""Serving the app."""

import errno
import socket
import threading
import webbrowser
from collections.abc import Callable, Mapping

import panel as pn

from isingviz.core.errors import InputError
from isingviz.views.app import PAGES, app
from isingviz.views.page import Page

ROUTES = {"": PAGES[0]} | {page.slug: page for page in PAGES}
DEFAULT_PORT = 5006
_EVERY_INTERFACE = ("0.0.0.0", "::")


def serve(
    pages: Mapping[str, Callable[[], Page]] = ROUTES,
    *,
    host: str = "127.0.0.1",
    port: int | None = None,
    browser: bool = True,
) -> None:
    """Serve until interrupted. Only this machine can connect, unless `host` says otherwise."""
    port = _free_port(host, port)
    names = ["localhost", "127.0.0.1", *(_own_names() if host in _EVERY_INTERFACE else [host])]
    server = pn.serve(
        {f"/{path}": _session(make, links=len(pages) > 1) for path, make in pages.items()},
        address=host,
        port=port,
        websocket_origin=[f"{name}:{port}" for name in names],
        show=False,
        start=False,
        verbose=False,
    )
    print("Preparing the numerical code; the first start compiles it, which takes a moment.", flush=True)
    pages[""]()
    threading.Thread(target=lambda: [make() for path, make in pages.items() if path], daemon=True).start()
    address = f"http://{names[-1] if host not in _EVERY_INTERFACE else 'localhost'}:{port}/"
    server.start()
    print(f"isingviz is at {address} (Ctrl+C stops it)", flush=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    try:
        server.io_loop.start()
    except KeyboardInterrupt:
        server.stop()


def _session(make_page: Callable[[], Page], *, links: bool) -> Callable[[], object]:
    return lambda: app(make_page(), links=links)


def _free_port(host: str, port: int | None) -> int:
    try:
        with socket.create_server((host, DEFAULT_PORT if port is None else port)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError) as error:
        if port is None and getattr(error, "errno", None) == errno.EADDRINUSE:
            return _free_port(host, 0)
        raise InputError(f"Cannot listen on {host}, port {port or DEFAULT_PORT}: {error}") from None


def _own_names() -> list[str]:
    name = socket.gethostname()
    try:
        return [name, f"{name}.local", *socket.gethostbyname_ex(name)[2]]
    except OSError:
        return [name]
