// Finding and running the Python that Hermes runs on.
import { spawnSync, type SpawnSyncReturns } from "node:child_process";
import { delimiter, dirname, join } from "node:path";
import { Refusal } from "@/lib/core/refusal";
import { isFile } from "../paths";
import type { HermesHome } from "./home";
import { checkouts, launchedPaths, onPath } from "./installation";

export interface HermesPython {
  program: string;
  /** Checkouts to import from, for a Hermes that is not installed as a package. */
  sources: string[];
}

const HAS_HERMES = "import importlib.util, sys; sys.exit(importlib.util.find_spec('hermes_cli') is None)";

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
  const launched = launchedPaths();
  const sources = checkouts(home, launched);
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
