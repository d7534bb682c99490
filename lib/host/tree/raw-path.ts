// A file's name need not be UTF-8. Paths here are "raw": one character for each byte, so that none is lost.
import fs from "node:fs";
import { codeOf } from "@/lib/core/errors";
import { Refusal } from "@/lib/core/refusal";
import { entryAt } from "../files";

const MOST_LINKS = 40;
const DESCRIPTORS = fs.existsSync("/proc/self/fd") ? "/proc/self/fd" : undefined;

export const toRaw = (path: string): string => Buffer.from(path).toString("latin1");
export const bytesOf = (raw: string): Buffer => Buffer.from(raw, "latin1");
export const fromRaw = (raw: string): string => bytesOf(raw).toString();
export const statAt = (raw: string): fs.Stats | undefined => entryAt(bytesOf(raw));

/** Where a path leads, as the kernel would take it, although its last parts may not exist yet. */
export function resolveRaw(path: string, followsLast: boolean): string {
  const pending = path.split("/").reverse();
  let [real, links] = ["", 0];
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === "" || name === ".") continue;
    const next = name === ".." ? real.slice(0, Math.max(0, real.lastIndexOf("/"))) : `${real}/${name}`;
    if (!(followsLast || pending.length > 0) || !statAt(next)?.isSymbolicLink()) {
      real = next;
      continue;
    }
    if (++links > MOST_LINKS) throw new Refusal("invalid", `${fromRaw(path)} is a loop of links.`);
    const target = fs.readlinkSync(bytesOf(next), "latin1");
    if (target.startsWith("/")) real = "";
    pending.push(...target.split("/").reverse());
  }
  return real || "/";
}

/** A folder that is reached through no link. */
export function isRealFolder(raw: string): boolean {
  try {
    return statAt(raw)?.isDirectory() === true && fs.realpathSync.native(bytesOf(raw), "latin1") === raw;
  } catch (error) {
    if (codeOf(error) === "ELOOP") return false;
    throw error;
  }
}

export type Named = (name: string) => Buffer;

/** On Linux `named` goes through the open folder, so a link that is put in its place is not followed. */
export function inRealFolder<T>(folder: string, work: (named: Named, descriptor: number) => T): T {
  const descriptor = fs.openSync(bytesOf(folder), fs.constants.O_RDONLY | fs.constants.O_DIRECTORY);
  const pinned = DESCRIPTORS ? `${DESCRIPTORS}/${descriptor}` : folder;
  try {
    if (fs.realpathSync.native(bytesOf(pinned), "latin1") !== folder) {
      throw new Refusal("forbidden", `${fromRaw(folder)} has been moved, or replaced by a link.`);
    }
    return work((name) => bytesOf(`${pinned}/${name}`), descriptor);
  } catch (error) {
    if (error instanceof Error) error.message = error.message.replaceAll(`${pinned}/`, `${fromRaw(folder)}/`);
    throw error;
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Lazily, so that a huge folder can be refused before it has been listed. */
export function* namesIn(folder: Buffer): Generator<string> {
  const listing = fs.opendirSync(folder, { encoding: "latin1" });
  try {
    for (let entry = listing.readSync(); entry; entry = listing.readSync()) yield entry.name;
  } finally {
    listing.closeSync();
  }
}
