import { countOf, groupDigits } from "../text/words";
import type { Difference, Differences, Side } from "./types";

/** What one action changed, less what has been undone. */
export interface Step {
  id: string;
  headline: string;
  items: Difference[];
}

/** A file's change over one or more actions, oldest first. */
export interface NetChange extends Difference {
  actions: Pick<Step, "id" | "headline">[];
}

export function kindOf({ before, after }: Difference): "added" | "changed" | "deleted" {
  return !before ? "added" : after ? "changed" : "deleted";
}

const looksSame = (a: Side, b: Side): boolean => a?.summary === b?.summary && a?.text === b?.text;

/** A summary alone does not show that two files hold the same. */
function cancelsOut({ before, after }: Difference): boolean {
  return looksSame(before, after) && (!before || before.text !== undefined);
}

/**
 * Joins each file's changes, given oldest first. Where an action found a file otherwise than the last one left it,
 * someone else changed it, so the two stay apart and that change is in neither.
 */
export function netChanges(steps: Step[]): NetChange[] {
  const all: NetChange[] = [];
  const latest = new Map<string, NetChange>();
  for (const { items, ...action } of steps) {
    for (const { name, before, after, isGit } of items) {
      const earlier = latest.get(name);
      if (earlier && (isGit || looksSame(earlier.after, before))) {
        earlier.after = after;
        earlier.actions.push(action);
        continue;
      }
      const change = { name, before, after, isGit, actions: [action] };
      all.push(change);
      latest.set(name, change);
    }
  }
  return all
    .filter((change) => change.isGit || change.actions.length === 1 || !cancelsOut(change))
    .sort((a, b) => Number(a.isGit ?? 0) - Number(b.isGit ?? 0) || a.name.localeCompare(b.name, "en"));
}

/** A file that is listed twice counts once, by its first state and its last. */
export function countFiles(files: Difference[]): Differences["files"] {
  const whole = new Map<string, Difference>();
  for (const file of files) whole.set(file.name, { ...(whole.get(file.name) ?? file), after: file.after });
  const counts = { added: 0, changed: 0, deleted: 0, needTick: 0 };
  for (const file of whole.values()) if (file.before ?? file.after) counts[kindOf(file)]++;
  return counts;
}

/** Such as "2 files deleted, 1 changed". Nothing where the target does not count files. */
export function describeFiles(files: Differences["files"]): string | undefined {
  const kinds = (["deleted", "changed", "added"] as const).filter((kind) => files?.[kind]);
  const counted = kinds.map(
    (kind, index) => `${index === 0 ? countOf(files![kind], "file") : groupDigits(files![kind])} ${kind}`,
  );
  return counted.join(", ") || undefined;
}
