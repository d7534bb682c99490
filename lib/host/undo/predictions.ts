// Whether a file holds what `patch`, `skill_manage` or `memory` would make of it, by the prediction that Versions uses.
import { basename } from "node:path";
import { writeSettings } from "@/lib/core/staged/settings";
import { matchMemory } from "@/lib/core/versions/memory";
import { replay } from "@/lib/core/versions/replay";
import { fileText, type Match } from "@/lib/core/versions/text";
import { orUndefined } from "../files";
import { readWriteSettings } from "../staged/read-skills";
import type { Claim } from "./claims";
import { fromRaw } from "../tree/raw-path";

export const isPredicted = ({ edits, memorySteps }: Claim): boolean => Boolean(edits ?? memorySteps);

function memoryLimit(profile: string, path: string): number {
  const file = basename(path) === "USER.md" ? "USER.md" : "MEMORY.md";
  // Hermes, too, goes by its defaults when the config does not read.
  return (orUndefined(() => readWriteSettings(profile)) ?? writeSettings({})).memoryLimits[file];
}

/** `partly` if the content alone does not settle it, and `other` if the call cannot have left it. */
export function matchPrediction(
  claims: Claim[],
  profile: string,
  path: string,
  before: Buffer | null | undefined,
  after: Buffer | undefined,
): Match | "other" {
  // A large file is not read whole, and a near match would take many times its size in memory.
  if (before === undefined || after === undefined) return "partly";
  const [was, is] = [before && fileText(before), fileText(after)];
  if (was === undefined) return "partly";
  if (is === undefined) return "other";
  const steps = claims.find(({ memorySteps }) => memorySteps)?.memorySteps;
  // The entries are compared, and not their order or spacing.
  if (steps) return matchMemory(was ?? "", is, steps, memoryLimit(profile, path)) ? "partly" : "other";
  // Codex ends a new file with a line break, and Claude Code takes the break after a line that it empties.
  return replay(fromRaw(path), was, is, [claims.flatMap(({ edits }) => edits ?? [])], true)?.match ?? "other";
}
