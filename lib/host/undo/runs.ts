// Where and since when a call is at work, to tell whether its deletions could be taken for another call's.
import { isWithin } from "../paths";
import type { Root } from "../tree/tree";
import { can, type Claim } from "./claims";

export interface Run {
  profile: string;
  takenAt: number;
  /** The workspaces in which it has a step whose targets are not known. */
  unknownIn: string[];
  paths: string[];
  mayDelete: boolean;
}

interface Taken {
  profile: string;
  takenAt?: number;
  roots: Root[];
  claims?: Claim[];
  checkpoints?: { folder: string; isUnknown: boolean }[];
}

export function runOf({ profile, takenAt = 0, roots, claims, checkpoints = [] }: Taken): Run {
  return {
    profile,
    takenAt,
    unknownIn: checkpoints.flatMap(({ folder, isUnknown }) => (isUnknown ? folder : [])),
    paths: [...roots.map(({ path }) => path), ...checkpoints.map(({ folder }) => folder)],
    mayDelete: checkpoints.length > 0 || !claims || can(claims, "delete"),
  };
}

/** An agent's own edits, as a script makes through its tools, put none of the script's deletions in doubt. */
export function couldBeTakenFor(other: Run, own: Run): boolean {
  const meets = (folder: string): boolean =>
    other.paths.some((path) => isWithin(path, folder) || isWithin(folder, path));
  return (other.mayDelete || other.profile !== own.profile) && own.unknownIn.some(meets);
}
