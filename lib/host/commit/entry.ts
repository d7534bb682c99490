// What a commit is about to do, as the journal holds it.
import { z } from "zod";
import { differencesSchema } from "@/lib/core/undo/types";
import { changeSchema, reversed } from "../tree/changes";
import { statAt, toRaw } from "../tree/raw-path";
import { copiesOf } from "./swap";

/** With `stale` (someone else changed a file) and `failed`, nothing was changed. */
const failureSchema = z.object({ status: z.enum(["stale", "failed", "unknown"]), reason: z.string() });
export type Failure = z.output<typeof failureSchema>;

const entrySchema = z.object({
  jobId: z.uuid(),
  profile: z.string(),
  /** In the order in which they are made. */
  swaps: z.array(changeSchema),
  /** To make first, outermost first. */
  newFolders: z.array(z.string()).default([]),
  /** To remove afterwards if they hold nothing, innermost first. */
  emptiedFolders: z.array(z.string()).default([]),
  /** The snapshot by which a write can be undone. `except` is the staged record, which is not brought back. */
  keeping: z
    .object({
      snapshotId: z.uuid(),
      keepSeconds: z.number(),
      except: z.string().optional(),
      whyNot: z.string().optional(),
    })
    .optional(),
  /** What an undo takes back, as a person is shown it. */
  differences: differencesSchema.optional(),
  /** Until this is set, none of the user's files has been touched. */
  committed: z.boolean().default(false),
  outcome: z.union([z.object({ status: z.literal("done") }), failureSchema]).optional(),
});
export type Entry = z.output<typeof entrySchema>;

/** The first release noted only a write's hashes. Each side's mode is that of its copy, or else of the file. */
const firstWriteSchema = z
  .looseObject({
    jobId: z.uuid(),
    steps: z.array(
      z.object({ path: z.string(), before: z.string().nullable(), after: z.string().nullable() }),
    ),
  })
  .transform((entry) => ({
    ...entry,
    swaps: entry.steps.map((step, index) => {
      const path = toRaw(step.path);
      const copies = copiesOf(path, entry.jobId, index);
      const side = (content: string | null, copy: string) => {
        const { mode = 0, uid = 0, gid = 0, size = 0 } = statAt(copy) ?? statAt(path) ?? {};
        return content && { kind: "file", mode: mode & 0o7777, uid, gid, size, content };
      };
      return { path, before: side(step.before, copies.old), after: side(step.after, copies.new) };
    }),
  }));

/** For an undo, it noted the action's changes and the answer. */
const firstUndoSchema = z
  .looseObject({ changes: z.array(changeSchema), answer: z.looseObject({ status: z.string() }).optional() })
  .transform(({ changes, answer, ...entry }) => ({
    ...entry,
    swaps: changes.map(reversed),
    outcome: answer?.status === "refused" ? { ...answer, status: "failed" } : answer,
  }));

export const storedEntrySchema = z.union([firstWriteSchema, firstUndoSchema, z.unknown()]).pipe(entrySchema);
