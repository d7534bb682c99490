import type { JobAnswer, JobBody, Kept } from "@/lib/core/api/companion-jobs";
import { Refusal } from "@/lib/core/refusal";
import { type Differences, UNDO_LIMITS } from "@/lib/core/undo/types";
import { Committer, pathsOf } from "../commit/committer";
import type { Entry, Failure } from "../commit/entry";
import { refreshSkillCaches } from "../commit/skill-caches";
import { type Fill, writeNew } from "../commit/swap";
import { noteUndo } from "../companion/last-undo";
import { Reported } from "../companion/reported";
import { stateFolder } from "../companion/state";
import { sentenceOf } from "../errors";
import { orUndefined } from "../files";
import type { HermesHome } from "../hermes/home";
import type { WriteContext } from "../jobs/writer";
import { type Change, keepsContent, reversed } from "../tree/changes";
import { fromRaw } from "../tree/raw-path";
import { LATER_SCALE, readTree, type State, Tally } from "../tree/tree";
import { Claims, claimToUndo } from "../undo/claims";
import type { Coverage } from "../undo/coverage";
import { keepRestore } from "./keep-restore";
import { noteRun, overtake, runOf } from "../undo/overlap";
import { show } from "../undo/show";
import { changesOf, planUndo } from "./plan";
import { bytesToSetAside, SetAside } from "../store/set-aside";
import { chosenBy, stillStanding } from "./ticks";

type Asked = Omit<Extract<JobBody, { kind: "restore" }>, "kind">;
type Answer = JobAnswer<"restore">;
type Done = Extract<Answer, { status: "done" }>;

const hashOf = (state?: State | null): string | null => (state?.kind === "file" ? state.content : null);

/** A change of mode is kept without the file's content. */
const hashNow = (path: string): string | null =>
  hashOf(orUndefined(() => readTree([{ path, deep: false }], new Tally(LATER_SCALE)).get(path)));

/** The changes to files that the profile's report lists. */
function trackedAmong(changes: Change[], reported: Reported): Done["tracked"] {
  return changes.flatMap((change) => {
    const path = reported.nameOf(fromRaw(change.path));
    if (path && keepsContent(change)) {
      const hash = change.before?.mode === change.after?.mode ? null : hashNow(change.path);
      return hash ? [{ path, before: hash, after: hash }] : [];
    }
    const [before, after] = [hashOf(change.before), hashOf(change.after)];
    return path && before !== after ? [{ path, before, after }] : [];
  });
}

function answerOf(outcome: Done | Failure): Answer {
  if (outcome.status === "done") return outcome;
  return { status: outcome.status === "unknown" ? "unknown" : "refused", reason: outcome.reason };
}

/** Commits the reverse of a snapshot's changes, and sets aside what that removes. */
export class Restorer extends Committer<Done> {
  readonly #setAside: SetAside;
  /** What an earlier release set aside stays in the Hermes home, where its receipts say that it is. */
  readonly #earlier: SetAside;

  constructor(
    private readonly context: WriteContext,
    private readonly coverageOf: (profile: string) => Coverage,
  ) {
    super(context, "restore");
    this.#setAside = context.snapshots.store.setAside;
    this.#earlier = new SetAside({ path: stateFolder(context.home), owner: context.home.owner });
  }

