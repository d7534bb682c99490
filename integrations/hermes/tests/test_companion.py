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

    def listen(self, answer=b'{"isDown":false}\n'):
        server = self.enterContext(socket.socket(socket.AF_UNIX))
        server.bind(str(self.place / "socket"))
        server.listen()

        def talk(line):
            with suppress(OSError), line:
                while said := line.recv(4096):
                    self.heard.append(json.loads(said))
                    line.sendall(answer)

        def accept():
            with suppress(OSError):
                while True:
                    self.lines.append(server.accept()[0])
                    threading.Thread(target=talk, args=self.lines[-1:], daemon=True).start()

        threading.Thread(target=accept, daemon=True).start()

    def run_in(self, folder):
        return self.proposal("terminal", {**HARMLESS, "workdir": folder})

    def test_announces_each_folder_once_and_again_when_the_line_has_closed(self):
        self.listen()
        self.restart_hermes()
        self.until(lambda: self.heard)
        for folder in ("/srv/a", "/srv/b", "/srv/a"):
            self.assertNotIn("companionDown", self.run_in(folder))
        self.lines[0].shutdown(socket.SHUT_RDWR)
        self.run_in("/srv/a")
        announced = [
            {"op": "announce", "agent": "key", "cwd": cwd} for cwd in (None, "/srv/a", "/srv/b", "/srv/a")
        ]
        self.assertEqual(self.heard, announced)
        self.assertFalse((self.place / "tries").exists())

    def test_passes_on_that_it_does_not_serve_this_agent(self):
        self.listen(b'{"isDown":true}\n')
        self.restart_hermes()
        self.assertIs(self.run_in("/srv/a")["companionDown"], True)

    def test_tries_once_to_start_it_with_none_of_its_environment_and_lets_calls_run(self):
        self.restart_hermes()
        for folder in ("/srv/a", "/srv/b"):
            self.assertIs(self.run_in(folder)["companionDown"], True)
        self.assertEqual(len(self.hermes.ran), 2)
        tries = (self.place / "tries").read_text().splitlines()
        self.assertEqual(tries.count("PWD=/"), 1)
        self.assertEqual([line for line in tries if line.startswith(("PATH=", "HOME="))], [])

        self.listen()
        self.assertNotIn("companionDown", self.run_in("/srv/a"))
