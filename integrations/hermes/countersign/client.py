"""HTTP to the console, as the agent named in settings.json."""

import ipaddress
import json
import ssl
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from urllib.parse import urlsplit

from .loopback import KEY, Exchange, Loopback
from .values import Fields, as_fields, as_text

MAX_REQUEST_BYTES = 2 * 1024 * 1024
# A reply repeats the call, with its control characters spelt out.
_MAX_REPLY_BYTES = 16 * MAX_REQUEST_BYTES
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False)

# Takes the method, path, headers, body and timeout.
_Start = Callable[[str, str, dict[str, str], bytes, float], Exchange]


class NotConnectedError(Exception):
    """settings.json is missing or unusable."""


class UnreachableError(Exception):
    """No usable answer came. The same request may be sent again."""


class CannotStoreError(UnreachableError):
    """The console answers, but its database cannot store, as on a full disk. The message is the console's."""


class TooLargeError(Exception):
    """The request is over the console's limit, and was not sent."""


@dataclass(frozen=True)
class Reply:
    status: int
    body: Fields

    def text(self, field: str) -> str:
        return as_text(self.body.get(field))


class Client:
    def __init__(self, folder: Path) -> None:
        self._file = folder / "settings.json"
        self._start: _Start | None = None
        self._loopback: Loopback | None = None
        self._token = ""
        self.url = ""

    def connect(self) -> _Start:
        """Reads the settings until that works once. A later edit cannot redirect a running agent."""
        if self._start is None:
            self.url, self._token = _read_settings(self._file)
            address = urlsplit(self.url)
            if address.scheme == "http" and _is_loopback(address.hostname or ""):
                self._loopback = Loopback(self.url, _MAX_REPLY_BYTES)
            self._start = self._loopback.start if self._loopback else _start_for(self.url)
        return self._start

    def request(
        self, method: str, path: str, body: Fields | None = None, *, timeout: float, key: str = ""
    ) -> Reply:
        return reply_to(self.start(method, path, body, timeout=timeout, key=key))

    def start(
        self, method: str, path: str, body: Fields | None = None, *, timeout: float, key: str = ""
    ) -> Exchange:
        """Waits for nothing. `reply_to` does."""
        start = self.connect()
        data = b"" if body is None else encode(body)
        return start(method, f"/api/v1{path}", self._headers(key), data, timeout)

    def post_ahead(self, path: str, key: str) -> None:
        """Sends a console on this machine the head of a POST. Either `start` or `abandon` must follow."""
        if self._loopback:
            self._loopback.send_head("POST", f"/api/v1{path}", self._headers(key))

    def abandon(self, key: str) -> None:
        """Does nothing once the request has been started."""
        if self._loopback:
            self._loopback.drop_head(key)

    def _headers(self, key: str) -> dict[str, str]:
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        if key:
            headers[KEY] = key
        return headers


def reply_to(exchange: Exchange) -> Reply:
    try:
        status, raw = exchange.finish()
    except (OSError, HTTPException) as error:
        raise UnreachableError(str(getattr(error, "reason", error)) or type(error).__name__) from error
    return _decode(status, raw)


def encode(body: Fields) -> bytes:
    # backslashreplace writes a lone surrogate as the JSON escape for it.
    data = _ENCODER.encode(body).encode("utf-8", "backslashreplace")
    if len(data) > MAX_REQUEST_BYTES:
        raise TooLargeError
    return data


def _decode(status: int, raw: bytes) -> Reply:
    if 300 <= status < 400:
        raise UnreachableError(f"it answered with a redirect, HTTP {status}, which is never followed")
    if status >= 500 or status == 429:
        raise _outage(status, raw)
    try:
        return Reply(status, as_fields(json.loads(raw or b"{}")))
    except ValueError as error:
        raise UnreachableError(f"its answer, HTTP {status}, was not JSON") from error


def _outage(status: int, raw: bytes) -> UnreachableError:
    with suppress(ValueError):
        problem = as_fields(json.loads(raw))
        if problem.get("storage"):
            return CannotStoreError(as_text(problem.get("detail"))[:300])
    return UnreachableError(f"it answered HTTP {status}")


def _read_settings(file: Path) -> tuple[str, str]:
    try:
        settings = as_fields(json.loads(file.read_bytes()))
        url = as_text(settings.get("url")).strip().rstrip("/")
        address = urlsplit(url)
        _ = address.port
    except OSError as error:
        raise NotConnectedError(f"{file} cannot be read: {error.strerror}") from error
    except ValueError as error:
        raise NotConnectedError(f"{file} is not valid: {error}") from error
    token = as_text(settings.get("token")).strip()
    if address.scheme not in ("http", "https") or not address.hostname:
        raise NotConnectedError(f"{file} has no http or https url")
    if not (token and token.isascii() and token.isprintable()):
        raise NotConnectedError(f"{file} has no usable token")
    return url, token


def _start_for(url: str) -> _Start:
    address = urlsplit(url)
    is_local = _is_loopback(address.hostname or "")
    # Built by hand, because the default opener follows redirects and sends loopback to a proxy.
    opener = urllib.request.OpenerDirector()
    if not is_local:
        opener.add_handler(urllib.request.ProxyHandler())
    opener.add_handler(urllib.request.HTTPHandler())
    if address.scheme == "https":
        opener.add_handler(urllib.request.HTTPSHandler(context=ssl.create_default_context()))

    def start(method: str, path: str, headers: dict[str, str], data: bytes, timeout: float) -> Exchange:
        def finish() -> tuple[int, bytes]:
            request = urllib.request.Request(url + path, data or None, headers, method=method)
            with opener.open(request, timeout=timeout) as response:
                return response.status, response.read(_MAX_REPLY_BYTES)

        return Exchange(finish)

    return start


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
