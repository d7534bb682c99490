import type { Command } from "commander";
import { HOOK_AGENT_IDS } from "@/lib/core/agents/all";
import { addConsoleOptions } from "../console-client";
import type { HookOptions } from "../hooks/run";
import { HELP_GROUPS } from "./help-groups";

/** bin/countersign.js goes straight to the hook's own bundle, unless help is asked for or that is not built. */
export function registerHook(program: Command): void {
  const command = program
    .command("hook")
    .helpGroup(HELP_GROUPS.agents)
    .description("answer an agent's command hook: its payload on stdin, the reply on stdout")
    .argument("<agent>", `one of ${HOOK_AGENT_IDS}`)
    .option("--home <dir>", "the agent's folder, where `connect` kept its token")
    .option(
      "--wait <seconds>",
      "the longest hold; keep the agent's hook timeout 15 s above it (default: 300, for gemini and cursor 45)",
    );
  addConsoleOptions(command).action(async (agent: string, options: HookOptions) =>
    (await import("../hooks/run")).runHook(agent, options),
  );
}
