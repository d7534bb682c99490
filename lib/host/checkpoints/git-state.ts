// From the files that changed in a `.git` to what that means. Packing refs or objects means nothing.
import { sha256 } from "@/lib/core/sha256";
import { GitIndex } from "../git/index-file";
import { dotGitOf, partOf, STASH } from "../git/parts";
import { GitFolder, packedRefs } from "../git/repository";
import { isRefresh } from "../tree/changes";
import { isSame, type State } from "../tree/tree";
import type { Dated, Sides } from "./diff";
import { entryBelow, isFile, stateOfEntry } from "./listing";

/** Git rewrites these as it goes, and nobody wants them back. */
const BOOKKEEPING =
  /\/(?:FETCH_HEAD|COMMIT_EDITMSG|gc\.(?:log|pid)|info\/refs|objects\/info(?:\/(?!alternates).*)?|sharedindex\.\w+|fsmonitor--daemon.*)$/;

function stateAt(sides: Sides, side: "before" | "after", path: string): State | undefined {
  const entry = entryBelow(sides.contents, sides[side], path.slice(sides.folder.length + 1));
  return entry && isFile(entry) && !entry.left ? stateOfEntry(entry) : undefined;
}

const textOf = ({ contents }: Sides, state: State | null | undefined): string | undefined =>
  state?.kind === "file" ? contents.read(state.content).toString("latin1") : undefined;

/** Each ref is given as the file that it would be if it were not packed. */
function refChanges(sides: Sides, folder: string, changes: Dated[]): Dated[] {
  const packedFile = `${folder}/packed-refs`;
  const [before, after] = (["before", "after"] as const).map((side) => {
    const file = stateAt(sides, side, packedFile);
    const packed = packedRefs(textOf(sides, file));
    const stateOfRef = (name: string): State | null => {
      const loose = stateAt(sides, side, `${folder}/${name}`);
      const text = textOf(sides, loose) ?? (packed.has(name) ? `${packed.get(name)}\n` : undefined);
      if (text === undefined) return null;
      return loose ? { ...loose, text } : { ...file!, size: text.length, content: sha256(text), text };
    };
    return { packed, stateOfRef };
  }) as [Side, Side];

  const dates = new Map<string, number>();
  const packedAt = changes.find(({ path }) => path === packedFile)?.latestAt;
  for (const name of packedAt === undefined ? [] : [...before.packed.keys(), ...after.packed.keys()])
    if (before.packed.get(name) !== after.packed.get(name)) dates.set(name, packedAt!);
  for (const { path, latestAt } of changes)
    if (partOf(path)?.kind === "ref") dates.set(partOf(path)!.name, latestAt);
  return [...dates]
    .filter(([name]) => /^(?:HEAD$|refs\/)/.test(name) && !name.includes(".."))
    .map(([name, latestAt]) => ({
      path: `${folder}/${name}`,
      before: before.stateOfRef(name),
      after: after.stateOfRef(name),
      latestAt,
    }))
    .filter((change) => change.before?.content !== change.after?.content);
}

interface Side {
  packed: Map<string, string>;
  stateOfRef(name: string): State | null;
}

function stagesOtherwise({ contents }: Sides, folder: string, { before, after }: Dated): boolean {
  const { hash } = new GitFolder(folder);
  const [was, is] = [before, after].map((state) =>
    GitIndex.parse(state ? contents.read(state.content) : undefined, hash),
  );
  return was && is ? was.differences(is).length > 0 : !isSame(before, after);
}

function meaningIn(sides: Sides, folder: string, changes: Dated[]): Dated[] {
  const refs = refChanges(sides, folder, changes);
  const madeOrDeleted = new Set(
    refs.flatMap(({ path, before, after }) => (before && after ? [] : partOf(path)!.name)),
  );
  const others = changes.filter((change) => {
    const { kind, name } = partOf(change.path)!;
    if ((change.before ?? change.after)?.kind !== "file") return false;
    if (kind === "index" && !stagesOtherwise(sides, folder, change)) change.only = [];
    if (kind === "index") return true;
    // The log of a branch that moved stays, so that the commit it moved to can still be found.
    return kind === "log" && (name === STASH || madeOrDeleted.has(name));
  });
  const objects = changes.filter(({ path }) => partOf(path)!.kind === "object");
  const isRepacking = refs.length === 0 && others.every(isRefresh) && objects.some(({ before }) => !before);
  return [...refs, ...others, ...(isRepacking ? [] : objects.filter(({ after }) => !after))];
}

/** Marks what it gives with `git`. A repository that came or went as a whole is left as plain files. */
export function withGitState(sides: Sides, changes: Dated[]): Dated[] {
  const lasting = new Map<string, boolean>();
  const isLasting = (folder: string): boolean => {
    if (!lasting.has(folder))
      lasting.set(
        folder,
        (["before", "after"] as const).every((side) => stateAt(sides, side, `${folder}/HEAD`)),
      );
    return lasting.get(folder)!;
  };
  const [plain, state, byFolder] = [[] as Dated[], [] as Dated[], new Map<string, Dated[]>()];
  for (const change of changes) {
    const [dotGit, folder] = [dotGitOf(change.path), partOf(change.path)?.folder];
    if (!dotGit || !isLasting(dotGit)) plain.push(change);
    else if (BOOKKEEPING.test(change.path)) continue;
    else if (!folder || !isLasting(folder)) state.push(change);
    else if (!byFolder.get(folder)?.push(change)) byFolder.set(folder, [change]);
  }
  const meant = [...byFolder].flatMap(([folder, inside]) => meaningIn(sides, folder, inside));
  return plain.concat(state.concat(meant).map((change) => ({ ...change, git: true })));
}

/** Whether someone committed on a branch between the two checkpoints. */
export function wasCommittedTo(sides: Sides, logFile: string): boolean {
  const [was = "", is = ""] = (["before", "after"] as const).map((side) =>
    textOf(sides, stateAt(sides, side, logFile)),
  );
  return /\t(?:commit|merge|pull|cherry-pick|revert|am)\b/.test(is.slice(was.length));
}
