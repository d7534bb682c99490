import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { codeOf } from "@/lib/core/errors";
import { Refusal } from "@/lib/core/refusal";
import type { Storage } from "@/lib/services/config";
import { flushSync } from "@/lib/services/flush";
import { diskFull, OPERATOR_FILE, readOperator, writePrivateFile } from "../data-folder";
import { causeOf } from "../terminal";
import { tryLock } from "./folder-lock.js";
import { ENGINE_FOLDERS } from "./database/running-database";

const MARK_FILE = "countersign.json";
const markSchema = z.object({
  demo: z.boolean(),
  storage: z.enum(["external", "cluster", "pglite"]).optional(),
});
type Mark = z.output<typeof markSchema>;

export interface DataFolder {
  /** Absolute, with links resolved. */
  path: string;
  /** What the folder was first used with; undefined until a database has opened. */
  storage: Storage | undefined;
  rememberStorage(storage: Storage): void;
  release(): void;
}

export class FolderInUse extends Refusal {}

export function readMark(path: string): Mark | undefined {
  const file = join(path, MARK_FILE);
  if (!existsSync(file)) return undefined;
  const text = readFileSync(file, "utf8");
  try {
    // Trimming also drops a BOM.
    return markSchema.parse(JSON.parse(text.trim()));
  } catch {
    throw new Refusal(
      "invalid",
      `${file} is damaged. Restore it from a backup, or choose another folder with --data.`,
    );
  }
}

function writeMark(path: string, mark: Mark): void {
  writePrivateFile(join(path, MARK_FILE), `${JSON.stringify(mark)}\n`);
}

function markAsOurs(path: string, demo: boolean): Mark {
  const mark = readMark(path);
  if (mark?.demo === demo) return mark;
  if (mark) {
    const advice = mark.demo
      ? "holds a demo. Add --demo"
      : "holds real data, which a demo never touches. Leave out --demo";
    throw new Refusal("conflict", `${path} ${advice}, or choose another folder with --data.`);
  }
  const foreign = Object.values(ENGINE_FOLDERS).find((name) => existsSync(join(path, name)));
  if (foreign) {
    throw new Refusal(
      "conflict",
      `${path} has a folder named ${foreign} but no ${MARK_FILE}, so it is not Countersign's. Choose another with --data.`,
    );
  }
  writeMark(path, { demo });
  return { demo };
}

function makeFolder(folder: string): void {
  const topmost = mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (let made = folder; topmost && made.startsWith(topmost); made = dirname(made)) flushSync(dirname(made));
}

async function lock(folder: string): Promise<{ path: string; unlock: (() => void) | undefined }> {
  try {
    makeFolder(resolve(folder));
    const path = realpathSync(folder);
    return { path, unlock: await tryLock(join(path, "lock")) };
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    if (codeOf(error) === "ENOSPC") throw diskFull(folder);
    const cause = codeOf(error) === "EEXIST" ? "it is a file" : causeOf(error);
    throw new Refusal(
      "invalid",
      `Cannot use ${folder} for data (${cause}). Choose another folder with --data.`,
    );
  }
}

/** Creates the data folder if need be, and takes it for this process alone. */
export async function claimFolder(folder: string, demo: boolean): Promise<DataFolder> {
  const { path, unlock } = await lock(folder);
  if (!unlock) {
    const running = readOperator(path);
    const where = running ? `the console at ${running.url}` : "a console that is starting or stopping";
    throw new FolderInUse(
      "conflict",
      `${path} is in use by ${where}. Stop it, or choose another folder with --data.`,
    );
  }
  const release = (): void => {
    rmSync(join(path, OPERATOR_FILE), { force: true });
    unlock();
  };
  try {
    rmSync(join(path, OPERATOR_FILE), { force: true });
    const mark = markAsOurs(path, demo);
    return {
      path,
      storage: mark.storage,
      rememberStorage: (storage) => (mark.storage ? undefined : writeMark(path, { demo, storage })),
      release,
    };
  } catch (error) {
    unlock();
    throw error;
  }
}
