// What the store keeps about one call. Those of earlier releases must still read.
import { z } from "zod";
import { Refusal } from "@/lib/core/refusal";
import { ANY_CHANGE } from "@/lib/core/undo/effects";
import { gitClaimSchema } from "../checkpoints/git-claim";
import { changeSchema } from "../tree/changes";
import { rootSchema, stateSchema } from "../tree/tree";
import { Claims, claimSchema } from "../undo/claims";
import { LARGEST_TEXT_BYTES } from "../undo/describe";

export const manifestSchema = z.object({
  profile: z.string(),
  roots: z.array(rootSchema),
  /** Until the read-back. */
  claims: z.array(claimSchema).optional(),
  /** Absent from a snapshot that the first release took, which has no claims either. */
  takenAt: z.number().optional(),
  keepUntil: z.number(),
  files: z.int(),
  leftOut: z.string().optional(),
  /** Of a write that the companion made itself. */
  wrote: z.boolean(),
  /** Until the read-back. */
  before: z.array(z.tuple([z.string(), stateSchema])).optional(),
  /** Until the read-back. `isUnknown` where a step ran whose targets are not known. */
  checkpoints: z
    .array(z.object({ folder: z.string(), top: z.string(), state: stateSchema, isUnknown: z.boolean() }))
    .optional(),
  git: z.array(gitClaimSchema).optional(),
  /** When another call began that has ended since, and whose deletions a checkpoint would show too. */
  sharedFrom: z.number().optional(),
  readAt: z.number().optional(),
  lostWork: z.object({ files: z.int(), first: z.string() }).optional(),
  /** From the read-back on. */
  changes: z.array(changeSchema).optional(),
  /** Why the read-back left some paths out of `changes`. */
  leftAlone: z.string().optional(),
  /** Something else came to change the same files before the read-back. */
  overtaken: z.boolean().optional(),
  /** The snapshot of the call that did. */
  overtakenBy: z.uuid().optional(),
});
export type Manifest = z.output<typeof manifestSchema>;

/** Without claims of its own, a snapshot may see any change within its roots. */
export function claimsOf({ claims, roots, takenAt }: Pick<Manifest, "claims" | "roots" | "takenAt">): Claims {
  return new Claims(claims ?? roots.map((root) => ({ ...root, ...ANY_CHANGE })), takenAt);
}

/** All that it needs of the store, but for its checkpoints. */
export function contentsNamedIn({ before = [], changes = [], git = [] }: Manifest): string[] {
  return [
    ...before.map(([, { content }]) => content),
    ...changes.flatMap(({ before }) => before?.content ?? []),
    // What the action left is needed only to be shown, or to tell what it staged.
    ...changes.flatMap(({ after, git }) =>
      after && (git || after.size <= LARGEST_TEXT_BYTES) ? after.content : [],
    ),
    ...git.flatMap(({ indexBefore }) => indexBefore ?? []),
  ];
}

/** Throws if it is gone, is another profile's, or was spoilt by another call. */
export function usable(manifest: Manifest | undefined, profile: string): Manifest {
  if (manifest?.profile !== profile) {
    throw new Refusal("not_found", "The agent's machine no longer has the copy that it kept.");
  }
  if (manifest.overtaken) {
    throw new Refusal(
      "conflict",
      "Another change to the same files was under way at the same time, so the two cannot be told apart.",
    );
  }
  return manifest;
}
