"""HTTP to a console on this machine, over kept connections. `urllib` connects anew for each request."""

import os
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTP_PORT, HTTPResponse
from urllib.parse import quote, urlsplit

KEY = "Idempotency-Key"
_PEEKED_BYTES = 16384


@dataclass(frozen=True)
class Exchange:
    """A request that may already be on its way."""

    finish: Callable[[], tuple[int, bytes]]
    """Does the rest, and gives the status and the body."""
    sent_on: socket.socket | None = None

    def is_answered(self, seconds: float) -> bool:
        """Waits up to `seconds`. True only if a JSON answer is there, so that `finish` need not wait."""
        if self.sent_on:
            with suppress(OSError):
                self.sent_on.settimeout(seconds)
                return self.sent_on.recv(_PEEKED_BYTES, socket.MSG_PEEK).endswith(b"}")
        return False


def _take_whole(connection: socket.socket) -> bytes | None:
    """The body of a 200 that has come in one piece. `HTTPResponse` is slow, and reads any other."""
    waiting = connection.recv(_PEEKED_BYTES, socket.MSG_PEEK)
    head, _, body = waiting.partition(b"\r\n\r\n")
    lines = head.lower().split(b"\r\n")
    is_usual = lines[0] == b"http/1.1 200 ok" and b"connection: keep-alive" in lines
    if not (is_usual and body and b"content-length: %d" % len(body) in lines):
        return None
    connection.recv(len(waiting))
    return body


class Loopback:
    def __init__(self, url: str, most_bytes: int) -> None:
        address = urlsplit(url)
        self._host = address.netloc
        self._address = address.hostname, address.port or HTTP_PORT
        self._prefix = quote(address.path, safe="/%")
        self._most_bytes = most_bytes
        self._idle: list[socket.socket] = []
        # By idempotency key: the connection, the head, and how much of that has gone.
        self._ahead: dict[str, tuple[socket.socket, bytes, int]] = {}
        # A forked child must not read its parent's answers.
        os.register_at_fork(after_in_child=self._close_idle)

    def _close_idle(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def send_head(self, method: str, path: str, headers: dict[str, str]) -> None:
        """Lets the console route a request whose body is not ready. `start` sends the rest, by its key."""
        if headers[KEY] not in self._ahead:
            head = self._head(method, path, {"Transfer-Encoding": "chunked", **headers})
            kept, sent = self._send_on_kept(head)
            if kept:
                self._ahead[headers[KEY]] = kept, head, sent

    def drop_head(self, key: str) -> None:
        if ahead := self._ahead.pop(key, None):
            ahead[0].close()

    def _head(self, method: str, path: str, headers: dict[str, str]) -> bytes:
        fields = "".join([f"{name}: {value}\r\n" for name, value in headers.items()])
        return f"{method} {self._prefix}{path} HTTP/1.1\r\nHost: {self._host}\r\n{fields}\r\n".encode()

    def _send_on_kept(self, data: bytes) -> tuple[socket.socket | None, int]:
        kept, sent = None, 0
        with suppress(IndexError, OSError):
            kept = self._idle.pop()
            kept.setblocking(False)
            sent = kept.send(data)
        return kept, sent

    def start(self, method: str, path: str, headers: dict[str, str], data: bytes, timeout: float) -> Exchange:
        """Sends as much as it can without waiting.

        The request must be one that may be sent twice, with a quoted path and printable headers.
        """
        if ahead := self._ahead.pop(headers.get(KEY, ""), None):
            kept, head, sent = ahead
            request = b"%b%x\r\n%b\r\n0\r\n\r\n" % (head, len(data), data)
            with suppress(OSError):
                sent += kept.send(request[sent:])
        else:
            # `HTTPConnection` sends the body apart from the head, which wakes the console twice.
            request = self._head(method, path, {"Content-Length": str(len(data)), **headers}) + data
            kept, sent = self._send_on_kept(request)

        def finish() -> tuple[int, bytes]:
            if kept:
                # The console may have closed it since.
                with suppress(ConnectionError):
                    return self._finish(kept, request[sent:], timeout)
            connection = socket.create_connection(self._address, timeout)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return self._finish(connection, request, timeout)

        return Exchange(finish, kept if sent == len(request) else None)

    def _finish(self, connection: socket.socket, unsent: bytes, timeout: float) -> tuple[int, bytes]:
        is_reusable = False
        try:
            connection.settimeout(timeout)
            if unsent:
                connection.sendall(unsent)
            if (body := _take_whole(connection)) is not None:
                is_reusable = True
                return 200, body
            with HTTPResponse(connection) as response:
                response.begin()
                body = response.read(self._most_bytes)
                is_reusable = response.isclosed() and not response.will_close
                return response.status, body
        finally:
            if is_reusable:
                self._idle.append(connection)
            else:
                connection.close()
