"""Newer versions of Hermes keep a script's variables for the next, which the console must judge with them."""

from .internals import Internal
from .ticket import Call
from .values import Fields, as_fields, as_text, fields_in, remember

# The console's limits.
_MOST_CHARACTERS = 65_536
_MOST_SCRIPTS = 1000

InterpreterKey = tuple[str, str, object]


def interpreter_of(call: Call, cwd: object) -> InterpreterKey:
    """Hermes has one for each chat, subagent and folder. Ask on the call's own thread."""
    subagent = call.session if Internal.IS_SUBAGENT() else ""
    return as_text(Internal.SESSION_KEY("")) or call.task, subagent, cwd


class Interpreters:
    def __init__(self) -> None:
        self._scripts: dict[InterpreterKey, list[str]] = {}

    def describe(self, key: InterpreterKey, call: Call) -> Fields:
        earlier = [] if call.args.get("reset") is True else self._scripts.get(key, [])
        return {"earlier": earlier, "gatesToolCalls": True}

    def ran(self, key: InterpreterKey, call: Call, result: object) -> None:
        """A result names its kernel only where the variables are kept."""
        kernel = as_fields(fields_in(result).get("kernel"))
        if not kernel:
            return
        scripts = [] if kernel.get("reused") is False else self._scripts.get(key, []).copy()
        scripts.append(as_text(call.args.get("code")))
        while len(scripts) > _MOST_SCRIPTS or sum(map(_length, scripts)) > _MOST_CHARACTERS:
            scripts.pop(0)
        remember(self._scripts, key, scripts)


def _length(script: str) -> int:
    """As the console counts it."""
    return len(script.encode("utf-16-le", "surrogatepass")) // 2 + 1
