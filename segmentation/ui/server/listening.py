"""A waitress server that asks the guard first. By itself it stores a whole body before the app sees the request."""

import copy
import logging
import socket
from http import HTTPStatus
from typing import Any

import waitress
from flask import Flask
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error
from werkzeug import Request

from segmentation.errors import SegmentationError
from segmentation.ui.server.guard import Guard, body_limit


def listen(app: Flask, host: str, port: int) -> Any:
    address = ("127.0.0.1" if host == "localhost" else host, port)
    try:
        # Waitress would bind with SO_REUSEADDR, which on Windows lets a second server take the same port.
        bound = socket.create_server(address, family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, ValueError, TypeError) as error:
        raise SegmentationError(f"Cannot listen on {host}:{port} ({error}). Pick another --port or --host.") from None
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is normal while a page loads
    server = waitress.create_server(
        app,
        sockets=[bound],
        threads=32,
        connection_limit=500,
        clear_untrusted_proxy_headers=False,  # the guard must see that a request came through a proxy
    )

    class Channel(HTTPChannel):
        def parser_class(self, settings: Any) -> HTTPRequestParser:
            return _Parser(settings, app.extensions["guard"], self.addr[0])

    server.channel_class = Channel
    return server


class _Parser(HTTPRequestParser):
    content_length: int

    def __init__(self, settings: Any, guard: Guard, visitor: str) -> None:
        super().__init__(copy.copy(settings))
        self._guard, self._visitor = guard, visitor

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is None:
            return
        environ = {f"HTTP_{name}": value for name, value in self.headers.items()}
        environ |= {"REQUEST_METHOD": self.command, "PATH_INFO": self.path, "REMOTE_ADDR": self._visitor}
        asked = Request(environ | {"CONTENT_LENGTH": str(self.content_length), "wsgi.url_scheme": self.url_scheme})
        self.adj.max_request_body_size = body_limit(asked) + 1
        if refusal := self._guard.refusal(asked):
            self.error, self.completed, self.content_length = Error(refusal.get_data(as_text=True)), True, 0
            self.error.code, self.error.reason = refusal.status_code, HTTPStatus(refusal.status_code).phrase
