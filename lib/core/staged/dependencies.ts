import { withLf } from "../text/python";
import type { Draft } from "./draft";
import { type Need, Obstacle } from "./obstacle";
import { type Applied, lineageOf, type QueuedWrite, tryWrite } from "./outcome";
import { type Claim, type Patch, PATCH_CONTEXT, type Write } from "./write";

/** Bounds the search for one record, so that a backlog on one file stays quick. */
const MAX_TRIALS = 24;
const MAX_REPLAYED = 100;
const MAX_REWRITES_SEARCHED = 24;

function subjectOf(need: Need): string {
  return "path" in need ? need.path : need.name;
}

/** The sought text may lie inside what the patch inserts, span it, or cross one of its ends. */
function bringsAbout({ scene }: Patch, sought: string): boolean {
  if (sought.length <= PATCH_CONTEXT) return scene.after.includes(sought) && !scene.before.includes(sought);
  const ends = [sought.slice(0, PATCH_CONTEXT), sought.slice(-PATCH_CONTEXT)];
  return sought.includes(scene.after) || ends.some((end) => scene.after.includes(end));
}

function maySupply(claim: Claim, need: Need): boolean {
  switch (need.kind) {
    case "skill":
      return claim.kind === "skill" && claim.does === "creates";
    case "vacancy":
      return claim.kind === "skill" && claim.does === "deletes";
    case "file":
      return claim.kind === "file" && claim.content !== null;
    case "room":
      return claim.kind === "entry" && (claim.taken?.length ?? 0) > (claim.added?.length ?? 0);
    case "text":
      if (claim.kind === "patch") return bringsAbout(claim, need.text);
      if (claim.kind === "entry") return claim.added?.includes(need.text) ?? false;
      return claim.kind === "file" && claim.content !== null && withLf(claim.content).includes(need.text);
  }
}

/** Finds, for a record that cannot be applied now, the records after which it can. */
export class Suppliers {
  /** Each list is oldest first. */
  private readonly bySubject = new Map<string, { step: QueuedWrite; claim: Claim }[]>();
  private readonly order = new Map<QueuedWrite, number>();

  /** A step is added after those it waits on. */
  add(step: QueuedWrite): void {
    this.order.set(step, this.order.size);
    for (const claim of step.claims) {
      if (claim.kind === "skill" && claim.does === "needs") continue;
      const claims = this.bySubject.get(claim.on) ?? [];
      claims.splice(claims.findLastIndex((each) => each.step.place <= step.place) + 1, 0, { step, claim });
      this.bySubject.set(claim.on, claims);
    }
  }

  /** These steps in an order in which they can be applied. */
  inOrder(steps: Iterable<QueuedWrite>): QueuedWrite[] {
    return [...steps].sort((a, b) => this.order.get(a)! - this.order.get(b)!);
  }

  resolve(write: Write, place: number, first: Obstacle): (Applied & { parents: QueuedWrite[] }) | undefined {
    let trials = MAX_TRIALS;
    const search = (
      { need }: Obstacle,
      parents: QueuedWrite[],
      draft?: Draft,
    ): ReturnType<typeof this.resolve> => {
      if (!need) return undefined;
      const applied = lineageOf(parents);
      for (const step of this.candidates(need, place)) {
        if (applied.has(step)) continue;
        if (trials-- <= 0) return undefined;
        const next = draft ? this.replay(step, draft, applied) : step.draft;
        if (!next) continue;
        const chosen = [...parents, step];
        const result = tryWrite(write, next);
        if (!(result instanceof Obstacle)) return { ...result, parents: chosen };
        const progressed =
          result.need?.kind === "room" || JSON.stringify(result.need) !== JSON.stringify(need);
        const found = progressed ? search(result, chosen, next) : undefined;
        if (found) return found;
      }
      return undefined;
    };
    return search(first, []);
  }

  /** The nearest earlier record first. Only a missing skill or file is looked for in later ones. */
  private *candidates(need: Need, place: number): Iterable<QueuedWrite> {
    const claims = this.bySubject.get(subjectOf(need)) ?? [];
    const split = claims.findLastIndex(({ step }) => step.place < place) + 1;
    const later = need.kind === "skill" || need.kind === "file" ? claims.slice(split) : [];
    let rewrites = 0;
    for (const { step, claim } of claims.slice(0, split).reverse().concat(later)) {
      if (need.kind === "text" && claim.kind === "file" && ++rewrites > MAX_REWRITES_SEARCHED) continue;
      if (maySupply(claim, need)) yield step;
    }
  }

  private replay(step: QueuedWrite, on: Draft, applied: Set<QueuedWrite>): Draft | undefined {
    const steps = [...lineageOf([step])].filter((each) => !applied.has(each));
    if (steps.length > MAX_REPLAYED) return undefined;
    let draft = on;
    for (const { write } of this.inOrder(steps)) {
      const result = tryWrite(write, draft);
      if (result instanceof Obstacle) return undefined;
      draft = result.draft;
    }
    return draft;
  }
}
