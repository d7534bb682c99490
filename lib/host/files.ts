import { randomBytes } from "node:crypto";
import fs from "node:fs";
import type { z } from "zod";
import { codeOf } from "@/lib/core/errors";
import { Refusal } from "@/lib/core/refusal";

/** Opens to read, following no link at the path and waiting on no pipe. */
export const AS_IT_IS = fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK;

export interface Ownership {
  uid: number;
  gid: number;
  mode: number;
}

/** For work whose failure only means that there is no result. */
export function orUndefined<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export const succeeds = (work: () => unknown): boolean => orUndefined(() => (work(), true)) ?? false;

export function withOpen<T>(path: string | Buffer, flags: number, work: (descriptor: number) => T): T {
  const descriptor = fs.openSync(path, flags);
  try {
    return work(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** What is at a path, without following a link there. */
export function entryAt(path: string | Buffer): fs.Stats | undefined {
  try {
    return fs.lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** Undefined when there is no such file. Anything but a regular file within the limit is refused unread. */
export function readIfPresent(file: string, limitMiB = 2): Buffer | undefined {
  try {
    const stats = fs.statSync(file);
    if (!stats.isFile()) throw new Refusal("invalid", `${file} is not a regular file.`);
    if (stats.size > limitMiB * 2 ** 20) {
      throw new Refusal("too_large", `${file} is over the limit of ${limitMiB} MiB.`);
    }
    return fs.readFileSync(file);
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    if (codeOf(error) !== "EACCES") throw error;
    throw new Refusal(
      "forbidden",
      `This user may not read ${file}. Run this as the user who runs the agent.`,
    );
  }
}

/** When root connects someone's Hermes, what it makes must be theirs. */
function handOver(descriptor: number, { uid, gid, mode }: Ownership): void {
  const made = fs.fstatSync(descriptor);
  try {
    if (made.uid !== uid || made.gid !== gid) fs.fchownSync(descriptor, uid, gid);
  } catch (error) {
    // An owner may keep a file in a group that they cannot give files to.
    if (made.uid !== uid) throw error;
  }
  fs.fchmodSync(descriptor, mode & 0o7777);
}

/** Never writes through a link or over another file. */
export function createFile(
  file: string | Buffer,
  content: string | Uint8Array,
  ownership: Ownership,
  isDurable = true,
): void {
  const descriptor = fs.openSync(file, "wx", 0o600);
  try {
    fs.writeFileSync(descriptor, content);
    handOver(descriptor, ownership);
    if (isDurable) fs.fsyncSync(descriptor);
  } catch (error) {
    fs.rmSync(file, { force: true });
    throw error;
  } finally {
    fs.closeSync(descriptor);
  }
}

/** The file appears whole or not at all, in place of whatever was there. For a file with one writer at a time. */
export function writeWhole(
  file: string,
  content: string | Uint8Array,
  ownership: Ownership,
  isDurable = true,
): void {
  const staged = `${file}.new`;
  fs.rmSync(staged, { force: true });
  createFile(staged, content, ownership, isDurable);
  fs.renameSync(staged, file);
}

export function createFolder(folder: string | Buffer, ownership: Ownership): void {
  fs.mkdirSync(folder, 0o700);
  withOpen(folder, AS_IT_IS | fs.constants.O_DIRECTORY, (descriptor) => handOver(descriptor, ownership));
}

/** The file changes whole or not at all, and keeps its owner, its mode and any link to it. */
export function replaceFile(link: string, content: string): void {
  const file = fs.realpathSync(link);
  const staged = `${file}.${randomBytes(4).toString("hex")}.tmp`;
  createFile(staged, content, fs.statSync(file));
  try {
    fs.renameSync(staged, file);
  } catch (error) {
    // A file mounted into a container cannot be swapped.
    if (codeOf(error) !== "EBUSY") throw error;
    fs.writeFileSync(file, content, { flush: true });
  } finally {
    fs.rmSync(staged, { force: true });
  }
}

export function removeIfEmpty(folder: string): void {
  if (entryAt(folder)?.isDirectory() && fs.readdirSync(folder).length === 0) {
    fs.rmdirSync(folder);
  }
}

/** Follows no link at the path, and waits on no pipe. Undefined for what is not a regular file within the limit. */
export function readRegularFile(path: string | Buffer, limitBytes: number): Buffer | undefined {
  return withOpen(path, AS_IT_IS, (descriptor) => {
    const stats = fs.fstatSync(descriptor);
    if (!stats.isFile() || stats.size > limitBytes) return undefined;
    const content = fs.readFileSync(descriptor);
    return content.length > limitBytes ? undefined : content;
  });
}

/** Undefined when it is missing or damaged. */
export function parseJson<T extends z.ZodType>(
  bytes: Buffer | undefined,
  schema: T,
): z.output<T> | undefined {
  return orUndefined(() => schema.parse(JSON.parse(String(bytes).replace(/^\uFEFF/, ""))));
}

export function readJson<T extends z.ZodType>(file: string, schema: T): z.output<T> | undefined {
  return parseJson(readIfPresent(file), schema);
}
