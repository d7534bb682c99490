/** Caches and installed packages, which change as a skill's scripts run. */
const GENERATED = new Set(["__pycache__", "node_modules"]);

/** Whether the companion watches a file or folder of this name below a skills folder. */
export function isTrackedName(name: string): boolean {
  return !name.startsWith(".") && !GENERATED.has(name);
}

/** Of a skill kept elsewhere, the folders above it say nothing, so only the file's own name counts. */
export function isTrackedPath(path: string): boolean {
  return path
    .split("/")
    .slice(path.startsWith("/") ? -1 : 0)
    .every(isTrackedName);
}

/** Hermes and its users edit these as a matter of course, so a change is kept but raises no alert. */
export function isSettingsFile(path: string): boolean {
  return path === "config.yaml" || path === "cron/jobs.json";
}
