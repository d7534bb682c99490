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

for line in sys.stdin:
    times: list[float] = []
    for command in json.loads(line):
        # A model takes longer than this between two calls.
        time.sleep(0.02)
        started = time.perf_counter()
        result = hermes.call("terminal", {"command": command})
        times.append((time.perf_counter() - started) * 1000)
        if not result.startswith(OK[:-1]):
            sys.exit(f"A call was not released: {result}")
    print(json.dumps(times), flush=True)
