"""Whatever goes wrong, nothing runs that was not released, and no hold is left behind."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from plugin_case import FORBIDDEN, HARMLESS, RISKY, PluginCase
from stand_in_console import TOKEN, StandInConsole
from stand_in_hermes import IS_NEWER, OK, Worker


class Settings(PluginCase):
    def test_unusable_settings_block_and_name_the_file(self):
        file = self.folder / "settings.json"
        broken = [
            b"",
            b"{",
            b"[]",
            b"\xff\xfe\xfd",
            b'{"url": "file:///x", "token": "t"}',
            b'{"url": "http://["}',
        ]
        for content in [*broken, json.dumps({"url": self.console.url, "token": "a\nb"}).encode(), None]:
            with self.subTest(content):
                file.unlink() if content is None else file.write_bytes(content)
                self.restart_hermes()
                self.assert_refused(self.hermes.call("terminal", HARMLESS), "settings.json", "connect hermes")
                self.assert_refused(self.hermes.inner("terminal", HARMLESS), "settings.json")

    def test_settings_read_as_editors_save_them(self):
        text = json.dumps({"url": f"{self.console.url}/ ", "token": TOKEN}, indent=1).replace("\n", "\r\n")
        for encoding in ("utf-8-sig", "utf-16"):
            (self.folder / "settings.json").write_bytes(text.encode(encoding))
            self.restart_hermes()
            self.assertEqual(self.hermes.call("terminal", HARMLESS), OK)

    def test_a_revoked_token_blocks(self):
        self.write_settings(url=self.console.url, token="revoked")
        self.assert_refused(self.hermes.call("terminal", HARMLESS), "does not accept this agent's token")

    def test_a_damaged_copy_blocks(self):
        (self.folder / "question.py").write_text("def (")
        self.restart_hermes()
        self.assert_refused(self.hermes.call("terminal", HARMLESS), "damaged")
        self.assert_refused(self.hermes.inner("terminal", HARMLESS), "damaged")

    def test_a_linked_folder_gets_no_hooks_and_is_still_gated(self):
        self.folder.rename(self.home / "elsewhere")
        self.folder.symlink_to(self.home / "elsewhere")
        self.restart_hermes()
        self.assertEqual(self.hermes.hooks, {})
        self.assert_refused(self.hermes.call("terminal", FORBIDDEN))

    def test_a_hermes_with_only_hooks_is_gated(self):
        self.restart_hermes(lambda hermes: SimpleNamespace(register_hook=hermes.register_hook))
        self.assert_refused(self.hermes.call("terminal", FORBIDDEN))
        self.assertEqual(self.hermes.call("terminal", HARMLESS), OK)
        self.assertEqual(self.console.actions[-1]["state"], "settled")


class Input(PluginCase):
    def test_arguments_that_are_not_json_block(self):
        for args in ({"a": object()}, {"a": float("nan")}, ["ls"], None):
            with self.subTest(args):
                self.assert_refused(self.hermes.call("terminal", args), "could not check it")
                self.assert_refused(self.hermes.inner("terminal", args), "could not check it")

    def test_a_call_over_the_limit_blocks_unsent(self):
        self.assert_refused(self.hermes.call("write_file", {"content": "x" * 2**21}), "2 MiB")
        self.assertEqual(self.console.actions, [])

    def test_odd_text_reaches_the_console_unchanged(self):
        args = {"command": "a\0b \ud800 é\\ud800 😀", "__proto__": None}
        self.assertEqual(self.proposal(args=args)["args"], args)


class Network(PluginCase):
    def test_a_stopped_console_blocks_even_a_read(self):
        self.console.stop()
        self.assert_refused(self.hermes.call("terminal", HARMLESS), "unreachable", self.console.url)

    def test_a_full_disk_is_named_to_the_model(self):
        self.console.fault = lambda _path: (503, {"storage": "disk_full", "detail": "The disk is full."})
        result = self.hermes.call("terminal", HARMLESS)
        self.assert_refused(result, "The disk is full.")
        self.assertNotIn("unreachable", str(result))

    def test_answers_that_are_not_a_release_block(self):
        released = {"id": "a", "verdict": "allow", "state": "released"}
        for reply in (
            (500, released),
            (200, b"<html>"),
            (200, {}),
            (200, [released]),
            (200, {**released, "state": "settled"}),
            (200, {**released, "verdict": "hold"}),
            (400, {**released, "detail": "Too deep"}),
        ):
            with self.subTest(reply):
                self.console.fault = lambda _, reply=reply: reply
                self.assert_refused(self.hermes.call("terminal", HARMLESS))

    def test_a_redirect_is_not_followed(self):
        self.console.fault = lambda _: (302, {})
        self.assert_refused(self.hermes.call("terminal", HARMLESS), "redirect")
        self.assertNotIn("/redirected", self.console.requests)

    def test_loopback_ignores_proxy_variables(self):
        proxy = StandInConsole()
        self.addCleanup(proxy.stop)
        with mock.patch.dict(os.environ, http_proxy=proxy.url, no_proxy=""):
            self.assertEqual(self.hermes.call("terminal", HARMLESS), OK)
        self.assertEqual(proxy.requests, [])

    def test_lost_answers_make_one_action_and_one_run(self):
        lost = set()

        def lose_the_first(path):
            first = path not in lost
            lost.add(path)
            return "drop" if first and "?" not in path else None

        self.console.fault = lose_the_first
        worker, action = self.held()
        self.console.decide(action, "approved")
        self.assertEqual(worker.result(), OK)
        self.assertEqual(
            (len(self.console.actions), len(self.hermes.ran), action["state"]), (1, 1, "settled")
        )

    def test_a_hold_survives_a_restart(self):
        worker, action = self.held()
        self.console.stop()
        worker.join(1)
        self.console.start()
        self.console.decide(action, "approved")
        self.assertEqual(worker.result(), OK)

    def test_a_console_that_stays_down_ends_the_hold_at_its_deadline(self):
        self.console.hold_seconds = 2
        worker, _ = self.held()
        self.console.stop()
        self.assert_refused(worker.result(), "unreachable")

    def test_an_outcome_waits_for_the_console_to_come_back(self):
        self.assertEqual(self.hermes.call("terminal", HARMLESS, lambda: self.console.stop() or OK), OK)
        self.console.start()
        self.until(lambda: self.console.actions[0]["state"] == "settled")


class Interrupts(PluginCase):
    def test_an_interrupt_withdraws_the_hold_so_that_a_late_approval_fails(self):
        # A newer Hermes runs the hook on a thread that it never interrupts, and ends the script instead.
        for dispatch in (self.hermes.call,) if IS_NEWER else (self.hermes.call, self.hermes.inner):
            worker, action = self.held(dispatch)
            self.hermes.interrupted.add(worker.ident)
            self.assert_refused(worker.result(), "interrupted")
            self.hermes.interrupted.clear()
            self.assertFalse(self.console.decide(action, "approved"))
            self.assertEqual(action["state"], "cancelled")

    def test_an_interrupt_leaves_other_sessions_waiting(self):
        (stopped, _), (other, action) = self.held(), self.held()
        self.hermes.interrupted.add(stopped.ident)
        self.assert_refused(stopped.result())
        # Its thread has ended, and the next one to start may be given the same id.
        self.hermes.interrupted.clear()
        self.assertTrue(self.console.decide(action, "approved"))
        self.assertEqual(other.result(), OK)

    def test_an_interrupt_during_the_proposal_withdraws_what_it_makes(self):
        answer = threading.Event()
        self.console.fault = lambda path: path.endswith("/actions") and answer.wait(20) and None
        worker = Worker(self.hermes.call, "terminal", RISKY)
        self.until(lambda: "/api/v1/actions" in self.console.requests)
        self.hermes.interrupted.add(worker.ident)
        self.assert_refused(worker.result(), "interrupted")
        answer.set()
        self.until(lambda: [each["state"] for each in self.console.actions] == ["cancelled"])

    def test_an_interrupt_that_races_the_claim_wins(self):
        worker, action = self.held()
        self.console.fault = lambda path: (
            path.endswith("/claim") and self.hermes.interrupted.add(worker.ident)
        )
        self.console.decide(action, "approved")
        self.assert_refused(worker.result(), "interrupted")
        self.assertIn(action["state"], ("failed", "cancelled"))

    def test_a_hold_that_hermes_gave_up_on_is_withdrawn(self):
        worker, action = self.held(self.hermes.call, "memory", RISKY, call_id="slow")
        self.hermes.give_up("memory", "slow", "timeout")
        self.assert_refused(worker.result())
        self.assertEqual(action["state"], "cancelled")

    def test_leaving_the_process_withdraws_its_holds(self):
        program = (
            "import pathlib, sys; from stand_in_hermes import *; hermes = StandInHermes();"
            f"hermes.load(pathlib.Path(sys.argv[1])); Worker(hermes.call, 'terminal', {RISKY}); input()"
        )
        command = [sys.executable, "-B", "-c", program, self.folder]
        with subprocess.Popen(command, cwd=Path(__file__).parent, stdin=subprocess.PIPE) as process:
            self.until(lambda: any("?wait" in path for path in self.console.requests))
            process.communicate(b"\n", timeout=20)
        self.assertEqual(self.console.actions[0]["state"], "cancelled")
