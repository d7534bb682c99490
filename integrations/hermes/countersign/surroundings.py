"""Where a call would run, who is present, and how long Hermes would wait for it."""

import os
import time
from dataclasses import dataclass

from .internals import Internal, setting
from .ticket import Call
from .values import Fields, as_fields, as_seconds, as_text, remember

_STOCK_DEADLINE = 420.0
# Also the time a script waits for the answer to one of its calls, which no setting changes.
_STOCK_SCRIPT_TIMEOUT = 300.0
_LONGEST_WAIT = 3600.0


@dataclass(frozen=True)
class _Subagent:
    parent: str
    context: str | None
    started: float


class Subagents:
    """A subagent has its parent's context, which its own thread cannot always see."""

    def __init__(self) -> None:
        self._known: dict[str, _Subagent] = {}

    def note(self, **event: object) -> None:
        parent = as_text(event.get("parent_session_id"))
        child = _Subagent(parent, self.context(parent), time.monotonic())
        if session := as_text(event.get("child_session_id")):
            remember(self._known, session, child)

    def context(self, session: str) -> str | None:
        known = self._known.get(session)
        return known.context if known else _context_here()

    def lineage(self, session: str) -> Fields:
        """Marks a subagent's call. Its parent is empty where Hermes did not announce the subagent."""
        known = self._known.get(session)
        if known or Internal.IS_SUBAGENT():
            return {"parentSession": known.parent[:256] if known else ""}
        return {}

    def seconds_left(self, session: str) -> float | None:
        known = self._known.get(session)
        limit = known and as_seconds(setting("delegation", "child_timeout_seconds"))
        return known.started + limit - time.monotonic() if known and limit else None


def _context_here() -> str | None:
    if Internal.IS_SUBAGENT():
        return None
    # `chat -q` also says that it is interactive, and cron may run inside a chat gateway.
    for test, context in (
        (Internal.IS_CRON, "cron"),
        (Internal.IS_SINGLE_QUERY, "single_query"),
        (Internal.IS_TERMINAL, "interactive"),
        (Internal.IS_CHAT, "interactive"),
    ):
        answer = test()
        if answer is None:
            return None
        if answer:
            return context
    return "unattended"


def place(call: Call) -> Fields:
    """The call's `cwd` and `backend`. Ask on the call's own thread, and again for the claim."""
    terminal = as_fields(Internal.TERMINAL_CONFIG())
    task = call.task or "default"
    if call.tool == "terminal":
        found = _command_directory(call, terminal)
    elif call.tool == "execute_code":
        found = terminal.get("env_type") == "local" and Internal.SCRIPT_CWD(Internal.SCRIPT_MODE(), "", task)
    else:
        found = Internal.RESOLVE_PATH(".", task)
    directory = str(found or "")
    return {
        "cwd": directory if os.path.isabs(directory) else None,
        "backend": as_text(terminal.get("env_type")) or None,
    }


def _command_directory(call: Call, terminal: Fields) -> object:
    if workdir := call.args.get("workdir"):
        if os.path.isabs(as_text(workdir)):
            return workdir
        if terminal.get("env_type") != "local" or Internal.ACTIVE_SHELL.find() is None:
            return None
        if call.args.get("background"):
            return os.getcwd()
        # It starts from wherever the shell, which sessions share, was last.
        if shell := Internal.ACTIVE_SHELL(call.task or "default"):
            return getattr(shell, "cwd", None)
        return as_fields(Internal.TASK_OVERRIDES(call.task)).get("cwd") or terminal.get("cwd")
    session = Internal.SESSION_KEY("")
    if session is None or Internal.SESSION_CWD.find() is None:
        return None
    return (
        Internal.SESSION_CWD(session or call.task)
        or as_fields(Internal.TASK_OVERRIDES(call.task)).get("cwd")
        or Internal.SESSION_CWD(call.task)
        or terminal.get("cwd")
    )


def patience(*, in_hook: bool, script_started: float | None, subagent_left: float | None) -> float:
    """Seconds until the first of Hermes's timers would give up on this call."""
    timers = [_LONGEST_WAIT, _tool_patience(), subagent_left]
    if in_hook:
        timers.append(as_seconds(setting("plugins", "hook_callback_timeout")))
    if script_started is not None:
        limit = as_seconds(setting("code_execution", "timeout")) or _STOCK_SCRIPT_TIMEOUT
        timers += [_STOCK_SCRIPT_TIMEOUT, script_started + limit - time.monotonic()]
    return min(timer for timer in timers if timer is not None)


def _tool_patience() -> float | None:
    deadlines = [
        as_seconds(resolve()) if resolve.find() else _STOCK_DEADLINE
        for resolve in (Internal.CALL_DEADLINE, Internal.BATCH_DEADLINE)
    ]
    deadline = min((each for each in deadlines if each), default=None)
    if deadline is None:
        return None
    paused = as_seconds(Internal.WAIT_CEILING()) if Internal.WAIT_WINDOW.find() else None
    # The other half of the deadline is left for the tool itself.
    return (paused or 0) + deadline / 2
