// From the places that a call names to the real paths that it can change.
import { basename, dirname, join } from "node:path";
import { Refusal } from "@/lib/core/refusal";
import { holdsCredentials } from "@/lib/core/risk/paths/credential-files";
import { SKILL_FILE } from "@/lib/core/staged/draft";
import { ANY_CHANGE, DELETES, FOLDER, MAKES_FOLDER, WRITES } from "@/lib/core/undo/effects";
import type { Arrival, ChangedPlace, Effect, PathPattern } from "@/lib/core/undo/places";
import { MEMORY_FILES } from "../companion/reported";
import { isWithin } from "../paths";
import { findSkills, skillRoots } from "../staged/read-skills";
import { can, type Claim } from "./claims";
import type { Coverage } from "./coverage";
import { expand, matchesAmong } from "./glob";
import { fromRaw, resolveRaw, statAt, toRaw } from "../tree/raw-path";
import { type Root, Tally, walk } from "../tree/tree";

export interface Located {
  roots: Root[];
  /** Without them, any change within the roots. */
  claims?: Claim[];
  /** Why some of what the call does is beyond these roots. */
  gaps: string[];
  /** How many files checkpoints hold besides. */
  otherFiles?: number;
}

export function whyNotEntered(folder: string): string[] {
  if (statAt(resolveRaw(toRaw(folder), true))?.isDirectory()) return [];
  return [`${folder} is not a folder, so the steps after \`cd\` may run somewhere else.`];
}

/** Without repeats, or roots that another includes. */
export function outermost(roots: Root[]): Root[] {
  const deep = new Set(roots.filter((root) => root.deep).map(({ path }) => path));
  const isInside = (path: string): boolean =>
    path !== "/" && (deep.has(dirname(path)) || isInside(dirname(path)));
  const paths = new Set(roots.map(({ path }) => path));
  return [...paths].filter((path) => !isInside(path)).map((path) => ({ path, deep: deep.has(path) }));
}

/** Missing folders above a new file may be made with it. Only a folder that exists can be shallow. */
export function rootAt(real: string, deep: boolean, own: string[]): Root {
  const folder = dirname(real);
  if (statAt(folder) || own.includes(fromRaw(folder))) {
    return { path: real, deep: deep || !statAt(real)?.isDirectory() };
  }
  return rootAt(folder, true, own);
}

interface Reach {
  follow?: boolean;
  shallow?: boolean;
  does?: Effect & Pick<Claim, "from" | "isSecret">;
}

class Locator {
  readonly claims: Claim[] = [];
  readonly gaps: string[] = [];
  /** Why something that the call removes is not covered, if it is there now. */
  removesUnkept?: string;
  /** Whether the call puts content at a path that is covered. */
  writes = false;
  /** What is copied is not kept, but it must be read back afterwards. */
  readonly #arriving = new Tally();
  readonly #foldersMade = new Set<string>();
  #skills?: Map<string, string[]>[];

  constructor(private readonly coverage: Coverage) {}

