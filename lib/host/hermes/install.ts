import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { dirname, join } from "node:path";
import type { ConnectStep } from "@/lib/core/hermes/gate-settings";
import { Refusal } from "@/lib/core/refusal";
import { createFile, createFolder, entryAt, replaceFile } from "../files";
import { isWritable } from "../paths";
import { type HermesHome, readConfigText } from "./home";
import { type Connection, readReceipt, type Receipt, writeCopy } from "./plugin-copy";

export interface Installation {
  source: string;
  connection: Connection;
  /** The text of config.yaml that the steps were planned on. */
  original: string | undefined;
  steps: ConnectStep[];
}

/** Asked before a one-time code is spent. */
export function assertInstallable(home: HermesHome, original: string | undefined): void {
  const plugins = dirname(home.plugin);
  if (entryAt(plugins) && !fs.statSync(plugins, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Refusal("invalid", `${plugins} is not a folder. Move it away, and try again.`);
  }
  const configFolder = original === undefined ? home.path : dirname(fs.realpathSync(home.config));
  const closed = [home.path, configFolder, plugins].find((each) => fs.existsSync(each) && !isWritable(each));
  if (closed) {
    throw new Refusal(
      "forbidden",
      `This user may not write to ${closed}. Run this as the user who runs Hermes.`,
    );
  }
  if (readConfigText(home) !== original) {
    throw new Refusal("conflict", `${home.config} changed meanwhile, so nothing was done. Run this again.`);
  }
}

function backupName(home: HermesHome): string {
  for (let count = 1; ; count++) {
    const name = `config.yaml.before-countersign${count > 1 ? `-${count}` : ""}`;
    if (!entryAt(join(home.path, name))) return name;
  }
}

/** Installs the plugin and edits config.yaml, or leaves all as it was. Returns the backup's path, if one was made. */
export function install(
  home: HermesHome,
  { source, connection, original, steps }: Installation,
): string | undefined {
  const plugins = dirname(home.plugin);
  const edited = steps.at(-1)?.after;
  const earlier = readReceipt(home);
  const edits = steps.at(-1)?.records ?? earlier?.edits ?? [];
  // One that an earlier run made has the config from before all of these edits.
  const hasBackup = earlier?.backups.some((name) => entryAt(join(home.path, name)));
  const needsBackup = edited !== undefined && original !== undefined && !hasBackup;
  const backup = needsBackup ? backupName(home) : undefined;
  const receipt: Receipt = {
    home: home.path,
    edits,
    backups: [...(earlier?.backups ?? []), ...(backup ? [backup] : [])],
    createdConfig: earlier?.createdConfig ?? original === undefined,
    createdPlugins: earlier?.createdPlugins ?? !entryAt(plugins),
  };
  // Hermes looks for plugins two folders deep, so copies in transit are kept at three.
  const scratch = join(plugins, `.countersign-${randomBytes(4).toString("hex")}`);
  const transit = join(scratch, "transit");
  const rollback: (() => void)[] = [];
  const move = (from: string, to: string): void => {
    fs.renameSync(from, to);
    rollback.push(() => fs.renameSync(to, from));
  };

  try {
    if (!entryAt(plugins)) {
      createFolder(plugins, { ...home.owner, mode: 0o755 });
      rollback.push(() => fs.rmdirSync(plugins));
    }
    fs.mkdirSync(transit, { recursive: true, mode: 0o700 });
    rollback.push(() => fs.rmSync(scratch, { recursive: true }));
    writeCopy(join(transit, "new"), home, { source, connection, receipt });
    if (backup) {
      createFile(join(home.path, backup), original ?? "", { ...home.owner, mode: 0o600 });
      rollback.push(() => fs.rmSync(join(home.path, backup)));
    }
    if (entryAt(home.plugin)) move(home.plugin, join(transit, "old"));
    move(join(transit, "new"), home.plugin);

    assertInstallable(home, original);
    if (edited !== undefined && original !== undefined) replaceFile(home.config, edited);
    else if (edited !== undefined) createFile(home.config, edited, { ...home.owner, mode: 0o600 });
  } catch (error) {
    for (const undo of rollback.reverse()) undo();
    throw error;
  }
  fs.rmSync(scratch, { recursive: true });
  return backup && join(home.path, backup);
}
