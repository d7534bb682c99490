// The offer to start in observe mode.
import { enrolmentTermsSchema, OBSERVE_NOT_ALLOWED } from "@/lib/core/api/access";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { ConsoleClient } from "../console-client";
import { ask, say } from "./dialogue";
import type { Enrolled } from "./enrol";

export interface ObserveOptions {
  yes?: boolean;
  code?: string;
  observe?: boolean;
}

/** Whether this run may switch observe mode on. Refuses `--observe` where it may not, before anything is changed. */
export async function mayObserve(
  url: string,
  { code, observe }: ObserveOptions,
  known: Enrolled | undefined,
): Promise<boolean> {
  if (known && observe) {
    throw new Refusal(
      "invalid",
      `${known.name} is already enrolled, so nothing was changed. A security lead sets its mode on the Policy page.`,
    );
  }
  if (known) return false;
  // With no code, whoever runs this has the authority to make one.
  if (code === undefined) return true;
  const terms = await new ConsoleClient(url).request("POST", "/enrol/terms", { code: code.trim() });
  const { allowsObserve } = parseOrRefuse(enrolmentTermsSchema, terms);
  if (observe && !allowsObserve) throw new Refusal("invalid", OBSERVE_NOT_ALLOWED);
  return allowsObserve;
}

/** It loosens the gate, so `--yes` alone never chooses it. */
export async function offerObserve({ observe, yes }: ObserveOptions): Promise<boolean> {
  if (observe) return true;
  if (yes || !process.stdin.isTTY) {
    say(
      "The gate will enforce from the start. With --observe it would first only record what it would hold.",
    );
    return false;
  }
  say(
    "In observe mode, risky calls run without asking and only forbidden ones are blocked. After a day, a report says how many prompts to expect.",
    "Optional: ",
  );
  return ask("Start in observe mode?");
}

export function showObserving(url: string, name: string): void {
  say(
    `${name} is in observe mode: its risky calls run without asking. Read its report, and end that, at ${url}/allowlist/observe`,
  );
}
