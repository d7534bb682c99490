"""Skill and memory writes that Hermes parks for review, so that a person is asked only once."""

import json
import tempfile
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from .internals import Internal
from .ticket import Call
from .values import as_fields, as_list, as_text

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


def scanner_refusal(call: Call) -> str:
    """Hermes's answer if its scanner refuses the text that a staged skill write adds, and otherwise empty.

    With `skills.guard_agent_created`, Hermes scans as it applies a write, but the companion applies this one.
    """
    if call.tool != "skill_manage":
        return ""
    for operation in (call.args, *map(as_fields, as_list(call.args.get("operations")))):
        added = "\n".join(as_text(operation.get(name)) for name in ("content", "file_content", "new_string"))
        # The scanner goes by a file's extension.
        name = Path(as_text(operation.get("file_path")) or "SKILL.md").name
        if not added.strip():
            continue
        with tempfile.TemporaryDirectory() as folder:
            try:
                Path(folder, name).write_text(added, "utf-8", "replace")
            except (OSError, ValueError):
                return json.dumps({"success": False, "error": "file_path is not a file's name."})
            if report := as_text(Internal.SCAN_SKILL(Path(folder))):
                return json.dumps({"success": False, "error": report})
    return ""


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
