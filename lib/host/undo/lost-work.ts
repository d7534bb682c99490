// Whether a call deleted older work that git does not have.
import { createHash } from "node:crypto";
import { dirname } from "node:path";
import { isByproduct, rebuildableTest } from "../checkpoints/rebuildable";
import { orUndefined } from "../files";
import type { GitIndex } from "../git/index-file";
import { dotGitOf, partOf, STASH } from "../git/parts";
import { Repository } from "../git/repository";
import type { Change } from "../tree/changes";
import { fromRaw } from "../tree/raw-path";
import type { State } from "../tree/tree";
import type { Contents } from "../store/contents";

const NOBODYS_WORK = /\.log$|-(?:shm|journal)$|\/(?:__pycache__|node_modules)\//;

export interface LostWork {
  files: number;
  first: string;
}

function cached<T>(make: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => (known.has(key) ? known : known.set(key, make(key))).get(key)!;
}

/** `indexBefore` gives a repository's index as the call found it, where that was kept. */
export function lostWork(
  changes: Change[],
  sessionStart: number,
  contents: Contents,
  indexBefore: (repository: Repository) => GitIndex | undefined,
): LostWork | undefined {
  const repositoryAt: (folder: string) => Repository | undefined = cached(
    (folder) => Repository.at(folder) ?? (folder === "/" ? undefined : repositoryAt(dirname(folder))),
  );
  const indexAt = cached((root) => indexBefore(repositoryAt(root)!) ?? repositoryAt(root)!.git.index());
  const canBeRebuilt = rebuildableTest();
  function isInGit(path: string, state: State): boolean {
    const repository = repositoryAt(dirname(path));
    const [name, index] = [repository?.nameOf(path), repository && indexAt(repository.root)];
    if (!repository || !name || !index?.has(name)) return false;
    // With filters or line ends to convert, the bytes differ from the blob's.
    if (index.saw(name, state)) return true;
    const hash = createHash(repository.git.hash).update(`blob ${state.size}\0`);
    orUndefined(() => contents.eachChunk(state.content, (chunk) => hash.update(chunk)));
    return index.blobsOf(name).includes(hash.digest("hex"));
  }

  const isStashing = ({ path, before, after }: Change): boolean =>
    partOf(path)?.kind === "log" && partOf(path)?.name === STASH && (after?.size ?? 0) > (before?.size ?? 0);
  if (changes.some((change) => isStashing(change) && !change.needsTick)) return undefined;
  const moved = new Set(changes.flatMap(({ after }) => after?.content ?? []));
  const lost = changes.filter(({ path, before, after, needsTick }) => {
    if (after || needsTick || before?.kind !== "file" || before.size === 0 || moved.has(before.content))
      return false;
    const isOlder = Math.min(before.mtimeMs ?? Infinity, before.bornMs || Infinity) < sessionStart;
    return (
      isOlder &&
      !dotGitOf(path) &&
      !NOBODYS_WORK.test(path) &&
      !isByproduct(path) &&
      !canBeRebuilt(dirname(path)) &&
      !isInGit(path, before)
    );
  });
  return lost[0] && { files: lost.length, first: fromRaw(lost[0].path).slice(0, 4096) };
}
