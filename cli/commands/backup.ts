import type { Command } from "commander";
import { defaultDataFolder } from "../data-folder";
import { HELP_GROUPS } from "./help-groups";

export function registerBackup(program: Command): void {
  const command = (name: string, description: string, file: string): Command =>
    program
      .command(name)
      .helpGroup(HELP_GROUPS.console)
      .description(description)
      .argument("<file>", file)
      .option("--data <dir>", "the data folder", defaultDataFolder());

  command("backup", "write the database and its keys to one file", "the new file").action(
    async (file: string, { data }: { data: string }) => (await import("../backup/backup")).backUp(file, data),
  );
  command("restore", "fill a new data folder, or an empty DATABASE_URL, from a backup", "the backup").action(
    async (file: string, { data }: { data: string }) =>
      (await import("../backup/restore")).restore(file, data),
  );
}
