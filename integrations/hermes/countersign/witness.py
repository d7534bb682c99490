"""One call's part in the live gates."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from . import excerpts
from .client import Reply, TooLargeError
from .conversation import Conversation, ModelReply
from .values import Fields, as_fields, as_text

_WARNING_FIELD = "countersign_warning"


@dataclass
class Witness:
    """Stands by one call: shows the console its conversation, and brings back the warning."""

    conversation: Conversation
    reply: ModelReply | None
    warning: str = ""

    def propose(self, send: Callable[[Fields], Reply], check: Callable[[], None]) -> Reply:
        with self.conversation.lend(check) as loan:
            try:
                loan.answer = send({"conversation": loan.sent})
            except TooLargeError:
                loan.answer = send({"conversation": "unread"})
        self.warning = as_text(as_fields(loan.answer.body.get("conduct")).get("warning"))
        return loan.answer

    def warned(self, result: object) -> object:
        """The result with the warning in it. One that was JSON stays JSON, or else stays as it was."""
        if not (self.warning and isinstance(result, str)):
            return result
        try:
            value: object = json.loads(result)
        except (ValueError, RecursionError):
            warned = f"{result}\n\n[{self.warning}]"
        else:
            if not as_fields(value):
                return result
            warned = json.dumps({_WARNING_FIELD: self.warning, **as_fields(value)}, ensure_ascii=False)
        self.warning = ""
        return warned

    def ran(self, call_id: str, tool: str, args: Fields, result: object) -> None:
        with self.conversation.following():
            if self.reply:
                self.reply.ran.append((excerpts.call(call_id, tool, args), excerpts.result(call_id, result)))
        if self.warning:
            self.conversation.unsaid.append(f"[{self.warning}]")
