import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type ProbeResult, probeResultSchema } from "@/lib/core/hermes/probe-result";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import type { HermesHome } from "./home";
import { type HermesPython, runPython } from "./python";

/** Has Hermes itself load its plugins and dispatch a harmless command, which the console always blocks. */
export function runProbe(
  home: HermesHome,
  python: HermesPython,
  { source, dataFolder }: { source: string; dataFolder: string | null },
): { command: string; result: ProbeResult } {
  const word = `check${randomBytes(4).toString("hex")}`;
  const command = `echo countersign-doctor-probe ${word}`;
  const marker = `${word}=`;
  // On stdin, since the agent's user may not be able to read this package.
  const script = readFileSync(join(source, "doctor/probe.py"), "utf8");
  const { stdout, stderr, error } = runPython(home, python, ["-", command, dataFolder ?? "", marker], script);
  const line = stdout?.split("\n").find((each) => each.startsWith(marker));
  if (line === undefined) {
    const cause = error?.message ?? (stderr.trim().split("\n").at(-1) || "it printed nothing");
    throw new Refusal("unavailable", `Hermes could not run the probe with ${python.program}: ${cause}`);
  }
  return { command, result: parseOrRefuse(probeResultSchema, JSON.parse(line.slice(marker.length))) };
}
