"""HTTP to a console on this machine, over connections that are kept.

`urllib` connects anew for each request, and `http.client` parses each reply's headers as an email. With
them a request took twice the processor time.
"""

import os
import re
import socket
import weakref
from http.client import HTTPException
from io import BufferedReader
from urllib.parse import quote, urlsplit

_LONGEST_LINE = 8192
_STATUS_LINE = re.compile(rb"HTTP/1\.([01]) ([2-5]\d\d)\b")

_Connection = tuple[socket.socket, BufferedReader]


class Loopback:
    def __init__(self, url: str, most_bytes: int) -> None:
        self._address = urlsplit(url)
        self._prefix = quote(self._address.path, safe="/%")
        self._most_bytes = most_bytes
        self._idle: list[_Connection] = []
        self._process = os.getpid()
        weakref.finalize(self, _close, self._idle).atexit = False

    def exchange(
        self, method: str, path: str, headers: dict[str, str], data: bytes, timeout: float
    ) -> tuple[int, bytes]:
        """Gives the status and the body. The request must be one that may be sent twice."""
        fields = {"Host": self._address.netloc, **headers, "Content-Length": len(data)}
        lines = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
        request = f"{method} {self._prefix}{path} HTTP/1.1\r\n{lines}\r\n".encode() + data
        if self._process != os.getpid():
            # A forked child must not read its parent's answers.
            self._process = os.getpid()
            _close(self._idle)
        try:
            return self._send(self._idle.pop(), request, timeout)
        except (IndexError, ConnectionError):
            # None was idle, or the console has closed it since.
            link = socket.create_connection((self._address.hostname, self._address.port or 80), timeout)
        return self._send((link, link.makefile("rb")), request, timeout)

    def _send(self, connection: _Connection, request: bytes, timeout: float) -> tuple[int, bytes]:
        link, reader = connection
        stays_open = False
        try:
            link.settimeout(timeout)
            link.sendall(request)
            status, body, stays_open = self._read_reply(reader)
        except ValueError as error:
            raise HTTPException("its answer was not HTTP") from error
        finally:
            if stays_open:
                self._idle.append(connection)
            else:
                _close([connection])
        return status, body

    def _read_reply(self, reader: BufferedReader) -> tuple[int, bytes, bool]:
        start = _STATUS_LINE.match(_line(reader))
        if not start:
            raise ValueError
        headers: dict[bytes, bytes] = {}
        while line := _line(reader):
            name, _, value = line.lower().partition(b":")
            headers[name] = value.strip()
        stays_open = start[1] == b"1" and b"close" not in headers.get(b"connection", b"")
        if b"transfer-encoding" in headers:
            body = b""
            while size := int(_line(reader).partition(b";")[0], 16):
                body += _exactly(reader, size, self._most_bytes - len(body))
                _line(reader)
            while _line(reader):
                pass
        elif b"content-length" in headers:
            body = _exactly(reader, int(headers[b"content-length"]), self._most_bytes)
        elif start[2] in (b"204", b"304"):
            body = b""
        else:
            body, stays_open = reader.read(self._most_bytes), False
        return int(start[2]), body, stays_open


def _close(connections: list[_Connection]) -> None:
    while connections:
        for each in connections.pop():
            each.close()


def _line(reader: BufferedReader) -> bytes:
    line = reader.readline(_LONGEST_LINE)
    if not line.endswith(b"\n"):
        raise ConnectionError("it closed the connection without a whole answer")
    return line.rstrip()


def _exactly(reader: BufferedReader, size: int, most: int) -> bytes:
    if not 0 <= size <= most:
        raise HTTPException("its answer was too large")
    data = reader.read(size)
    if len(data) < size:
        raise ConnectionError("it closed the connection without a whole answer")
    return data
