"""Times calls through the plugin in the folder given: a JSON list of commands on each line in, milliseconds out.

No command is run. The tool answers at once, so the whole time is the plugin's.
"""

import json
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "integrations/hermes/tests"))

from stand_in_hermes import OK, StandInHermes

hermes = StandInHermes()
hermes.load(Path(sys.argv[1]))
# The working folder, if the companion is to look at it.
if len(sys.argv) > 2:
    hermes.directories["key"] = sys.argv[2]

for line in sys.stdin:
    times: list[float] = []
    hermes.begin_turn("Round the tax on each line, and get the tests to pass.")
    for command in json.loads(line):
        # A model takes longer than this between two calls.
        time.sleep(0.02)
        started = time.perf_counter()
        hermes.reply("Plan: look at the code, change it, and run the tests.")
        result = hermes.call("terminal", {"command": command})
        times.append((time.perf_counter() - started) * 1000)
        if result != OK:
            sys.exit(f"A call was not released: {result}")
    print(json.dumps(times), flush=True)
