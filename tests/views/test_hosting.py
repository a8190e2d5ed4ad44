"""Under which names the app's own server answers. Each test starts one, on loopback."""

import socket
from http import HTTPStatus
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from browsing import STARTUP_SECONDS, running, serving

HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
PATHS = ("/", "/screening", "/screening/ws", "/static/js/bokeh.min.js", "/favicon.ico")
# As for a class, but it listens on loopback alone, and only believes that it is shared.
CLASSROOM = """
from isingviz.views.server import serve
from isingviz.views.framework import hosting
hosting._shared_addresses = lambda host: ["192.0.2.7"]
serve(port={port}, browser=False)
"""
IN_A_LOOP = """
import asyncio
import isingviz as iv

async def cell():
    iv.views.Screening().show(port={port}, browser=False)
    await asyncio.Event().wait()

asyncio.run(cell())
"""


@pytest.fixture(scope="module")
def served():
    with serving() as address:
        yield address


def ask(address, path, host, headers=None):
    """The status and the text of the answer to a browser that knows the server as `host`."""
    connection = HTTPConnection(urlsplit(address).netloc, timeout=STARTUP_SECONDS)
    sent = {"Host": host, "Origin": f"http://{host}", **(headers or {})}
    connection.request("GET", path, headers=sent)
    response = connection.getresponse()
    answer = response.status, response.read().decode(errors="replace")
    connection.close()
    return answer


def socket_status(address, host):
    """With a token from a page that was opened under a proper name."""
    _, page = ask(address, "/screening", "localhost")
    token = page.partition('"token":')[2].split('"')[1]
    headers = HANDSHAKE | {"Sec-WebSocket-Protocol": f"bokeh, {token}"}
    return ask(address, "/screening/ws", host, headers)[0]


@pytest.mark.parametrize("name", ["made-up.test", "localhost.made-up.test", "127a0a0a1"])
def test_a_made_up_host_is_refused_even_with_a_matching_origin(served, name):
    host = f"{name}:{urlsplit(served).port}"
    assert [ask(served, path, host)[0] for path in PATHS] == [HTTPStatus.FORBIDDEN] * len(PATHS)
    assert socket_status(served, host) == HTTPStatus.FORBIDDEN


@pytest.mark.parametrize("host", ["localhost:9000", "127.0.0.1:9000", "[::1]:9000", "LOCALHOST"])
def test_a_forwarded_loopback_port_works(served, host):
    assert ask(served, "/favicon.ico", host)[0] == HTTPStatus.OK
    assert socket_status(served, host) == HTTPStatus.SWITCHING_PROTOCOLS


def test_a_class_may_use_the_shared_address_and_the_name_of_the_machine():
    with running("-c", CLASSROOM) as address:
        port = urlsplit(address).port
        for name in ("192.0.2.7", socket.gethostname(), f"{socket.gethostname()}.local"):
            assert socket_status(address, f"{name}:{port}") == HTTPStatus.SWITCHING_PROTOCOLS
        assert socket_status(address, f"192.0.2.8:{port}") == HTTPStatus.FORBIDDEN


def test_show_returns_and_serves_where_an_event_loop_runs_as_in_a_notebook():
    with running("-c", IN_A_LOOP) as address:
        status, page = ask(address, "/", "localhost")
    assert status == HTTPStatus.OK
    assert "isingviz: Screening" in page
