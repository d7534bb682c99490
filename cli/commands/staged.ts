import type { Command } from "commander";
import { HELP_GROUPS } from "./help-groups";

export function registerStaged(program: Command): void {
  program
    .command("staged")
    .helpGroup(HELP_GROUPS.offline)
    .description("show what approving each staged skill and memory write would do; changes nothing")
    .argument("<home>", "a Hermes home, with the profiles under it")
    .option("--json", "print one JSON object")
    .action(async (home: string, options: { json?: boolean }) =>
      (await import("../offline/staged")).staged(home, options),
    );
}
