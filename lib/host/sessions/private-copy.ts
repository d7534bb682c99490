// node-sqlite3-wasm locks a database by making a folder beside it, which Hermes's SQLite does not see, and it has no
// shared memory, so it reads a write-ahead log only as that log's sole owner. It therefore only ever gets a copy.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "@/lib/core/errors";
import { Refusal } from "@/lib/core/refusal";
import { withOpen } from "../files";

const ATTEMPTS = 8;
const PAUSE_MS = 125;
const HEADER_BYTES = 32;

/** Empty for a file that is missing or shorter. */
function headerOf(path: string): Buffer {
  const header = Buffer.alloc(HEADER_BYTES);
  try {
    const length = withOpen(path, fs.constants.O_RDONLY, (descriptor) => fs.readSync(descriptor, header));
    return length === HEADER_BYTES ? header : Buffer.alloc(0);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return Buffer.alloc(0);
    throw error;
  }
}

/**
 * Stays the same for as long as a copy would be whole; undefined while a rollback journal is in use.
 * A log's header changes when the log starts over. Until then it holds every page that a checkpoint may be
 * writing to the main file, and SQLite drops whatever follows its last commit.
 */
function epochOf(path: string): string | undefined {
  if (headerOf(`${path}-journal`)[0]) return undefined;
  const { ino, size, mtimeNs } = fs.statSync(path, { bigint: true });
  return `${ino} ${headerOf(`${path}-wal`).toString("hex") || `${size} ${mtimeNs}`}`;
}

function copy(from: string, to: string): void {
  fs.rmSync(to, { force: true });
  try {
    fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
    fs.chmodSync(to, 0o600);
  } catch (error) {
    if (codeOf(error) === "ENOSPC") {
      throw new Refusal(
        "unavailable",
        "There is no room for a temporary copy of it. Set TMPDIR to a larger disk.",
      );
    }
    if (codeOf(error) !== "ENOENT") throw error;
  }
}

/** Copies a database that may be in use, as of one commit. The original is only read. */
export async function copyDatabase(link: string, to: string): Promise<void> {
  const path = fs.realpathSync(link);
  if (!fs.statSync(path).isFile() || !headerOf(path).toString("latin1").startsWith("SQLite format 3\0")) {
    throw new Refusal("invalid", "It is empty, or is not a SQLite database.");
  }
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    if (attempt > 0) await sleep(PAUSE_MS);
    const epoch = epochOf(path);
    if (epoch === undefined) continue;
    copy(path, to);
    copy(`${path}-wal`, `${to}-wal`);
    if (epochOf(path) === epoch) return;
  }
  throw new Refusal(
    "conflict",
    "It is locked by a write that has not finished. Try again; if Hermes crashed, start it once first.",
  );
}
