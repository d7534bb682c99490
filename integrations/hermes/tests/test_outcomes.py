"""Approved is not done: the console hears what really happened."""

import json
import threading
import time
from datetime import datetime
from types import SimpleNamespace
from unittest import mock

from plugin_case import HARMLESS, PluginCase
from stand_in_hermes import OK, Worker


class Outcomes(PluginCase):
    def outcome(self, result, dispatch=None):
        text = result if isinstance(result, str) else json.dumps(result)
        self.assertEqual((dispatch or self.hermes.call)("tool", HARMLESS, lambda: text), text)
        return self.console.actions[-1]["outcome"]

    def test_status(self):
        for result, status in (
            ({"output": "error: none", "exit_code": 0, "error": None}, "ok"),
            ({"success": True, "staged": True}, "ok"),
            ("plain words", "ok"),
            ({"output": "", "exit_code": 1, "error": None}, "error"),
            ({"exit_code": -1, "error": "BLOCKED (hardline)", "status": "blocked"}, "error"),
            ({"status": "pending_approval", "error": ""}, "error"),
            ({"success": False}, "error"),
            ('{"error": "No such file"}\n\n[Hint: look elsewhere]', "error"),
            ("Error executing tool 'tool': boom", "error"),
        ):
            for dispatch in (self.hermes.call, self.hermes.inner):
                with self.subTest(result):
                    self.assertEqual(self.outcome(result, dispatch)["status"], status)

    def test_only_an_undoable_call_waits_for_its_outcome_and_none_is_overtaken(self):
        self.hermes.think = lambda: None
        may_answer = threading.Event()
        self.console.fault = lambda path: None if "outcome" not in path or may_answer.wait(20) else "drop"
        self.hermes.call("terminal", HARMLESS)
        second = Worker(self.hermes.call, "terminal", {"command": "undoable"})
        time.sleep(0.1)
        self.assertEqual([action["state"] for action in self.console.actions], ["released"])
        may_answer.set()
        second.result()
        self.assertEqual([action["state"] for action in self.console.actions], ["settled", "settled"])

    def test_an_outcome_that_is_sent_again_still_tells_when_the_call_ended(self):
        self.hermes.think = lambda: None
        self.console.fault = lambda path: "drop" if "outcome" in path else None
        before = time.time()
        self.hermes.call("terminal", {"command": "undoable"})
        back = time.time()
        self.console.fault = lambda _path: None
        self.until(lambda: self.console.actions[0].get("outcome"))
        ran = self.console.actions[0]["outcome"]["ran"]
        times = [before, *(datetime.fromisoformat(ran[end]).timestamp() for end in ("from", "to")), back]
        self.assertEqual(times, sorted(times))

    def test_unchanged_arguments_are_not_sent_again(self):
        self.assertEqual(self.outcome(OK), {"status": "ok", "result": json.loads(OK)})

    def test_a_long_result_is_cut_and_keeps_its_url(self):
        page = {f"part{n}": "x" * 2**20 for n in range(4)} | {"url": "https://example.com/form"}
        result = self.outcome(page)["result"]
        self.assertEqual(result["url"], "https://example.com/form")
        self.assertLess(len(json.dumps(result)), 5000)

    def test_a_cut_leaves_no_half_of_a_secret(self):
        for filler in ("a line\n" * 212, "word " * 297):
            result = self.outcome({"output": f"{filler}ghp_{'Ex4mple' * 5}"})["result"]
            self.assertEqual(result["output"], f"{filler}…")

    def test_a_background_command_is_settled_by_its_end_and_not_its_start(self):
        process = self.hermes.processes["proc_1"] = SimpleNamespace(
            exited=False, output_buffer="no such file"
        )
        started = {"output": "Background process started", "session_id": "proc_1", "pid": 7, "exit_code": 0}
        self.hermes.call("terminal", HARMLESS, lambda: json.dumps(started))
        self.assertIsNone(self.console.actions[-1].get("outcome"))
        process.exit_code, process.exited = 1, True
        self.until(lambda: self.console.actions[-1].get("outcome"))
        self.assertEqual(
            self.console.actions[-1]["outcome"],
            {"status": "error", "result": {"exit_code": 1, "output": "no such file"}},
        )

    def test_text_that_cannot_be_stored_is_replaced(self):
        self.assertEqual(self.outcome({"output": "a\0b\ud800"})["result"], {"output": "a\ufffdb\ufffd"})

    def test_a_turn_does_not_end_before_its_last_outcome_is_sent(self):
        self.hermes.think = lambda: None
        self.console.fault = lambda path: time.sleep(0.1) if "outcome" in path else None
        self.hermes.call("terminal", HARMLESS)
        self.hermes.fire("on_session_end", session_id="session")
        self.assertEqual(self.console.actions[0]["state"], "settled")

    def test_a_turn_ends_though_the_console_hangs(self):
        self.hermes.think = lambda: None
        may_answer = threading.Event()
        self.addCleanup(may_answer.set)
        outbox = self.hermes.hooks["post_tool_call"][0].__self__.outbox
        outbox.settle = lambda *_outcome: may_answer.wait(20)
        self.hermes.call("terminal", HARMLESS)
        with mock.patch.dict(outbox.before_leaving.__globals__, _OUTCOME_TIMEOUT=0.05):
            ending = Worker(self.hermes.fire, "on_session_end", session_id="session")
            ending.result()
        self.assertEqual(outbox._due.unfinished_tasks, 1)

    def test_a_tool_that_raises_has_failed(self):
        with self.assertRaises(ZeroDivisionError):
            self.hermes.call("tool", HARMLESS, lambda: 1 / 0)
        self.hermes.think()
        self.assertEqual((self.console.actions[0]["state"], len(self.hermes.ran)), ("failed", 1))

    def test_a_tool_that_outlives_hermess_deadline_is_settled_by_its_real_end(self):
        finish = threading.Event()
        worker = Worker(self.hermes.call, "memory", HARMLESS, lambda: finish.wait(20) and OK, call_id="slow")
        self.until(lambda: self.hermes.ran)
        self.hermes.give_up("memory", "slow", "timeout")
        self.assertEqual(self.console.actions[0]["state"], "released")
        self.hermes.hooks["post_tool_call"].clear()
        finish.set()
        worker.result()
        self.assertEqual(self.console.actions[0]["state"], "settled")
