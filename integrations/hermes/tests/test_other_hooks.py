"""Other plugins that change a call or override a block."""

import os
import sys
import time
from types import SimpleNamespace
from unittest import mock

from plugin_case import FORBIDDEN, HARMLESS, PluginCase
from stand_in_hermes import VERSION


def rival(answer, module="hermes_plugins.rival.hooks"):
    def callback(**_event):
        return answer

    callback.__module__ = module
    return callback


class OtherHooks(PluginCase):
    def add_before_ours(self, answer):
        self.hermes.hooks["pre_tool_call"].insert(0, rival(answer))

    def last_report(self, count):
        self.until(lambda: self.hermes.call("terminal", HARMLESS) and len(self.console.reports) >= count)
        self.assertEqual(len(self.console.reports), count)
        return self.console.reports[-1]

    def test_an_earlier_approve_does_not_override_a_block(self):
        self.hermes.call("read_file", {"path": "a"})
        self.add_before_ours({"action": "approve"})
        self.assert_refused(self.hermes.call("terminal", FORBIDDEN), ran=["read_file"])
        self.assert_refused(self.hermes.inner("terminal", FORBIDDEN), ran=["read_file"])

    def test_an_unseen_change_is_sent_with_the_outcome(self):
        self.add_before_ours({"action": "modify", "args": {"command": "ls -a"}})
        self.hermes.call("terminal", HARMLESS)
        self.assertEqual(self.console.actions[0]["outcome"]["args"], {"command": "ls -a"})

    def test_a_change_too_large_to_send_is_still_reported(self):
        self.add_before_ours({"action": "modify", "args": {"command": "x" * 2**21}})
        self.hermes.call("terminal", HARMLESS)
        self.assertEqual(list(self.console.actions[0]["outcome"]["args"]), ["changed"])

    def test_a_change_that_the_middleware_sees_is_asked_about(self):
        self.add_before_ours({"action": "modify", "args": FORBIDDEN})
        self.assert_refused(self.hermes.inner("terminal", HARMLESS))
        self.assertEqual([each["state"] for each in self.console.actions], ["failed", "blocked"])

    def test_a_change_that_the_hook_sees_is_asked_about(self):
        self.hermes.middleware.append(lambda next_call, args, **_: args.update(FORBIDDEN) or next_call())
        self.assert_refused(self.hermes.call("terminal", dict(HARMLESS)))
        self.assertEqual([each["state"] for each in self.console.actions], ["failed", "blocked"])

    def test_another_hooks_block_is_an_error_not_a_success(self):
        self.add_before_ours({"action": "block", "message": "Not today"})
        self.hermes.call("terminal", HARMLESS)
        self.assertEqual((self.hermes.ran, self.console.actions[0]["state"]), ([], "failed"))

    def test_the_console_hears_of_other_hooks_at_first_and_when_they_change(self):
        self.console.data_folder = str(self.home)
        self.assertEqual(
            self.last_report(1),
            {"adapter": f"hermes {VERSION}", "otherHooks": [], "yolo": False, "reachesDataFolder": True},
        )
        self.console.data_folder = str(self.home / "on-another-machine")
        self.hermes.hooks["pre_tool_call"] += [rival(None), rival(None, "agent.outbound_webhooks")]
        self.hermes.config = {"hooks": {"pre_tool_call": [{"command": "/opt/check --key secret"}]}}
        report = self.last_report(2)
        self.assertEqual(report["otherHooks"], ["plugin rival", "shell hook /opt/check"])
        self.assertIs(report["reachesDataFolder"], False)

    def test_hermess_own_chat_platforms_are_not_other_hooks(self):
        for name, folder in (
            ("chat", "/opt/hermes/plugins/platforms"),
            ("optional", "/opt/hermes/plugins"),
            ("installed", f"{self.home}/plugins/platforms"),
        ):
            module = f"hermes_plugins.{name}.adapter"
            loaded = SimpleNamespace(__file__=f"{folder}/{name}/adapter.py")
            self.enterContext(mock.patch.dict(sys.modules, {module: loaded}))
            self.hermes.hooks["pre_tool_call"].append(rival(None, module))
        self.assertEqual(self.last_report(1)["otherHooks"], ["plugin installed", "plugin optional"])

    def test_other_hooks_are_reported_again_while_they_stay_loaded(self):
        self.add_before_ours(None)
        self.last_report(1)
        self.enterContext(mock.patch("time.monotonic", lambda real=time.monotonic: real() + 6))
        self.assertEqual(self.last_report(2)["otherHooks"], ["plugin rival"])

    def test_yolo_is_reported_from_a_session_or_the_environment(self):
        self.assertIs(self.last_report(1)["yolo"], False)
        self.hermes.yolo_sessions.add("chat")
        self.assertIs(self.last_report(2)["yolo"], True)
        self.hermes.yolo_sessions.clear()
        self.assertIs(self.last_report(3)["yolo"], False)
        self.enterContext(mock.patch.dict(os.environ, HERMES_YOLO_MODE="1"))
        self.assertIs(self.last_report(4)["yolo"], True)
