import type { Command } from "commander";
import type { InstallOptions } from "../service/install";
import { HELP_GROUPS } from "./help-groups";
import { addStartOptions, runConsole } from "./start";

const KEPT = `
What is not given is taken from the console that is running on the folder, or from the last install.
This shell's DATABASE_URL, COUNTERSIGN_* and the like are kept in the data folder, for you alone to read.`;

export function registerService(program: Command): void {
  const service = program
    .command("service")
    .helpGroup(HELP_GROUPS.console)
    .description("keep the console running across logins and reboots, with systemd or launchd");
  addStartOptions(service.command("install"))
    .description("run the console as this user's service, or change the service's settings")
    .addHelpText("after", KEPT)
    .action(async (options: InstallOptions) => (await import("../service/install")).install(options));
  service
    .command("uninstall")
    .description("stop the service and remove it, leaving the data")
    .action(async () => (await import("../service/uninstall")).uninstall());
  // What the unit runs.
  service
    .command("run", { hidden: true })
    .requiredOption("--data <dir>")
    .action(async ({ data }: { data: string }) =>
      runConsole((await import("../service/run")).becomeService(data)),
    );
}
