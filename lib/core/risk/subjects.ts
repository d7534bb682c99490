import type { ToolRule } from "../policy";
import { inspectSubject } from "./policy-entry";
import type { ToolJudgement } from "./tools/judgement";
import type { Call, ToolArgs } from "./types";

export function subjectsOf(
  { tool }: Call,
  judged: ToolJudgement,
  entry: ToolRule | undefined,
  maskedArgs: ToolArgs,
): string[] {
  const paths = judged.changedPaths ?? [];
  const record = entry && inspectSubject(entry, maskedArgs);
  const programs = judged.script?.judgement.programs ?? [];
  let subjects = [`tool:${tool}`];
  if (paths.length > 0) subjects = paths.map((path) => `path:${path}`);
  else if (record) subjects = [record];
  else if (programs.length > 0) subjects = programs.map((program) => `program:${program}`);
  return [...new Set(subjects)];
}
