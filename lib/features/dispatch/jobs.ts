import type { Job } from "@/lib/jobs/scheduler";
import { config } from "@/lib/services/config";
import { readBackUnanswered } from "./read-back";

/** A server can take longer to start than an inspection may wait. */
async function startCommands(): Promise<void> {
  const commands = config.connectors.filter((connector) => connector.kind === "stdio");
  if (commands.length === 0) return;
  const { runningProcess } = await import("@/lib/services/connectors/mcp-session");
  await Promise.all(
    commands.map((connector) =>
      runningProcess(connector).catch((cause: unknown) => {
        throw new Error(`The connector ${connector.name} could not be started.`, { cause });
      }),
    ),
  );
}

export const DISPATCH_JOBS: Job[] = [
  { doing: "Reading back unanswered calls", everyMs: 1000, work: readBackUnanswered },
  { doing: "Starting connectors", everyMs: 30_000, work: startCommands },
];
