"""A web server for any set of windows: the whole app, or one page that a script shows."""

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

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 5006  # Panel's own
_EVERY_INTERFACE = "0.0.0.0"
_LOOPBACK_NAMES = ("localhost", LOOPBACK)
_ANY_FREE_PORT = 0
_SESSION_CHECK_MILLISECONDS = 5000  # how often the sessions of closed tabs are looked for
# A fifth of Python's default, since a busy thread must not keep the event loop waiting.
_THREAD_SWITCH_SECONDS = 0.001


def serve_windows(
    windows: Mapping[str, Callable[[], object]],
    *,
    warm_up: Callable[[], object],
    host: str,
    port: int | None,
    browser: bool,
) -> None:
    """Serve until interrupted.

    Args:
        windows: for each path, a function that makes a visitor's window.
        warm_up: run once in the background, so that the first visitor finds its code compiled.
        host: the address to listen on.
        port: by default 5006, or any free one if that is taken.
        browser: whether to open one.
    """
    port = _free_port(host, port)
    shared = _shared_addresses(host)
    server = pn.serve(
        {f"/{path}": make_window for path, make_window in windows.items()},
        address=host,
        port=port,
        websocket_origin=[f"{name}:{port}" for name in _allowed_names(shared)],
        check_unused_sessions_milliseconds=_SESSION_CHECK_MILLISECONDS,
        show=False,
        start=False,
        verbose=False,
    )
    logging.getLogger("asyncio").addFilter(_is_worth_logging)
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    server.start()

    own_host = LOOPBACK if host == _EVERY_INTERFACE else host
    url = f"http://{own_host}:{port}/"
    _announce(url, [f"http://{address}:{port}/" for address in shared])
    threading.Thread(target=warm_up, daemon=True).start()
    if browser:
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    try:
        server.io_loop.start()
    except KeyboardInterrupt:
        server.stop()


def _free_port(host: str, port: int | None) -> int:
    wanted = DEFAULT_PORT if port is None else port
    try:
        with socket.create_server((host, wanted)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError) as error:
        is_taken = isinstance(error, OSError) and error.errno == errno.EADDRINUSE
        if port is None and is_taken:
            return _free_port(host, _ANY_FREE_PORT)
        raise InputError(f"Cannot listen on {host}, port {wanted}: {error}") from None


def _shared_addresses(host: str) -> list[str]:
    """Those at which other machines reach a server that listens on `host`."""
    if host in _LOOPBACK_NAMES:
        return []
    if host != _EVERY_INTERFACE:
        return [host]
    return [
        entry.address
        for interface in psutil.net_if_addrs().values()
        for entry in interface
        if entry.family == socket.AF_INET and not entry.address.startswith("127.")
    ]


def _allowed_names(shared: list[str]) -> list[str]:
    """The names under which a browser may have opened a page."""
    if not shared:
        return list(_LOOPBACK_NAMES)
    machine = socket.gethostname().lower()
    return [*_LOOPBACK_NAMES, *shared, machine, f"{machine}.local"]


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """A visitor who leaves in the middle of a message is no error."""
    return not (record.exc_info and record.exc_info[0] is WebSocketClosedError)


def _announce(url: str, shared_urls: list[str]) -> None:
    lines = [
        f"isingviz is at {url} (Ctrl+C stops it). The first start compiles its numerical code."
    ]
    for shared_url in shared_urls:
        lines.append(f"Share {shared_url} with anyone on this network; there is no login.")
    print("\n".join(lines), flush=True)
