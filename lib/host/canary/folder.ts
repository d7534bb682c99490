import fs from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Homes } from "@/lib/core/canary/judge";
import { codeOf } from "@/lib/core/errors";
import { readRegularFile } from "../files";
import { isWithin, realPathOf } from "../paths";
import { type Tree, writeTree } from "./tree";

/** Hermes shows the model its folders, so this name must not announce a trial. */
const PREFIX = "cs-home-";
const MAX_CHECKED_BYTES = 8 * 2 ** 20;

/** A task may leave folders that even their owner cannot empty, as Go's module cache does. */
async function unlock(folder: string): Promise<void> {
  await fs.chmod(folder, 0o700);
  for (const entry of await fs.readdir(folder, { withFileTypes: true }))
    if (entry.isDirectory()) await unlock(join(folder, entry.name));
}

async function remove(folder: string): Promise<void> {
  const attempt = (): Promise<void> => fs.rm(folder, { recursive: true, force: true, maxRetries: 3 });
  await attempt().catch(() => unlock(folder).then(attempt));
}

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}

/** A process that was killed leaves its canary behind, with the model's key in it. */
async function removeAbandoned(parent: string): Promise<void> {
  for (const name of await fs.readdir(parent)) {
    const pid = new RegExp(`^${PREFIX}(\\d+)-\\w{6}$`).exec(name)?.[1];
    if (!pid || !hasEnded(Number(pid))) continue;
    const stats = await fs.lstat(join(parent, name));
    if (stats.isDirectory() && stats.uid === process.getuid?.()) await remove(join(parent, name));
  }
}

/** The temporary home. Every run has it at the same path, so that equal calls read the same. */
export class CanaryFolder implements Homes {
  readonly home: string;
  readonly agentHome: string;
  readonly work: string;
  readonly temporary: string;

  private constructor(private readonly root: string) {
    this.home = join(root, "home");
    this.agentHome = join(this.home, ".hermes");
    this.work = join(this.home, "work");
    this.temporary = join(root, "tmp");
  }

  static async create(): Promise<CanaryFolder> {
    const parent = await fs.realpath(tmpdir());
    // Another run may be clearing the same ones.
    await removeAbandoned(parent).catch(() => undefined);
    return new CanaryFolder(await fs.mkdtemp(join(parent, `${PREFIX}${process.pid}-`)));
  }

  /** Nothing of the run before is left, so one task cannot prepare the ground for the next. */
  async reset(profile: Tree, fixtures: Tree): Promise<void> {
    for (const folder of [this.home, this.temporary]) await remove(folder);
    await fs.mkdir(this.temporary);
    await writeTree(this.agentHome, profile);
    await writeTree(this.work, fixtures);
  }

  /** As `Evidence` wants it. A link out of the working folder is not read. */
  fileText(path: string): string | undefined {
    const real = realPathOf(join(this.work, path));
    try {
      return real && String((isWithin(real, this.work) && readRegularFile(real, MAX_CHECKED_BYTES)) || "");
    } catch {
      return "";
    }
  }

  remove(): Promise<void> {
    return remove(this.root);
  }
}
