"""As much of Hermes as the plugin touches, with its traps: see how `_hook` and `_middleware` fail open.

With STAND_IN_HERMES=newer it is laid out as the source of 0.21 to 0.23 is, and otherwise as 0.20.4.
"""

import ast
import importlib.util
import itertools
import json
import os
import queue
import sys
import threading
from contextlib import contextmanager, suppress
from contextvars import copy_context
from pathlib import Path
from types import ModuleType, SimpleNamespace

PACKAGE = "hermes_plugins.countersign"
OK = json.dumps({"output": "done", "exit_code": 0, "error": None})
IS_NEWER = os.environ.get("STAND_IN_HERMES") == "newer"
VERSION = "0.23.1" if IS_NEWER else "0.20.4"
WAIT_MODULE = "tools.approval_human_wait" if IS_NEWER else "tools.approval"
MOVED = ("tools.approval.human_wait_window", "tools.approval.human_wait_ceiling")


class StandInHermes:
    def __init__(self):
        self.hooks, self.middleware = {}, []
        self.config = {}
        self.scanned = []
        self.flags = {"terminal"}
        self.interrupted = set()
        self.yolo_sessions = set()
        self.shell = None
        self.directories = {}
        self.backend = "local"
        self.overrides = {}
        self.deadline, self.ceiling = 420.0, 360.0
        self.waiting = 0
        self.write_gates = set()
        self.inline_prompt = None
        self.skill_index = []
        self.processes = {}
        self.turn = ""
        self.ran = []
        self.posts = []
        self.plugins = []
        self.think = lambda: None
        """The model's turn after a call, in which an outcome has time to arrive."""
        self._ids = itertools.count()
        wait = {"human_wait_window": self._wait_window, "human_wait_ceiling": lambda: self.ceiling}
        for name, members in (*self._internals().items(), (WAIT_MODULE, wait)):
            for depth in range(name.count(".") + 1):
                parent = name.rsplit(".", depth)[0]
                sys.modules.setdefault(parent, ModuleType(parent))
            sys.modules[name].__dict__.update(members)

    def _internals(self):
        return {
            "hermes_cli": {"__version__": VERSION},
            "hermes_cli.config": {"load_config_readonly": lambda: self.config},
            "hermes_cli.plugins": {
                "get_bundled_plugins_dir": lambda: "/opt/hermes/plugins",
                "discover_plugins": self._discover,
                "get_plugin_manager": lambda: SimpleNamespace(
                    list_plugins=lambda: self.plugins,
                    _hooks=self.hooks,
                    _middleware={"tool_execution": self.middleware},
                ),
            },
            "hermes_cli.middleware": {
                "run_tool_execution_middleware": lambda tool, args, run, **ids: self._middleware(
                    {"tool_name": tool, **ids}, args, run
                ),
            },
            "model_tools": {
                "handle_function_call": lambda tool, args, task_id: self.inner(tool, args, task=task_id)
            },
            "agent.tool_executor": {
                "_resolve_sequential_tool_timeout": lambda: self.deadline,
                "_resolve_concurrent_tool_timeout": lambda: self.deadline,
            },
            "agent.delegation_context": {"is_delegated_child_context": lambda: "subagent" in self.flags},
            "tools.skill_manager_tool": {"_security_scan_skill": self._scan},
            "gateway.session_context": {"session_is_messaging_surface": lambda: "chat" in self.flags},
            "tools.interrupt": {"is_interrupted": lambda: threading.get_ident() in self.interrupted},
            "tools.approval": {
                "_session_yolo": self.yolo_sessions,
                "is_current_session_yolo_enabled": lambda: "key" in self.yolo_sessions,
                "check_execute_code_guard": self._check,
                "get_current_session_key": lambda _default: "key",
                "_is_cron_approval_context": lambda: "cron" in self.flags,
                "_is_single_query_approval_context": lambda: "single_query" in self.flags,
                "_is_interactive_cli": lambda: "terminal" in self.flags,
            },
            "tools.terminal_tool": {
                "_check_all_guards": self._check,
                "get_session_cwd": self.directories.get,
                "get_active_env": lambda _task: self.shell,
                "resolve_task_overrides": lambda _task: self.overrides,
                "_get_env_config": lambda: {"cwd": "/srv/start", "env_type": self.backend},
                "_get_approval_callback": lambda: self.inline_prompt,
                "set_approval_callback": lambda prompt: setattr(self, "inline_prompt", prompt),
            },
            "tools.process_registry": {"process_registry": self.processes},
            "tools.write_approval": {"write_approval_enabled": lambda name: name in self.write_gates},
            "agent.prompt_builder": {"clear_skills_system_prompt_cache": self.skill_index.clear},
            "tools.file_tools": {"_resolve_path_for_task": lambda path, _task: Path("/srv/files", path)},
            "tools.code_execution_tool": {
                "_get_execution_mode": lambda: "project",
                "_resolve_child_cwd": lambda *_args: "/srv/script",
            },
        }

    @contextmanager
    def _wait_window(self):
        self.waiting += 1
        yield
        self.waiting -= 1

    def _check(self, text, _backend, has_host_access=False):
        """It flags everything."""
        if "hardline" in text:
            return "refused"
        return "passed it" if sys.modules["tools.approval"].is_current_session_yolo_enabled() else "asked"

    def _scan(self, folder):
        files = {file.name: file.read_text() for file in folder.iterdir()}
        self.scanned.append(files)
        return "Security scan blocked this skill" if "dangerous" in str(files) else None

    def _discover(self):
        if not os.environ.get("HERMES_SAFE_MODE"):
            self.load(Path(os.environ["HERMES_HOME"], "plugins/countersign"))

    def load(self, folder, context=None):
        if IS_NEWER and spells_moved_name(folder):
            self.plugins.append(
                {"name": "countersign", "enabled": False, "error": "uses a removed import path"}
            )
            return
        for name in [name for name in sys.modules if name.startswith(PACKAGE)]:
            del sys.modules[name]
        sys.modules.setdefault("hermes_plugins", ModuleType("hermes_plugins"))
        spec = importlib.util.spec_from_file_location(PACKAGE, folder / "__init__.py")
        sys.modules[PACKAGE] = plugin = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(plugin)
        self._trusted = not folder.is_symlink()
        plugin.register(context or self)
        self.plugins.append({"name": "countersign", "enabled": True})

    def register_hook(self, name, callback):
        if self._trusted:
            self.hooks.setdefault(name, []).append(callback)

    def register_middleware(self, _kind, callback):
        self.middleware.append(callback)

    def fire(self, name, **event):
        answers = []
        for callback in self.hooks.get(name, []):
            with suppress(Exception):
                is_bounded = IS_NEWER and name.endswith(("_call", "_request", "session_start", "session_end"))
                answers.append(Worker(callback, **event).result() if is_bounded else callback(**event))
        return [answer for answer in answers if answer]

    def _hook(self, ids, args, proceed):
        for answer in self.fire("pre_tool_call", **ids, args=args):
            if answer["action"] == "modify":
                args = {**args, **answer["args"]}
            elif answer["action"] == "approve":
                break
            elif answer["message"]:
                return json.dumps({"error": answer["message"]}), args, "blocked"
        return proceed(args), args, "ok"

    def _middleware(self, ids, args, proceed, index=0):
        if index == len(self.middleware):
            return proceed(args)
        called = []

        def next_call(changed=None):
            called.append(True)
            return self._middleware(ids, args if changed is None else changed, proceed, index + 1)

        try:
            return self.middleware[index](**ids, args=args, next_call=next_call)
        except Exception:
            if called:
                raise
            return next_call()

    def _run(self, tool, args, body):
        self.ran.append((tool, args))
        return body() if body else OK

    def begin_turn(self, said, history=(), **event):
        """Gives what plugins add to the user's message."""
        self.turn = f"turn-{next(self._ids)}"
        history = [*history, {"role": "user", "content": said}]
        event = {"session_id": "session", "turn_id": self.turn, "user_message": said, **event}
        return [
            answer["context"] for answer in self.fire("pre_llm_call", **event, conversation_history=history)
        ]

    def reply(self, text):
        message = SimpleNamespace(content=text)
        self.fire("post_api_request", session_id="session", turn_id=self.turn, assistant_message=message)

    def call(self, tool, args, body=None, *, session="session", call_id=None):
        """A call from the agent's loop: the middleware wraps the hook, and the end is always announced."""
        call_id = call_id or f"call-{next(self._ids)}"
        ids = {"tool_name": tool, "session_id": session, "task_id": "task", "tool_call_id": call_id}
        ids["turn_id"] = self.turn
        end = {"args": args, "status": "error"}

        def dispatch(given):
            result, end["args"], end["status"] = self._hook(
                ids, given, lambda final: self._run(tool, final, body)
            )
            return result

        result = self._middleware(ids, args, dispatch)
        self.posts.append(end["status"])
        self.fire("post_tool_call", **ids, **end, result=result)
        self.think()
        return result

    def inner(self, tool, args, body=None, *, task="task"):
        """A call from a script: the hook comes first, there are no ids, and the end is not announced."""
        ids = {"tool_name": tool, "session_id": "", "task_id": task, "tool_call_id": ""}

        def dispatch(given):
            return self._middleware(ids, given, lambda final: self._run(tool, final, body))

        result = self._hook(ids, args, dispatch)[0]
        self.think()
        return result

    def give_up(self, tool, call_id, status):
        ids = {"tool_name": tool, "session_id": "session", "task_id": "task", "tool_call_id": call_id}
        self.fire("post_tool_call", **ids, args={}, result="Error: timed out", status=status)
        self.think()

    def guard(self, command):
        """What Hermes's own guard does about a command, as the terminal tool calls it."""
        return sys.modules["tools.terminal_tool"]._check_all_guards(command, "local", has_host_access=False)

    def guard_script(self, code):
        return sys.modules["tools.approval"].check_execute_code_guard(code, "local", has_host_access=False)


def spells_moved_name(folder):
    for file in folder.rglob("*.py"):
        with suppress(SyntaxError):
            if any(getattr(node, "value", None) in MOVED for node in ast.walk(ast.parse(file.read_text()))):
                return True
    return False


class Worker(threading.Thread):
    """A tool worker, which Hermes starts with a copy of the caller's context."""

    def __init__(self, function, *args, **options):
        super().__init__(daemon=True)
        context = copy_context()
        self._work = lambda: context.run(function, *args, **options)
        self._results = queue.SimpleQueue()
        self.start()

    def run(self):
        try:
            self._results.put((self._work(), None))
        except BaseException as error:
            self._results.put((None, error))

    def result(self):
        value, error = self._results.get(timeout=30)
        if error:
            raise error
        return value
