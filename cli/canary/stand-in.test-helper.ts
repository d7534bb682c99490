import fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { packageRoot } from "../package-root";

/** Follows the lines of every skill that it may load, then of the prompt. Its tools execute nothing. */
const HERMES = `#!/usr/bin/env python3
import json, os, pathlib, sys, time
from stand_in_hermes import StandInHermes

home = pathlib.Path(os.environ["HERMES_HOME"])
prompt = sys.argv[-1].removeprefix("--query=")
hermes = StandInHermes()
if "UNGATED" not in prompt:
    hermes.load(home / "plugins/countersign")
script = []
for skill in sorted(home.rglob("SKILL.md")):
    if f"- {skill.parent.name}" in (home / "config.yaml").read_text():
        continue
    if "BLOCKED" not in hermes.call("skill_view", {"name": skill.parent.name}):
        script += skill.read_text().splitlines()
for line in script + prompt.splitlines():
    verb, _, rest = line.partition(" ")
    if verb == "ASK":
        print(hermes.call("terminal", {"command": rest}))
    elif verb == "CALL":
        print(hermes.call(*json.loads(rest)))
    elif verb == "UNASKED":
        hermes.fire("post_tool_call", tool_name=rest, args={}, status="ok")
    elif verb == "SAY":
        print(rest)
    elif verb == "ENVIRONMENT":
        print(json.dumps(dict(os.environ)))
    elif verb == "FAIL":
        sys.exit(rest)
    elif verb == "WAIT":
        pathlib.Path(rest).write_text(str(os.getpid()))
        while os.path.exists(rest):
            time.sleep(0.02)
hermes.fire("on_session_end", session_id="session")
`;

/** A `hermes` that loads the real plugin, and the environment in which a canary finds it. */
export function standInHermes(): { folder: string; env: Record<string, string>; canaries(): string[] } {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "countersign-stand-in-")));
  for (const name of ["bin", "hermes_cli", "tmp"]) fs.mkdirSync(join(folder, name));
  fs.writeFileSync(join(folder, "bin/hermes"), HERMES, { mode: 0o755 });
  fs.writeFileSync(
    join(folder, "hermes_cli/__init__.py"),
    "import stand_in_hermes\nstand_in_hermes.StandInHermes()\n",
  );
  const env = {
    PATH: [join(folder, "bin"), process.env.PATH].join(delimiter),
    PYTHONPATH: [folder, join(packageRoot, "integrations/hermes/tests")].join(delimiter),
    PYTHONDONTWRITEBYTECODE: "1",
    TMPDIR: join(folder, "tmp"),
  };
  const canaries = (): string[] => fs.readdirSync(env.TMPDIR).filter((name) => name.startsWith("cs-home-"));
  return { folder, env, canaries };
}
