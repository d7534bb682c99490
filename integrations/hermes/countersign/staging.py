"""Skill and memory writes that Hermes parks for review, so that a person is asked only once."""

from collections.abc import Generator
from contextlib import contextmanager

from .internals import Internal
from .ticket import Call
from .values import as_list

_SKILL_WRITES = ("create", "edit", "patch", "delete", "write_file", "remove_file")
_MEMORY_WRITES = ("add", "replace", "remove")


def will_stage(call: Call, *, in_middleware: bool) -> bool:
    """True only when it is certain. Ask on the call's own thread."""
    action = call.args.get("action")
    is_batch = bool(as_list(call.args.get("operations"))) and action in (None, "", "batch")
    if call.tool == "skill_manage":
        return (is_batch or action in _SKILL_WRITES) and Internal.WRITE_GATE("skills") is True
    # The memory tool's other actions, such as `compact`, write without asking the gate.
    if call.tool != "memory" or not (is_batch or action in _MEMORY_WRITES):
        return False
    if Internal.WRITE_GATE("memory") is not True or Internal.INLINE_PROMPT.find() is None:
        return False
    can_silence = in_middleware and Internal.SET_INLINE_PROMPT.find() is not None
    return can_silence or Internal.INLINE_PROMPT() is None


@contextmanager
def without_inline_prompt(applies: bool) -> Generator[None, None, None]:
    """At a terminal, Hermes asks about memory there and then. With no prompt on the thread, it stages."""
    prompt = Internal.INLINE_PROMPT() if applies else None
    if prompt is not None:
        Internal.SET_INLINE_PROMPT(None)
    try:
        yield
    finally:
        if prompt is not None:
            Internal.SET_INLINE_PROMPT(prompt)


def forget_skill_index(**_event: object) -> None:
    """Hermes keeps its list of skills in memory until it writes one itself, and would miss ours."""
    Internal.FORGET_SKILLS()
