"""Telling the console how a call ended, or that it was withdrawn."""

import atexit
import json
import logging
import queue
import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import quote

from .client import Client, TooLargeError, UnreachableError
from .values import Fields, fields_in, storable

_log = logging.getLogger(__name__)

_RESULT_CHARACTERS = 4000
_FIELD_CHARACTERS = 1500
_URL_CHARACTERS = 2000
_FAILED = ("error", "failed", "timeout", "blocked", "interrupted", "cancelled", "pending_approval")
_KEPT_FIRST = ("error", "exit_code", "staged", "pending_id")
_JSON_LITERAL = re.compile(r"null|true|false|-?[\d.]{1,30}")
_ORIGIN = re.compile(r"https?://[^/]+/")
# The console reads the target back before it answers an outcome.
_OUTCOME_TIMEOUT = 10.0
# Hermes waits three seconds for an interrupted call.
_CANCEL_TIMEOUT = 2.0
_RETRY_PAUSE = 1.0
# By then the console has marked the action unknown.
_RETRY_SECONDS = 3600.0
_NEVER_RAN: Fields = {"status": "error", "result": "Hermes stopped waiting, so the call did not run."}


def action_path(action_id: str) -> str:
    return f"/actions/{quote(action_id, safe='')}"


def describe(result: object, hermes_status: str = "") -> Fields:
    text = result if isinstance(result, str) else json.dumps(result, default=repr)
    fields = fields_in(text)
    if fields:
        # Hermes's own status also calls a result an error for merely holding the word.
        failed = hermes_status == "blocked" or _shows_failure(fields)
    else:
        failed = hermes_status not in ("", "ok") or text.startswith(("Error", "[TOOL_ERROR]"))
    return {
        "status": "error" if failed else "ok",
        "result": _shorten(fields) or _cut(text, _RESULT_CHARACTERS),
    }


def _shows_failure(result: Fields) -> bool:
    return (
        bool(result.get("error"))
        or result.get("success") is False
        or result.get("exit_code") not in (None, 0)
        or result.get("status") in _FAILED
    )


def _shorten(result: Fields) -> Fields:
    """Stays an object, with `url` first: the console reads from it which page a browser is on."""
    short: Fields = {}
    room = _RESULT_CHARACTERS
    for name in sorted(result, key=lambda name: (name != "url", name not in _KEPT_FIRST)):
        value = result[name]
        if room <= 0:
            break
        limit = _URL_CHARACTERS if name == "url" else min(room, _FIELD_CHARACTERS)
        text = value if isinstance(value, str) else json.dumps(value)
        plain = not isinstance(value, str) and _JSON_LITERAL.fullmatch(text)
        short[_cut(name, 100)] = value if plain else _cut(text, limit)
        room -= len(name) + min(len(text), limit) + 6
    return short


def _cut(text: str, limit: int) -> str:
    """Ends on a whole line or word, since the console would not know half a secret and mask it."""
    if len(text) > limit:
        kept = text[:limit]
        end = kept.rfind("\n") + 1 or max(kept.rfind(mark) for mark in " ,?&#") + 1
        if not end and (origin := _ORIGIN.match(kept)):
            end = origin.end()
        text = f"{kept[:end]}…"
    return storable(text)


class Outbox:
    """Sends at once, and keeps trying in the background what the console did not get."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._lock = threading.Lock()
        self._unsent: list[tuple[float, Callable[[], None]]] = []
        self._due: queue.Queue[tuple[str, Fields]] = queue.Queue()
        self._sender: threading.Thread | None = None
        self.holds: set[str] = set()
        self.closing = False
        atexit.register(self.close)

    def settle(self, action_id: str, outcome: Fields) -> None:
        self._deliver(lambda: self._send_outcome(action_id, outcome))

    def settle_meanwhile(self, action_id: str, outcome: Fields) -> None:
        """Sends while the model thinks, so that the call does not wait for it."""
        with self._lock:
            if not (self._sender and self._sender.is_alive()):
                self._sender = threading.Thread(
                    target=self._send_due, name="countersign-outcomes", daemon=True
                )
                self._sender.start()
        self._due.put((action_id, outcome))

    def finish_sending(self, seconds: float | None = None) -> bool:
        """Waits until each outcome has been tried once, which gives True, or for `seconds`."""
        with self._due.all_tasks_done:
            return self._due.all_tasks_done.wait_for(lambda: not self._due.unfinished_tasks, seconds)

    def before_leaving(self, **_event: object) -> None:
        """A console that hangs would otherwise hold Hermes for one timeout after another."""
        self.finish_sending(_OUTCOME_TIMEOUT)

    def _send_due(self) -> None:
        while True:
            action_id, outcome = self._due.get()
            try:
                self.settle(action_id, outcome)
            except Exception:
                _log.exception("Countersign could not report the outcome of %s", action_id)
            finally:
                self._due.task_done()

    def withdraw(self, action_id: str) -> None:
        self._deliver(lambda: self._send_cancel(action_id))

    def close(self) -> None:
        """Nobody must be left approving a call whose process has gone."""
        self.closing = True
        self.before_leaving()
        with suppress(UnreachableError):
            for action_id in self.holds.copy():
                self._send_cancel(action_id)
            for _, send in self._unsent.copy():
                send()

    def _send_outcome(self, action_id: str, outcome: Fields) -> None:
        path = f"{action_path(action_id)}/outcome"
        try:
            status = self._client.request("POST", path, outcome, timeout=_OUTCOME_TIMEOUT).status
        except (TooLargeError, TypeError, ValueError):
            status = 400
        if status in (400, 413) and "args" in outcome:
            # The console must still learn that other arguments ran.
            outcome = {**outcome, "args": {"changed": "The final arguments could not be sent."}}
            status = self._client.request("POST", path, outcome, timeout=_OUTCOME_TIMEOUT).status
        if status >= 400:
            _log.warning("Countersign refused the outcome of %s with HTTP %s", action_id, status)

    def _send_cancel(self, action_id: str) -> None:
        reply = self._client.request("POST", f"{action_path(action_id)}/cancel", {}, timeout=_CANCEL_TIMEOUT)
        if reply.text("state") in ("released", "unknown"):
            self._send_outcome(action_id, _NEVER_RAN)

    def _deliver(self, send: Callable[[], None]) -> None:
        try:
            send()
        except UnreachableError:
            with self._lock:
                self._unsent.append((time.monotonic() + _RETRY_SECONDS, send))
                if len(self._unsent) == 1:
                    threading.Thread(target=self._retry, name="countersign-outbox", daemon=True).start()

    def _retry(self) -> None:
        while not self.closing:
            give_up, send = self._unsent[0]
            try:
                send()
            except UnreachableError:
                if time.monotonic() < give_up:
                    time.sleep(_RETRY_PAUSE)
                    continue
            with self._lock:
                self._unsent.pop(0)
                if not self._unsent:
                    return
