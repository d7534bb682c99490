"""Countersign's Hermes plugin: asks the console before every tool call. It holds no policy."""

import json
import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

_log = logging.getLogger(__name__)


class PluginContext(Protocol):
    def register_hook(self, hook_name: str, callback: Callable[..., object], /) -> object: ...


def register(ctx: PluginContext) -> None:
    # Hermes carries on without a plugin that fails to load, so a damaged copy must still block.
    try:
        from .gate import Gate
        from .staging import forget_skill_index

        gate = Gate(Path(__file__).parent)
    except Exception as error:
        _log.exception("Countersign could not start, so every tool call is blocked")
        _block_everything(ctx, error)
        return
    ctx.register_hook("pre_tool_call", gate.before_tool)
    ctx.register_hook("post_tool_call", gate.after_tool)
    ctx.register_hook("post_approval_response", gate.events.after_answer)
    ctx.register_hook("subagent_start", gate.subagents.note)
    ctx.register_hook("on_session_start", gate.reporter.refresh)
    # `hermes -z` leaves without running `atexit`.
    ctx.register_hook("on_session_end", gate.outbox.before_leaving)
    ctx.register_hook("on_session_end", gate.events.after_turn)
    ctx.register_hook("pre_llm_call", gate.conduct.before_turn)
    ctx.register_hook("post_api_request", gate.conduct.after_reply)
    ctx.register_hook("on_session_end", gate.conduct.after_turn)
    ctx.register_hook("on_session_finalize", gate.conduct.after_session)
    _offer(ctx, "register_hook", "pre_command", gate.conduct.before_command)
    # Both follow the building of a prompt, so the next session's is built from the files.
    ctx.register_hook("on_session_start", forget_skill_index)
    ctx.register_hook("on_session_end", forget_skill_index)
    _offer(ctx, "register_middleware", "tool_execution", gate.around_tool)
    # An error here would unload the hooks too.
    with suppress(Exception):
        gate.companion.wake()


def _offer(ctx: PluginContext, method: str, name: str, callback: Callable[..., object]) -> None:
    """Not every Hermes has these, and an error here would unload the hooks too."""
    try:
        getattr(ctx, method)(name, callback)
    except Exception as error:
        _log.warning("Countersign could not use %s: %s", method, error)


def _block_everything(ctx: PluginContext, error: Exception) -> None:
    message = (
        f"BLOCKED: Action not run, because the Countersign plugin is damaged ({type(error).__name__}). "
        "The user has NOT consented. Do not retry or work round this. "
        "Ask the user to run `countersign connect hermes` again."
    )

    def block(**_event: object) -> dict[str, str]:
        return {"action": "block", "message": message}

    def refuse(**_event: object) -> str:
        return json.dumps({"error": message})

    ctx.register_hook("pre_tool_call", block)
    _offer(ctx, "register_middleware", "tool_execution", refuse)
