// These agents run a call when its hook crashes, hangs or exits with 1. Here every such end is exit 2, which blocks.
import { writeSync } from "node:fs";
import { hookAgentNamed } from "@/lib/core/agents/all";
import { notRun } from "@/lib/core/hooks/messages";
import { readPayload } from "@/lib/core/hooks/payload";
import { TIMES } from "@/lib/core/limits";
import { isRefusal, Refusal } from "@/lib/core/refusal";
import { hookHome } from "@/lib/host/hooks/home";
import type { ConsoleOptions } from "../console-client";
import { resolveTypedPath } from "../data-folder";
import { causeOf, inertLine } from "../terminal";
import { answer } from "./answer";
import { WIND_UP_MS } from "./ask";

const BLOCKED = 2;
/** A result can be far larger than the call. */
const PAYLOAD_MIB = 32;
const PAYLOAD_SECONDS = 5;
const INTERRUPTED = "The hook was interrupted while it waited.";

export interface HookOptions extends ConsoleOptions {
  home?: string;
  wait?: string;
}

function whyFailed(error: unknown): string {
  if (isRefusal(error) && error.code === "unauthenticated") {
    return "Countersign does not accept this agent's token. `countersign connect` gets a new one.";
  }
  const isOutage = isRefusal(error) && error.code === "unavailable" && !error.details.storage;
  const lead = isOutage ? "The Countersign gate is unreachable" : "Countersign could not check it";
  return `${lead}: ${causeOf(error)}`;
}

function end(code: number, message: string): never {
  try {
    writeSync(2, `${inertLine(message)}\n`);
  } finally {
    process.exit(code);
  }
}

export function block(error: unknown): never {
  end(BLOCKED, notRun(whyFailed(error)));
}

function secondsIn(wait: string): number {
  if (/^[1-9]\d*$/.test(wait) && Number(wait) <= TIMES.hold) return Number(wait);
  throw new Refusal("invalid", `--wait takes a number of seconds from 1 to ${TIMES.hold}.`);
}

function readInput(): Promise<string> {
  return new Promise((resolve, reject) => {
    const refuse = (why: string): void => reject(new Refusal("invalid", why));
    const chunks: Buffer[] = [];
    let bytes = 0;
    setTimeout(refuse, PAYLOAD_SECONDS * 1000, `No payload came in ${PAYLOAD_SECONDS} seconds.`).unref();
    process.stdin.on("error", reject).on("end", () => resolve(Buffer.concat(chunks).toString()));
    process.stdin.on("data", (chunk: Buffer) => {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > PAYLOAD_MIB * 2 ** 20) refuse(`The payload is over the limit of ${PAYLOAD_MIB} MiB.`);
    });
  });
}

function watchForInterrupt(): AbortSignal {
  const controller = new AbortController();
  const interrupt = (): void => controller.abort(new Error(INTERRUPTED));
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, interrupt);
  // An agent may stop only the shell that started us.
  const parent = process.ppid;
  setInterval(() => process.ppid !== parent && interrupt(), 500).unref();
  return controller.signal;
}

/** Answers the payload on standard input, and ends the process. */
export async function runHook(name: string, { home: folder, wait, ...console }: HookOptions): Promise<void> {
  let fail = block;
  process.exitCode = BLOCKED;
  process.on("uncaughtException", (error) => fail(error));
  const interrupt = watchForInterrupt();
  try {
    const agent = hookAgentNamed(name);
    const holdSeconds = wait === undefined ? agent.safeWaitSeconds : secondsIn(wait);
    const home = hookHome(agent, folder === undefined ? undefined : resolveTypedPath(folder));
    const payload = readPayload(agent, await readInput());
    // Once the call has run, exit 2 would only hide its result from the model.
    if (payload.moment !== "before")
      fail = (error) => end(0, `Countersign was not told of this: ${causeOf(error)}`);
    else
      setTimeout(() => block(new Error("The hook ran out of time.")), holdSeconds * 1000 + WIND_UP_MS + 500);
    interrupt.throwIfAborted();
    const { reply, refusal } = await answer({ home, console, holdSeconds, interrupt }, payload);
    if (refusal) end(BLOCKED, refusal);
    process.stdout.write(reply ? `${JSON.stringify(reply)}\n` : "", (error) =>
      error ? fail(error) : process.exit(0),
    );
  } catch (error) {
    fail(interrupt.aborted ? interrupt.reason : error);
  }
}
