"""What the console is told of the scripts that ran before one."""

import json

from plugin_case import PluginCase


class EarlierScripts(PluginCase):
    def earlier(self, code, *, reused=True, session="session", **args):
        result = json.dumps({"status": "success", "kernel": {"mode": "session", "reused": reused}})
        proposal = self.proposal("execute_code", {"code": code, **args}, body=lambda: result, session=session)
        return proposal["interpreter"]["earlier"]

    def test_those_that_ran_are_sent_until_the_interpreter_starts_afresh(self):
        self.assertEqual(self.earlier("a = 1", reused=False), [])
        self.earlier("forbid = 1")
        self.assertEqual(self.earlier("b = 2"), ["a = 1"])
        self.assertEqual(self.earlier("c = 3", reused=False), ["a = 1", "b = 2"])
        self.assertEqual(self.earlier("d = 4"), ["c = 3"])
        self.assertEqual(self.earlier("e = 5", reset=True), [])

    def test_none_are_sent_where_hermes_keeps_no_variables(self):
        for _ in range(2):
            interpreter = self.proposal("execute_code", {"code": "a = 1"})["interpreter"]
        self.assertEqual(interpreter, {"earlier": [], "gatesToolCalls": True})

    def test_a_subagent_has_its_own(self):
        self.earlier("a = 1")
        self.hermes.flags = {"subagent"}
        self.assertEqual(self.earlier("b = 2", session="child"), [])

    def test_the_oldest_make_room(self):
        for code in ("a = 1", "😀" * 20_000, "b" * 30_000):
            self.earlier(code)
        self.assertEqual(self.earlier("pass"), ["b" * 30_000])
