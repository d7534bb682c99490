import { setImmediate as breathe } from "node:timers/promises";
import { z } from "zod";
import { JOB_ANSWERS, type JobAnswer } from "@/lib/core/api/companion-jobs";
import { messageOf } from "@/lib/core/errors";
import { differencesSchema, UNDO_LIMITS } from "@/lib/core/undo/types";
import { inWords } from "@/lib/core/text/words";
import type { Bounds } from "../companion/bounds";
import { Reported } from "../companion/reported";
import type { HermesHome } from "../hermes/home";
import type { WriteContext } from "../jobs/committer";
import { Journal } from "../jobs/journal";
import { withLocks } from "../jobs/locks";
import { refreshSkillCaches } from "../jobs/skill-caches";
import { changeSchema, groupsOf, keepsContent } from "./changes";
import { Claims, claimToUndo } from "./claims";
import type { Coverage } from "./coverage";
import { fromRaw } from "./raw-path";
import { Reversal } from "./reversal";
import { SetAside } from "./set-aside";
import type { Snapshots } from "./snapshots";
import { stepsToUndo } from "./steps";
import { LATER_SCALE, readTree, type State, Tally } from "./tree";

type Answer = JobAnswer<"restore">;

/** An agent may be waiting for a snapshot, so a large restore pauses this often while it only builds copies. */
const TURN_MS = 20;

const entrySchema = z.object({
  jobId: z.uuid(),
  profile: z.string(),
  changes: z.array(changeSchema),
  differences: differencesSchema,
  /** Until this is set, none of the user's files has been touched. */
  committed: z.boolean(),
  answer: JOB_ANSWERS.restore.optional(),
});
type Entry = z.output<typeof entrySchema>;

const hashOf = (state: State | null): string | null => (state?.kind === "file" ? state.content : null);

/** A change of mode is kept without the file's content. */
function hashNow(path: string): string | null {
  try {
    return hashOf(readTree([{ path, deep: false }], new Tally(LATER_SCALE)).get(path) ?? null);
  } catch {
    return null;
  }
}

function reversalsOf({ jobId, changes }: Entry): Reversal[] {
  return groupsOf(changes).map((group, index) => new Reversal(group, `${jobId}-${index}`));
}

/** What cannot be tidied is harmless, and must not change the answer. */
function quietly(work: () => void): void {
  try {
    work();
  } catch {
    return;
  }
}

function tidy(reversals: Reversal[]): void {
  for (const reversal of reversals) quietly(() => reversal.removeCopies());
}

async function inTurns(steps: Generator<void>): Promise<void> {
  let rested = performance.now();
  while (!steps.next().done) {
    if (performance.now() - rested < TURN_MS) continue;
    await breathe();
    rested = performance.now();
  }
}

function rollBack(reversals: Reversal[], cause: string): Answer {
  const left = reversals.toReversed().filter((reversal) => {
    try {
      return !reversal.back();
    } catch {
      return true;
    }
  });
  if (left.length === 0) return { status: "refused", reason: `${cause} Nothing was restored.` };
  const names = inWords(left.map(({ path }) => fromRaw(path)));
  return {
    status: "unknown",
    reason: `${cause} The undo had already changed ${names}, and could not take that back.`,
  };
}

/** Restores all of a snapshot's changes or none, once, across a crash at any point. */
export class Restorer {
  readonly journal: Journal<Entry>;
  private readonly bounds: Bounds;
  private readonly snapshots: Snapshots;
  private readonly setAside: SetAside;

  constructor(private readonly context: WriteContext) {
    [this.bounds, this.snapshots] = [context.bounds, context.snapshots];
    this.journal = new Journal(context.bounds, context.home, "restore", entrySchema);
    this.setAside = new SetAside(context.home);
  }

  /** Removes what old undos set aside. */
  prune(): void {
    this.setAside.prune((id) => this.journal.jobIds().includes(id));
  }

