import { setFlagsFromString } from "node:v8";

/** For a process that takes checkpoints. Each makes garbage for every file, which V8 would let grow to several times what is in use. */
export function keepHeapSmall(): void {
  setFlagsFromString("--semi-space-growth-factor=1 --heap-growing-percent=30");
}
