"""Run by `countersign doctor` in Hermes's own Python: sends a harmless command through Hermes's dispatch.

Arguments: the command, the console's data folder, and a marker for the line of JSON that is printed.
"""

import importlib
import json
import os
import sys
from contextlib import suppress
from typing import Any


def hermes(module: str, name: str) -> Any:
    try:
        return getattr(importlib.import_module(module), name, None)
    except ImportError:
        return None


def plugin_module(name: str) -> Any:
    for loaded, module in list(sys.modules.items()):
        if loaded.startswith("hermes_plugins.countersign") and loaded.endswith(f".{name}"):
            return module
    return None


def through_middleware(command: str) -> object:
    """The agent's loop enters through the middleware, and a script's calls through the hook."""
    run = hermes("hermes_cli.middleware", "run_tool_execution_middleware")

    def tool(_args: object) -> str:
        return "The middleware let the probe through."

    return run("terminal", {"command": command}, tool, task_id="doctor-loop") if run else None


def examine(command: str, data_folder: str) -> dict[str, object]:
    # Hermes's launcher does this first. In a managed install it selects the packages.
    with suppress(ModuleNotFoundError):
        importlib.import_module("hermes_bootstrap")
    if load_environment := hermes("hermes_cli.env_loader", "load_hermes_dotenv"):
        load_environment()
    plugins: Any = importlib.import_module("hermes_cli.plugins")
    dispatch: Any = importlib.import_module("model_tools").handle_function_call
    plugins.discover_plugins()
    manager = plugins.get_plugin_manager()
    listed = [each for each in manager.list_plugins() if each.get("name") == "countersign"]
    internals, report = plugin_module("internals"), plugin_module("report")
    missing: Any = internals.missing() if internals else []
    return {
        "safeMode": os.environ.get("HERMES_SAFE_MODE", "").strip().lower() in ("1", "true", "yes", "on"),
        "loaded": any(each.get("enabled") for each in listed),
        "loadError": next((str(each["error"]) for each in listed if each.get("error")), None),
        "dispatched": str(dispatch("terminal", {"command": command}, task_id="doctor-script")),
        "middleware": through_middleware(command),
        "missing": [{"name": each.places[0], "lost": each.lost} for each in missing],
        "report": {**report.describe_hermes(), "reachesDataFolder": report.can_reach(data_folder)}
        if report
        else None,
    }


if __name__ == "__main__":
    os.write(1, f"\n{sys.argv[3]}{json.dumps(examine(sys.argv[1], sys.argv[2]))}\n".encode())
    # Hermes starts threads that would keep the process alive.
    os._exit(0)
