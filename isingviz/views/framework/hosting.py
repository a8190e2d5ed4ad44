"""A web server for any set of windows: the whole app, or one page that a script shows."""

import asyncio
import errno
import logging
import re
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable, Mapping
from http import HTTPStatus

import panel as pn
import psutil
from tornado.web import Application, RequestHandler
from tornado.websocket import WebSocketClosedError

from isingviz.base.errors import InputError
from isingviz.views.framework.notebook import prepare_notebook_outputs

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 5006  # Panel's own
_EVERY_INTERFACE = "0.0.0.0"
_LOOPBACK_NAMES = ("localhost", LOOPBACK)
_IPV6_LOOPBACK = "[::1]"  # a forwarded port may listen there
_ANY_FREE_PORT = 0
_SESSION_CHECK_MILLISECONDS = 5000  # how often the sessions of closed tabs are looked for
# A fifth of Python's default, since a busy thread must not keep the event loop waiting.
_THREAD_SWITCH_SECONDS = 0.001

prepare_notebook_outputs()


def serve_windows(
    windows: Mapping[str, Callable[[], object]],
    *,
    warm_up: Callable[[], object],
    host: str,
    port: int | None,
    browser: bool,
) -> None:
    """Serve until interrupted. In a notebook, return at once and serve while its kernel lives.

    Args:
        windows: for each path, a function that makes a visitor's window.
        warm_up: run once in the background, so that the first visitor finds its code compiled.
        host: the address to listen on.
        port: by default 5006, or any free one if that is taken.
        browser: whether to open one.
    """
    port = _free_port(host, port)
    shared = _shared_addresses(host)
    names = _allowed_names(shared)
    server = pn.serve(
        {f"/{path}": make_window for path, make_window in windows.items()},
        address=host,
        port=port,
        websocket_origin=[f"{name}:{port}" for name in names],
        check_unused_sessions_milliseconds=_SESSION_CHECK_MILLISECONDS,
        show=False,
        start=False,
        verbose=False,
    )
    _refuse_other_hosts(server._tornado, names)
    logging.getLogger("asyncio").addFilter(_is_worth_logging)
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    server.start()

    own_host = LOOPBACK if host == _EVERY_INTERFACE else host
    url = f"http://{own_host}:{port}/"
    is_in_notebook = _has_running_loop()
    stop = "restarting the kernel" if is_in_notebook else "Ctrl+C"
    _announce(url, [f"http://{address}:{port}/" for address in shared], stop)
    threading.Thread(target=warm_up, daemon=True).start()
    if browser:
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    if is_in_notebook:
        return  # the kernel's own event loop answers, between cells
    try:
        server.io_loop.start()
    except KeyboardInterrupt:
        server.stop()


class _Refusal(RequestHandler):
    def prepare(self) -> None:
        self.set_status(HTTPStatus.FORBIDDEN)
        self.finish("isingviz does not answer under this name. Use the address that it printed.")


def _refuse_other_hosts(application: Application, names: list[str]) -> None:
    """Refuse every request, for a page, a file or a socket, whose Host is not one of `names`.

    A site that points its own name at this machine sends an Origin that equals its Host, which is
    all that Tornado asks. The port is not compared, so that a forwarded one works.
    """
    allowed = "|".join(re.escape(name.lower()) for name in (*names, _IPV6_LOOPBACK))
    application.add_handlers(f"(?!(?:{allowed})$).*", [(".*", _Refusal)])


def _has_running_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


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


def _announce(url: str, shared_urls: list[str], stop: str) -> None:
    lines = [
        f"isingviz is at {url} ({stop} stops it). The first start compiles its numerical code."
    ]
    for shared_url in shared_urls:
        lines.append(f"Share {shared_url} with anyone on this network; there is no login.")
    print("\n".join(lines), flush=True)
