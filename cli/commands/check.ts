import type { Command } from "commander";
import type { CheckOptions } from "../offline/check";
import { HELP_GROUPS } from "./help-groups";

export function registerCheck(program: Command): void {
  program
    .command("check")
    .helpGroup(HELP_GROUPS.offline)
    .description("say what the gate would do with a command or with tool calls; runs nothing")
    .argument("[command]", "a shell command, in quotes; exits 0 for allow and 1 for hold or block")
    .option("--jsonl", "read {command} or {tool, args} lines on standard input, and print a verdict for each")
    .option("--policy <file>", "judge by this policy instead of the default one")
    .action(async (command: string | undefined, options: CheckOptions) =>
      (await import("../offline/check")).check(command, options),
    );
}
