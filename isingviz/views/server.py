"""Serving the app."""

import errno
import logging
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable, Mapping

import panel as pn
import psutil
from tornado.websocket import WebSocketClosedError

from isingviz.base.errors import InputError
from isingviz.views.frame import ROUTES, app
from isingviz.views.framework.page import Page

DEFAULT_PORT = 5006
_EVERY_INTERFACE = "0.0.0.0"


def serve(
    pages: Mapping[str, Callable[[], Page]] = ROUTES,
    *,
    host: str = "127.0.0.1",
    port: int | None = None,
    browser: bool = True,
) -> None:
    """Serve until interrupted. Only this machine can connect, unless `host` says otherwise."""
    port = _free_port(host, port)
    shared = (
        _own_addresses()
        if host == _EVERY_INTERFACE
        else [host] * (host not in ("127.0.0.1", "localhost"))
    )
    name = socket.gethostname().lower()
    origins = ["localhost", "127.0.0.1", *shared, *[name, f"{name}.local"] * bool(shared)]
    server = pn.serve(
        {f"/{path}": _session(make, links=len(pages) > 1) for path, make in pages.items()},
        address=host,
        port=port,
        websocket_origin=[f"{origin}:{port}" for origin in origins],
        check_unused_sessions_milliseconds=5000,
        show=False,
        start=False,
        verbose=False,
    )
    # A visitor who leaves in the middle of a message is no error.
    logging.getLogger("asyncio").addFilter(
        lambda record: not (record.exc_info and record.exc_info[0] is WebSocketClosedError)
    )
    sys.setswitchinterval(0.001)  # a busy thread must not keep the others waiting
    address = f"http://{'127.0.0.1' if host == _EVERY_INTERFACE else host}:{port}/"
    server.start()
    print(
        f"isingviz is at {address} (Ctrl+C stops it). The first start compiles its numerical code.",
        flush=True,
    )
    for other in shared:
        print(
            f"Share http://{other}:{port}/ with anyone on this network; there is no login.",
            flush=True,
        )
    threading.Thread(target=pages[""], daemon=True).start()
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


def _own_addresses() -> list[str]:
    cards = psutil.net_if_addrs().values()
    return [
        each.address
        for card in cards
        for each in card
        if each.family == socket.AF_INET and not each.address.startswith("127.")
    ]
