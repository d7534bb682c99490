"""The two checkpoints that every tool call passes: the `pre_tool_call` hook and `tool_execution` middleware.

In the agent's loop the middleware comes first and wraps the hook. For a script's calls the hook comes
first. The console is asked at whichever comes first, and the other checks that it is still the same call.
"""

import json
import logging
import os
import time
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path

from . import messages
from .background import started_process, when_it_ends
from .client import Client, NotConnectedError, TooLargeError
from .companion import Companion
from .conduct import Conduct
from .events import Event, Events
from .interpreters import Interpreters, interpreter_of
from .outcomes import Outbox, describe
from .prompts import Prompts, replaces_prompt
from .question import Question
from .report import Reporter, hook_comes_first
from .staging import scanner_refusal, will_stage, without_inline_prompt
from .surroundings import Subagents, patience, place
from .ticket import Call, CallKey, Ticket, key_of
from .values import Fields, as_text, remember

_log = logging.getLogger(__name__)


class Gate:
    def __init__(self, folder: Path) -> None:
        self._homes: Fields = {"home": os.path.expanduser("~"), "agentHome": str(folder.parent.parent)}
        self._client = Client(folder)
        self.companion = Companion(folder)
        if moved := self.companion.moved_folder():
            self._homes["companionFolder"] = moved
        self._tickets: dict[CallKey, Ticket] = {}
        self._scripts: dict[str, Ticket] = {}
        self._current: ContextVar[Ticket | None] = ContextVar("countersign_ticket", default=None)
        self._hook_follows_middleware = False
        self._prompts = Prompts(self._current)
        self._interpreters = Interpreters()
        self.outbox = Outbox(self._client)
        self.events = Events(self._client)
        self.conduct = Conduct(self._client, self.events)
        self.subagents = Subagents()
        self.reporter = Reporter(self._client)

    def before_tool(self, **event: object) -> dict[str, str] | None:
        # Hermes runs the tool when a hook raises.
        try:
            refusal = self._admit(event, in_hook=True).refusal
        except Exception as error:
            refusal = _explain(error)
        return {"action": "block", "message": refusal} if refusal else None

    def around_tool(self, *, next_call: Callable[[], object], **event: object) -> object:
        # Hermes also runs the tool when middleware raises before calling on.
        try:
            ticket = self._admit(event, in_hook=False)
            refusal = "" if self._hook_will_block(ticket) else ticket.refusal
        except Exception as error:
            return _refused(_explain(error))
        if refusal:
            self._forget(ticket)
            return _refused(refusal)
        try:
            with without_inline_prompt(ticket.will_stage):
                ticket.result = (ticket.will_stage and scanner_refusal(ticket.call)) or next_call()
        except BaseException as error:
            self._finish(ticket, f"Error: the call raised {type(error).__name__}: {error}")
            raise
        ticket.returned = True
        ticket.ran_to = time.time()
        if ticket.interpreter:
            self._interpreters.ran(ticket.interpreter, ticket.call, ticket.result)
        # Advice beside a refusal would invite another try.
        witness = None if ticket.refusal else ticket.witness
        ticket.shown = witness.warned(ticket.result) if witness else ticket.result
        # Otherwise `post_tool_call` follows, and only it knows the final arguments.
        if ticket.asked_in_hook or ticket.abandoned or not ticket.call.call_id:
            self._finish(ticket, ticket.result)
        return ticket.shown

    def after_tool(self, **event: object) -> None:
        key = key_of(event)
        ticket = self._tickets.get(key) if event.get("tool_call_id") else self._current.get()
        if ticket is None or ticket.call.key != key:
            self.events.after_unmatched_call(event)
            return
        status = as_text(event.get("status"))
        if status in ("timeout", "cancelled"):
            # Hermes gave up, but the tool may still be running. Its real end is the outcome.
            ticket.abandoned = True
            if ticket.returned:
                self._finish(ticket, ticket.result)
        else:
            result = ticket.result if ticket.shown is not ticket.result else event.get("result")
            self._finish(ticket, result, status, event.get("args"))

    def _admit(self, event: Event, *, in_hook: bool) -> Ticket:
        """Gives a ticket that is either released or has a refusal."""
        self._current.set(None)
        self.events.note_asked(key_of(event))
        ticket = self._second_look(event, in_hook) or self._ask(event, in_hook)
        self._current.set(ticket)
        return ticket

    def _second_look(self, event: Event, in_hook: bool) -> Ticket | None:
        ticket = self._tickets.get(key_of(event))
        if ticket is None or ticket.paired or ticket.asked_in_hook == in_hook:
            return None
        ticket.paired = True
        self._hook_follows_middleware |= in_hook and bool(ticket.call.call_id)
        if ticket.refusal:
            return ticket
        if not (ticket.may_run and ticket.call.has_args(event.get("args"))):
            ticket.witness = None
            self._finish(ticket, "Error: another plugin changed the arguments, so this call did not run.")
            return None
        if ticket.unwanted():
            ticket.witness = None
            self._finish(ticket, "Error: Hermes stopped waiting, so the call did not run.")
            ticket.refusal = messages.INTERRUPTED
        return ticket

    def _ask(self, event: Event, in_hook: bool) -> Ticket:
        call = Call.of(event)
        script = None if call.call_id else self._scripts.get(call.task)
        session = call.session or (script.call.session if script else "")
        ticket = Ticket(call, in_hook, script)
        remember(self._tickets, call.key, ticket)
        try:
            self._client.connect()
            self.reporter.refresh()
            seconds = patience(
                in_hook=in_hook,
                script_started=script.released_at if script else None,
                subagent_left=self.subagents.seconds_left(session),
            )
            context = self.subagents.context(session)
            about: Fields = {
                **self._homes,
                "session": session[:256] or None,
                "callId": call.call_id[:256] or None,
                "context": context,
                **self.subagents.lineage(session),
            }
            ticket.will_stage = will_stage(call, in_middleware=not in_hook)
            if ticket.will_stage:
                about["willStage"] = True
            if call.tool == "execute_code":
                ticket.interpreter = interpreter_of(call, place(call)["cwd"])
                about["interpreter"] = self._interpreters.describe(ticket.interpreter, call)
            ticket.witness = self.conduct.witness(event)
            ticket.refusal = Question(self._client, self.outbox, self.companion, ticket, seconds).ask(about)
            ticket.replaces_prompt = replaces_prompt(ticket.basis, context)
            self._prompts.install()
        except Exception as error:
            ticket.refusal = _explain(error)
        if not ticket.refusal:
            ticket.release()
            if call.tool == "execute_code":
                remember(self._scripts, call.task, ticket)
        return ticket

    def _hook_will_block(self, ticket: Ticket) -> bool:
        """Whether a refusal can be left to our hook, which has been seen to run inside this middleware.

        Hermes counts a refusal from middleware as the tool failing: it advises the model to try another
        way, and after a few it switches the tool off. It does neither for a hook's block.
        """
        waiting = ticket.refusal and ticket.call.call_id and not ticket.paired
        return bool(waiting) and self._hook_follows_middleware and hook_comes_first()

    def _finish(self, ticket: Ticket, result: object, hermes_status: str = "", args: object = None) -> None:
        try:
            self._forget(ticket)
            if ticket.may_run and ticket.close():
                if ticket.witness:
                    ticket.witness.ran(ticket.call.call_id, ticket.call.tool, ticket.call.args, result)
                changed: Fields = {} if args is None or ticket.call.has_args(args) else {"args": args}
                outcome = describe(result, hermes_status)
                if process_id := started_process(ticket.call.tool, outcome):
                    when_it_ends(
                        process_id, lambda end: self.outbox.settle(ticket.action_id, describe(end) | changed)
                    )
                elif ticket.can_be_undone:
                    # The console reads back what it changed, before the agent's next call can touch that.
                    self.outbox.settle(ticket.action_id, outcome | changed | {"ran": ticket.ran()})
                else:
                    self.outbox.settle_meanwhile(ticket.action_id, outcome | changed)
        except Exception:
            _log.exception("Countersign could not report the outcome of %s", ticket.action_id)

    def _forget(self, ticket: Ticket) -> None:
        # Again, since a long call outlives the memory of its start.
        self.events.note_asked(ticket.call.key)
        if self._tickets.get(ticket.call.key) is ticket:
            self._tickets.pop(ticket.call.key, None)
        if self._scripts.get(ticket.call.task) is ticket:
            self._scripts.pop(ticket.call.task, None)


def _refused(message: str) -> str:
    return json.dumps({"error": message}, ensure_ascii=False)


def _explain(error: Exception) -> str:
    if isinstance(error, NotConnectedError):
        return messages.not_connected(error)
    if isinstance(error, TooLargeError):
        return messages.TOO_LARGE
    _log.error("Countersign blocked a call that it could not check", exc_info=error)
    return messages.fault(error)
