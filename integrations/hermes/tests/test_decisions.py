"""What runs, and what the model is told when it does not."""

import json

from plugin_case import FORBIDDEN, HARMLESS, RISKY, PluginCase
from stand_in_hermes import OK, Worker


class Decisions(PluginCase):
    def test_a_released_call_runs_once_after_one_question(self):
        self.assertEqual(self.hermes.call("terminal", HARMLESS), OK)
        self.assertEqual(self.hermes.ran, [("terminal", HARMLESS)])
        [action] = self.console.actions
        self.assertEqual(
            [path for path in self.console.requests if "/actions" in path],
            ["/api/v1/actions", f"/api/v1/actions/{action['id']}/outcome"],
        )

    def test_an_approved_call_is_claimed_and_runs_once(self):
        worker, action = self.held()
        self.assertEqual(self.hermes.ran, [])
        self.console.decide(action, "approved")
        self.assertEqual(worker.result(), OK)
        self.assertEqual(self.hermes.ran, [("terminal", RISKY)])
        self.assertEqual(action["state"], "settled")

    def test_a_rejection_says_who_and_why(self):
        worker, action = self.held()
        self.console.decide(action, "rejected", reason="Not on a Friday", decidedBy={"name": "approver"})
        self.assert_refused(worker.result(), "BLOCKED: User denied", "approver rejected", '"Not on a Friday"')

    def test_silence_is_not_consent(self):
        self.console.hold_seconds = 0.2
        self.assert_refused(self.hermes.call("terminal", RISKY), "Nobody answered")
        self.assertEqual(self.console.actions[0]["state"], "expired")

    def test_a_block_gives_its_reason_and_its_record(self):
        result = self.hermes.call("terminal", FORBIDDEN)
        self.assert_refused(result, "blocked it: That is forbidden.", self.console.actions[0]["id"])

    def test_a_block_with_no_reason_still_has_a_message(self):
        self.console.fault = lambda _: (
            200,
            {"id": "a", "state": "blocked", "verdict": "block", "reason": ""},
        )
        self.assert_refused(self.hermes.inner("terminal", HARMLESS), "blocked it")

    def test_a_rate_limit_says_how_long_to_wait(self):
        self.console.fault = lambda _: (200, {"id": "a", "state": "blocked", "retryAfter": 12})
        self.assert_refused(self.hermes.call("terminal", HARMLESS), "12 seconds")

    def test_a_freeze_during_a_hold_is_passed_on(self):
        worker, action = self.held()
        self.console.decide(action, "cancelled", reason="Agents are frozen.")
        self.assert_refused(worker.result(), "Agents are frozen.")

    def test_only_a_claim_releases_a_held_call(self):
        for state in ("released", "settled", "a-future-state"):
            with self.subTest(state):
                worker, action = self.held()
                self.console.decide(action, state)
                self.assert_refused(worker.result(), "did not release it")

    def test_a_repeated_call_id_is_a_new_question(self):
        for _ in range(2):
            self.hermes.call("terminal", HARMLESS, call_id="call-0")
        self.assertEqual([each["state"] for each in self.console.actions], ["settled", "settled"])

    def test_a_refusal_is_left_to_the_hook_once_it_is_known_to_follow(self):
        self.assert_refused(self.hermes.call("terminal", FORBIDDEN))
        self.hermes.call("read_file", {"path": "a"})
        self.assert_refused(self.hermes.call("terminal", FORBIDDEN), ran=["read_file"])
        self.assertEqual(self.hermes.posts, ["error", "ok", "blocked"])
        self.assertEqual(len(self.console.actions), 3)


class Scripts(PluginCase):
    def test_inner_calls_are_asked_about_and_settled_under_the_scripts_session(self):
        def script():
            calls = (HARMLESS, HARMLESS, FORBIDDEN)
            return json.dumps(
                [
                    Worker(self.hermes.inner, "terminal", each, lambda: self.hermes.guard("ls")).result()
                    for each in calls
                ]
            )

        first, second, third = json.loads(self.hermes.call("execute_code", {"code": "pass"}, script))
        self.assertEqual([first, second], ["passed it", "passed it"])
        self.assert_refused(third, ran=["execute_code", "terminal", "terminal"])
        self.assertEqual([each["state"] for each in self.console.actions], ["settled"] * 3 + ["blocked"])
        self.assertEqual({each["proposal"]["session"] for each in self.console.actions}, {"session"})

    def test_an_interrupt_withdraws_an_inner_hold_by_ending_its_script(self):
        inner = []

        def script():
            inner.extend(self.held(self.hermes.inner))
            self.hermes.give_up("execute_code", "script", "cancelled")
            return inner[0].result()

        result = self.hermes.call("execute_code", {"code": "pass"}, script, call_id="script")
        self.assert_refused(result, "withdrawn", ran=["execute_code"])
        self.assertEqual(inner[1]["state"], "cancelled")

    def test_an_inner_hold_is_withdrawn_when_its_script_ends(self):
        inner = []

        def script():
            inner.extend(self.held(self.hermes.inner))
            return json.dumps({"status": "timeout"})

        self.hermes.call("execute_code", {"code": "pass"}, script)
        self.assert_refused(inner[0].result(), "withdrawn", ran=["execute_code"])
        self.assertEqual([each["state"] for each in self.console.actions], ["failed", "cancelled"])
