import { type Command, Option } from "commander";
import { HOOK_AGENTS } from "@/lib/core/agents/all";
import { addConsoleOptions } from "../console-client";
import type { ProfileOptions } from "../hermes/profile";
import { HELP_GROUPS } from "./help-groups";

export function registerDisconnect(program: Command): void {
  const disconnect = program
    .command("disconnect")
    .helpGroup(HELP_GROUPS.agents)
    .description("take an agent out from behind the gate");
  const hermes = disconnect
    .command("hermes")
    .description("take out what `connect hermes` put in, and revoke the agent's token")
    .option("--home <dir>", "the profile's folder (default: the one that `hermes` uses)")
    // Nothing is asked here, but scripts give both commands the same flags.
    .addOption(new Option("-y, --yes").hideHelp());
  addConsoleOptions(hermes).action(async (options: ProfileOptions) =>
    (await import("../hermes/disconnect")).disconnect(options),
  );

  for (const agent of HOOK_AGENTS) {
    const command = disconnect
      .command(agent.id)
      .aliases(agent.aliases)
      .description(`take out what \`connect ${agent.id}\` put in, and revoke the agent's token`)
      .option("--home <dir>", `the agent's folder (default: the one that it uses, such as ~/${agent.folder})`)
      .addOption(new Option("-y, --yes").hideHelp());
    addConsoleOptions(command).action(async (options: ProfileOptions) =>
      (await import("../hooks/disconnect")).disconnect(agent, options),
    );
  }
}
