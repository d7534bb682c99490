import { setFlagsFromString } from "node:v8";

/** Since it is kept from growing, it starts with room: with the usual 1 MiB a checkpoint takes a tenth longer. */
export const YOUNG_GENERATION = "--min-semi-space-size=4";

/** For a process that takes checkpoints. Each makes garbage for every file, which V8 would let grow to several times what is in use. */
export function keepHeapSmall(): void {
  setFlagsFromString("--semi-space-growth-factor=1 --heap-growing-percent=15");
}
