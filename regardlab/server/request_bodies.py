"""Has Waitress ask the application before it reads a large body.

Left alone, Waitress spools a whole body to disk before the application sees who sends it. Here a
request stops once it declares, or has sent, more than anyone may. The application gets its
headers, and either answers or lets the body go on.
"""

import io
import socket
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import BaseWSGIServer, MultiSocketServer

from regardlab.server.request_limits import BODY_PENDING, MAX_REQUEST_BYTES, MAX_UPLOAD_BYTES

READ_BYTES = 2**18
DISCARD_SECONDS = 30


def bound_bodies(server: BaseWSGIServer | MultiSocketServer) -> None:
    for listener in server.map.values() if isinstance(server, MultiSocketServer) else [server]:
        if isinstance(listener, BaseWSGIServer):
            listener.channel_class = _Channel
    # Waitress's own limit would answer first, and without the page or JSON that says what to do.
    server.adj.max_request_body_size = sys.maxsize
    server.adj.recv_bytes = READ_BYTES


class _Request(HTTPRequestParser):
    completed: bool
    expect_continue: bool
    allowed = MAX_REQUEST_BYTES
    is_paused = awaits_continue = False

    @property
    def size(self) -> int:
        """A chunked body declares none."""
        return max(self.content_length, self.body_bytes_received)

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if self.completed or self.size <= self.allowed:
            return consumed
        # The rest of this read is body too, since one read is less than anyone may send.
        super().received(data[consumed:])
        self.awaits_continue, self.expect_continue = self.expect_continue, False
        self.is_paused = self.completed = True  # The channel stops reading, and queues it.
        return len(data)


@dataclass
class _Answer:
    """A response in the form that Waitress sends for a faulty request, and then hangs up."""

    status: str = ""
    headers: Any = ()
    body: bytes = b""

    def start(self, status: str, headers: Any, exc_info: Any = None) -> None:
        self.status, self.headers = status, headers

    def to_response(self, ident: str | None) -> tuple[str, Any, bytes]:
        return self.status, self.headers, self.body


class _Channel(HTTPChannel):
    parser_class = _Request
    has_unread_body = False

    def service(self) -> None:
        """Runs in a worker thread, so the application may wait for the database."""
        request = self.requests[0]
        if request.is_paused:
            try:
                answer = self._ask(request)
            except Exception:  # Waitress never times out a connection with an unanswered request.
                self.logger.exception("A request's headers could not be read")
                answer = _Answer("500 Internal Server Error")
            if answer.status.startswith(f"{HTTPStatus.CONTINUE:d}"):
                return self._resume(request)
            request.error, self.has_unread_body = answer, True
        return super().service()

    def _ask(self, request: _Request) -> _Answer:
        environ = self.task_class(self, request).get_environment()
        environ |= {"CONTENT_LENGTH": str(request.size), "wsgi.input": io.BytesIO()}
        answer = _Answer()
        response = self.server.application(environ | {BODY_PENDING: True}, answer.start)
        answer.body = b"".join(response)
        if hasattr(response, "close"):
            response.close()
        return answer

    def _resume(self, request: _Request) -> None:
        with self.requests_lock:
            request.allowed, request.is_paused, request.completed = MAX_UPLOAD_BYTES, False, False
            self.request = request
            if request.awaits_continue:
                self.send_continue()
            self.requests.pop(0)  # Last, since the main thread then writes without the lock.
        self.server.pull_trigger()

    def handle_close(self) -> None:
        if request := self.request:
            request.close()  # Or half an upload stays on disk until garbage is collected.
        if self.has_unread_body and self.socket:
            self.has_unread_body = False
            with suppress(OSError):
                self.socket.shutdown(socket.SHUT_WR)
                _Discarding(self.socket.dup(), self._map)
        super().handle_close()


class _Discarding(wasyncore.dispatcher):
    """Browsers read the answer only after sending all. Hanging up on them would lose it."""

    def __init__(self, connection: socket.socket, sockets: Any) -> None:
        self.until = time.monotonic() + DISCARD_SECONDS
        super().__init__(connection, sockets)
        self.connected = True

    def readable(self) -> bool:
        if time.monotonic() > self.until:
            self.close()
        return self.connected

    def writable(self) -> bool:
        return False

    def handle_read(self) -> None:
        self.recv(READ_BYTES)

    def handle_close(self) -> None:
        self.close()
