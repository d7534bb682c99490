// Takes the checkpoints of each workspace, one at a time, each building on the one before.
import { isRefusal, Refusal } from "@/lib/core/refusal";
import { UNDO_LIMITS } from "@/lib/core/undo/types";
import { fromRaw } from "../tree/raw-path";
import type { Root } from "../tree/tree";
import type { Hold, SnapshotStore } from "../store/store";
import { keepFiles, keepListings, type Patience } from "./keep-files";
import { type Entry, topOf } from "./listing";
import { type LeftOut, TreeSurvey } from "./survey-tree";

/** How long a call waits for files to be copied. The rest are copied in the background. */
const COPYING_MS = 2000;
/** The console stops waiting a little later. */
const LONGEST_MS = UNDO_LIMITS.waitSeconds * 1000 - 1000;
const BYTES_PER_MS = 200_000;
/** Counting a tree that is over the limit takes a while, so the answer stands for this long. */
const REFUSED_MS = 60_000;
/** Beyond this, the trees of other workspaces are let go, and read from the store when they are next needed. */
const ENTRIES_IN_MEMORY = 100_000;

export interface Workspace {
  /** Raw and real. */
  folder: string;
  isGuarded(root: Root): boolean;
}

export interface Checkpoint {
  folder: string;
  top: Entry;
  files: number;
  left: LeftOut[];
}

interface Line {
  last: Promise<unknown>;
  /** Calls that wait for their turn. */
  waiting: number;
  background?: Promise<void>;
  /** `losses` as the store counted them when it was begun. */
  tree?: { top: Entry; entries: number; losses: number };
  refused?: { until: number; refusal: Refusal };
}

const ofStore = new WeakMap<SnapshotStore, Checkpoints>();

export class Checkpoints {
  readonly #lines = new Map<string, Line>();
  #isStopped = false;

  private constructor(private readonly store: SnapshotStore) {}

  /** All agents share them, as they share the store. */
  static of(store: SnapshotStore): Checkpoints {
    if (!ofStore.has(store)) ofStore.set(store, new Checkpoints(store));
    return ofStore.get(store)!;
  }

  /** Copies whatever is not kept yet, and gives way to each call. It never fails: a call's own checkpoint says why. */
  inBackground(workspace: Workspace): Promise<void> {
    const line = this.#lineOf(workspace);
    const patience = { allows: () => line.waiting === 0 && !this.#isStopped, takesBacklog: true };
    const fill = async (): Promise<void> => {
      while (!this.#isStopped) {
        const { left } = await this.store.holding((hold) =>
          this.#inTurn(line, () => this.#take(workspace, hold, patience)),
        );
        if (!left.some(({ why }) => why === "pending")) return this.store.latest.save();
      }
    };
    return (line.background ??= fill()
      .catch(() => {})
      .finally(() => (line.background = undefined)));
  }

  /** Ends the work in the background. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    await Promise.all([...this.#lines.values()].map(({ background }) => background));
    this.#isStopped = false;
  }

  /** For a call that is about to run. `hold` keeps it in the store. */
  async before(workspace: Workspace, hold: Hold, since = performance.now()): Promise<Checkpoint> {
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<never>((_resolve, reject) => {
      const why = `The checkpoint of ${fromRaw(workspace.folder)} is still being taken, so nothing in it is covered yet.`;
      timer = setTimeout(
        () => reject(new Refusal("unavailable", why)),
        since + LONGEST_MS - performance.now(),
      );
    });
    try {
      return await Promise.race([this.#forCall(workspace, hold, since, false), late]);
    } finally {
      clearTimeout(timer);
    }
  }

  /** For a call that has run, and may have taken the tree over its limit. */
  after(workspace: Workspace, hold: Hold): Promise<Checkpoint> {
    return this.#forCall(workspace, hold, performance.now(), true);
  }

  async #forCall(workspace: Workspace, outer: Hold, since: number, isAfter: boolean): Promise<Checkpoint> {
    const line = this.#lineOf(workspace);
    const allows = (bytes: number): boolean => performance.now() + bytes / BYTES_PER_MS < since + COPYING_MS;
    line.waiting++;
    // A hold of its own, since the call may stop waiting.
    const checkpoint = await this.store.holding((hold) =>
      this.#inTurn(line, async () => {
        line.waiting--;
        const taken = await this.#take(workspace, hold, { allows, takesBacklog: !isAfter }, isAfter);
        outer.tops.add(taken.top.content);
        return taken;
      }),
    );
    if (checkpoint.left.some(({ why }) => why === "pending")) void this.inBackground(workspace);
    return checkpoint;
  }

  #inTurn<T>(line: Line, work: () => Promise<T>): Promise<T> {
    const done = line.last.then(work);
    line.last = done.then(
      () => {},
      () => {},
    );
    return done;
  }

  async #take(workspace: Workspace, hold: Hold, patience: Patience, isAfter = false): Promise<Checkpoint> {
    const [{ store }, { folder }, line] = [this, workspace, this.#lineOf(workspace)];
    if (!isAfter && line.refused && line.refused.until > Date.now()) throw line.refused.refusal;
    const latest = store.latest.topOf(folder);
    if (latest) hold.tops.add(latest);
    const [{ tree }, { losses }] = [line, store.contents];
    const earlier =
      latest && (tree?.top.content === latest && tree.losses === losses ? tree.top : topOf(latest));
    const mostEntries = UNDO_LIMITS.checkpointEntries * (isAfter ? 2 : 1);
    const survey = new TreeSurvey(store.contents, workspace.isGuarded, mostEntries, folder);
    const top = await survey.run(earlier || undefined).catch((error) => {
      if (isRefusal(error) && error.code === "too_large")
        line.refused = { until: Date.now() + REFUSED_MS, refusal: error };
      throw error;
    });
    if (top.left)
      throw new Refusal(
        "forbidden",
        `The companion may not read ${fromRaw(folder)}, so it cannot keep a copy.`,
      );
    await keepFiles(survey, store, hold, patience);
    await keepListings(top, store, hold);
    store.latest.set(folder, top.content);
    this.#remember(line, { top, entries: survey.entries, losses });
    return { folder, top, files: survey.files, left: survey.left };
  }

  #remember(line: Line, tree: Line["tree"]): void {
    line.tree = tree;
    const lines = [...this.#lines.values()];
    if (lines.reduce((sum, each) => sum + (each.tree?.entries ?? 0), 0) <= ENTRIES_IN_MEMORY) return;
    for (const other of lines) if (other !== line) other.tree = undefined;
  }

  #lineOf({ folder }: Workspace): Line {
    if (!this.#lines.has(folder)) this.#lines.set(folder, { last: Promise.resolve(), waiting: 0 });
    return this.#lines.get(folder)!;
  }
}
