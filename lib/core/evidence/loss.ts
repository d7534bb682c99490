import { z } from "zod";

/** What a delete or an overwrite reaches, asked as JSON. Paths are absolute, as written, and may hold wildcards. */
export interface LossQuestion {
  path: string;
  /** A folder goes with all that it holds. */
  tree?: boolean;
  /** It is written anew, so only secrets and databases count. */
  isRewrite?: boolean;
  /** A link there is written through, not removed. */
  follows?: boolean;
  /** Only what `find START WORDS` would delete. */
  find?: { start?: string; words: string[] };
  /** Earlier steps have moved these away. */
  except?: string[];
  /** Only what is written over when this is copied there, or into it if it is a folder. */
  from?: string;
  /** Only what this folder does not have too. */
  mirrors?: string;
  /** What is written, as a `lineDigest` for each line. A file that has no other lines loses nothing. */
  keeps?: string[];
}

/** What git would throw away, asked as JSON. */
export interface DiscardQuestion {
  /** Where git runs. */
  folder: string;
  /** Tracked files where they differ from the index or from the last commit, or else all of them. */
  tracked?: "unstaged" | "uncommitted" | "all";
  untracked?: boolean;
  ignored?: boolean;
  /** Untracked folders go too, and with `repositories` even those that are one. */
  folders?: boolean;
  repositories?: boolean;
  /** As written. Without any, the whole repository. */
  pathspecs?: string[];
  /** The one pathspec is a branch's name, if there is such a branch. */
  orBranch?: boolean;
  /** Pathspecs that earlier steps have saved. */
  except?: string[];
  /** Further ignore rules. */
  excludes?: string[];
  /** A stash by its number, or all of them. */
  stash?: number | "all";
}

export const FILE_KINDS = [
  /** In a cache, or in a dependency or build folder. Such a folder counts as one file. */
  "output",
  /** Made since the session began, in a build folder that it also made. */
  "built",
  "made",
  /** Changed since the session began, or copied or unpacked since then with its times kept. */
  "changed",
  /** Older, and git has it as it is. */
  "committed",
  "older",
  /** Older, and git has it otherwise. */
  "edited",
  "secret",
  "database",
] as const;
export type FileKind = (typeof FILE_KINDS)[number];

const count = z.number().nonnegative();

export const lossSchema = z.object({
  /** `first` is the path of one such file. */
  kinds: z.partialRecord(z.enum(FILE_KINDS), z.object({ files: count, bytes: count, first: z.string() })),
  /** How many of the files git has as they are. */
  inGit: count,
  /** What was asked about. `many` is a folder, or what a wildcard or a search finds. */
  is: z.enum(["absent", "link", "file", "many", "no_repository"]),
  /** Folders of nothing but output, which are large or were not looked into. A snapshot does without them. */
  vast: z.array(z.string().startsWith("/").max(4096)).optional(),
  /** Looking stopped at a limit. */
  isPartial: z.boolean().optional(),
});
export type Loss = z.output<typeof lossSchema>;
