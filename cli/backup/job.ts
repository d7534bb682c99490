import { Refusal } from "@/lib/core/refusal";
import type { Lifetime } from "../launcher/lifetime";
import { inertLine } from "../terminal";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/** Runs work that ends by itself, and then its steps. For such work, being told to stop is a failure. */
export async function runJob(work: (lifetime: Lifetime) => Promise<string[]>): Promise<void> {
  const stopping = new AbortController();
  const interrupt = (): void =>
    stopping.abort(new Refusal("unavailable", "Interrupted, so nothing was kept."));
  for (const signal of SIGNALS) process.on(signal, interrupt);
  const steps: (() => void | Promise<void>)[] = [];
  let lines: string[];
  try {
    lines = await work({ stop: stopping.signal, atExit: (step) => steps.push(step) });
  } catch (error) {
    stopping.signal.throwIfAborted();
    throw error;
  } finally {
    for (const step of steps.reverse()) await step();
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
  console.log(lines.map(inertLine).join("\n"));
}
