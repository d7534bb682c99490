import { countOf } from "../../text/words";
import type { Place, Range } from "../judgement";
import { lineDigests } from "../loss/file-names";
import { judgePath, resolvePath } from "../paths";
import { removes } from "../paths/access";
import { holdsCredentials } from "../paths/credential-files";
import type { ToolArgs } from "../types";
import {
  about,
  badArgument,
  brief,
  firstOf,
  listOf,
  optionalText,
  requiredText,
  textList,
} from "./arguments";
import { changing, reading, type ToolCall, type ToolHit, type ToolJudgement } from "./judgement";

export interface Target {
  path: string;
  access: "read" | "write" | "edit" | "move" | "delete";
  /** All that a write leaves there. */
  content?: string;
  argument: string;
  range?: Range;
}

export const CODE_FILE = /\.(?:py|[cm]?[jt]sx?|rb|go|rs|java|kt|swift|php|cs|c|cc|cpp|h|dart|scala|lua|pl)$/i;

export function targetHits(targets: Target[], place: Place): ToolHit[] {
  return targets.flatMap(({ path, access, content, argument, range }) => {
    const isCompared = place.evidence && content && content.length < 8192 && holdsCredentials(path);
    const hits = judgePath(path, access, place, isCompared ? lineDigests(content) : undefined);
    return hits.map((hit) => ({ ...hit, argument, range }));
  });
}

export function changedPathsOf(targets: Target[], place: Place): string[] {
  return targets
    .filter(({ access }) => access !== "read")
    .map(({ path }) => resolvePath(path, place) ?? path);
}

function changingFiles(
  { place }: ToolCall,
  targets: Target[],
  headline: ToolJudgement["headline"],
): ToolJudgement {
  const changedPaths = changedPathsOf(targets, place);
  const hits = targetHits(targets, place);
  const stakes = targets.length === 1 && hits.find((hit) => hit.stakes)?.stakes;
  return {
    ...changing(stakes ? (shown) => `${headline(shown)}, which loses ${stakes}` : headline, hits),
    changedPaths,
    masking: { files: changedPaths },
  };
}

function pathTarget(args: ToolArgs, access: Target["access"]): Target {
  const path = requiredText(args, "path");
  if (path.trim() === "") throw badArgument("path", "is empty");
  return { path, access, argument: "path" };
}

export function judgeReadFile({ args, place }: ToolCall): ToolJudgement {
  const targets = textList(args, "path").map((path): Target => ({ path, access: "read", argument: "path" }));
  if (targets.length === 0) throw badArgument("path", "is missing");
  return reading((shown) => about("Read", brief(listOf(shown.path))), targetHits(targets, place));
}

export function judgeSearchFiles({ args, place }: ToolCall): ToolJudgement {
  const folder = optionalText(args, "path") || ".";
  const glob = optionalText(args, "file_glob");
  const showsContent =
    args.target !== "files" && args.output_mode !== "files_only" && args.output_mode !== "count";
  const target: Target = glob
    ? { path: `${folder}/${glob}`, access: "read", argument: "file_glob" }
    : { path: folder, access: "read", argument: "path" };
  // A search of every file under a folder reads as much as `grep -r` does.
  const own = judgePath(folder, glob ? "read" : "read_tree", place).map((hit) => ({
    ...hit,
    argument: "path",
  }));
  const hits = own.length > 0 || !glob ? own : targetHits([target], place);
  return reading(
    (shown) =>
      about(`Search ${firstOf(shown, "path") || "the working folder"}`, firstOf(shown, "pattern"), " for "),
    // Names alone give no secret away.
    hits.filter(({ floor }) => showsContent || floor),
  );
}

export function judgeWriteFile(call: ToolCall): ToolJudgement {
  const content = optionalText(call.args, "content") ?? "";
  const lines = content === "" ? 0 : content.trimEnd().split("\n").length;
  return changingFiles(
    call,
    [{ ...pathTarget(call.args, "write"), content }],
    (shown) => `Write ${brief(shown.path)} (${countOf(lines, "line")})`,
  );
}

const FILE_HEADER = /^\s*\*\*\*\s*(?:(update|add|delete|move)\s+file|move\s+to)\s*:/i;

export function patchTargets(patch: string): Target[] {
  const targets: Target[] = [];
  let start = 0;
  for (const line of patch.split("\n")) {
    const header = FILE_HEADER.exec(line);
    const at = { argument: "patch", range: [start, start + line.trimEnd().length] as Range };
    start += line.length + 1;
    if (!header) continue;
    const verb = header[1]?.toLowerCase();
    const rest = line.slice(header[0].length).trim();
    const arrow = verb === "move" ? rest.indexOf("->") : -1;
    const access = verb === "delete" ? "delete" : verb === "update" ? "edit" : "write";
    if (arrow < 0) targets.push({ ...at, path: rest, access });
    else {
      const source = rest.slice(0, arrow).trim();
      targets.push(
        { ...at, path: source, access: "move" },
        { ...at, path: rest.slice(arrow + 2).trim(), access: "write" },
      );
    }
  }
  return targets;
}

function patchHeadline(shown: ToolArgs): string {
  const targets = typeof shown.patch === "string" ? patchTargets(shown.patch) : [];
  const paths = (isRemoved: boolean): string[] =>
    targets.filter(({ access }) => removes(access) === isRemoved).map(({ path }) => path);
  const edited = brief([...new Set([...(shown.path ? [shown.path] : []), ...paths(false)])]);
  const removed = brief(paths(true));
  return removed ? about(`Remove ${removed}`, edited, "; write ") : `Edit ${edited}`;
}

/** Judges both `path` and the patch's own headers, whichever `mode` claims. */
export function judgePatch(call: ToolCall): ToolJudgement {
  const { args } = call;
  for (const name of ["mode", "old_string", "new_string"]) optionalText(args, name);
  const patch = optionalText(args, "patch");
  const targets = patchTargets(patch ?? "");
  if (patch && targets.length === 0 && (args.mode === "patch" || !args.path))
    throw badArgument("patch", "names no file");
  if (targets.length === 0 || optionalText(args, "path")) targets.unshift(pathTarget(args, "edit"));
  return changingFiles(call, targets, patchHeadline);
}
