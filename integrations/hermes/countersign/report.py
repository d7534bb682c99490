"""What the console should know of this Hermes: its version, and what else can interfere with a call."""

import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from .client import Client
from .internals import Internal, hermes_version, setting
from .values import Fields, as_fields, as_list, as_text

_OWN_MODULES = f"{__package__}."
# Shell hooks are listed from the config, since only some surfaces load them. Webhooks only observe.
_NOT_PLUGINS = ("agent.shell_hooks", "agent.outbound_webhooks")
_REPEAT_SECONDS = 5


def _module_of(callback: object) -> str:
    return as_text(getattr(getattr(callback, "func", callback), "__module__", None)) or "unknown"


def _is_part_of_hermes(module: str) -> bool:
    if module in _NOT_PLUGINS:
        return True
    # A gateway loads every chat platform that ships with Hermes, used or not.
    bundled = Internal.BUNDLED_PLUGINS()
    file = as_text(getattr(sys.modules.get(module), "__file__", None))
    return bundled is not None and Path(file).is_relative_to(Path(str(bundled), "platforms"))


def _callbacks(table: str, name: str) -> list[object] | None:
    registered = getattr(Internal.PLUGINS(), table, None)
    return None if registered is None else as_list(as_fields(registered).get(name))


def hook_comes_first() -> bool:
    """Hermes obeys the first hook that answers, so only then can nothing override our block."""
    hooks = _callbacks("_hooks", "pre_tool_call") or []
    return bool(hooks) and _module_of(hooks[0]).startswith(_OWN_MODULES)


def other_hooks() -> list[str] | None:
    hooks, middleware = _callbacks("_hooks", "pre_tool_call"), _callbacks("_middleware", "tool_execution")
    if hooks is None or middleware is None:
        return None
    modules = map(_module_of, hooks + middleware)
    names = [
        f"plugin {module.removeprefix('hermes_plugins.').partition('.')[0]}"
        for module in modules
        if not module.startswith(_OWN_MODULES) and not _is_part_of_hermes(module)
    ]
    for hook in as_list(setting("hooks", "pre_tool_call")):
        # Only the program: its arguments may hold a secret.
        names += [f"shell hook {word}" for word in as_text(as_fields(hook).get("command")).split()[:1]]
    printable = (
        "".join(each if each.isprintable() and each <= "\uffff" else "?" for each in name) for name in names
    )
    return sorted({name[:120] for name in printable})[:100]


def can_reach(folder: str) -> bool | None:
    return any(os.access(folder, mode) for mode in (os.R_OK, os.W_OK, os.X_OK)) if folder else None


def yolo() -> bool | None:
    """For the whole process: a gateway serves many sessions, and the answer must not flap between them."""
    if os.environ.get("HERMES_YOLO_MODE", "").strip().lower() in ("1", "true", "yes", "on"):
        return True
    sessions = Internal.YOLO_SESSIONS()
    return None if sessions is None else bool(sessions)


def describe_hermes() -> Fields:
    return {"adapter": f"hermes {hermes_version()}", "otherHooks": other_hooks(), "yolo": yolo()}


class Reporter:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._sending = threading.Lock()
        self._sent: Fields | None = None
        self._sent_at = 0.0

    def refresh(self, **_event: object) -> None:
        """Reports in the background when something changed. A failure is tried again on the next call."""
        report = describe_hermes()
        # A newer process, such as doctor's, may since have reported that the hooks loaded here are gone.
        repeats = bool(report["otherHooks"]) and time.monotonic() - self._sent_at > _REPEAT_SECONDS
        if (report != self._sent or repeats) and self._sending.acquire(blocking=False):
            threading.Thread(
                target=self._send, args=(report,), name="countersign-report", daemon=True
            ).start()

    def _send(self, report: Fields) -> None:
        with suppress(Exception):
            folder = self._client.request("GET", "/agent", timeout=10).text("dataFolder")
            body = {**report, "reachesDataFolder": can_reach(folder)}
            if self._client.request("PATCH", "/agent", body, timeout=10).status < 300:
                self._sent, self._sent_at = report, time.monotonic()
        self._sending.release()
