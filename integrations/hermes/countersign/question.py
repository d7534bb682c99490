"""Asking the console about one call: propose, wait while it is held, claim."""

import queue
import sys
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from datetime import datetime
from typing import cast

from . import messages
from .client import Client, Reply, UnreachableError, reply_to
from .companion import Companion
from .internals import Internal
from .loopback import Exchange
from .outcomes import Outbox, action_path
from .surroundings import place
from .ticket import Ticket
from .values import Fields, as_fields
from .workers import run_on_thread

# Hermes clears its interrupt flag after a few seconds, so it must be read often.
_WATCH_INTERVAL = 0.1
# A reviewing model may be asked before the console answers.
_PROPOSE_TIMEOUT = 30.0
_PROPOSE_PAUSES = (0.25, 1.0)
_LONG_POLL = 25
_RETRY_PAUSE = 0.5
_CLAIM_WINDOW = 60.0
# The console's deadline passes this much before ours, so that it records the expiry itself.
_GRACE = 2.0
# Our deadline passes this much before Hermes's, to leave time for withdrawing.
_MARGIN = 3.0


class _UnwantedError(Exception):
    """Hermes no longer waits for this call."""


class _OutOfTimeError(Exception):
    """Hermes is about to stop waiting for this call."""


class Question:
    def __init__(
        self, client: Client, outbox: Outbox, companion: Companion, ticket: Ticket, patience: float
    ) -> None:
        self._companion = companion
        self._client = client
        self._outbox = outbox
        self._ticket = ticket
        self._deadline = time.monotonic() + max(patience - _MARGIN, patience / 2)
        self._outage: UnreachableError | None = None
        self._concluded = False

    def ask(self, about: Fields) -> str:
        """Gives the refusal, which is empty when the call may run."""
        try:
            return self._converse(about)
        except _UnwantedError:
            return messages.INTERRUPTED
        except UnreachableError as error:
            return messages.unreachable(self._client.url, error)
        except _OutOfTimeError:
            if self._ticket.action_id and not self._outage:
                return messages.NOBODY_ANSWERED
            return messages.unreachable(self._client.url, self._outage or "it did not answer in time")
        finally:
            if self._ticket.action_id and not self._concluded:
                self._outbox.withdraw(self._ticket.action_id)
            self._outbox.holds.discard(self._ticket.action_id)

    def _converse(self, about: Fields) -> str:
        key = str(uuid.uuid4())
        try:
            reply = self._propose(about, key)
        finally:
            self._client.abandon(key)
        if reply.status != 200 or not reply.text("id"):
            return messages.for_reply(reply)
        self._ticket.action_id = reply.text("id")
        released = reply.text("verdict") == "allow" and reply.text("state") == "released"
        if reply.text("state") == "held":
            reply = self._hold(reply)
        if reply.status == 200 and reply.text("state") == "approved":
            reply = self._claim(about)
            released = reply.status == 200 and reply.text("state") == "released"
        if released and self._ticket.unwanted():
            raise _UnwantedError
        self._ticket.basis = reply.text("basis")
        self._ticket.can_be_undone = as_fields(reply.body.get("undo")).get("extent") not in (None, "none")
        self._concluded = released or reply.text("state") in ("blocked", "rejected", "expired", "cancelled")
        return "" if released else messages.for_reply(reply)

    def _subject(self) -> Fields:
        call = self._ticket.call
        return {"tool": call.tool, "args": call.args, **place(call)}

    def _propose(self, about: Fields, key: str) -> Reply:
        body: Fields = {**self._subject(), **about}
        body |= self._companion.gather(body, lambda: self._client.post_ahead("/actions", key))
        body["holdSeconds"] = max(1, round(self._deadline - time.monotonic() - _GRACE))
        give_up = time.monotonic() + _PROPOSE_TIMEOUT

        def post(more: Fields) -> Reply:
            return self._watch(
                lambda: self._client.start("POST", "/actions", body | more, timeout=_PROPOSE_TIMEOUT, key=key)
            )

        def send() -> Reply:
            # The verdict may depend on how the last call ended, such as on which page it left the browser.
            while not self._outbox.finish_sending(_WATCH_INTERVAL):
                self._check()
            witness = self._ticket.witness
            return witness.propose(post, self._check) if witness else post({})

        for pause in _PROPOSE_PAUSES:
            try:
                return send()
            except UnreachableError:
                if time.monotonic() >= give_up:
                    raise
                self._pause(pause)
        return send()

    def _hold(self, action: Reply) -> Reply:
        self._outbox.holds.add(self._ticket.action_id)
        own_deadline = self._deadline
        self._deadline = min(own_deadline, time.monotonic() + _seconds_held(action) + _GRACE)
        _announce(f"{self._client.url}{action_path(self._ticket.action_id)}")
        with ExitStack() as stack:
            with suppress(Exception):
                stack.enter_context(cast(AbstractContextManager[object], Internal.WAIT_WINDOW()))
            while True:
                reply = self._persist(self._poll)
                if reply.status != 200 or reply.text("state") != "held":
                    self._deadline = min(own_deadline, time.monotonic() + _CLAIM_WINDOW)
                    return reply
                self._pause(_WATCH_INTERVAL)

    def _poll(self) -> Exchange:
        # After an outage, a read that answers at once shows that the console is back.
        query = "" if self._outage else f"?wait={_LONG_POLL}"
        return self._client.start("GET", action_path(self._ticket.action_id) + query, timeout=_LONG_POLL + 10)

    def _claim(self, about: Fields) -> Reply:
        # Subagents share a shell, so the directory may have moved during the hold. So may a script.
        subject = self._subject()
        subject |= self._companion.gather(subject | about)
        key = str(uuid.uuid4())
        path = f"{action_path(self._ticket.action_id)}/claim"
        return self._persist(lambda: self._client.start("POST", path, subject, timeout=15, key=key))

    def _persist(self, start: Callable[[], Exchange]) -> Reply:
        """Keeps trying until the deadline: a console that restarts keeps its holds."""
        while True:
            try:
                return self._watch(start)
            except UnreachableError:
                self._pause(_RETRY_PAUSE)

    def _watch(self, start: Callable[[], Exchange]) -> Reply:
        """Leaves a slow answer to another thread, so that this one can watch for an interrupt."""
        self._check()
        exchange = start()
        answers: queue.SimpleQueue[Reply | Exception] = queue.SimpleQueue()

        def work() -> None:
            try:
                answers.put(reply_to(exchange))
            except Exception as error:
                answers.put(error)

        is_answered = False
        try:
            try:
                is_answered = exchange.is_answered(_WATCH_INTERVAL)
            finally:
                # Also after Ctrl-C, since the answer names what must be withdrawn.
                if is_answered:
                    work()
                else:
                    run_on_thread(work)
            answer = self._await(answers)
        except BaseException:
            if not self._ticket.action_id:
                threading.Thread(target=self._withdraw_late, args=(answers,), daemon=True).start()
            raise
        self._outage = answer if isinstance(answer, UnreachableError) else None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _await(self, answers: "queue.SimpleQueue[Reply | Exception]") -> Reply | Exception:
        while True:
            try:
                return answers.get(timeout=_WATCH_INTERVAL)
            except queue.Empty:
                self._check()

    def _withdraw_late(self, answers: "queue.SimpleQueue[Reply | Exception]") -> None:
        """A proposal that was given up in flight must not stay in anyone's Inbox."""
        answer = answers.get()
        if isinstance(answer, Reply) and answer.text("id"):
            self._outbox.withdraw(answer.text("id"))

    def _pause(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            time.sleep(min(left, _WATCH_INTERVAL))
            self._check()

    def _check(self) -> None:
        if self._ticket.unwanted() or self._outbox.closing:
            raise _UnwantedError
        if time.monotonic() >= self._deadline:
            raise _OutOfTimeError


def _seconds_held(action: Reply) -> float:
    """From two of the console's own times, since this machine's clock may differ."""
    try:
        start, end = (datetime.fromisoformat(action.text(name)) for name in ("createdAt", "expiresAt"))
    except ValueError:
        return float("inf")
    return (end - start).total_seconds()


def _announce(link: str) -> None:
    """Someone at Hermes's terminal would otherwise see only a spinner."""
    with suppress(Exception):
        if sys.stderr.isatty():
            sys.stderr.write(f"  Waiting for a decision in Countersign: {link}\n")
            sys.stderr.flush()
