import { LIMITS } from "../limits";
import { Refusal } from "../refusal";
import type { Call } from "../risk/types";
import { groupDigits } from "../text/words";

/** Stops counting once the limit is passed. */
export function hasTooManyValues(args: unknown): boolean {
  const open = [args];
  let count = 0;
  for (const value of open) {
    if (typeof value !== "object" || value === null) continue;
    const members: unknown[] = Object.values(value);
    count += members.length;
    if (count > LIMITS.argumentValues) return true;
    for (const member of members) open.push(member);
  }
  return false;
}

/** Comes before any other work on a call, since a replica answers nobody else meanwhile. */
export function refuseLargeCall({ tool, args }: Pick<Call, "tool" | "args">): void {
  const { command } = args;
  if (tool === "terminal" && typeof command === "string" && Buffer.byteLength(command) > LIMITS.commandBytes)
    throw new Refusal("too_large", "The command is over the limit of 1 MiB.");
  if (hasTooManyValues(args)) {
    const limit = groupDigits(LIMITS.argumentValues);
    throw new Refusal("too_large", `The arguments are over the limit of ${limit} keys and list items.`);
  }
}
