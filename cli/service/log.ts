import fs from "node:fs";
import { join } from "node:path";
import { readIfPresent, succeeds } from "@/lib/host/files";

const MOST_BYTES = 16 * 1024 * 1024;

export function logFile(data: string): string {
  return join(data, "console.log");
}

/** It will hold the first admin's link, so only its owner may read it. The last one is kept beside it. */
export function beginLog(data: string): void {
  const log = logFile(data);
  if (fs.existsSync(log)) fs.renameSync(log, `${log}.1`);
  fs.writeFileSync(log, "", { mode: 0o600 });
}

/** By copying, since the console has the file open to append. A full disk must not stop the console. */
export function trimLog(data: string): void {
  const log = logFile(data);
  succeeds(() => {
    if (fs.statSync(log).size <= MOST_BYTES) return;
    fs.copyFileSync(log, `${log}.1`);
    fs.truncateSync(log);
  });
}

/** The whole lines that are meant for a person, without the JSON records. */
export function readPlainLines(data: string): string[] {
  const lines = (readIfPresent(logFile(data))?.toString() ?? "").split("\n").slice(0, -1);
  return lines.filter((line) => !line.startsWith("{"));
}
