"""Every use of Hermes's internals. One that is missing or fails gives None, which means unknown."""

import importlib
import os
from collections.abc import Callable
from enum import Enum
from functools import cache

from .values import as_fields

Function = Callable[..., object]

_ASKS_ONCE = "Hermes may ask about a released call too, or refuse it"
_SHORT_HOLDS = "a hold may end early"
_NO_CONTEXT = "the console is not told whether a person is present"
_NO_FOLDER = "a command's folder may be unknown, so less can be undone"
_NO_SCRIPT_FOLDER = "a script's folder is unknown, so less can be undone"
_MEMORY_TWICE = "a staged memory write may be held here as well"


class Internal(Enum):
    """Where a function of Hermes is, the newest place first, and what is lost without it.

    Each place is `module:name`, because Hermes 0.21 refuses a plugin that spells a moved name with dots.
    """

    INTERRUPTED = ("tools.interrupt:is_interrupted", "an interrupted call can still be approved and run")
    WAIT_WINDOW = (
        "tools.approval_human_wait:human_wait_window tools.approval:human_wait_window",
        _SHORT_HOLDS,
    )
    WAIT_CEILING = (
        "tools.approval_human_wait:human_wait_ceiling tools.approval:human_wait_ceiling",
        _SHORT_HOLDS,
    )
    CALL_DEADLINE = ("agent.tool_executor:_resolve_sequential_tool_timeout", _SHORT_HOLDS)
    BATCH_DEADLINE = ("agent.tool_executor:_resolve_concurrent_tool_timeout", _SHORT_HOLDS)
    COMMAND_GUARD = ("tools.terminal_tool:_check_all_guards", _ASKS_ONCE)
    SCRIPT_GUARD = ("tools.approval:check_execute_code_guard", _ASKS_ONCE)
    SKIPS_PROMPT = ("tools.approval:is_current_session_yolo_enabled", _ASKS_ONCE)
    IS_SUBAGENT = (
        "agent.delegation_context:is_delegated_child_context",
        "a subagent that Hermes does not announce passes for its parent",
    )
    IS_CRON = ("tools.approval:_is_cron_approval_context", _NO_CONTEXT)
    IS_SINGLE_QUERY = ("tools.approval:_is_single_query_approval_context", _NO_CONTEXT)
    IS_TERMINAL = ("tools.approval:_is_interactive_cli", _NO_CONTEXT)
    IS_CHAT = ("gateway.session_context:session_is_messaging_surface", _NO_CONTEXT)
    YOLO_SESSIONS = ("tools.approval:_session_yolo.copy", "`/yolo` is not reported")
    SESSION_KEY = ("tools.approval:get_current_session_key", _NO_FOLDER)
    SESSION_CWD = ("tools.terminal_tool:get_session_cwd", _NO_FOLDER)
    ACTIVE_SHELL = ("tools.terminal_tool:get_active_env", _NO_FOLDER)
    TASK_OVERRIDES = ("tools.terminal_tool:resolve_task_overrides", _NO_FOLDER)
    TERMINAL_CONFIG = ("tools.terminal_tool:_get_env_config", "the backend and its first folder are unknown")
    RESOLVE_PATH = ("tools.file_tools:_resolve_path_for_task", "a file tool's folder is unknown")
    SCRIPT_MODE = ("tools.code_execution_tool:_get_execution_mode", _NO_SCRIPT_FOLDER)
    SCRIPT_CWD = ("tools.code_execution_tool:_resolve_child_cwd", _NO_SCRIPT_FOLDER)
    PROCESS = ("tools.process_registry:process_registry.get", "a background command's end is unknown")
    WRITE_GATE = ("tools.write_approval:write_approval_enabled", "a staged write is held here as well")
    INLINE_PROMPT = ("tools.terminal_tool:_get_approval_callback", _MEMORY_TWICE)
    SET_INLINE_PROMPT = ("tools.terminal_tool:set_approval_callback", _MEMORY_TWICE)
    SCAN_SKILL = (
        "tools.skill_manager_tool:_security_scan_skill",
        "skills.guard_agent_created does not apply to staged writes",
    )
    FORGET_SKILLS = (
        "agent.prompt_builder:clear_skills_system_prompt_cache",
        "an approved skill is listed only after a restart",
    )
    PLUGINS = ("hermes_cli.plugins:get_plugin_manager", "other plugins' hooks are not listed")
    BUNDLED_PLUGINS = (
        "hermes_cli.plugins:get_bundled_plugins_dir",
        "Hermes's own chat platforms are reported as other hooks",
    )
    CONFIG = ("hermes_cli.config:load_config_readonly", "Hermes's time limits and shell hooks are unknown")

    def __init__(self, places: str, lost: str) -> None:
        self.places = places.split()
        self.lost = lost

    def __call__(self, *args: object) -> object:
        function = self.find()
        try:
            return function(*args) if function else None
        except Exception:
            return None

    def find(self) -> Function | None:
        found = self._locate()
        return found and getattr(*found)

    def wrap(self, wrapper: Callable[[Function], Function]) -> None:
        """Puts `wrapper(function)` in the function's place, for Hermes too."""
        if found := self._locate():
            setattr(*found, wrapper(getattr(*found)))

    def _locate(self) -> tuple[object, str] | None:
        for place in self.places:
            module, path, name = _parts(place)
            owner = _module(module)
            for each in path:
                owner = getattr(owner, each, None)
            if callable(getattr(owner, name, None)):
                return owner, name
        return None


@cache
def _parts(place: str) -> tuple[str, list[str], str]:
    module, _, names = place.partition(":")
    *path, name = names.split(".")
    return module, path, name


@cache
def _module(name: str) -> object:
    # With `plugins.isolation: host` this is another process, whose answers would not be the agent's.
    if os.environ.get("HERMES_PLUGIN_HOST_PROCESS") == "1":
        return None
    try:
        return importlib.import_module(name)
    except Exception:
        return None


def missing() -> list[Internal]:
    return [each for each in Internal if each.find() is None]


def hermes_version() -> str:
    return str(getattr(_module("hermes_cli"), "__version__", "unknown"))


def setting(*path: str) -> object:
    value = Internal.CONFIG()
    for key in path:
        value = as_fields(value).get(key)
    return value
