// From what an action did to git's state to what an undo must do now. What has moved since is left, and stops nothing.
import { dirname } from "node:path";
import { Refusal } from "@/lib/core/refusal";
import { sha256 } from "@/lib/core/sha256";
import { readRegularFile } from "../files";
import { type Change, conflictsIn, groupsOf, isRefresh } from "../tree/changes";
import { bytesOf, fromRaw, isRealFolder, statAt } from "../tree/raw-path";
import { isSame, LATER_SCALE, readTree, type State, Tally } from "../tree/tree";
import { GitIndex } from "./index-file";
import { dotGitOf, partOf, STASH } from "./parts";
import { GitFolder } from "./repository";

export interface GitSteps {
  steps: Change[];
  /** Someone has changed these since. */
  stays: Change[];
  /** The bytes, by hash, of what is written that no snapshot holds. */
  made: Map<string, Buffer>;
}

type Read = (state: State) => Buffer;

const stateNow = (path: string): State | null =>
  readTree([{ path, deep: false }], new Tally(LATER_SCALE)).get(path) ?? null;

class Planner {
  readonly planned: GitSteps = { steps: [], stays: [], made: new Map() };
  #isIndexWhole = true;

  constructor(
    private readonly read: Read,
    /** Then an object that is missing now is no reason to leave what names it. */
    private readonly bringsObjects: boolean,
  ) {}

