import json
import socket
import threading
from contextlib import suppress

from plugin_case import HARMLESS, PluginCase


class CompanionTest(PluginCase):
    def setUp(self):
        super().setUp()
        self.place = self.home / "companion"
        self.place.mkdir()
        (self.folder / "companion.json").write_text(json.dumps({"folder": str(self.place), "agent": "key"}))
        (self.place / "start").write_text(f"env >> {self.place}/tries")
        self.heard = []
        self.lines = []

    def listen(self, answer=lambda: {"evidence": {}}):
        server = self.enterContext(socket.socket(socket.AF_UNIX))
        server.bind(str(self.place / "calls"))
        server.listen()

        def talk(line):
            with suppress(OSError), line:
                for said in line.makefile("rb"):
                    self.heard.append(json.loads(said))
                    if reply := answer():
                        line.sendall(json.dumps(reply).encode() + b"\n")

        def accept():
            with suppress(OSError):
                while True:
                    self.lines.append(server.accept()[0])
                    threading.Thread(target=talk, args=self.lines[-1:], daemon=True).start()

        threading.Thread(target=accept, daemon=True).start()

    def companion(self):
        return self.hermes.hooks["pre_tool_call"][0].__self__.companion

    def run_in(self, folder):
        return self.proposal("terminal", {**HARMLESS, "workdir": folder})

    def test_sends_what_was_gathered_over_one_line_and_opens_another_when_that_has_closed(self):
        evidence = {"file": [["/srv/a/tidy.sh", {"known": {"is": "text", "text": "é" * 100_000}}]]}
        self.listen(lambda: {"evidence": evidence})
        self.restart_hermes()
        self.until(lambda: self.companion()._idle)
        for folder in ("/srv/a", "/srv/b"):
            self.assertEqual(self.run_in(folder)["evidence"], evidence)
        self.assertEqual(len(self.lines), 1)
        self.lines[0].shutdown(socket.SHUT_RDWR)
        self.assertEqual(self.run_in("/srv/c")["evidence"], evidence)
        told = [(each["agent"], each["call"]["cwd"]) for each in self.heard]
        self.assertEqual(told, [("key", "/srv/a"), ("key", "/srv/b"), ("key", "/srv/c")])
        self.assertFalse((self.place / "tries").exists())

    def test_says_where_the_companions_folder_is_so_that_the_rules_guard_it(self):
        self.restart_hermes()
        self.assertEqual(self.run_in("/srv/a")["companionFolder"], str(self.place))

    def test_gathers_again_for_the_claim(self):
        self.listen(lambda: {"evidence": {"asked": len(self.heard)}})
        self.restart_hermes()
        worker, action = self.held()
        self.console.decide(action, "approved")
        worker.result()
        sent = [action[step]["evidence"] for step in ("proposal", "claim")]
        self.assertEqual(sent, [{"asked": 1}, {"asked": 2}])
        self.assertEqual(self.heard[0], self.heard[1])

    def test_passes_on_that_it_does_not_serve_this_agent(self):
        self.listen(lambda: {"companionDown": True})
        self.restart_hermes()
        self.assertIs(self.run_in("/srv/a")["companionDown"], True)

    def test_says_that_it_was_too_slow_and_never_takes_one_answer_for_another(self):
        self.listen(lambda: len(self.heard) > 1 and {"evidence": {}})
        self.restart_hermes()
        self.companion()._wait = 0.05
        late = self.run_in("/srv/a")
        self.assertEqual((late["evidenceFailed"], "companionDown" in late), ("late", False))
        self.assertEqual(self.run_in("/srv/a")["evidence"], {})
        self.assertGreater(len(self.lines), 1)

    def test_tries_once_to_start_it_with_none_of_its_environment_and_lets_calls_run(self):
        self.restart_hermes()
        for folder in ("/srv/a", "/srv/b"):
            proposal = self.run_in(folder)
            self.assertEqual((proposal["companionDown"], proposal["evidenceFailed"]), (True, "down"))
        self.assertEqual(len(self.hermes.ran), 2)
        tries = (self.place / "tries").read_text().splitlines()
        self.assertEqual(tries.count("PWD=/"), 1)
        self.assertEqual([line for line in tries if line.startswith(("PATH=", "HOME="))], [])

        self.listen()
        self.assertNotIn("companionDown", self.run_in("/srv/a"))
