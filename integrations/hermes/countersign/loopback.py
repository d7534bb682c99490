"""HTTP to a console on this machine, over kept connections. `urllib` connects anew for each request."""

import os
from http.client import HTTPConnection
from urllib.parse import quote, urlsplit


class Loopback:
    def __init__(self, url: str, most_bytes: int) -> None:
        address = urlsplit(url)
        self._host = address.netloc
        self._prefix = quote(address.path, safe="/%")
        self._most_bytes = most_bytes
        self._idle: list[HTTPConnection] = []
        # A forked child must not read its parent's answers.
        os.register_at_fork(after_in_child=self._close_idle)

    def _close_idle(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def exchange(
        self, method: str, path: str, headers: dict[str, str], data: bytes, timeout: float
    ) -> tuple[int, bytes]:
        """Gives the status and the body. The request must be one that may be sent twice."""

        def send(connection: HTTPConnection) -> tuple[int, bytes]:
            try:
                if connection.sock:
                    connection.sock.settimeout(timeout)
                connection.request(method, self._prefix + path, data or None, headers)
                response = connection.getresponse()
                body = response.read(self._most_bytes)
            except BaseException:
                connection.close()
                raise
            if response.isclosed() and not response.will_close:
                self._idle.append(connection)
            else:
                connection.close()
            return response.status, body

        try:
            return send(self._idle.pop())
        except (IndexError, ConnectionError):
            # None was idle, or the console has closed it since.
            return send(HTTPConnection(self._host, timeout=timeout))
