import { z } from "zod";

export const UNDO_EXTENTS = ["full", "partial", "none"] as const;
export type UndoExtent = (typeof UNDO_EXTENTS)[number];

/** What a person is told before deciding. `why` is a whole sentence, and is there unless the extent is `full`. */
export interface UndoLabel {
  extent: UndoExtent;
  why?: string;
}

export const UNDO_LIMITS = {
  /** Of the paths that a call names, which are copied while it waits. */
  snapshotBytes: 512 * 1024 * 1024,
  snapshotFiles: 20_000,
  /** Of those, in dependency and build folders. No checkpoint has copied them ahead, so more would take too long. */
  rebuildableFiles: 5000,
  /** Files and folders of one workspace. */
  checkpointEntries: 200_000,
  checkpointFileBytes: 1024 * 1024 * 1024,
  /** How long the latest checkpoint of a workspace that nobody works in is kept, for the next to build on. */
  checkpointDays: 7,
  /** Paths that one call may name. */
  places: 500,
  listedDifferences: 50,
  /** Of one side of one difference. */
  textCharacters: 8000,
  /** How long a release waits for a snapshot, and an outcome for the read-back. */
  waitSeconds: 5,
  /** A change that cannot be recognised counts as a call's own only this close to the call's start or end. */
  marginSeconds: 3,
  /** How long the host keeps what an undo removed or overwrote. */
  setAsideDays: 7,
} as const;

/** One state of a file or of a record's field. Null stands for absence. */
const side = z
  .object({
    summary: z.string().max(1000).describe("Such as `File, 120 bytes, mode 644`, or a field's value."),
    text: z.string().max(UNDO_LIMITS.textCharacters).optional().describe("A small text file, whole."),
  })
  .nullable();
export type Side = z.output<typeof side>;

const difference = z.object({
  name: z.string().max(4096).describe("A path, or a record's field."),
  before: side,
  after: side,
  now: side.optional().describe("Only where it is no longer what the action left, which is a conflict."),
  needsTick: z
    .boolean()
    .optional()
    .describe("It may be someone else's change, so an undo takes it back only if it is ticked."),
  isGit: z.boolean().optional().describe("Stands for git's own state: its index, branches and stashes."),
});
export type Difference = z.output<typeof difference>;

const count = z.int().nonnegative();

/** Of the differences that need a tick, those to take back too, by name. A folder stands for all that is in it. */
export const tickedSchema = z.union([
  z.literal("all"),
  z.array(z.string().max(4096)).max(UNDO_LIMITS.places),
]);
export type Ticked = z.output<typeof tickedSchema>;

/** What an action changed. */
export const differencesSchema = z.object({
  items: z.array(difference).max(UNDO_LIMITS.listedDifferences).describe("Conflicts first."),
  total: count,
  conflicts: count,
  files: z
    .object({ added: count, changed: count, deleted: count, needTick: count })
    .optional()
    .describe("Counts all of them, listed or not, but not folders or git's own state."),
});
export type Differences = z.output<typeof differencesSchema>;
