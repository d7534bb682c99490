import { setFlagsFromString } from "node:v8";

/** For a process that calls wait on. A call passes through much code once, which V8 would take thousands of calls to compile. */
export function compileEarly(): void {
  setFlagsFromString("--always-sparkplug --no-lazy-feedback-allocation");
  // Later versions of V8 have no such flag.
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=6000");
}
