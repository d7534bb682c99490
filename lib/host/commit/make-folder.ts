import { basename, dirname } from "node:path";
import type { Bounds } from "../companion/bounds";
import { createFolder } from "../files";
import type { HermesHome } from "../hermes/home";

/** Hermes closes a profile's own folders, and leaves those below them to the umask. */
export function makeFolder(bounds: Bounds, profile: HermesHome, folder: string): void {
  const mode = dirname(folder) === profile.path ? 0o700 : 0o755;
  bounds.inFolder(dirname(folder), (named, sync) => {
    createFolder(named(basename(folder)), { ...profile.owner, mode });
    sync();
  });
}
