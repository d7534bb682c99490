"""A command sent to the background has only started when its call returns. Its outcome is how it ends."""

import threading
import time
from collections.abc import Callable

from .internals import Internal
from .values import Fields, as_fields, as_text

_POLL_SECONDS = 0.5


def started_process(tool: str, outcome: Fields) -> str:
    """The id that Hermes gave the process, if this outcome says no more than that one was started."""
    result = as_fields(outcome.get("result"))
    started = tool == "terminal" and outcome["status"] == "ok" and "pid" in result
    return as_text(result.get("session_id")) if started else ""


def when_it_ends(process_id: str, report: Callable[[Fields], None]) -> None:
    """Reports nothing if Hermes loses the process or exits first, and the console then says "unknown"."""

    def watch() -> None:
        while (process := Internal.PROCESS(process_id)) is not None:
            if getattr(process, "exited", False):
                code = getattr(process, "exit_code", None)
                if code is not None:
                    report({"exit_code": code, "output": as_text(getattr(process, "output_buffer", ""))})
                return
            time.sleep(_POLL_SECONDS)

    threading.Thread(target=watch, name="countersign-background", daemon=True).start()
