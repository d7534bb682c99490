import { byName } from "../data";
import { BATCHES } from "./batches";
import type { Launcher } from "./launch";
import { REMOTE } from "./remote";
import { SHELLS } from "./shells";
import { WRAPPERS } from "./wrappers";

const LAUNCHERS = byName({ ...WRAPPERS, ...SHELLS, ...BATCHES, ...REMOTE });

export function launcherFor(program: string): Launcher | undefined {
  return LAUNCHERS.get(program);
}
