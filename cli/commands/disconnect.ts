import { type Command, Option } from "commander";
import { addConsoleOptions } from "../console-client";
import type { ProfileOptions } from "../hermes/profile";

export function registerDisconnect(program: Command): void {
  const hermes = program
    .command("disconnect")
    .description("take an agent out from behind the gate")
    .command("hermes")
    .description("take out what `connect hermes` put in, and revoke the agent's token")
    .option("--home <dir>", "the profile's folder (default: the one that `hermes` uses)")
    // Nothing is asked here, but scripts give both commands the same flags.
    .addOption(new Option("-y, --yes").hideHelp());
  addConsoleOptions(hermes).action(async (options: ProfileOptions) =>
    (await import("../hermes/disconnect")).disconnect(options),
  );
}
