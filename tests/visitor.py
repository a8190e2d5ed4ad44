"""A visitor without a browser, who speaks Bokeh's protocol: for the origin test and the classroom benchmark."""

import json
import re

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect


class Visitor:
    @classmethod
    async def open(cls, address, path, origin=None):
        self = cls()
        page = (
            await AsyncHTTPClient().fetch(f"{address}/{path}", request_timeout=120)
        ).body.decode()
        socket = f"{address.replace('http', 'ws')}/{path.partition('?')[0]}/ws"
        request = HTTPRequest(socket, headers={"Origin": origin or address}, request_timeout=120)
        token = re.search(r'"token":\s*"([^"]+)"', page)[1]
        self._socket = await websocket_connect(
            request, subprotocols=["bokeh", token], max_message_size=2**28
        )
        self._socket.protocol.set_nodelay(True)  # as browsers do
        await self._receive()
        self._send("PULL-DOC-REQ", {})
        while (message := await self._receive())[0] != "PULL-DOC-REPLY":
            pass
        self._models = list(_models_in(json.loads(message[1])))
        ready = {"type": "event", "name": "document_ready", "values": {"type": "map"}}
        self._send(
            "PATCH-DOC",
            {"events": [{"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": ready}]},
        )
        return self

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
        while text not in (await self._receive())[1]:
            pass

    def close(self):
        self._socket.close()

    def _send(self, kind, content):
        for part in ({"msgid": "1", "msgtype": kind}, {}, content):
            self._socket.write_message(json.dumps(part))

    async def _receive(self):
        header, _, content = [await self._socket.read_message() for _ in range(3)]
        header = json.loads(header)
        for _ in range(2 * header.get("num_buffers", 0)):
            await self._socket.read_message()
        return header["msgtype"], content


def _models_in(value):
    if isinstance(value, dict) and "attributes" in value:
        yield value["attributes"]
    for inner in (
        value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    ):
        yield from _models_in(inner)
