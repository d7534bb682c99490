import { z } from "zod";
import { fileEditSchema } from "../versions/file-edit";

/** As the call wrote it: `..` and links are for the host to resolve, as the kernel will. */
const absolute = z.string().startsWith("/").max(4096);
const name = z.string().min(1).max(1024);

export const CHANGE_KINDS = ["delete", "create", "content", "mode", "times"] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

export const MOST_FIND_WORDS = 100;

export const effectSchema = z.object({
  kinds: z.array(z.enum(CHANGE_KINDS)),
  leaves: z
    .array(z.string().max(8192))
    .max(8)
    .optional()
    .describe("What it can leave there, if that is known: a file's SHA-256, or `folder`."),
  edits: z.array(fileEditSchema).optional().describe("It leaves what these make of the file that it finds."),
  memorySteps: z.array(z.record(z.string(), z.unknown())).optional().describe("The same, for a memory file."),
  sets: z.int().optional().describe("The mode bits that it can set, if they are known."),
  clears: z.int().optional(),
  find: z
    .object({
      start: z.string().max(4096).optional(),
      words: z.array(z.string().max(4096)).max(MOST_FIND_WORDS),
    })
    .optional()
    .describe("It reaches only what `find START WORDS` may delete."),
});
/** What a step can do to a path. An undo takes back nothing else. */
export type Effect = z.output<typeof effectSchema>;

const does = effectSchema.optional().describe("Without it, any change.");

const pattern = z.object({
  path: absolute,
  glob: z.boolean().optional().describe("Whatever its wildcards match counts too."),
});
export type PathPattern = z.output<typeof pattern>;

const arrival = z.object({
  destination: absolute,
  sources: z.array(pattern),
  by: z.enum(["copy", "copy_tree", "move", "link"]),
  exact: z.boolean().optional().describe("Even if the destination is a folder, nothing goes inside it."),
  revisited: z.boolean().optional().describe("A later step uses the destination, and might follow a link."),
});
/** Where files that are copied, moved or linked end up depends on what is there. */
export type Arrival = z.output<typeof arrival>;

export const CURRENT_BRANCH = "@";

export const gitEffectSchema = z.object({
  tracked: z
    .enum(["indexed", "unindexed"])
    .optional()
    .describe("It rewrites or deletes tracked files. With `indexed`, the index then has them as they are."),
  untracked: z.boolean().optional().describe("It deletes untracked files."),
  ignored: z.boolean().optional().describe("It deletes ignored files."),
  paths: z.array(absolute).optional().describe("Without them, the whole repository."),
  index: z.boolean().optional(),
  refs: z.array(name).optional().describe("`HEAD`, a full name, or `@` for the current branch."),
});
/** What a git command can do to the repository that it runs in. */
export type GitEffect = z.output<typeof gitEffectSchema>;

const checkpoint = z.object({
  checkpoint: absolute.describe("The folder that a step runs in. The workspace that holds it is kept."),
  git: gitEffectSchema.optional().describe("Without it, the step's targets are not known."),
});
export type CheckpointPlace = z.output<typeof checkpoint>;

/** Something on the agent's machine that a call will change. */
export const placeSchema = z.union([
  pattern.extend({
    follow: z.boolean().optional().describe("A link there is written through, not replaced."),
    shallow: z.boolean().optional().describe("Of a folder, only the folder itself."),
    except: z.array(absolute).optional().describe("Folders in it that can be made again, and are not kept."),
    does,
  }),
  arrival,
  checkpoint,
  z.object({ entered: absolute }).describe("Not changed, but the other places hold only if it is a folder."),
  z.object({ memory: z.enum(["memory", "user"]), does }),
  z.object({ skill: name, category: name.optional(), file: name.optional(), does }),
]);
export type ChangedPlace = z.output<typeof placeSchema>;