  /** If it throws and the journal has the request, `recover` must finish it. Otherwise nothing was changed. */
  async run(requestId: string, snapshotId: string, coverage: Coverage): Promise<Answer> {
    const { profile } = coverage;
    const made = this.snapshots.changesOf(snapshotId, coverage);
    return this.#locked(profile, made, async () => {
      const changes = stepsToUndo(made);
      const differences = this.snapshots.compare(snapshotId, changes);
      if (differences.conflicts > 0) return { status: "conflict", differences };
      const entry = { jobId: requestId, profile: profile.path, changes, differences, committed: false };
      try {
        this.journal.write(entry);
        await inTurns(this.#prepare(entry, snapshotId));
        this.snapshots.store.overtake(new Claims(changes.map(claimToUndo)));
        this.journal.write({ ...entry, committed: true });
      } catch (error) {
        // Were it committed on disk, copies that are gone would look like reversals that were made.
        this.journal.remove(requestId);
        this.#abandon(entry);
        throw error;
      }
      return this.#finish({ ...entry, committed: true }, profile);
    });
  }

  /** Undefined if the restore had changed nothing yet, and can be run afresh. */
  async recover(requestId: string, coverageOf: (profile: string) => Coverage): Promise<Answer | undefined> {
    const entry = this.journal.read(requestId);
    if (!entry) return { status: "unknown", reason: "The companion's journal of this undo is damaged." };
    let coverage: Coverage;
    try {
      coverage = coverageOf(entry.profile);
      for (const { path } of entry.changes) {
        const whyNot = coverage.whyNot({ path, deep: false }, true);
        if (whyNot) throw new Error(whyNot);
      }
    } catch (error) {
      if (!entry.committed) return void this.journal.remove(requestId);
      const reason = `The undo was interrupted, and cannot be resumed. ${messageOf(error)}`;
      return entry.answer ?? { status: "unknown", reason };
    }
    if (entry.committed)
      return this.#locked(coverage.profile, entry.changes, () => this.#finish(entry, coverage.profile));
    this.#abandon(entry);
    return void this.journal.remove(requestId);
  }

  #locked<T>(profile: HermesHome, changes: Entry["changes"], work: () => Promise<T>): Promise<T> {
    const locks = new Reported(this.bounds, profile).locksFor(changes.map(({ path }) => fromRaw(path)));
    return withLocks(this.bounds, profile, locks, work, this.context.lockSeconds);
  }

  *#prepare(entry: Entry, snapshotId: string): Generator<void> {
    for (const reversal of reversalsOf(entry))
      yield* reversal.prepare((state) => this.snapshots.store.contentOf(snapshotId, state));
    yield* this.setAside.keep(entry.jobId, entry.changes);
  }

  /** For a restore that changed nothing in the end. */
  #abandon(entry: Entry): void {
    tidy(reversalsOf(entry));
    quietly(() => this.setAside.discard(entry.jobId));
  }

  /** The answer is written down before the copies go, since recovery reads the copies. */
  async #finish(entry: Entry, profile: HermesHome): Promise<Answer> {
    const reversals = reversalsOf(entry);
    const answer = entry.answer ?? this.#reverse(reversals) ?? this.#done(entry, profile);
    this.journal.write({ ...entry, answer });
    // After `unknown`, a copy may be all there is of what the action left.
    if (answer.status === "refused") this.#abandon(entry);
    if (answer.status === "done") {
      tidy(reversals);
      await refreshSkillCaches(this.bounds, profile, answer.tracked, this.context.log);
    }
    return answer;
  }

  /** Undefined once everything has been read back as it was. */
  #reverse(reversals: Reversal[]): Answer | undefined {
    const conflict = ({ path }: Reversal): Answer =>
      rollBack(reversals, `Someone else changed ${fromRaw(path)} during the undo.`);
    try {
      const changed = reversals.find((reversal) => reversal.state() === "other");
      if (changed) return conflict(changed);
      for (const reversal of reversals) {
        const state = reversal.state();
        if (state === "other") return conflict(reversal);
        if (state === "waiting") reversal.forward();
      }
      const different = reversals.find(
        (reversal) => reversal.state() !== "restored" || reversal.tookTooMuch(),
      );
      return different && conflict(different);
    } catch (error) {
      return rollBack(reversals, `${messageOf(error)}.`.replace(/\.\.$/, "."));
    }
  }

  #done({ jobId, changes, differences }: Entry, profile: HermesHome): Answer {
    const reported = new Reported(this.bounds, profile);
    const tracked = changes.flatMap((change) => {
      const path = reported.nameOf(fromRaw(change.path));
      if (path && keepsContent(change)) {
        const hash = change.before?.mode === change.after?.mode ? null : hashNow(change.path);
        return hash ? [{ path, before: hash, after: hash }] : [];
      }
      const [before, after] = [hashOf(change.after), hashOf(change.before)];
      return path && before !== after ? [{ path, before, after }] : [];
    });
    const setAside = this.setAside.report(jobId);
    return { status: "done", differences, tracked: tracked.slice(0, UNDO_LIMITS.snapshotFiles), setAside };
  }
}
