import { type Command, Option } from "commander";
import type { HookAgent } from "@/lib/core/agents/agent";
import { HOOK_AGENT_IDS, HOOK_AGENTS } from "@/lib/core/agents/all";
import { Refusal } from "@/lib/core/refusal";
import type { ConnectAllOptions } from "../connecting/connect-all";
import { addConsoleOptions } from "../console-client";
import type { ConnectOptions } from "../hermes/connect";
import type { HookConnectOptions } from "../hooks/connect";
import { HELP_GROUPS } from "./help-groups";
import { repeated } from "./repeated";

function addEnrolOptions(command: Command): Command {
  return addConsoleOptions(command)
    .option("-y, --yes", "make the changes without asking")
    .option("--code <code>", "a one-time code from the console, in place of a token")
    .option("--workspace <dir>", "a folder that undo covers besides each project; can be repeated", repeated)
    .option("--forget-workspaces", "stop covering the folders that were named earlier")
    .option("--observe", "start in observe mode, which records what would be held and lets it run");
}

const NAME = [
  "--name <name>",
  "the agent's name in the console (default: from its folder and machine)",
] as const;
const WRITE_GATES = ["--write-gates", "also have Hermes stage skill and memory writes for review"] as const;

function addBypassOption(command: Command, { title, settings: { bypass } }: HookAgent): void {
  if (!bypass) return;
  const option = new Option(bypass.keepFlag, `still let ${title} ${bypass.effect}`);
  command.addOption(option.implies({ keepBypass: true }));
}

function registerAll(connect: Command): void {
  const all = connect
    .command("all", { isDefault: true })
    .description("(the default) find the installed agents, ask once, connect them and run doctor")
    .allowExcessArguments()
    .option("--skip <agent>", "leave out an agent, or the profile in a folder; can be repeated", repeated)
    .option(...WRITE_GATES);
  for (const agent of HOOK_AGENTS) addBypassOption(all, agent);
  addEnrolOptions(all).action(async (options: ConnectAllOptions) => {
    // A mistyped name comes here too, and must not connect everything.
    if (all.args.length > 0) {
      throw new Refusal(
        "invalid",
        `“${all.args[0]}” was not understood. To connect one agent, name it right after \`connect\`: hermes, ${HOOK_AGENT_IDS}.`,
      );
    }
    await (await import("../connecting/connect-all")).connectAll(options);
  });
}

export function registerConnect(program: Command): void {
  const connect = program
    .command("connect")
    .helpGroup(HELP_GROUPS.agents)
    .description("put this machine's agents behind the gate, or the one that is named")
    .addHelpText("after", "\nFor the flags of a plain `connect`, see `connect all --help`.");
  registerAll(connect);
  const hermes = connect
    .command("hermes")
    .description(
      "install the Hermes plugin and set up the host companion, after showing each change to config.yaml",
    )
    .option("--home <dir>", "the profile's folder (default: the one that `hermes` uses)")
    .option(...NAME)
    .option(...WRITE_GATES)
    .option("--keep-single-query", "leave Hermes's approvals.single_query_mode as it is");
  addEnrolOptions(hermes).action(async (options: ConnectOptions) =>
    (await import("../hermes/connect")).connect(options),
  );

  for (const agent of HOOK_AGENTS) {
    const command = connect
      .command(agent.id)
      .aliases(agent.aliases)
      .description(`add the hook to ${agent.title}, after showing each change to its ${agent.settings.name}`)
      .option("--home <dir>", `the agent's folder (default: the one that it uses, such as ~/${agent.folder})`)
      .option(...NAME);
    addBypassOption(command, agent);
    addEnrolOptions(command).action(async (options: HookConnectOptions) =>
      (await import("../hooks/connect")).connect(agent, options),
    );
  }
}
