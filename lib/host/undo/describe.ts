// Changes as a person is shown them.
import { isUtf8 } from "node:buffer";
import { groupBy } from "@/lib/core/group";
import { holdsCredentials } from "@/lib/core/risk/paths/credential-files";
import { countOf } from "@/lib/core/text/words";
import { readsLikeCredentials } from "@/lib/core/undo/secret-copies";
import { type Difference, type Differences, type Side, UNDO_LIMITS } from "@/lib/core/undo/types";
import { dotGitOf, partOf, STASH } from "../git/parts";
import { type Change, changesTime, type Conflict, isRefresh } from "../tree/changes";
import { fromRaw } from "../tree/raw-path";
import type { State } from "../tree/tree";

/** Of all the texts in one answer, which must stay under the console's 2 MiB. */
const TEXT_BYTES = 600_000;
export const LARGEST_TEXT_BYTES = 4 * UNDO_LIMITS.textCharacters;
const MOST_GIT_LINES = 10;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY/;

/** A small text file, unless it may hold credentials. */
export function textOf(raw: string, bytes: Buffer | undefined): string | undefined {
  if (!bytes || bytes.length > LARGEST_TEXT_BYTES || bytes.includes(0) || !isUtf8(bytes)) return undefined;
  const [path, text] = [fromRaw(raw), bytes.toString()];
  if (text.length > UNDO_LIMITS.textCharacters) return undefined;
  return holdsCredentials(path) || PRIVATE_KEY.test(text) || readsLikeCredentials(text) ? undefined : text;
}

function summaryOf({ kind, mode, size, content }: State): string {
  if (kind === "link") return `Link to ${fromRaw(content)}`.slice(0, 1000);
  if (kind === "special") return "A pipe, socket or device";
  return `${kind === "file" ? `File, ${countOf(size, "byte")}` : "Folder"}, mode ${mode.toString(8).padStart(3, "0")}`;
}

