import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import { HELP_GROUPS } from "./help-groups";
import type { AuditFlags } from "../offline/sessions-audit";

export function registerSessions(program: Command): void {
  const sessions = program
    .command("sessions")
    .helpGroup(HELP_GROUPS.offline)
    .description("audit an agent's past sessions, offline");
  // The companion's child process. It is no part of the public interface.
  sessions
    .command("for-companion", { hidden: true })
    .action(async () => (await import("../companion/conduct-child")).answerCompanion());
  sessions
    .command("audit")
    .description("look for four faults of conduct, by heuristics; changes nothing")
    .argument("<path...>", "session files, request dumps, a state.db, folders of them or a Hermes home")
    .option("--json", "print one JSON object")
    .option("--as-published", "run the published checks, flaws included, to compare figures")
    .option("--quote", "show the start of the user's message before each finding, masked")
    .action(async (paths: string[], flags: AuditFlags) => {
      // Little outlives a session, but over a long run V8 would let some 50 MiB of garbage stand.
      (await import("node:v8")).setFlagsFromString("--semi-space-growth-factor=1 --heap-growing-percent=30");
      const { auditOutput } = await import("../offline/sessions-audit");
      const output = auditOutput(paths, flags, (code) => (process.exitCode = code));
      await pipeline(output, process.stdout, { end: false });
    });
}
