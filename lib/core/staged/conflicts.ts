import { lineageOf, type QueuedWrite } from "./outcome";
import { STAGED_LIMITS } from "./types";
import type { Claim, Patch, Range } from "./write";

type EntryClaim = Extract<Claim, { kind: "entry" }>;

/** Both lists are in order. An empty range, which is an insertion, cuts only what it lies strictly inside. */
function cuts(changed: Range[], matched: Range[]): boolean {
  let next = 0;
  return changed.some(([start, end]) => {
    while (next < matched.length && matched[next]![1] <= start) next++;
    return next < matched.length && matched[next]![0] < end;
  });
}

/** After `a`, the text that `b` looks for is gone, or is there twice. */
function spoilsPatch(a: Patch, b: Patch): boolean {
  if (!b.everywhere && a.inserted.includes(b.sought) && !a.sought.includes(b.sought)) return true;
  if (a.sought === b.sought && (a.inserted === b.inserted || !onlyAdds(a))) return true;
  return cuts(a.changed, b.matched) && a.base === b.base;
}

/** Keeps what it found as an anchor, and puts whole lines before or after it. */
function onlyAdds({ sought, inserted }: Patch): boolean {
  return inserted.includes(sought) && inserted.split("\n").length > sought.split("\n").length;
}

function spoilsEntry(a: EntryClaim, b: EntryClaim): boolean {
  if (b.taken === undefined) return false;
  if (a.taken === b.taken || a.evicted?.includes(b.taken)) return true;
  return b.sought !== undefined && a.added !== undefined && a.added !== b.taken && a.added.includes(b.sought);
}

/** In one order or the other, the second would fail or would undo the first. */
function clash(a: Claim, b: Claim): boolean {
  if (a.kind === "entry" && b.kind === "entry") return spoilsEntry(a, b) || spoilsEntry(b, a);
  if (a.kind === "patch" && b.kind === "patch") return spoilsPatch(a, b) || spoilsPatch(b, a);
  if (a.kind === "file" && b.kind === "file") return a.content === null || a.content !== b.content;
  if (a.kind === "skill" && b.kind === "skill") {
    return a.does === "deletes" || b.does === "deletes" || (a.does === "creates" && b.does === "creates");
  }
  return true;
}

/** The steps that each one conflicts with, up to the limit. A step comes after those it waits on. */
export function findConflicts(steps: readonly QueuedWrite[]): Map<QueuedWrite, Set<QueuedWrite>> {
  const conflicts = new Map<QueuedWrite, Set<QueuedWrite>>();
  const bySubject = new Map<string, { step: QueuedWrite; claim: Claim; rivals: Set<QueuedWrite> }[]>();
  const hasRoom = (rivals: Set<QueuedWrite>): boolean => rivals.size < STAGED_LIMITS.relations;

  for (const step of steps) {
    const rivals = new Set<QueuedWrite>();
    conflicts.set(step, rivals);
    if (step.files.length === 0) continue;
    const lineage = lineageOf([step]);
    for (const claim of step.claims) {
      const earlier = bySubject.get(claim.on) ?? [];
      for (const other of earlier) {
        if (!hasRoom(rivals) && !hasRoom(other.rivals)) continue;
        if (lineage.has(other.step) || !clash(claim, other.claim)) continue;
        if (hasRoom(rivals)) rivals.add(other.step);
        if (hasRoom(other.rivals)) other.rivals.add(step);
      }
      earlier.push({ step, claim, rivals });
      bySubject.set(claim.on, earlier);
    }
  }
  return conflicts;
}
