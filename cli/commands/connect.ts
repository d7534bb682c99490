import { type Command, Option } from "commander";
import { HOOK_AGENTS } from "@/lib/core/agents/all";
import { addConsoleOptions } from "../console-client";
import type { ConnectOptions } from "../hermes/connect";
import type { HookConnectOptions } from "../hooks/connect";
import { HELP_GROUPS } from "./help-groups";
import { repeated } from "./repeated";

function addEnrolOptions(command: Command): Command {
  return addConsoleOptions(command)
    .option("-y, --yes", "make the changes without asking")
    .option("--code <code>", "a one-time code from the console, in place of a token")
    .option("--name <name>", "the agent's name in the console (default: from its folder and machine)")
    .option("--workspace <dir>", "a folder that undo covers besides each project; can be repeated", repeated)
    .option("--forget-workspaces", "stop covering the folders that were named earlier")
    .option("--observe", "start in observe mode, which records what would be held and lets it run");
}

export function registerConnect(program: Command): void {
  const connect = program
    .command("connect")
    .helpGroup(HELP_GROUPS.agents)
    .description("put an agent behind the gate");
  const hermes = connect
    .command("hermes")
    .description(
      "install the Hermes plugin and set up the host companion, after showing each change to config.yaml",
    )
    .option("--home <dir>", "the profile's folder (default: the one that `hermes` uses)")
    .option("--write-gates", "also have Hermes stage skill and memory writes for review")
    .option("--keep-single-query", "leave Hermes's approvals.single_query_mode as it is");
  addEnrolOptions(hermes).action(async (options: ConnectOptions) =>
    (await import("../hermes/connect")).connect(options),
  );

  for (const agent of HOOK_AGENTS) {
    const command = connect
      .command(agent.id)
      .aliases(agent.aliases)
      .description(`add the hook to ${agent.title}, after showing each change to its ${agent.settings.name}`)
      .option(
        "--home <dir>",
        `the agent's folder (default: the one that it uses, such as ~/${agent.folder})`,
      );
    const { bypass } = agent.settings;
    if (bypass)
      command.addOption(
        new Option(bypass.keepFlag, `still let it ${bypass.effect}`).implies({ keepBypass: true }),
      );
    addEnrolOptions(command).action(async (options: HookConnectOptions) =>
      (await import("../hooks/connect")).connect(agent, options),
    );
  }
}
