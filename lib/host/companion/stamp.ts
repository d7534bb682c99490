import type fs from "node:fs";

/** Differs once a file has been written to or replaced. */
export function stampOf(stats: fs.Stats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "";
}
