"""HTTP to a console on this machine, over kept connections. `urllib` connects anew for each request."""

import os
import socket
from http.client import HTTP_PORT, HTTPResponse
from urllib.parse import quote, urlsplit


class Loopback:
    def __init__(self, url: str, most_bytes: int) -> None:
        address = urlsplit(url)
        self._host = address.netloc
        self._address = address.hostname, address.port or HTTP_PORT
        self._prefix = quote(address.path, safe="/%")
        self._most_bytes = most_bytes
        self._idle: list[socket.socket] = []
        # A forked child must not read its parent's answers.
        os.register_at_fork(after_in_child=self._close_idle)

    def _close_idle(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def exchange(
        self, method: str, path: str, headers: dict[str, str], data: bytes, timeout: float
    ) -> tuple[int, bytes]:
        """Gives the status and the body.

        The request must be one that may be sent twice, with a quoted path and printable headers.
        """
        # `HTTPConnection` sends the body apart from the head, which wakes the console twice.
        fields = {"Host": self._host, "Content-Length": len(data), **headers}
        head = "".join([f"{name}: {value}\r\n" for name, value in fields.items()])
        request = f"{method} {self._prefix}{path} HTTP/1.1\r\n{head}\r\n".encode() + data
        try:
            return self._send(self._idle.pop(), request, timeout)
        except (IndexError, ConnectionError):
            # None was idle, or the console has closed it since.
            connection = socket.create_connection(self._address, timeout)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return self._send(connection, request, timeout)

    def _send(self, connection: socket.socket, request: bytes, timeout: float) -> tuple[int, bytes]:
        is_reusable = False
        try:
            connection.settimeout(timeout)
            connection.sendall(request)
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
