"""What the console is told of a call's context, directory and time."""

import os
import sys
from types import SimpleNamespace
from unittest import mock

from plugin_case import HARMLESS, PluginCase
from stand_in_hermes import WAIT_MODULE


class Context(PluginCase):
    def test_context(self):
        for flags, context in (
            ({"terminal"}, "interactive"),
            ({"chat"}, "interactive"),
            ({"terminal", "single_query"}, "single_query"),
            ({"chat", "cron"}, "cron"),
            (set(), "unattended"),
            ({"subagent", "terminal"}, None),
        ):
            with self.subTest(flags):
                self.hermes.flags = flags
                self.assertEqual(self.proposal()["context"], context)

    def test_a_subagent_has_its_parents_context(self):
        self.hermes.flags = {"cron"}
        self.hermes.fire("subagent_start", parent_session_id="session", child_session_id="child")
        self.hermes.flags = {"subagent", "terminal"}
        self.hermes.fire("subagent_start", parent_session_id="child", child_session_id="grandchild")
        self.assertEqual(self.proposal(session="grandchild")["context"], "cron")

    def test_a_subagents_call_names_its_parent(self):
        self.assertNotIn("parentSession", self.proposal())
        self.hermes.fire("subagent_start", parent_session_id="session", child_session_id="child")
        self.assertEqual(self.proposal(session="child")["parentSession"], "session")
        self.hermes.flags = {"subagent"}
        self.assertEqual(self.proposal(session="unannounced")["parentSession"], "")

    def test_what_hermes_cannot_say_is_unknown(self):
        del sys.modules["tools.approval"]._is_cron_approval_context
        del sys.modules["tools.terminal_tool"].get_session_cwd
        del sys.modules["hermes_cli.plugins"].get_plugin_manager
        sys.modules["tools.terminal_tool"]._get_env_config = lambda: 1 / 0
        proposal = self.proposal()
        self.assertEqual([proposal[name] for name in ("context", "cwd", "backend")], [None] * 3)
        self.assertIsNone(self.until(lambda: self.console.reports)[0]["otherHooks"])
        self.assertEqual(len(sys.modules["hermes_plugins.countersign.internals"].missing()), 3)

    def test_nothing_is_missing(self):
        self.assertEqual(sys.modules["hermes_plugins.countersign.internals"].missing(), [])

    def test_a_separate_plugin_process_does_not_pass_for_hermes(self):
        self.enterContext(mock.patch.dict(os.environ, HERMES_PLUGIN_HOST_PROCESS="1"))
        self.restart_hermes()
        proposal = self.proposal()
        self.assertEqual([proposal[name] for name in ("context", "cwd", "backend")], [None] * 3)


class Directory(PluginCase):
    def test_a_commands_directory_in_hermess_order(self):
        proposal = self.proposal()
        self.assertEqual(
            [proposal[name] for name in ("cwd", "backend", "agentHome")],
            ["/srv/start", "local", str(self.home)],
        )
        self.hermes.directories["task"] = "/srv/task"
        self.assertEqual(self.proposal()["cwd"], "/srv/task")
        self.hermes.overrides = {"cwd": "/srv/workspace"}
        self.assertEqual(self.proposal()["cwd"], "/srv/workspace")
        self.hermes.directories["key"] = "/srv/session"
        self.assertEqual(self.proposal()["cwd"], "/srv/session")
        self.assertEqual(self.proposal(args={**HARMLESS, "workdir": "/srv/given"})["cwd"], "/srv/given")

    def test_a_relative_workdir_starts_where_the_local_shell_last_was(self):
        relative = {**HARMLESS, "workdir": "scripts"}
        self.assertEqual(self.proposal(args=relative)["cwd"], "/srv/start")
        self.hermes.shell = SimpleNamespace(cwd="/srv/last")
        self.assertEqual(self.proposal(args=relative)["cwd"], "/srv/last")
        self.hermes.backend = "docker"
        self.assertIsNone(self.proposal(args=relative)["cwd"])

    def test_file_tools_and_scripts_have_their_own_directory(self):
        self.hermes.directories["key"] = "/srv/session"
        self.assertEqual(self.proposal("write_file", {"path": "a"})["cwd"], "/srv/files")
        self.assertEqual(self.proposal("execute_code", {"code": "pass"})["cwd"], "/srv/script")

    def test_a_call_held_in_one_folder_does_not_run_in_another(self):
        worker, action = self.held()
        self.hermes.directories["key"] = "/srv/moved"
        self.console.decide(action, "approved")
        self.assert_refused(worker.result(), "not the call that was approved")

    def test_a_call_held_for_one_backend_does_not_run_on_another(self):
        worker, action = self.held()
        self.hermes.backend = "ssh"
        self.console.decide(action, "approved")
        self.assert_refused(worker.result(), "not the call that was approved")


class Time(PluginCase):
    def assert_holds_within(self, proposal, timer):
        self.assertLess(proposal["holdSeconds"], timer)
        self.assertGreater(proposal["holdSeconds"], timer - 20)

    def inner_proposal(self):
        self.hermes.call("execute_code", {"code": "pass"}, lambda: self.hermes.inner("terminal", HARMLESS))
        return self.console.actions[-1]["proposal"]

    def test_a_hold_pauses_hermess_deadline(self):
        worker, action = self.held()
        self.assertGreaterEqual(action["proposal"]["holdSeconds"], 300)
        self.assertEqual(self.hermes.waiting, 1)
        self.console.decide(action, "rejected")
        worker.result()
        self.assertEqual(self.hermes.waiting, 0)

    def test_the_shortest_timer_is_the_real_one(self):
        self.hermes.deadline, self.hermes.ceiling = 100, 70
        self.assert_holds_within(self.proposal(), 120)
        del sys.modules[WAIT_MODULE].human_wait_window
        self.assert_holds_within(self.proposal(), 50)

    def test_a_scripts_timeout_bounds_its_calls(self):
        self.assert_holds_within(self.inner_proposal(), 300)
        self.hermes.config = {"code_execution": {"timeout": 60}}
        self.assert_holds_within(self.inner_proposal(), 60)

    def test_the_hook_timeout_bounds_a_hold_in_the_hook(self):
        self.hermes.config = {"plugins": {"hook_callback_timeout": 30}}
        self.assert_holds_within(self.inner_proposal(), 30)

    def test_a_subagents_timeout_bounds_its_calls(self):
        self.hermes.config = {"delegation": {"child_timeout_seconds": 90}}
        self.hermes.fire("subagent_start", parent_session_id="session", child_session_id="child")
        self.assert_holds_within(self.proposal(session="child"), 90)

    def test_a_hold_ends_before_hermess_timer_even_if_the_console_keeps_it(self):
        self.hermes.deadline, self.hermes.ceiling = 2, 3
        self.console.fault = lambda path: "?" in path and (200, {"state": "held"})
        worker, action = self.held()
        self.assert_refused(worker.result(), "Nobody answered")
        self.assertEqual(action["state"], "cancelled")
