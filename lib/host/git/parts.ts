// Which part of a repository's own state a raw path is.
const GIT_FOLDER = /^.*?\/\.git(?=\/|$)/;
const PART =
  /^(.*?\/\.git(?:\/(?:worktrees|modules)\/.+?)??)\/(index|HEAD|packed-refs|(?:refs|logs|objects)(?:\/.+)?)$/;

/** The `.git` that a path is, or is in. */
export const dotGitOf = (path: string): string | undefined => GIT_FOLDER.exec(path)?.[0];

export interface Part {
  /** `.git`, or the folder in it of a linked worktree or a submodule. */
  folder: string;
  kind: "index" | "ref" | "packed" | "log" | "object";
  /** For a ref and for its log, the ref's. */
  name: string;
}

export function partOf(path: string): Part | undefined {
  const [, folder, name] = PART.exec(path) ?? [];
  if (!folder || !name) return undefined;
  if (name === "index" || name === "packed-refs")
    return { folder, kind: name === "index" ? name : "packed", name };
  if (name.startsWith("logs")) return { folder, kind: "log", name: name.slice("logs/".length) };
  return { folder, kind: name.startsWith("objects") ? "object" : "ref", name };
}

export const STASH = "refs/stash";
