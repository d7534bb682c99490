// What a call of Hermes's file and skill tools asks to have done to one file.
import { isSettings } from "../hermes/config";
import { toolCallOf } from "../incidents/effects";
import { judgeTool } from "../risk/tools";
import { patchTargets } from "../risk/tools/files";
import type { Call, ToolArgs } from "../risk/types";
import { SKILL_FILE } from "../staged/draft";
import { isTruthy } from "../text/python";
import type { FileEdit } from "./file-edit";
import { argumentText } from "./text";

/** The steps of a batch, or the one step that the arguments are. */
export function stepsOf(args: ToolArgs): ToolArgs[] {
  return Array.isArray(args.operations) && args.operations.length > 0
    ? args.operations.filter(isSettings)
    : [args];
}

function put(content: unknown): FileEdit[] {
  const text = argumentText(content);
  return text === undefined ? [] : [{ kind: "put", text }];
}

function replacement({ old_string, new_string, replace_all }: ToolArgs): FileEdit[] {
  const [sought, inserted] = [argumentText(old_string), argumentText(new_string)];
  if (!sought || inserted === undefined) return [];
  return [{ kind: "replace", sought, inserted, everywhere: isTruthy(replace_all) }];
}

/** What one step of `skill_manage` does to the file that it names. */
export function skillStepEdits(step: ToolArgs): FileEdit[] {
  if (step.action === "write_file") return put(step.file_content);
  if (step.action === "remove_file") return [{ kind: "put", text: null }];
  if (step.action === "patch" && step.old_string) return replacement(step);
  return put(step.content);
}

function skillEdits(step: ToolArgs, name: unknown, path: string): FileEdit[] {
  const { action, file_path } = step;
  if (typeof name !== "string" || !path.includes(`/${name}/`)) return [];
  if (action === "delete") return [{ kind: "put", text: null }];
  const isWhole = action === "create" || action === "edit";
  const file = !isWhole && file_path && typeof file_path === "string" ? file_path : SKILL_FILE;
  return path.endsWith(`/${name}/${file.replace(/^\.\//, "")}`) ? skillStepEdits(step) : [];
}

function hunksOf(lines: string[]): FileEdit[] {
  const hunks = [{ hint: "", lines: [] as string[] }];
  for (const line of lines) {
    if (line.startsWith("@@")) hunks.push({ hint: line.replaceAll("@@", "").trim(), lines: [] });
    else if (!line.startsWith("\\")) hunks.at(-1)!.lines.push(line);
  }
  return hunks.flatMap(({ hint, lines }) => {
    const without = (sign: string): string =>
      lines.flatMap((line) => (line.startsWith(sign) ? [] : line.replace(/^[ +-]/, ""))).join("\n");
    const [sought, inserted] = [without("+"), without("-")];
    return sought === inserted ? [] : { kind: "hunk", sought, inserted, hint };
  });
}

/** The `patch` tool's edits in turn, by paths as the call wrote them. The new place of a moved file has none. */
export function patchEdits(args: ToolArgs): { path: string; edits: FileEdit[] }[] {
  if (args.mode !== "patch")
    return typeof args.path === "string" ? [{ path: args.path, edits: replacement(args) }] : [];
  return (argumentText(args.patch) ?? "").split(/^(?=\*\*\*)/m).flatMap((section) => {
    const [header = "", ...lines] = section.replace(/\n$/, "").split("\n");
    const [target] = patchTargets(header);
    if (!target) return [];
    const { path, access } = target;
    if (access === "delete") return { path, edits: [{ kind: "put" as const, text: null }] };
    if (!/^\*\*\*\s*Add/i.test(header)) return { path, edits: hunksOf(lines) };
    return {
      path,
      edits: put(lines.flatMap((line) => (line.startsWith("+") ? line.slice(1) : [])).join("\n")),
    };
  });
}

/** Returns a look-up by a file's path in the report of the profile at `home`. */
export function editsBy(call: Call, home: string): (path: string) => FileEdit[] {
  const { tool, args } = call;
  if (tool === "skill_manage")
    return (path) => stepsOf(args).flatMap((step) => skillEdits(step, step.name || args.name, path));
  if (tool !== "write_file" && tool !== "patch") return () => [];
  const changedBy = (each: Call): string[] => judgeTool(toolCallOf(each)).changedPaths ?? [];
  const changed = changedBy(call);
  return (path) => {
    const file = path.startsWith("/") ? path : `${home}/${path}`;
    if (!changed.includes(file)) return [];
    if (tool === "write_file") return put(args.content);
    return patchEdits(args).flatMap(({ path: named, edits }) =>
      changedBy({ ...call, tool: "write_file", args: { path: named, content: "" } }).includes(file)
        ? edits
        : [],
    );
  };
}
