"""One session: the state that the console last gave, and the messages that it has yet to read."""

import json
import logging
import threading
from collections import deque
from collections.abc import Callable, Generator
from contextlib import contextmanager
from dataclasses import dataclass, field

from . import excerpts
from .client import Client, Reply, UnreachableError
from .values import Fields, as_fields, as_text

_log = logging.getLogger(__name__)

PATH = "/agent/conversation"
_BATCH_CHARACTERS = 200_000
_BATCH_MESSAGES = 200
_TIMEOUT = 5.0
# A batch's calls take turns, so that only one is warned. Past this, a second warning is better than a wait.
_TURN_TRIES = 20
_TURN_TRY_SECONDS = 0.1


class UnreadError(Exception):
    """The console did not take the conversation."""


@dataclass
class ModelReply:
    text: str
    ran: list[tuple[Fields, Fields]] = field(default_factory=list[tuple[Fields, Fields]])
    """Each call that ran, and its result. One that was refused is left out, as it is no lapse."""


class Conversation:
    def __init__(self, session: str, history: list[object]) -> None:
        self.session = session
        self.chat = ""
        """The gateway's name for it, by which a command refers to it."""
        self.wanted: bool | None = None
        """Whether any gate is on. Nothing is sent until the console has said so."""
        self.broken = False
        self.reply: ModelReply | None = None
        self.unsaid: list[str] = []
        """Warnings that no tool's result has carried."""
        self._state: str | None = None
        self._unread = deque(map(excerpts.message, history))
        self._lock = threading.Lock()

    @contextmanager
    def following(self) -> Generator[None]:
        """A fault leaves it unread until the next turn, which starts again from Hermes's history."""
        try:
            yield
        except UnreachableError:
            self.wanted = None
        except Exception as error:
            self.broken = True
            # Not its message, which may quote the conversation.
            _log.warning("Countersign could not follow the conversation (%s)", type(error).__name__)

    def add(self, message: object) -> None:
        self.close_reply()
        self._unread.append(excerpts.message(message))

    def close_reply(self) -> None:
        reply, self.reply = self.reply, None
        if reply:
            ran = reply.ran.copy()
            said: Fields = {
                "role": "assistant",
                "content": reply.text,
                "tool_calls": [call for call, _ in ran],
            }
            self._unread.extend([said, *(result for _, result in ran)])

    def catch_up(self, client: Client) -> str:
        """Has the console read all that is new, a batch at a time. Gives its reminder."""
        reminder = ""
        with self._lock:
            while self.wanted and self._unread:
                batch = self._batch()
                reply = client.request("POST", PATH, self._report("turn", batch), timeout=_TIMEOUT)
                if not self._accept(reply.body, self._state, len(batch)):
                    raise UnreadError(f"HTTP {reply.status}")
                reminder = reply.text("warning")
        return reminder

    def report(self, moment: str) -> Fields | None:
        self.close_reply()
        return self._report(moment, list(self._unread)) if self.wanted and not self.broken else None

    @contextmanager
    def lend(self, check: Callable[[], None]) -> Generator["Loan"]:
        """For one proposal, from building its body until its answer. `check` raises to stop the wait."""
        locked = False
        for _ in range(_TURN_TRIES):
            if locked := self._lock.acquire(timeout=_TURN_TRY_SECONDS):
                break
            check()
        try:
            state, messages, reply = self._state, list(self._unread), self.reply
            loan = Loan()
            if self.wanted and reply and not self.broken:
                loan.sent = {"state": state, "messages": messages, "reply": reply.text}
            yield loan
            if loan.answer and loan.answer.status == 200:
                conduct = as_fields(loan.answer.body.get("conduct"))
                # A console from before the live gates answers with none.
                self.broken |= not self._accept(conduct or {"wanted": False}, state, len(messages))
        finally:
            if locked:
                self._lock.release()

    def _report(self, moment: str, messages: list[Fields]) -> Fields:
        conversation = {"state": self._state, "messages": messages}
        return {"session": self.session[:256], "moment": moment, "conversation": conversation}

    def _batch(self) -> list[Fields]:
        """Never parts a reply from its results."""
        batch: list[Fields] = []
        size = 0
        for message in self._unread:
            if message["role"] != "tool" and (size > _BATCH_CHARACTERS or len(batch) >= _BATCH_MESSAGES):
                break
            batch.append(message)
            size += len(json.dumps(message))
        return batch

    def _accept(self, answer: Fields, sent_state: str | None, count: int) -> bool:
        if answer.get("wanted") is False:
            self.wanted = False
            return True
        state = as_text(answer.get("state"))
        # Otherwise another call's answer has already covered these messages.
        if state and self._state == sent_state:
            self._state = state
            for _ in range(count):
                self._unread.popleft()
        return bool(state)


@dataclass
class Loan:
    sent: Fields | str = "unread"
    answer: Reply | None = None
