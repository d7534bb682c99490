"""Answers Hermes's own approval prompt, so that a person is asked once."""

from contextvars import ContextVar
from typing import Protocol

from .ticket import Ticket
from .values import as_text, remember

# Any other tool that raises this prompt is running a command which the console never saw.
_PROMPTING_TOOLS = ("terminal", "execute_code")


class ApprovalRequest(Protocol):
    @property
    def request_id(self) -> str: ...

    def respond(self, choice: str, /) -> object: ...


class Prompts:
    """The request names no call and its command is redacted, so it is matched by thread, never by text."""

    def __init__(self, current: ContextVar[Ticket | None]) -> None:
        self._current = current
        self._released: dict[str, Ticket] = {}

    def note(self, **event: object) -> None:
        """Runs on the call's thread, just before `answer` runs on another."""
        ticket = self._current.get()
        request_id = as_text(event.get("request_id"))
        if request_id and ticket and ticket.call.tool in _PROMPTING_TOOLS:
            remember(self._released, request_id, ticket)

    def answer(self, request: ApprovalRequest) -> object:
        ticket = self._released.pop(request.request_id, None)
        return request.respond("once" if ticket and ticket.may_run and not ticket.abandoned else "deny")
