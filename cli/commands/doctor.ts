import type { Command } from "commander";
import { HOOK_AGENT_IDS, hookAgentNamed } from "@/lib/core/agents/all";
import { addConsoleOptions } from "../console-client";
import type { DoctorOptions } from "../hermes/doctor";
import { HELP_GROUPS } from "./help-groups";

export function registerDoctor(program: Command): void {
  const command = program
    .command("doctor")
    .helpGroup(HELP_GROUPS.agents)
    .description("prove, through the agent's adapter, that the console stops a harmless probe")
    .argument("[agent]", `one of hermes, ${HOOK_AGENT_IDS}`, "hermes")
    .option("--home <dir>", "the agent's or the profile's folder (default: the one that it uses)")
    .option("--python <path>", "the Python that Hermes runs on (default: found from `hermes` on PATH)");
  addConsoleOptions(command).action(async (agent: string, options: DoctorOptions) =>
    agent === "hermes"
      ? (await import("../hermes/doctor")).doctor(options)
      : (await import("../hooks/doctor")).doctor(hookAgentNamed(agent), options),
  );
}
