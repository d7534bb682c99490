"""A copy of the plugin in a scratch home, between a stand-in Hermes and a stand-in console."""

import json
import logging
import shutil
import tempfile
import time
import unittest
from pathlib import Path

from stand_in_console import TOKEN, StandInConsole
from stand_in_hermes import StandInHermes, Worker

SOURCE = Path(__file__).parent.parent / "countersign"
HARMLESS = {"command": "ls"}
RISKY = {"command": "hold this"}
FORBIDDEN = {"command": "forbid this"}
# Two of the phrases by which `hermes approvals suggest` knows that a call was not approved.
REFUSAL_START = r"^BLOCKED: (Action |User denied)"


class PluginCase(unittest.TestCase):
    def setUp(self):
        logging.disable()
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.folder = self.home / "plugins/countersign"
        shutil.copytree(SOURCE, self.folder)
        self.console = StandInConsole()
        self.addCleanup(self.console.stop)
        self.write_settings(url=self.console.url, token=TOKEN)
        self.restart_hermes()

    def write_settings(self, **settings):
        (self.folder / "settings.json").write_text(json.dumps(settings))

    def restart_hermes(self, context=lambda hermes: hermes):
        self.hermes = StandInHermes()
        self.hermes.load(self.folder, context(self.hermes))
        for callback in self.hermes.hooks.get("post_tool_call", []):
            # Otherwise it keeps retrying on a port that a later test may be given.
            self.addCleanup(callback.__self__.outbox.close)
            self.addCleanup(callback.__self__.events.close)
            self.hermes.think = callback.__self__.outbox.finish_sending

    def until(self, condition):
        deadline = time.monotonic() + 20
        while not (value := condition()):
            self.assertLess(time.monotonic(), deadline, "it did not happen in time")
            time.sleep(0.01)
        return value

    def held(self, function=None, *args, **options):
        """Starts a call on a worker, and returns once the plugin is waiting for a decision."""
        count = len(self.console.actions)
        worker = Worker(function or self.hermes.call, *(args or ("terminal", RISKY)), **options)
        action = self.until(
            lambda: [each for each in self.console.actions[count:] if each["verdict"] == "hold"]
        )[0]
        self.until(lambda: any(action["id"] in path for path in self.console.requests))
        return worker, action

    def proposal(self, tool="terminal", args=HARMLESS, **options):
        self.hermes.call(tool, args, **options)
        return self.console.actions[-1]["proposal"]

    def assert_refused(self, result, *phrases, ran=()):
        message = json.loads(result)["error"]
        self.assertRegex(message, REFUSAL_START)
        for phrase in ("The user has NOT consented", *phrases):
            self.assertIn(phrase, message)
        self.assertRegex(message, "[Dd]o not retry")
        self.assertEqual([tool for tool, _ in self.hermes.ran], list(ran))
