import type { Chore } from "../settings/chore";
import { MirrorRunner } from "./run";

const runner = new MirrorRunner();

export const MIRROR_CHORES: Chore[] = [
  { doing: "Mirroring to git", everyMs: 3000, work: () => runner.run() },
];
