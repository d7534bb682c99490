"""Times calls through the plugin in the folder given: a JSON call on each line in, milliseconds out.

No command is run. The tool writes the files that it is given, and that time is not counted.
"""

import json
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "integrations/hermes/tests"))

from stand_in_hermes import OK, StandInHermes

hermes = StandInHermes()
hermes.load(Path(sys.argv[1]))
hermes.begin_turn("Round the tax on each line, and get the tests to pass.")


def timed(tool: str, args: dict[str, str], writes: dict[str, str]) -> float:
    spent = 0.0

    def body(*_given: object) -> str:
        nonlocal spent
        began = time.perf_counter()
        for path, text in writes.items():
            Path(path).write_text(text)
        spent = time.perf_counter() - began
        return OK

    started = time.perf_counter()
    result = hermes.call(tool, args, body)
    if result != OK:
        sys.exit(f"A call was not released: {result}")
    return (time.perf_counter() - started - spent) * 1000


for line in sys.stdin:
    print(timed(**json.loads(line)), flush=True)