  add(place: ChangedPlace): void {
    if ("destination" in place) {
      const covered = this.claims.length;
      this.#arrive(place);
      this.writes ||= this.claims.length > covered;
    } else if ("skill" in place) this.#skill(place);
    else if ("memory" in place)
      this.#cover(toRaw(join(this.coverage.profile.path, MEMORY_FILES[place.memory])), {
        follow: true,
        shallow: true,
        does: place.does ?? WRITES,
      });
    else if ("path" in place) for (const path of this.#expand(place)) this.#change(path, place);
    else if ("entered" in place) this.gaps.push(...whyNotEntered(place.entered));
  }

  /** A path that is not followed is itself removed or replaced. */
  #change(path: string, reach: Reach): void {
    if (this.#cover(path, reach)) this.writes ||= reach.follow === true;
    else if (!reach.follow && statAt(resolveRaw(path, false))) this.removesUnkept ??= this.gaps.at(-1);
  }

  #cover(path: string, { follow = false, shallow = false, does = ANY_CHANGE }: Reach): boolean {
    const real = resolveRaw(path, follow);
    const top = rootAt(real, !shallow, this.coverage.own);
    const whyNot = this.coverage.whyNot({ ...top, path: real }) ?? this.coverage.whyNot(top);
    if (whyNot) return (this.gaps.push(whyNot), false);
    const claim = { path: real, deep: !shallow, ...does };
    this.claims.push(claim);
    if (!can([claim], "create")) return true;
    for (let folder = dirname(real); isWithin(folder, top.path); folder = dirname(folder)) {
      if (!this.#foldersMade.has(folder)) this.claims.push({ path: folder, deep: false, ...MAKES_FOLDER });
      this.#foldersMade.add(folder);
    }
    return true;
  }

  /** A wildcard also matches what earlier steps make. */
  #expand(pattern: PathPattern): string[] {
    const made = pattern.glob ? this.claims.filter((claim) => can([claim], "create")) : [];
    return [
      ...new Set([
        ...expand(pattern),
        ...matchesAmong(
          pattern,
          made.map(({ path }) => path),
        ),
      ]),
    ];
  }

  /** Hermes takes the first root that has the name, and removes a folder with the last thing in it. */
  #skill({ skill, category = "", file, does = ANY_CHANGE }: Extract<ChangedPlace, { skill: string }>): void {
    const { path } = this.coverage.profile;
    const roots = skillRoots(path);
    this.#skills ??= roots.map(findSkills);
    const found = this.#skills.find((skills) => skills.has(skill))?.get(skill);
    const deletes = does.kinds.includes("delete");
    for (const folder of found ?? [join(path, "skills", category, skill)]) {
      const isWhole = deletes && !file;
      const target = isWhole ? folder : join(folder, file ?? SKILL_FILE);
      if (!this.#cover(toRaw(target), { follow: true, shallow: !isWhole, does }) || !deletes) continue;
      if (file) this.#cover(toRaw(target), { shallow: true, does });
      if (!roots.includes(dirname(target)))
        this.#cover(toRaw(dirname(target)), { follow: true, shallow: true, does: DELETES });
    }
  }

  #arrive({ destination, sources, by, exact, revisited }: Arrival): void {
    const written = toRaw(destination);
    const earlier = this.claims.filter((claim) => can([claim], "create", "content"));
    const real = resolveRaw(written, true);
    const isFolder = statAt(real)?.isDirectory();
    // Where an earlier step makes or removes the destination, it may be a folder by then or not.
    const here = this.claims.filter(({ path }) => path === real);
    const mayBeFolder = here.some(
      (claim) => can([claim], "create") && (claim.leaves?.includes(FOLDER) ?? true),
    );
    const goesInto = !exact && (isFolder || mayBeFolder);
    const takesName = exact || !isFolder || can(here, "delete");
    let bringsLink = by === "link";
    for (const source of sources.flatMap((pattern) => this.#expand(pattern))) {
      const targets = [
        ...(goesInto ? [`${written}/${nameOnArrival(source, by)}`] : []),
        ...(takesName ? [written] : []),
      ];
      for (const target of targets) bringsLink = this.#carry(source, target, by, earlier) || bringsLink;
    }
    if (revisited && bringsLink) {
      this.gaps.push(
        `It puts a link in ${destination} and then uses that path, so it may change files elsewhere.`,
      );
    }
  }

  /** Claims each path that arrives, as it is now or as `earlier` steps make it. True if one is a link. */
  #carry(source: string, target: string, by: Arrival["by"], earlier: Claim[]): boolean {
    if (by === "link") return this.#cover(target, { shallow: true, does: WRITES });
    const [from, to] = [resolveRaw(source, by === "copy"), resolveRaw(target, by !== "move")];
    const whyNot = this.coverage.whyNot({ path: to, deep: false });
    if (whyNot) return (this.gaps.push(whyNot), false);
    const isNewGround = !statAt(to) && !this.coverage.whyNot({ path: to, deep: true });
    const arrives = (path: string, { deep = false, ...leaving }: Partial<Claim>, isLink = false): void => {
      const below = path.slice(from.length);
      if (below && isNewGround)
        return void this.claims.push({ path: to + below, deep, ...WRITES, ...leaving });
      // A copy goes through the links that it finds. What replaces a file may bring its own mode.
      const follow = by !== "move" && !isLink;
      const kinds = WRITES.kinds.concat(statAt(resolveRaw(target + below, follow)) ? "mode" : []);
      this.#cover(target + below, { follow, shallow: !deep, does: { ...leaving, kinds } });
    };

    // Nothing outside the covered folders is read, not even to be hashed.
    const mayRead = !this.coverage.whyNot({ path: from, deep: by !== "copy" });
    let bringsLink = false;
    walk([{ path: from, deep: by !== "copy" }], this.#arriving, ({ path, stats }) => {
      bringsLink ||= stats.isSymbolicLink();
      const leaving = stats.isDirectory() ? { leaves: [FOLDER] } : mayRead ? { from: path } : {};
      const isSecret = stats.isFile() && holdsCredentials(fromRaw(path));
      arrives(path, { ...leaving, ...(isSecret && { isSecret }) }, stats.isSymbolicLink());
    });
    const coming = earlier.filter(({ path }) => isWithin(path, from));
    for (const { path, deep, leaves, from, isSecret } of coming)
      arrives(path, { deep, leaves, from, isSecret });
    // A step that is not followed may make it.
    if (coming.length === 0 && !statAt(from)) arrives(from, { deep: by !== "copy" });
    return bringsLink;
  }
}

/** `.` stands for a folder's contents, and to macOS's cp so does a closing slash. */
function nameOnArrival(source: string, by: Arrival["by"]): string {
  const isContents =
    basename(source) === ".." ||
    (process.platform === "darwin" && by === "copy_tree" && source.endsWith("/"));
  return isContents ? "." : basename(source);
}

/** Refuses when nothing is covered, or when an undo could take away what it cannot put back where it came from. */
export function locate(places: ChangedPlace[], coverage: Coverage): Located {
  const locator = new Locator(coverage);
  for (const place of places) locator.add(place);
  const { claims, gaps, writes, removesUnkept } = locator;
  if (writes && removesUnkept)
    throw new Refusal("forbidden", `An undo could delete the only copy of what it moves. ${removesUnkept}`);
  if (claims.length === 0) throw new Refusal("forbidden", gaps[0] ?? "It names no file.");
  const unkept = places
    .flatMap((place) => ("except" in place && place.except) || [])
    .map((path) => resolveRaw(toRaw(path), false));
  const roots = outermost(claims).map((root) => {
    const except = unkept.filter((path) => path.startsWith(`${root.path}/`));
    return except.length > 0 ? { ...root, except } : root;
  });
  return { roots, claims, gaps };
}
