import type { ToolRule } from "../policy";
import { inspectSubject } from "./policy-entry";
import { targetOf } from "./tools/business/headlines";
import { readName } from "./tools/business/names";
import type { ToolJudgement } from "./tools/judgement";
import type { Call, ToolArgs } from "./types";

/** A call that names no path and runs no command: its tool, with the record, person or site that it is about. */
function toolSubject({ tool, cwd }: Call, judged: ToolJudgement, maskedArgs: ToolArgs): string {
  const hosts = (judged.reaches ?? []).map(({ host }) => host);
  // Code can do anything, so it is told apart by the rules that it meets.
  const about = judged.script
    ? [...new Set(judged.hits.map(({ rule }) => rule)), ...hosts, cwd && `in path:${cwd}`]
    : [targetOf(readName(tool), maskedArgs) || hosts[0]];
  return [`tool:${tool}`, ...about].filter(Boolean).join(" ");
}

export function subjectsOf(
  call: Call,
  judged: ToolJudgement,
  entry: ToolRule | undefined,
  maskedArgs: ToolArgs,
): string[] {
  const paths = (judged.changedPaths ?? []).map((path) => `path:${path}`);
  const record = paths.length === 0 && entry && inspectSubject(entry, maskedArgs);
  if (record) return [record];
  const effects = (judged.script?.judgement.effects ?? []).map((effect) => `effect:${effect}`);
  const subjects = [...new Set([...paths, ...effects])];
  return subjects.length > 0 || judged.readOnly ? subjects : [toolSubject(call, judged, maskedArgs)];
}