  /** Removes what old undos set aside. Other agents' undos share the folder. */
  prune(isAnothers: (id: string) => boolean): void {
    for (const each of [this.#setAside, this.#earlier])
      each.prune((id) => this.journal.jobIds().includes(id) || isAnothers(id));
  }

  /** Before, after and now, of what one click takes back. The rest is listed. */
  compare({ snapshotId, restored }: Asked, coverage: Coverage): Differences {
    const { store } = this.context.snapshots;
    const { changes, readAt } = changesOf(store, snapshotId, coverage);
    const standing = stillStanding(changes, restored);
    const chosen = new Set(chosenBy(standing));
    return planUndo(
      store,
      snapshotId,
      [...chosen],
      readAt,
      standing.filter((change) => !chosen.has(change)),
    ).differences;
  }

  /** If it throws and the journal has the undo, `resume` must finish it. Otherwise nothing was changed. */
  async run(
    id: string,
    { snapshotId, ticked, restored, keepSeconds }: Asked,
    coverage: Coverage,
  ): Promise<Answer> {
    const { store } = this.context.snapshots;
    const { profile } = coverage;
    const { changes, readAt } = changesOf(store, snapshotId, coverage);
    const chosen = chosenBy(stillStanding(changes, restored), ticked);
    if (chosen.length === 0 && changes.length > 0)
      throw new Refusal("invalid", "Nothing that is left to take back was ticked.");
    return this.locked(profile, pathsOf(chosen), async () => {
      const { steps, differences, made } = planUndo(store, snapshotId, chosen, readAt);
      if (differences.conflicts > 0) return { status: "conflict", differences };
      this.#makeRoom(id, steps);
      const plan = { swaps: steps.map(reversed), newFolders: [], emptiedFolders: [] };
      const entry: Entry = { jobId: id, profile: profile.path, committed: false, differences, ...plan };
      if (keepSeconds) {
        const whyNot = await keepRestore(store, id, {
          profile: profile.path,
          swaps: plan.swaps,
          made,
          keepSeconds,
        });
        entry.keeping = { snapshotId: id, keepSeconds, whyNot };
      }
      const fill: Fill = (file, state) =>
        made.has(state.content)
          ? writeNew(file, made.get(state.content)!)
          : store.fill(snapshotId, file, state);
      return answerOf(await this.commit(profile, entry, fill, this.#prepare(id, steps)));
    });
  }

  /** Undefined if the undo had changed nothing yet, and can be run afresh. */
  async resume(id: string): Promise<Answer | undefined> {
    const outcome = await this.recover(id);
    return outcome && answerOf(outcome);
  }

  /** Before the snapshot for a redo takes any, since the undo can do without that. */
  #makeRoom(id: string, changes: Change[]): void {
    const bytes = bytesToSetAside(changes);
    try {
      this.#setAside.discard(id);
      if (bytes > 0) this.context.snapshots.store.assertReserve(bytes);
    } catch (error) {
      throw new Refusal(
        "too_large",
        `What the undo would remove or overwrite has to be kept. ${sentenceOf(error)}`,
      );
    }
    this.#setAside.reserve(id, bytes);
  }

  *#prepare(id: string, changes: Change[]): Generator<void> {
    yield* this.#setAside.keep(id, changes);
    const { store } = this.context.snapshots;
    const claims = changes.map(claimToUndo);
    overtake(store, new Claims(claims));
    noteRun(store, runOf({ profile: "", roots: claims, claims, takenAt: Date.now() }));
  }

  protected assertCovered(profile: HermesHome, changes: Change[]): void {
    this.coverageOf(profile.path).assertCovers(changes, true);
  }

  protected override discard(id: string): void {
    for (const each of [this.#setAside, this.#earlier]) each.discard(id);
    this.context.snapshots.store.remove(id);
  }

  /** Its time starts now. */
  #kept(id: string, { keepSeconds, whyNot }: NonNullable<Entry["keeping"]>): Kept {
    const { store } = this.context.snapshots;
    const manifest = whyNot ? undefined : store.read(id);
    if (!manifest?.changes)
      return { whyNot: whyNot ?? "The agent's machine no longer has the copy that it kept." };
    const times = { readAt: Date.now(), keepUntil: Date.now() + keepSeconds * 1000 };
    orUndefined(() => store.save(id, { ...manifest, ...times }));
    return { differences: show(store, id, manifest.changes) };
  }

  protected async done({ jobId, swaps, differences, keeping }: Entry, profile?: HermesHome): Promise<Done> {
    const { bounds, log, snapshots } = this.context;
    noteUndo(snapshots.store.companion);
    const tracked = profile ? trackedAmong(swaps, new Reported(bounds, profile)) : [];
    if (profile) await refreshSkillCaches(bounds, profile, tracked, log);
    const setAside = this.#setAside.report(jobId) ?? this.#earlier.report(jobId);
    return {
      status: "done",
      differences: differences!,
      tracked: tracked.slice(0, UNDO_LIMITS.snapshotFiles),
      setAside,
      ...(keeping && { kept: this.#kept(jobId, keeping) }),
    };
  }
}
