// Finding and running the Python that Hermes runs on.
import { spawnSync, type SpawnSyncReturns } from "node:child_process";
import fs from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { Refusal } from "@/lib/core/refusal";
import { isFile } from "../paths";
import type { HermesHome } from "./home";

export interface HermesPython {
  program: string;
  /** Checkouts to import from, for a Hermes that is not installed as a package. */
  sources: string[];
}

const LAUNCHER_BYTES = 64 * 1024;
const HAS_HERMES = "import importlib.util, sys; sys.exit(importlib.util.find_spec('hermes_cli') is None)";

function onPath(name: string): string[] {
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => folder.startsWith("/"));
  return folders
    .map((folder) => join(folder, name))
    .filter(isFile)
    .slice(0, 1);
}

/** The paths that a `hermes` launcher leads to. It is a Python script, or a shell script that runs one. */
function followLauncher(launcher: string, depth = 0): string[] {
  if (depth > 3 || !isFile(launcher) || fs.statSync(launcher).size > LAUNCHER_BYTES) return [];
  const real = fs.realpathSync(launcher);
  const words = fs
    .readFileSync(real, "utf8")
    .matchAll(/"(\/[^"\n]+)"|'(\/[^'\n]+)'|(?<=[\s!=])(\/[^\s"';:]+)/g);
  const named = [...words].map((word) => word[1] ?? word[2] ?? word[3] ?? "");
  const further = named
    .filter((path) => path.endsWith("/hermes"))
    .flatMap((path) => followLauncher(path, depth + 1));
  return [...named, ...further, dirname(real), join(dirname(real), "python")];
}

/** Root runs it as the home's owner, who is the agent's OS user and controls the code that gets loaded. */
export function runPython(
  home: HermesHome,
  { program, sources }: HermesPython,
  args: string[],
  input = "",
): SpawnSyncReturns<string> {
  const handOver = process.getuid?.() === 0 && home.owner.uid !== 0;
  const { PATH, LANG, HERMES_SAFE_MODE } = process.env;
  const inherited = handOver
    ? { PATH, LANG, HERMES_SAFE_MODE, HOME: dirname(home.root) }
    : Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("COUNTERSIGN_")));
  const env: Record<string, string | undefined> = {
    ...inherited,
    HERMES_HOME: home.path,
    PYTHONPATH: [...sources, process.env.PYTHONPATH].filter(Boolean).join(delimiter),
    PYTHONSAFEPATH: "1",
  };
  return spawnSync(program, args, {
    ...(handOver && home.owner),
    cwd: "/",
    env: env as NodeJS.ProcessEnv,
    input,
    encoding: "utf8",
    timeout: 120_000,
    maxBuffer: 16 * 2 ** 20,
  });
}

export function findPython(home: HermesHome, given?: string): HermesPython | undefined {
  const checkouts = [join(home.root, "hermes-agent"), "/usr/local/lib/hermes-agent", "/opt/hermes"];
  const launched = onPath("hermes").flatMap((launcher) => followLauncher(launcher));
  const sources = [...launched, ...checkouts].filter((folder) => fs.existsSync(join(folder, "hermes_cli")));
  const found = [
    ...launched.filter((path) => /\/python[\d.]*$/.test(path)),
    ...sources.flatMap((folder) => ["venv", ".venv"].map((name) => join(folder, name, "bin/python"))),
    ...onPath("python3"),
  ];
  for (const program of given === undefined ? new Set(found.filter(isFile)) : [given]) {
    for (const python of [[], sources.slice(0, 1)].map((each) => ({ program, sources: each }))) {
      if (runPython(home, python, ["-c", HAS_HERMES]).status === 0) return python;
    }
  }
  if (given === undefined) return undefined;
  throw new Refusal("invalid", `${given} is not a Python that can import Hermes (hermes_cli).`);
}
