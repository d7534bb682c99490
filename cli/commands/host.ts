import { type Command, Option } from "commander";
import type { HostOptions } from "../companion/protocol";
import { addConsoleOptions } from "../console-client";
import { HELP_GROUPS } from "./help-groups";
import { repeated } from "./repeated";

export function registerHost(program: Command): void {
  const command = program
    .command("host")
    .helpGroup(HELP_GROUPS.agents)
    .description(
      "run the companion in the foreground; it otherwise starts by itself, and serves every connected agent",
    )
    .option("--home <dir>", "the Hermes home, with all its profiles (default: the one that `hermes` uses)")
    .option(
      "--allow <dir>",
      "another folder that it may read and write, such as shared skills; can be repeated",
      repeated,
    )
    .option("--workspace <dir>", "another folder in which changes can be undone; can be repeated", repeated)
    .option("--snapshot-budget <MiB>", "the disk space that copies kept for undo may take (default: 4096)")
    .option("--send-conversations", "send the masked text around each conduct finding, not only the finding")
    .option("--canary-tasks <file>", "let security leads try a staged skill on this task set, in a canary")
    .addOption(new Option("--background").hideHelp());
  addConsoleOptions(command)
    .addHelpText("after", "\nWith no console named, it uses the settings that `connect` stored.")
    .action(async ({ background, ...options }: HostOptions & { background?: boolean }) => {
      // Before the rest is loaded, which alone would grow the heap for good.
      (await import("@/lib/host/checkpoints/heap")).keepHeapSmall();
      return background
        ? (await import("../companion/background")).runInBackground()
        : (await import("../companion/run")).runCompanion(options);
    });
}
