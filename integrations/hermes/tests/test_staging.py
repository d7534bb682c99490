"""A write that Hermes stages is reviewed once, as a diff."""

import json
import sys

from plugin_case import PluginCase

ADD = {"action": "add", "target": "memory", "content": "Likes tea"}
PATCH = {"action": "patch", "name": "notes", "old_string": "a", "new_string": "b"}


class Staging(PluginCase):
    def says_staged(self, tool, args, dispatch=None):
        (dispatch or self.hermes.call)(tool, args)
        return self.console.actions[-1]["proposal"].get("willStage", False)

    def test_each_gate_covers_its_own_tool(self):
        for gates in (set(), {"skills"}, {"memory"}):
            self.hermes.write_gates = gates
            self.assertEqual(self.says_staged("skill_manage", PATCH), "skills" in gates)
            self.assertEqual(self.says_staged("memory", ADD), "memory" in gates)

    def test_only_actions_that_pass_the_gate(self):
        self.hermes.write_gates = {"skills", "memory"}
        for tool, args, expected in (
            ("memory", {"operations": [ADD]}, True),
            ("skill_manage", {"operations": [PATCH]}, True),
            ("memory", {"action": "compact", "operations": [ADD]}, False),
            ("memory", {"action": "supersede", "old_text": "tea"}, False),
            ("memory", {"operations": []}, False),
            ("memory", {"action": ["add"]}, False),
            ("skill_manage", {"action": "publish"}, False),
            ("write_file", ADD, False),
        ):
            with self.subTest(args):
                self.assertEqual(self.says_staged(tool, args), expected)

    def test_the_inline_prompt_is_away_for_that_call_only(self):
        self.hermes.write_gates, self.hermes.inline_prompt = {"memory"}, print
        for tool, expected in (("memory", "None"), ("terminal", str(print))):
            self.assertEqual(self.hermes.call(tool, ADD, lambda: str(self.hermes.inline_prompt)), expected)
        with self.assertRaises(ZeroDivisionError):
            self.hermes.call("memory", ADD, lambda: 1 / 0)
        self.assertIs(self.hermes.inline_prompt, print)

    def test_nothing_is_promised_when_the_prompt_may_stay(self):
        self.hermes.write_gates, self.hermes.inline_prompt = {"memory"}, print
        self.assertFalse(self.says_staged("memory", ADD, self.hermes.inner))
        del sys.modules["tools.terminal_tool"].set_approval_callback
        self.assertFalse(self.says_staged("memory", ADD))

    def test_a_cut_result_keeps_its_pending_id(self):
        result = {f"part{n}": "x" * 5000 for n in range(4)} | {"staged": True, "pending_id": "05845fed"}
        self.hermes.call("skill_manage", PATCH, lambda: json.dumps(result))
        self.assertEqual(self.console.actions[-1]["outcome"]["result"]["pending_id"], "05845fed")

    def test_the_next_session_lists_skills_afresh(self):
        for event in ("on_session_start", "on_session_end"):
            self.hermes.skill_index.append("notes")
            self.hermes.fire(event, session_id="session")
            self.assertEqual(self.hermes.skill_index, [])

    def test_hermess_scanner_sees_what_a_staged_skill_write_adds(self):
        self.hermes.write_gates = {"skills"}
        script = {"action": "write_file", "file_path": "../scripts/run.sh", "file_content": "dangerous"}
        self.hermes.call("skill_manage", {"action": "patch", "old_string": "dangerous", "new_string": "safe"})
        refused = self.hermes.call("skill_manage", {"operations": [script]})
        self.assertEqual([list(files) for files in self.hermes.scanned], [["SKILL.md"], ["run.sh"]])
        self.assertIn("Security scan blocked", refused)
        self.assertEqual(len(self.hermes.ran), 1)
        self.assertEqual([each["state"] for each in self.console.actions], ["settled", "failed"])
