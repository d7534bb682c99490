// Node has no flock. The lock belongs to the open file, so a child can take it on a descriptor that we keep.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { basename, dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "@/lib/core/errors";
import { Refusal } from "@/lib/core/refusal";
import { createFile, type Ownership } from "../files";
import type { Bounds } from "./bounds";

const BUSY = 75;
const RETRY_MS = 100;

const PYTHON = `import fcntl, sys
try: fcntl.flock(3, fcntl.LOCK_EX | fcntl.LOCK_NB)
except BlockingIOError: sys.exit(${BUSY})`;
const PERL = `open(my $f, "+<&=3") or exit 2; flock($f, 6) or exit($!{EWOULDBLOCK} ? ${BUSY} : 2)`;

/** macOS has no flock(1), and BusyBox's has no -E. */
const LOCKERS: [string, ...string[]][] = [
  ["flock", "-xn", "-E", String(BUSY), "3"],
  ["perl", "-e", PERL],
  ["python3", "-I", "-S", "-c", PYTHON],
];

/** False while someone else holds it. The lock ends when the descriptor is closed, as by kill -9. */
export function tryFlock(descriptor: number): boolean {
  for (const [program, ...args] of LOCKERS) {
    const { status } = spawnSync(program, args, { stdio: ["ignore", "ignore", "ignore", descriptor] });
    if (status === 0 || status === BUSY) return status === 0;
  }
  throw new Refusal(
    "unavailable",
    "A file could not be locked. That needs flock, perl or python3 on PATH, and a file system with locks.",
  );
}

/** Gives the descriptor to close, or undefined if the lock stayed taken. The file stays, as Hermes leaves it. */
export async function takeLock(
  bounds: Bounds,
  file: string,
  ownership: Ownership,
  seconds: number,
): Promise<number | undefined> {
  const descriptor = bounds.inFolder(dirname(file), (named) => {
    try {
      createFile(named(basename(file)), "", ownership);
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
    }
    return fs.openSync(named(basename(file)), fs.constants.O_RDWR | fs.constants.O_NOFOLLOW);
  });
  const deadline = performance.now() + seconds * 1000;
  let locked = false;
  try {
    while (!(locked = tryFlock(descriptor)) && performance.now() < deadline) await sleep(RETRY_MS);
  } finally {
    if (!locked) fs.closeSync(descriptor);
  }
  return locked ? descriptor : undefined;
}
