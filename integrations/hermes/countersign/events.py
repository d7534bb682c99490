"""What Hermes did on its own: answers to its prompt, calls that nobody asked about, and turns that ended."""

import atexit
import json
import logging
import threading
import time
import uuid
from collections import deque
from collections.abc import Mapping
from contextlib import suppress

from .client import Client, NotConnectedError, TooLargeError, UnreachableError
from .ticket import CallKey, key_of
from .values import Fields, as_text, remember

_log = logging.getLogger(__name__)

Event = Mapping[str, object]

_WAITING = 256
_TIMEOUT = 5.0
_RETRY_PAUSE = 1.0
_EXIT_SECONDS = 2.0
_ANSWER_FIELDS = ("tool_call_id", "choice", "decided_by", "surface", "command", "description")


class Events:
    """Sends on a thread of its own, so that reporting never slows or breaks a call."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._asked: dict[tuple[str, str, str], bool] = {}
        self._lock = threading.Lock()
        self._waiting: deque[tuple[str, Fields]] = deque()
        self._sender: threading.Thread | None = None
        self._closing = False
        atexit.register(self.close)

    def note_asked(self, key: CallKey) -> None:
        # Not by session, which Hermes renames when a call compacts the conversation.
        tool, _session, task, call_id = key
        remember(self._asked, (tool, task, call_id), True)

    def after_unmatched_call(self, event: Event) -> None:
        """Hermes also announces the end of calls that it never started, which are no gap."""
        tool, _session, task, call_id = key_of(event)
        if (tool, task, call_id) in self._asked or event.get("status") not in (None, "ok", "error"):
            return
        extra = {name: as_text(event.get(name)) for name in ("tool_call_id", "status", "error_type")}
        # An error may quote a file, and all that matters is whether it was a refusal.
        if as_text(event.get("error_message")).startswith("BLOCKED"):
            extra["error_message"] = "BLOCKED"
        self._queue("post_tool_call", event, {"tool_name": tool, "tool_input": _copy(event), "extra": extra})

    def after_answer(self, **event: object) -> None:
        extra = {name: as_text(event.get(name)) for name in _ANSWER_FIELDS}
        self._queue("post_approval_response", event, {"extra": extra})

    def after_turn(self, **event: object) -> None:
        if session := as_text(event.get("session_id"))[:256]:
            self.post("/agent/run-ends", {"session": session})

    def close(self) -> None:
        """A single query exits at once after its last call."""
        self._closing = True
        if sender := self._sender:
            sender.join(_EXIT_SECONDS)

    def _queue(self, hook: str, event: Event, fields: Fields) -> None:
        body: Fields = {
            "hook_event_name": hook,
            "delivery_id": uuid.uuid4().hex,
            "session_id": as_text(event.get("session_id")),
            **fields,
        }
        self.post("/agent/events", body)

    def post(self, path: str, body: Fields) -> None:
        with self._lock:
            if len(self._waiting) >= _WAITING:
                _log.warning("Countersign dropped a report to %s, as the console is taking none", path)
                return
            self._waiting.append((path, body))
            # With no thread to be had, the next report tries again.
            with suppress(RuntimeError):
                if self._sender is None:
                    sender = threading.Thread(target=self._send_all, name="countersign-events", daemon=True)
                    sender.start()
                    self._sender = sender

    def _send_all(self) -> None:
        while True:
            try:
                self._send(*self._waiting[0])
            except (UnreachableError, NotConnectedError):
                if self._closing:
                    return
                time.sleep(_RETRY_PAUSE)
                continue
            except Exception:
                _log.exception("Countersign could not report what Hermes did")
            with self._lock:
                self._waiting.popleft()
                if not self._waiting:
                    self._sender = None
                    return

    def _send(self, path: str, body: Fields) -> None:
        try:
            status = self._client.request("POST", path, body, timeout=_TIMEOUT).status
        except (TooLargeError, ValueError):
            status = 400
        if status in (400, 413) and body.get("tool_input"):
            # The console must still learn that the tool ran.
            self._send(path, {**body, "tool_input": {}})
        elif status >= 400:
            _log.warning("Countersign refused a report to %s with HTTP %s", path, status)


def _copy(event: Event) -> object:
    """Hermes and other plugins change arguments in place."""
    try:
        return json.loads(json.dumps(event.get("args"), default=repr))
    except (TypeError, ValueError, RecursionError):
        return {}
