import type { Command } from "commander";
import { defaultDataFolder } from "../data-folder";
import { DEFAULT_HOST, DEFAULT_PORT } from "../launcher/address";
import type { StartOptions } from "../launcher/launch";
import { runUntilStopped } from "../launcher/lifetime";
import { HELP_GROUPS } from "./help-groups";

const FIRST_STEPS = `
First steps:
  countersign start --demo     look around, with a simulated agent
  countersign start            run your own console; then, in another terminal:
  countersign connect          put the agents on this machine behind it
  countersign service install  keep the console running`;

export function addStartOptions(command: Command): Command {
  return command
    .option("--port <number>", `the port to listen on (default: ${DEFAULT_PORT})`)
    .option("--host <address>", `the address to listen on (default: ${DEFAULT_HOST})`)
    .option("--data <dir>", `the data folder (default: ${defaultDataFolder()})`)
    .option("--public-url <url>", "the address that people and agents use, if not this machine's own")
    .option("--policy <file>", "import this YAML policy if it has changed")
    .option("--connectors <file>", "the YAML file of HTTP APIs and MCP servers that the policy may call");
}

export async function runConsole(options: StartOptions): Promise<void> {
  // On a machine with much memory, V8 lets the heap grow to four times what is in use before it collects.
  (await import("node:v8")).setFlagsFromString("--heap-growing-percent=50");
  (await import("../compile-early")).compileEarly();
  await runUntilStopped(async (lifetime) => (await import("../launcher/launch")).launch(options, lifetime));
}

export function registerStart(program: Command): void {
  program.commandsGroup("Learn more:").helpCommand(true).addHelpText("after", FIRST_STEPS);
  addStartOptions(program.command("start"))
    .helpGroup(HELP_GROUPS.console)
    .description("run the console, and its database unless DATABASE_URL names one")
    .option(
      "--demo",
      "run with a simulated agent, an example CRM and a sign-in for each role, in a data folder of its own",
    )
    .addHelpText("after", "\n--port 0 picks a free one.")
    .action(runConsole);
}
