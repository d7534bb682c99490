import json

from plugin_case import FORBIDDEN, HARMLESS, PluginCase

WARNING = "Countersign: state a plan."


def contents(messages):
    return [message["content"] for message in messages]


class ConductTest(PluginCase):
    def setUp(self):
        super().setUp()
        self.console.wanted = True

    def shown(self, said="", args=HARMLESS, **options):
        self.hermes.reply(said)
        return self.proposal("terminal", args, **options).get("conversation")

    def test_sends_only_what_is_new_and_leaves_out_refused_calls(self):
        self.hermes.begin_turn("Why?")
        self.assertEqual(self.shown("One", FORBIDDEN), {"state": "1", "messages": [], "reply": "One"})
        self.assertEqual(
            self.shown("Two")["messages"], [{"role": "assistant", "content": "One", "tool_calls": []}]
        )
        third = self.shown("Three", session="renamed")
        self.assertEqual([third["state"], third["messages"][1]["role"]], ["2", "tool"])
        self.assertEqual(json.loads(third["messages"][0]["tool_calls"][0]["function"]["arguments"]), HARMLESS)
        self.assertEqual(self.proposal()["conversation"]["messages"], [])

    def test_sends_no_text_with_the_gates_off_or_to_an_older_console(self):
        for self.console.wanted in (False, None):
            self.hermes.begin_turn("Why?")
            self.assertIsNone(self.shown("Because"))
            self.hermes.fire("on_session_finalize", session_id="session")
        self.assertEqual([self.console.followed, len(self.hermes.ran)], [[], 2])

    def test_a_warning_keeps_json_whole_and_stays_out_of_the_outcome(self):
        self.hermes.begin_turn("Why?")
        self.hermes.reply("")
        self.console.warning = WARNING
        result = json.loads(self.hermes.call("terminal", HARMLESS))
        self.assertEqual([result["countersign_warning"], result["output"]], [WARNING, "done"])
        self.assertNotIn(WARNING, json.dumps(self.console.actions[-1]["outcome"]))
        self.assertEqual(self.hermes.call("terminal", HARMLESS, lambda: "text"), f"text\n\n[{WARNING}]")
        self.assertEqual(self.hermes.call("terminal", HARMLESS, lambda: "[1]"), "[1]")
        self.assert_refused(self.hermes.call("terminal", FORBIDDEN), WARNING, ran=["terminal"] * 3)
        self.console.warning = None
        self.assertEqual(self.hermes.begin_turn("Next"), [f"[{WARNING}]"])
        self.assertEqual(self.hermes.begin_turn("Next"), [])

    def test_a_rejected_call_gets_no_advice(self):
        self.hermes.begin_turn("Why?")
        self.shown()
        self.console.warning = WARNING
        worker, action = self.held()
        self.console.decide(action, "rejected")
        self.assertNotIn(WARNING, worker.result())

    def test_a_resumed_session_is_read_in_batches_and_reminded(self):
        pair = [{"role": "assistant", "content": "x\0\ud800" * 20_000}, {"role": "tool", "content": "ok"}]
        self.console.warning = "Check the job."
        history = [{"role": "system", "content": "Prompt"}, *pair * 5]
        self.assertEqual(self.hermes.begin_turn("Go on", history), ["Check the job."])
        batches = [report["conversation"]["messages"] for report in self.console.followed]
        self.assertGreater(len(batches), 1)
        self.assertNotIn("tool", [batch[0]["role"] for batch in batches])
        self.assertNotRegex(json.dumps(batches), r"Prompt|u0000|ud800")
        self.assertEqual(self.shown()["state"], "12")

    def test_a_turn_that_began_in_an_outage_is_read_at_its_first_call(self):
        self.console.stop()
        self.assertEqual(self.hermes.begin_turn("Why?"), [])
        self.console.start()
        self.assertEqual(self.shown()["state"], "1")

    def test_says_unread_after_a_fault_and_starts_again_at_the_next_turn(self):
        self.hermes.turn = "never announced"
        self.assertEqual(self.shown(), "unread")
        self.hermes.begin_turn("No reply is announced")
        self.assertEqual(self.proposal()["conversation"], "unread")
        answers = [(400, {}), None]
        self.console.fault = lambda path: answers.pop() if path.endswith("conversation") else None
        self.hermes.begin_turn("Refused")
        self.assertEqual(self.shown(), "unread")
        self.console.fault = lambda _path: None
        self.hermes.begin_turn("Again", [{"role": "user", "content": "Earlier"}])
        self.assertEqual(
            contents(self.console.followed[-1]["conversation"]["messages"]), ["Earlier", "Again"]
        )

    def test_the_conversation_never_puts_a_call_over_the_limit(self):
        self.hermes.begin_turn("Why?")
        self.assertEqual(self.shown("x" * 30_000, {"command": "x" * (2 * 1024 * 1024 - 10_000)}), "unread")
        self.assertEqual(len(self.hermes.ran), 1)

    def test_scripts_and_background_review_are_not_judged(self):
        self.hermes.begin_turn("Why?")
        self.hermes.inner("terminal", HARMLESS)
        self.assertNotIn("conversation", self.console.actions[-1]["proposal"])
        self.hermes.begin_turn("Review your skills", parent_session_id="session")
        self.assertIsNone(self.shown("Saving"))
        self.hermes.begin_turn("Next")
        self.assertEqual(contents(self.console.followed[-1]["conversation"]["messages"]), ["Next"])

    def test_reports_a_compaction_and_an_end(self):
        self.hermes.begin_turn("Build")
        for command in ("help", "compress"):
            self.hermes.fire("pre_command", command=command, session_key="key")
        self.hermes.fire("on_session_finalize", session_id="session")
        self.until(lambda: len(self.console.followed) == 3)
        self.hermes.begin_turn("Run", session_id="job")
        self.hermes.fire("on_session_end", session_id="job", turn_id=self.hermes.turn, platform="cron")
        self.until(lambda: len(self.console.followed) == 5)
        moments = [report["moment"] for report in self.console.followed]
        self.assertEqual(moments, ["turn", "compaction", "end", "turn", "end"])
