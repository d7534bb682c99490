"""Every use of Hermes's internals. One that is missing or fails gives None, which means unknown."""

import importlib
from collections.abc import Callable
from enum import Enum
from functools import cache

from .values import as_fields


class Internal(Enum):
    """A function of Hermes, and what it tells the plugin."""

    INTERRUPTED = ("tools.interrupt.is_interrupted", "Ctrl-C and /stop during a hold")
    WAIT_WINDOW = ("tools.approval.human_wait_window", "pausing Hermes's tool deadline")
    WAIT_CEILING = ("tools.approval.human_wait_ceiling", "how long that deadline pauses")
    CALL_DEADLINE = ("agent.tool_executor._resolve_sequential_tool_timeout", "the deadline of a call")
    BATCH_DEADLINE = ("agent.tool_executor._resolve_concurrent_tool_timeout", "the deadline of a batch")
    IS_SUBAGENT = ("tools.approval._is_subagent_context", "telling subagents")
    IS_CRON = ("tools.approval._is_cron_approval_context", "telling cron runs")
    IS_SINGLE_QUERY = ("tools.approval._is_single_query_approval_context", "telling `chat -q`")
    IS_TERMINAL = ("tools.approval._is_interactive_cli", "telling a person at a terminal")
    IS_CHAT = ("gateway.session_context.session_is_messaging_surface", "telling a person in a chat")
    YOLO_SESSIONS = ("tools.approval:_session_yolo.copy", "telling that `/yolo` is on")
    SESSION_KEY = ("tools.approval.get_current_session_key", "a command's directory")
    SESSION_CWD = ("tools.terminal_tool.get_session_cwd", "a command's directory")
    TASK_OVERRIDES = ("tools.terminal_tool.resolve_task_overrides", "a workspace's directory")
    TERMINAL_CONFIG = ("tools.terminal_tool._get_env_config", "the backend and its first directory")
    RESOLVE_PATH = ("tools.file_tools._resolve_path_for_task", "the directory of file tools")
    SCRIPT_MODE = ("tools.code_execution_tool._get_execution_mode", "a script's directory")
    SCRIPT_CWD = ("tools.code_execution_tool._resolve_child_cwd", "a script's directory")
    PROCESS = ("tools.process_registry:process_registry.get", "how a background command ends")
    WRITE_GATE = ("tools.write_approval.write_approval_enabled", "telling that a write will be staged")
    INLINE_PROMPT = ("tools.terminal_tool._get_approval_callback", "telling that memory will be staged")
    SET_INLINE_PROMPT = ("tools.terminal_tool.set_approval_callback", "staging memory at a terminal")
    FORGET_SKILLS = ("agent.prompt_builder.clear_skills_system_prompt_cache", "listing an approved skill")
    HOOKS = ("hermes_cli.plugins.iter_hook_callbacks", "listing other hooks")
    BUNDLED_PLUGINS = ("hermes_cli.plugins.get_bundled_plugins_dir", "telling Hermes's own hooks")
    MIDDLEWARE = ("hermes_cli.middleware._get_middleware_callbacks", "listing other middleware")
    CONFIG = ("hermes_cli.config.load_config_readonly", "Hermes's time limits and shell hooks")

    def __init__(self, name: str, _use: str) -> None:
        # "module:object.method" names a method; anything else is "module.function".
        self._module_name, _, names = name.rpartition(":" if ":" in name else ".")
        self._names = names.split(".")

    def __call__(self, *args: object) -> object:
        function = self.find()
        try:
            return function(*args) if function else None
        except Exception:
            return None

    def find(self) -> Callable[..., object] | None:
        found = _module(self._module_name)
        for name in self._names:
            found = getattr(found, name, None)
        return found if callable(found) else None


@cache
def _module(name: str) -> object:
    try:
        return importlib.import_module(name)
    except Exception:
        return None


def missing() -> list[dict[str, str]]:
    return [{"name": each.value[0], "use": each.value[1]} for each in Internal if each.find() is None]


def hermes_version() -> str:
    return str(getattr(_module("hermes_cli"), "__version__", "unknown"))


def setting(*path: str) -> object:
    value = Internal.CONFIG()
    for key in path:
        value = as_fields(value).get(key)
    return value
