import { byName } from "../data";
import { BATCHES } from "./batches";
import type { Launcher } from "./launch";
import { SHELLS } from "./shells";
import { WRAPPERS } from "./wrappers";

const LAUNCHERS = byName({ ...WRAPPERS, ...SHELLS, ...BATCHES });

export function launcherFor(program: string): Launcher | undefined {
  return LAUNCHERS.get(program);
}