function nameInGit({ path }: Change): string {
  const part = partOf(path);
  if (part?.kind === "index") return "the index";
  if (part?.kind === "object") return "objects";
  if (part?.kind !== "ref" && part?.kind !== "log") return fromRaw(path.slice(dotGitOf(path)!.length + 1));
  const name = fromRaw(part.name)
    .replace(/^refs\/heads\//, "branch ")
    .replace(/^refs\/tags\//, "tag ");
  return part.name === STASH ? "the stash" : name;
}

/** Such as `Git: the index, branch main at 1a2b3c4`. */
function gitSummary(changes: Change[], side: "before" | "after"): string {
  const isRef = ({ path }: Change): boolean => partOf(path)?.kind === "ref" && partOf(path)?.name !== STASH;
  const parts = changes.flatMap((change) => {
    if (!isRef(change))
      return partOf(change.path)?.kind === "log" && !change.path.endsWith(STASH) ? [] : nameInGit(change);
    if ((change.before ?? change.after)?.kind === "folder") return [];
    const value = fromRaw(change[side]?.text?.trim() ?? "").replace(
      /^ref: (?:refs\/heads\/)?|(?<=^[0-9a-f]{7})[0-9a-f]{33,}$/,
      "",
    );
    return change[side] ? nameInGit(change) + (value && ` at ${value}`) : `no ${nameInGit(change)}`;
  });
  const named = [...new Set(parts)].filter((part, _at, all) => all.length === 1 || part !== "ORIG_HEAD");
  return `Git: ${named.join(", ")}`.slice(0, 600);
}

/** One line for all that changed in a `.git`. */
function gitLine(folder: string, all: (Change | Conflict)[], stays: Change[]): Difference {
  const whole = all.find(({ path }) => path === folder);
  const left = [...new Set(stays.filter(({ path }) => dotGitOf(path) === folder).map(nameInGit))]
    .join(", ")
    .slice(0, 300);
  const sideOf = (side: "before" | "after"): Side => {
    if (whole) return whole[side] && { summary: "A git repository" };
    const note = side === "after" && left ? `. Changed since, and so left: ${left}` : "";
    return { summary: gitSummary(all, side) + note };
  };
  return {
    name: fromRaw(folder).slice(0, 4096),
    before: sideOf("before"),
    after: sideOf("after"),
    ...(all.some((change) => "now" in change) && { now: { summary: "Changed since" } }),
    ...(all.some(({ needsTick }) => needsTick) && { needsTick: true }),
    isGit: true,
  };
}

function countFiles(changes: Change[]): Differences["files"] {
  const isFile = (state: State | null): boolean => state !== null && state.kind !== "folder";
  const files = changes.filter(
    ({ path, before, after }) => !dotGitOf(path) && (isFile(before) || isFile(after)),
  );
  const count = (test: (change: Change) => unknown): number => files.filter(test).length;
  return {
    added: count(({ before }) => !isFile(before)),
    changed: count(({ before, after }) => isFile(before) && isFile(after)),
    deleted: count(({ after }) => !isFile(after)),
    needTick: count(({ needsTick }) => needsTick),
  };
}

/** Without `textIn`, no text is given. `stays` is git's state that an undo leaves, since it has moved on. */
export function describe(
  changes: Change[],
  conflicts: Conflict[] = [],
  textIn?: (path: string, state: State) => string | undefined,
  stays: Change[] = [],
): Differences {
  let room = TEXT_BYTES;
  const sideOf = (change: Change, state: Conflict["now"]): Side => {
    if (state === "orphaned") return { summary: "Its folder has been moved or deleted" };
    if (!state) return null;
    const isSecret = change.before?.isSecret ?? change.after?.isSecret;
    const text = state.kind === "file" && room > 0 && !isSecret ? textIn?.(change.path, state) : undefined;
    room -= Buffer.byteLength(JSON.stringify(text ?? ""));
    const time = changesTime(change) ? `, modified ${new Date(state.mtimeMs ?? 0).toISOString()}` : "";
    return { summary: summaryOf(state) + time, ...(text !== undefined && { text }) };
  };
  const disputed = new Set(conflicts.map(({ path }) => path));
  const others = [...changes, ...stays].filter((change) => !disputed.has(change.path) && !isRefresh(change));
  const all: (Change | Conflict)[] = [...conflicts, ...others];
  const own = all.filter(({ path }) => !dotGitOf(path));
  const inGit = groupBy(
    all.filter(({ path }) => dotGitOf(path)),
    ({ path }) => dotGitOf(path)!,
  );
  const gitLines = [...inGit].map(([folder, inside]) => gitLine(folder, inside, stays));
  const listedGit = gitLines.slice(0, MOST_GIT_LINES);

  // Neither kind crowds the other out of the list.
  const [certain, toTick] = [false, true].map((needs) =>
    own.filter((change) => ("now" in change ? false : Boolean(change.needsTick)) === needs),
  ) as [typeof own, typeof own];
  const places = UNDO_LIMITS.listedDifferences - listedGit.length;
  const first = certain.slice(
    0,
    Math.max(places - toTick.length, Math.min(places, conflicts.length), places >> 1),
  );
  const items = [...first, ...toTick.slice(0, places - first.length)].map((change): Difference => ({
    name: fromRaw(change.path).slice(0, 4096),
    before: sideOf(change, change.before),
    after: sideOf(change, change.after),
    ...("now" in change && { now: sideOf(change, (change as Conflict).now) }),
    ...(change.needsTick && { needsTick: true }),
  }));
  const isConflict = (item: object): boolean => "now" in item;
  return {
    items: [...items, ...listedGit].sort((one, other) => Number(isConflict(other)) - Number(isConflict(one))),
    total: own.length + gitLines.length,
    conflicts: [...own, ...gitLines].filter(isConflict).length,
    files: countFiles(changes),
  };
}
