// A claim says which kinds of change a call can make to one path. Any other difference is someone else's.
import { basename, dirname } from "node:path";
import { z } from "zod";
import { TIMES } from "@/lib/core/limits";
import { FOLDER } from "@/lib/core/undo/effects";
import { findMayDelete, type FoundEntry } from "@/lib/core/undo/find-test";
import { type ChangeKind, effectSchema } from "@/lib/core/undo/places";
import { type Change, keepsContent } from "../tree/changes";
import { fromRaw, statAt } from "../tree/raw-path";
import { rootSchema, type State, stateOf } from "../tree/tree";

export const claimSchema = rootSchema.extend({
  ...effectSchema.shape,
  /** A credential file is copied or moved there. */
  isSecret: z.boolean().optional(),
});
/** `from` is the file that is copied or moved there, until the snapshot has read what that `leaves`. */
export type Claim = z.output<typeof claimSchema> & { from?: string };

export const fingerprintOf = ({ kind, content }: State): string =>
  kind === "file" ? content : kind === "folder" ? FOLDER : `${kind} ${content}`;

export const can = (claims: Claim[], ...kinds: ChangeKind[]): boolean =>
  claims.some((claim) => kinds.some((kind) => claim.kinds.includes(kind)));

/** What taking a change back does. */
export function claimToUndo(change: Change): Claim {
  const { path, before, after } = change;
  const claim = (...kinds: ChangeKind[]): Claim => ({ path, deep: false, kinds });
  if (!before) return claim("delete");
  if (!after) return { ...claim("create"), leaves: [fingerprintOf(before)] };
  return keepsContent(change) ? claim("mode", "times") : claim("content");
}

const makesOnlyFolder = ({ kinds, leaves }: Claim): boolean =>
  kinds.join() === "create" && leaves?.join() === FOLDER;

/** A call's claims, by path. */
export class Claims {
  readonly #byPath = new Map<string, Claim[]>();
  readonly #tests = new Map<Claim, (entry: FoundEntry) => boolean>();

  constructor(
    readonly all: Claim[],
    private readonly takenAt = Date.now(),
  ) {
    for (const claim of all) {
      this.#byPath.set(claim.path, [...(this.#byPath.get(claim.path) ?? []), claim]);
      if (claim.find) this.#tests.set(claim, findMayDelete(claim.find.words));
    }
  }

  /** Those that reach a path, given what the snapshot found there. */
  at(path: string, found: Pick<State, "kind" | "size" | "mtimeMs"> | undefined): Claim[] {
    const reaching = this.#over(path);
    // Another step may have changed what find goes by.
    if (can(reaching, "create", "content", "times")) return reaching;
    return reaching.filter((claim) => !claim.find || (found && this.#finds(claim, path, found)));
  }

  /** Whether a change by one of the two calls could be taken for the other's. */
  meets(other: Claims): boolean {
    const isAlike = (first: Claim, second: Claim): boolean =>
      !(makesOnlyFolder(first) && makesOnlyFolder(second)) && can([first], ...second.kinds);
    const reaches = (first: Claims, second: Claims): boolean =>
      second.all.some((claim) => {
        const isAlikeIn = (met: Claim[]): boolean => met.some((each) => isAlike(each, claim));
        if (!isAlikeIn(first.#over(claim.path))) return false;
        const stats = statAt(claim.path);
        if (claim.deep && stats?.isDirectory()) return true;
        return isAlikeIn(first.at(claim.path, stats && stateOf(stats)));
      });
    return reaches(this, other) || reaches(other, this);
  }

  #over(path: string): Claim[] {
    const claims = [...(this.#byPath.get(path) ?? [])];
    for (let folder = dirname(path); folder !== "/"; folder = dirname(folder))
      claims.push(...(this.#byPath.get(folder) ?? []).filter(({ deep }) => deep));
    return claims;
  }

  #finds(
    claim: Claim,
    path: string,
    { kind, size, mtimeMs }: Pick<State, "kind" | "size" | "mtimeMs">,
  ): boolean {
    const below = fromRaw(path.slice(claim.path.length));
    const start = claim.find?.start;
    const age = (this.takenAt - (mtimeMs ?? 0)) / 60_000;
    return this.#tests.get(claim)!({
      path: start && (below ? start.replace(/\/$/, "") + below : start),
      name: below ? basename(below) : undefined,
      depth: below.split("/").length - 1,
      kind,
      size,
      ageMinutes: [age, age + TIMES.outcome / 60],
    });
  }
}

/** Of a file whose content the call cannot change, only the mode is noted. */
export const needsContent = (claims: Claims, path: string, found: State | undefined): boolean =>
  can(claims.at(path, found), "delete", "create", "content", "times");
