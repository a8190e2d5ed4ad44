"""A visitor without a browser, for the origin test and the classroom benchmark."""

import json
import re

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect

TIMEOUT_SECONDS = 120  # a first visit may compile the numerical code
LARGEST_MESSAGE = 2**28  # bytes
DOCUMENT_READY = {
    "kind": "MessageSent",
    "msg_type": "bokeh_event",
    "msg_data": {"type": "event", "name": "document_ready", "values": {"type": "map"}},
}


class Visitor:
    """Speaks Bokeh's protocol, in which a message is a header, metadata, content and buffers."""

    def __init__(self, socket):
        self._socket = socket
        self._models = []

    @classmethod
    async def open(cls, address, path, origin=None):
        """Load a page as a browser would, claiming to have come from `origin`."""
        visitor = cls(await _connect(address, path, origin or address))
        await visitor._load_document()
        return visitor

    def set(self, option, value):
        widget = next(
            model for model in self._models if f"option-{option}" in model.get("css_classes", ())
        )
        change = {
            "kind": "ModelChanged",
            "model": {"id": widget["data"]["id"]},
            "attr": "value",
            "new": value,
        }
        self._send("PATCH-DOC", {"events": [change]})

    async def until(self, text):
        """Read until the server sends this."""
        content = ""
        while text not in content:
            _, content = await self._receive()

    def close(self):
        self._socket.close()

    async def _load_document(self):
        await self._receive()  # the server's greeting
        self._send("PULL-DOC-REQ", {})
        kind, content = await self._receive()
        while kind != "PULL-DOC-REPLY":
            kind, content = await self._receive()
        self._models = list(_models_in(json.loads(content)))
        self._send("PATCH-DOC", {"events": [DOCUMENT_READY]})

    def _send(self, kind, content):
        header = {"msgid": "1", "msgtype": kind}
        for part in (header, {}, content):
            self._socket.write_message(json.dumps(part))

    async def _receive(self):
        header = json.loads(await self._socket.read_message())
        await self._socket.read_message()  # the metadata
        content = await self._socket.read_message()
        for _ in range(header.get("num_buffers", 0)):
            await self._socket.read_message()  # the buffer's header
            await self._socket.read_message()
        return header["msgtype"], content


async def _connect(address, path, origin):
    response = await AsyncHTTPClient().fetch(f"{address}/{path}", request_timeout=TIMEOUT_SECONDS)
    token = re.search(r'"token":\s*"([^"]+)"', response.body.decode())[1]
    url = f"{address.replace('http', 'ws')}/{path.partition('?')[0]}/ws"
    request = HTTPRequest(url, headers={"Origin": origin}, request_timeout=TIMEOUT_SECONDS)
    socket = await websocket_connect(
        request, subprotocols=["bokeh", token], max_message_size=LARGEST_MESSAGE
    )
    socket.protocol.set_nodelay(True)  # as browsers do
    return socket


def _models_in(value):
    """The attributes of every model in a document's JSON."""
    if isinstance(value, dict):
        if "attributes" in value:
            yield value["attributes"]
        yield from _models_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _models_in(item)
