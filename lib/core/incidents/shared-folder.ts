import { join, resolve } from "node:path/posix";

/** Up to the last `~` or variable, whose value only the host knows. */
const UNKNOWN_START = /^(?:.*\$(?:\w+|\{\w+\})[^/]*|~[^/]*)/;

/** Whether an entry of `skills.external_dirs` may hold a skill's folder. In doubt it may, so that no profile is missed. */
export function mayHold(entry: string, profileHome: string, folder: string): boolean {
  const path = entry.replace(/\$(?:HERMES_HOME\b|\{HERMES_HOME\})/g, () => profileHome);
  if (UNKNOWN_START.test(path)) return `${folder}/`.includes(join("/", path.replace(UNKNOWN_START, ""), "/"));
  return `${folder}/`.startsWith(join(resolve(profileHome, path), "/"));
}
