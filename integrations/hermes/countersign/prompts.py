"""Spares a call that the console vouches for Hermes's own prompt, so that a person is asked once.

No setting is changed for this, so a Hermes that does not load the plugin guards as it always did.
"""

import threading
from contextvars import ContextVar
from functools import partial

from .internals import Function, Internal, setting
from .ticket import Ticket
from .values import as_fields


def replaces_prompt(basis: str, context: str | None) -> bool:
    """Where nobody is present, Hermes refuses in place of asking, and a low score does not overrule that."""
    if basis == "consent":
        return True
    if basis != "judgement" or context is None:
        return False
    modes = as_fields(setting("approvals"))
    # Settings that could not be read may say to refuse.
    return context == "interactive" or (bool(modes) and modes.get(f"{context}_mode") is None)


class Prompts:
    """Hermes's guards apply the hardline list and `approvals.deny`, and then skip the prompt under `/yolo`.

    They are told that it is on while they check the very command or script that was released, and only then.
    """

    def __init__(self, current: ContextVar[Ticket | None]) -> None:
        self._current = current
        self._is_covered = ContextVar("countersign_covered", default=False)
        self._installing = threading.Lock()
        self._is_installed = False

    def install(self) -> None:
        """Not while the plugin loads, when Hermes is still importing these modules."""
        with self._installing:
            if not self._is_installed:
                self._is_installed = True
                Internal.COMMAND_GUARD.wrap(partial(self._guard, "terminal", "command"))
                Internal.SCRIPT_GUARD.wrap(partial(self._guard, "execute_code", "code"))
                Internal.SKIPS_PROMPT.wrap(lambda is_yolo: partial(self._skips_prompt, is_yolo))

    def _skips_prompt(self, is_yolo: Function, *args: object, **options: object) -> object:
        return self._is_covered.get() or is_yolo(*args, **options)

    def _guard(self, tool: str, argument: str, check: Function) -> Function:
        def guard(*args: object, **options: object) -> object:
            token = self._is_covered.set(bool(args) and self._covers(tool, argument, args[0]))
            try:
                return check(*args, **options)
            finally:
                self._is_covered.reset(token)

        return guard

    def _covers(self, tool: str, argument: str, text: object) -> bool:
        ticket = self._current.get()
        if not (ticket and ticket.replaces_prompt and ticket.may_run) or ticket.abandoned:
            return False
        return ticket.call.tool == tool and ticket.call.args.get(argument) == text
