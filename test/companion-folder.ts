import fs from "node:fs";
import { randomBytes } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Points this process, and the commands that it runs, at a new companion's folder. Gives the way to leave it. */
export function useOwnCompanionFolder(): () => Promise<void> {
  const earlier = process.env.COUNTERSIGN_COMPANION_DIR;
  const path = join(fs.realpathSync(tmpdir()), `countersign-companion-${randomBytes(5).toString("hex")}`);
  process.env.COUNTERSIGN_COMPANION_DIR = path;
  return async () => {
    if (earlier) process.env.COUNTERSIGN_COMPANION_DIR = earlier;
    fs.rmSync(path, { recursive: true, force: true });
  };
}
