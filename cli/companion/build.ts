import fs from "node:fs";
import { join } from "node:path";
import { sha256 } from "@/lib/core/sha256";
import { orUndefined } from "@/lib/host/files";
import { packageRoot } from "../package-root";

/** Started directly, since the launcher of a checkout may first spend a while building. */
export const PROGRAM = join(packageRoot, "dist/cli/main.js");

/** Tells one copy or version of Countersign from another. Undefined while it is being replaced. */
export function installedBuild(): string | undefined {
  // The entry names its first chunk by a hash that covers them all.
  return orUndefined(() => sha256(`${PROGRAM}\n${fs.readFileSync(PROGRAM, "utf8")}`));
}
