import type fs from "node:fs";

/** Caches and installed packages, which change as a skill's scripts run. */
const GENERATED = new Set(["__pycache__", "node_modules"]);

/** Whether history keeps a file or folder of this name below a skills folder. */
export function isTrackedName(name: string): boolean {
  return !name.startsWith(".") && !GENERATED.has(name);
}

/** Differs once a file has been written to or replaced. */
export function stampOf(stats: fs.Stats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "";
}
