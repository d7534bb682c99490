import type { Check } from "@/lib/core/hermes/probe-result";
import { isRefusal } from "@/lib/core/refusal";
import { countOf } from "@/lib/core/text/words";
import { say, wasWarned } from "./dialogue";
import { isUnknownToken } from "./tokens";

/** What doctor has found, printed as it goes. */
export class Examination {
  readonly checks: Check[] = [];

  /** `reconnect` says how this agent is connected again. */
  constructor(private readonly reconnect: string) {}

  note(...checks: Check[]): void {
    // Run by `connect`, it would repeat the warnings that connecting has just given.
    for (const { level, text } of checks)
      if (level !== "warning" || !wasWarned(text)) say(text, level.padEnd(9));
    this.checks.push(...checks);
  }

  problem(text: string): void {
    this.note({ level: "problem", text });
  }

  /** A step that is refused is one more problem, and the rest goes on. */
  async attempt<T>(step: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await step();
    } catch (error) {
      if (!isRefusal(error)) throw error;
      this.problem(
        isUnknownToken(error)
          ? `The console does not accept this agent's token. ${this.reconnect}`
          : error.message,
      );
      return undefined;
    }
  }

  conclude(allWell: string): void {
    const problems = this.checks.filter(({ level }) => level === "problem").length;
    console.log();
    say(problems > 0 ? `Found ${countOf(problems, "problem")}.` : allWell);
    if (problems > 0) process.exitCode = 1;
  }
}
