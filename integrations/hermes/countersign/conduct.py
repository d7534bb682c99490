"""Follows each turn for the live gates, and passes their reminders to the model."""

from . import excerpts
from .client import Client
from .conversation import PATH, Conversation, ModelReply
from .events import Event, Events
from .internals import Internal
from .values import Fields, as_fields, as_list, as_text, remember
from .witness import Witness

_PROBE_TIMEOUT = 2.0


class Conduct:
    def __init__(self, client: Client, events: Events) -> None:
        self._client = client
        self._events = events
        self._sessions: dict[str, Conversation] = {}
        # By turn, since Hermes may rename a session during one. None for a turn that is not judged.
        self._turns: dict[str, Conversation | None] = {}

    def before_turn(self, **event: object) -> dict[str, str] | None:
        session = as_text(event.get("session_id"))
        # Hermes's review of its skills and memory borrows the session, and is no part of its conversation.
        if event.get("parent_session_id") == session:
            remember(self._turns, _turn_of(event), None)
            return None
        conversation = self._sessions.pop(session, None)
        wanted = self._is_wanted()
        if wanted is False:
            remember(self._turns, _turn_of(event), None)
            return None
        history = as_list(event.get("conversation_history"))
        said: Fields = {"role": "user", "content": event.get("user_message")}
        if history and as_fields(history[-1]).get("role") == "user":
            history.pop()
        if conversation is None or conversation.broken or conversation.wanted is False:
            conversation = Conversation(session, history)
        conversation.wanted = wanted
        conversation.chat = as_text(Internal.SESSION_KEY(""))
        remember(self._sessions, session, conversation)
        remember(self._turns, _turn_of(event), conversation)
        notes, conversation.unsaid = conversation.unsaid, []
        with conversation.following():
            conversation.add(said)
            notes.append(conversation.catch_up(self._client))
        context = "\n".join(note for note in notes if note)
        return {"context": context} if context else None

    def after_reply(self, **event: object) -> None:
        if conversation := self._turns.get(_turn_of(event)):
            with conversation.following():
                conversation.close_reply()
                summary = as_fields(as_fields(event.get("response")).get("assistant_message"))
                # The summary of a long reply is cut short.
                said = getattr(event.get("assistant_message"), "content", summary.get("content"))
                conversation.reply = ModelReply(excerpts.speech(said))

    def after_turn(self, **event: object) -> None:
        conversation = self._turns.get(_turn_of(event))
        session = as_text(event.get("session_id"))
        if conversation and session != conversation.session:
            self._sessions.pop(conversation.session, None)
            conversation.session = session
            remember(self._sessions, session, conversation)
        # These have one turn, and Hermes announces no other end.
        if conversation and event.get("platform") in ("cron", "subagent"):
            self.after_session(**event)

    def after_session(self, **event: object) -> None:
        if conversation := self._sessions.pop(as_text(event.get("session_id")), None):
            self._report(conversation, "end")

    def before_command(self, **event: object) -> None:
        if event.get("command") != "compress" or "--preview" in as_text(event.get("args_raw")):
            return
        key = as_text(event.get("session_key"))
        latest_first = reversed(self._sessions.copy().values())
        if conversation := key and next(
            (each for each in latest_first if key in (each.session, each.chat)), None
        ):
            self._report(conversation, "compaction")

    def witness(self, event: Event) -> Witness | None:
        """None for a call that is not judged: a script's, or one in a turn that no gate follows."""
        if not event.get("tool_call_id"):
            return None
        if _turn_of(event) in self._turns:
            conversation = self._turns[_turn_of(event)]
        elif event.get("turn_id"):
            # The start of this turn was missed, so there is nothing to show but that.
            conversation = Conversation("", [])
            conversation.broken = True
        else:
            return None
        if conversation is None or conversation.wanted is False:
            return None
        if conversation.wanted is None and not conversation.broken:
            conversation.wanted = self._is_wanted()
            with conversation.following():
                conversation.catch_up(self._client)
        return Witness(conversation, conversation.reply)

    def _is_wanted(self) -> bool | None:
        try:
            reply = self._client.request("GET", PATH, timeout=_PROBE_TIMEOUT)
        except Exception:
            return None
        # A console from before the live gates has no such route.
        return reply.body.get("wanted") is True if reply.status in (200, 404) else None

    def _report(self, conversation: Conversation, moment: str) -> None:
        if report := conversation.report(moment):
            self._events.post(PATH, report)


def _turn_of(event: Event) -> str:
    return as_text(event.get("turn_id")) or as_text(event.get("session_id"))
