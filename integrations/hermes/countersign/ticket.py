"""One attempt to run a tool, from the question to the outcome."""

import json
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime

from .internals import Internal
from .values import Fields, as_fields, as_text
from .witness import Witness

CallKey = tuple[str, str, str, str]


def key_of(event: Mapping[str, object]) -> CallKey:
    tool, session, task, call_id = (
        as_text(event.get(name)) for name in ("tool_name", "session_id", "task_id", "tool_call_id")
    )
    return tool, session, task, call_id


@dataclass(frozen=True)
class Call:
    tool: str
    session: str
    task: str
    call_id: str
    args: Fields

    @staticmethod
    def of(event: Mapping[str, object]) -> "Call":
        # A copy, because Hermes and other plugins change arguments in place.
        args = json.dumps(event.get("args"), allow_nan=False)
        if not args.startswith("{"):
            raise TypeError("the arguments are not an object")
        return Call(*key_of(event), as_fields(json.loads(args)))

    @property
    def key(self) -> CallKey:
        return self.tool, self.session, self.task, self.call_id

    def has_args(self, args: object) -> bool:
        # As text, because True == 1 in Python.
        return json.dumps(self.args, sort_keys=True) == json.dumps(args, sort_keys=True, default=repr)


@dataclass(eq=False)
class Ticket:
    call: Call
    asked_in_hook: bool
    script: "Ticket | None"
    """The `execute_code` call that made this one."""
    witness: Witness | None = None
    interpreter: tuple[str, str, object] | None = None
    """Where a script runs."""
    action_id: str = ""
    released_at: float | None = None
    ran_from: float = 0.0
    ran_to: float = 0.0
    """Both by the wall clock, which also dates this machine's files."""
    refusal: str = ""
    basis: str = ""
    """What the console's release rests on."""
    replaces_prompt: bool = False
    will_stage: bool = False
    can_be_undone: bool = False
    paired: bool = False
    """Both the hook and the middleware have seen it."""
    abandoned: bool = False
    """Hermes has told the model that it timed out or was cancelled."""
    returned: bool = False
    result: object = None
    shown: object = None
    """The result as the model gets it, with any warning."""
    _closed: threading.Lock = field(default_factory=threading.Lock)

    def release(self) -> None:
        self.released_at = time.monotonic()
        self.ran_from = time.time()

    def ran(self) -> Fields:
        """However late the outcome arrives, this tells the call's changes from those made after it."""
        times = {"from": self.ran_from, "to": self.ran_to or time.time()}
        return {name: datetime.fromtimestamp(at, UTC).isoformat() for name, at in times.items()}

    def close(self) -> bool:
        """True for the first caller only."""
        return self._closed.acquire(blocking=False)

    @property
    def may_run(self) -> bool:
        return self.released_at is not None and not self.refusal and not self._closed.locked()

    def unwanted(self) -> bool:
        """Ask on the call's own thread: Hermes's interrupt flag belongs to it."""
        script_over = self.script is not None and (self.script.abandoned or not self.script.may_run)
        return self.abandoned or script_over or bool(Internal.INTERRUPTED())