  /** Entry by entry, so that what a person has staged or committed since stays. */
  index(change: Change): void {
    const { path, before, after, only } = change;
    const git = new GitFolder(dirname(path));
    if (statAt(`${path}.lock`))
      throw new Refusal("conflict", `Git is at work, or was cut short: ${fromRaw(path)}.lock is there.`);
    const state = stateNow(path);
    const bytes = state?.kind === "file" ? readRegularFile(bytesOf(path), state.size) : undefined;
    const [was, left] = [before, after].map((side) =>
      GitIndex.parse(side ? this.read(side) : undefined, git.hash),
    );
    const now = GitIndex.parse(bytes, git.hash);
    if (!was || !left || !now) return this.#take(change, isSame(state, after) && !only);

    if (isRefresh(change)) {
      const isUntouched = now.differences(was).length === 0 && !isSame(state, before);
      return void (isUntouched && this.#take({ ...change, after: state }));
    }
    const allowed = only && new Set(only);
    const changed = was
      .differences(left)
      .filter((name) => (allowed?.has(name) ?? true) && !now.agrees(was, name));
    const names = changed.filter(
      (name) => now.agrees(left, name) && was.blobsOf(name).every((id) => this.#has(git, id)),
    );
    if (names.length < changed.length) this.planned.stays.push(change);
    this.#isIndexWhole = now.differences(was).length === names.length;
    if (names.length === 0) return;
    if (this.#isIndexWhole) return this.#take({ path, before, after: state, git: true });
    const merged = now.with(was, names);
    const content = sha256(merged);
    this.planned.made.set(content, merged);
    this.#take({
      path,
      before: { ...(state ?? before!), content, size: merged.length },
      after: state,
      git: true,
    });
  }

  /** A ref goes with its log. For a stash that is the list, and may be all that changed. */
  ref(folder: string, name: string, ref: Change | undefined, log: Change | undefined): void {
    const git = new GitFolder(folder);
    const value = git.valueOf(name);
    const now = value && sha256(Buffer.from(`${value}\n`, "latin1"));
    const isLogAsLeft = log && isSame(stateNow(log.path), log.after);
    if (ref && now === ref.before?.content && name !== STASH) return;
    const texts = [ref?.before, name === STASH && log?.before].map((state) =>
      state ? this.read(state).toString() : "",
    );
    const ids = [...texts[0]!.matchAll(/^(\w+)$/gm), ...texts[1]!.matchAll(/^\w+ (\w+)/gm)].map(
      ([, id]) => id!,
    );
    const loose = ref && stateNow(ref.path);
    const canGoBack =
      (!ref || (now === ref.after?.content && (ref.before ? loose?.kind !== "folder" : !git.packed(name)))) &&
      (name !== STASH || !log || isLogAsLeft) &&
      ids.every((id) => this.#has(git, id));
    if (!canGoBack || (ref && !this.#makeWay(ref))) return void this.planned.stays.push((ref ?? log)!);
    if (ref) this.#take({ ...ref, after: loose ? { ...loose, text: ref.after?.text } : null });
    if (isLogAsLeft && this.#makeWay(log)) this.#take(log);
  }

  /** Objects come back in any case. The files of a merge that was under way need the index that went with them. */
  others(changes: Change[]): void {
    const isAsLeft = this.#isIndexWhole && this.planned.stays.length === 0;
    const isBack = ({ path, before }: Change): boolean =>
      statAt(path)?.isDirectory() === (before?.kind === "folder");
    const missing = changes.filter((change) => partOf(change.path)?.kind !== "object" || !isBack(change));
    for (const group of groupsOf(missing)) {
      const isWanted = isAsLeft || partOf(group.top.path)?.kind === "object";
      if (isWanted && conflictsIn(group, "after").length === 0)
        for (const change of group.all) this.#take(change);
      else if (!group.top.path.endsWith("/ORIG_HEAD")) this.planned.stays.push(group.top);
    }
  }

  #has(git: GitFolder, id: string): boolean {
    return this.bringsObjects || git.hasObject(id);
  }

  /** Git removes the folder of `feature/x` with its last branch. False if a branch now has that folder's name. */
  #makeWay({ path, before }: Change): boolean {
    const folder = dirname(path);
    if (!before || isRealFolder(folder) || this.planned.steps.some((step) => step.path === folder))
      return true;
    const { uid, gid, mode } = before;
    const state: State = {
      kind: "folder",
      mode: mode | 0o700 | ((mode & 0o044) >> 2),
      uid,
      gid,
      size: 0,
      content: "",
    };
    const made = { path: folder, before: state, after: null, git: true };
    if (statAt(folder) || folder === dotGitOf(folder) || !this.#makeWay(made)) return false;
    this.#take(made);
    return true;
  }

  #take(change: Change, isPossible = true): void {
    (isPossible ? this.planned.steps : this.planned.stays).push(change);
  }
}

/** HEAD must not be left naming a branch that is not there. */
function withoutDanglingHead({ steps, stays, made }: GitSteps, read: Read): GitSteps {
  const byPath = new Map(steps.map((step) => [step.path, step]));
  const dangles = ({ path, before }: Change): boolean => {
    const part = partOf(path);
    if (part?.kind !== "ref") return false;
    const git = new GitFolder(part.folder);
    if (part.name !== "HEAD")
      return !before && git.currentBranch() === part.name && !byPath.has(git.fileOf("HEAD"));
    const branch = before && /^ref: (.+)/.exec(read(before).toString("latin1"))?.[1];
    return Boolean(branch && !git.valueOf(branch) && !byPath.get(git.fileOf(branch))?.before);
  };
  for (const step of steps.filter(({ path }) => path.endsWith("/HEAD")).concat(steps))
    if (byPath.has(step.path) && dangles(step)) stays.push((byPath.delete(step.path), step));
  return { steps: [...byPath.values()], stays, made };
}

export function gitSteps(changes: Change[], read: Read): GitSteps {
  const isObject = ({ path }: Change): boolean => partOf(path)?.kind === "object";
  const planner = new Planner(
    read,
    changes.some((change) => isObject(change) && !change.after),
  );
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const others = changes.filter((change) => {
    const part = partOf(change.path);
    const isFile = (change.before ?? change.after)?.kind === "file";
    if (!part || !statAt(`${part.folder}/HEAD`) || byPath.has(part.folder) || isObject(change)) return true;
    const [ref, log] = [`${part.folder}/${part.name}`, `${part.folder}/logs/${part.name}`].map((path) =>
      byPath.get(path),
    );
    if (part.kind === "index") planner.index(change);
    else if (isFile && change === (ref ?? log)) planner.ref(part.folder, part.name, ref, log);
    return false;
  });
  planner.others(others);
  return withoutDanglingHead(planner.planned, read);
}
