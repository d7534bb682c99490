"""When Hermes's own guard asks, and when the console's release stands in for that."""

import sys

from plugin_case import HARMLESS, RISKY, PluginCase


class OnePrompt(PluginCase):
    def guarded(self, args=HARMLESS, tool="terminal"):
        return self.hermes.call(tool, args, lambda: self.hermes.guard(args["command"]))

    def test_hermes_does_not_ask_again_about_an_approved_call(self):
        worker, action = self.held(self.guarded, RISKY)
        self.console.decide(action, "approved")
        self.assertEqual(worker.result(), "passed it")

    def test_nor_about_a_released_script(self):
        result = self.hermes.call("execute_code", {"code": "pass"}, lambda: self.hermes.guard_script("pass"))
        self.assertEqual(result, "passed it")

    def test_hermes_asks_when_only_the_mode_released_the_call(self):
        for basis in ("mode", None, "a-future-basis"):
            with self.subTest(basis):
                self.console.basis = basis
                self.assertEqual(self.guarded(), "asked")

    def test_where_hermes_refuses_for_want_of_a_person_only_consent_overrules_it(self):
        self.hermes.config = {
            "approvals": {"cron_mode": "deny", "single_query_mode": "deny", "unattended_mode": "deny"}
        }
        for flags in ({"cron"}, {"single_query", "terminal"}, set(), {"subagent"}):
            for basis, expected in (("judgement", "asked"), ("consent", "passed it")):
                with self.subTest(flags=flags, basis=basis):
                    self.hermes.flags, self.console.basis = flags, basis
                    self.assertEqual(self.guarded(), expected)

    def test_an_api_run_that_hermes_would_ask_about_follows_the_policy(self):
        self.hermes.flags, self.hermes.config = set(), {"approvals": {"cron_mode": "deny"}}
        self.assertEqual(self.guarded(), "passed it")

    def test_a_low_score_overrules_nothing_when_hermess_settings_cannot_be_read(self):
        self.hermes.flags, self.hermes.config = {"cron"}, None
        self.assertEqual(self.guarded(), "asked")

    def test_hermess_hardline_list_and_its_own_yolo_still_apply(self):
        self.assertEqual(self.guarded({"command": "hardline"}), "refused")
        self.hermes.yolo_sessions.add("key")
        self.assertEqual(self.hermes.guard("ls"), "passed it")

    def test_a_release_does_not_outlive_its_call(self):
        self.assertEqual(self.guarded(), "passed it")
        self.assertEqual(self.hermes.guard("ls"), "asked")

    def test_a_release_covers_only_its_own_command_at_the_guard(self):
        self.assertEqual(self.guarded(tool="plugin_tool"), "asked")
        self.assertEqual(self.hermes.call("terminal", HARMLESS, lambda: self.hermes.guard("ls -a")), "asked")
        approval = sys.modules["tools.approval"]
        seen = self.hermes.call("terminal", HARMLESS, lambda: str(approval.is_current_session_yolo_enabled()))
        self.assertEqual(seen, "False")

    def test_six_identical_calls_each_get_their_own_answer(self):
        def attempt(args):
            answer = self.guarded(args)
            return answer if answer == "passed it" else self.hermes.guard(args["command"])

        calls = [self.held(attempt, RISKY) for _ in range(6)]
        for index, (_, action) in enumerate(calls):
            self.console.decide(action, "approved" if index % 2 else "rejected")
        self.assertEqual([worker.result() for worker, _ in calls], ["asked", "passed it"] * 3)
        self.assertEqual(len(self.hermes.ran), 3)

    def test_without_one_of_the_functions_hermes_asks(self):
        del sys.modules["tools.terminal_tool"]._check_all_guards
        self.assertEqual(
            self.hermes.call("terminal", HARMLESS, lambda: self.hermes._check("ls", "")), "asked"
        )
