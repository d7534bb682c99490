// Other agents' tools under the names that the rules, the policy and grants know.
import type { ToolArgs } from "../risk/types";

export interface Mapping {
  tool: string;
  /** Their argument's name, and ours. Any other argument is passed on as it is. */
  renames?: Record<string, string>;
  adds?: ToolArgs;
  /** The model's note to its user. It changes nothing that runs, and would make each repeat look new. */
  note?: string;
}

export type ToolTable = Record<string, Mapping | ((input: ToolArgs) => Mapping)>;

export interface ToolUse {
  tool: string;
  args: ToolArgs;
}

/** The arguments that steer how one of our tools is judged. */
const STEERING: Record<string, string[]> = {
  terminal: ["command", "workdir", "watch_patterns"],
  read_file: ["path"],
  write_file: ["path"],
  patch: ["path", "patch", "mode"],
  search_files: ["path", "file_glob", "target", "output_mode"],
  delegate_task: ["action"],
  memory: ["operations"],
};

/** These only talk to the user or keep notes, and the agent writes the answers into their arguments. */
export const CONVERSATION_TOOLS = ["clarify", "todo", "plan_step"];

export const to = (tool: string, renames?: Mapping["renames"]): Mapping => ({ tool, renames });
export const acting = (tool: string, action: string, renames?: Mapping["renames"]): Mapping => ({
  tool,
  renames,
  adds: { action },
});
export const onFile = (tool: string, argument = "file_path"): Mapping => to(tool, { [argument]: "path" });
export const listing = (folder: string): Mapping => ({
  ...onFile("search_files", folder),
  adds: { target: "files" },
});
export const shell = (note: string, renames?: Mapping["renames"]): Mapping => ({
  ...to("terminal", { command: "command", ...renames }),
  note,
});
export const patching = (argument: string): Mapping => ({
  ...to("patch", { [argument]: "patch" }),
  adds: { mode: "patch" },
});
export const READ_RESOURCE = to("web_extract", { uri: "url" });

export function each<T>(names: string, value: T): Record<string, T> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, value]));
}

/** Tools that are judged by their own names, as MCP tools are: one that says it reads is released, and the rest held. */
export function byName(names: string): ToolTable {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, to(name)]));
}

/** For a tool that does many things, told apart by one argument. */
export function by(argument: string, cases: Record<string, Mapping>, otherwise: Mapping): ToolTable[string] {
  return ({ [argument]: value }) =>
    typeof value === "string" && Object.hasOwn(cases, value) ? cases[value]! : otherwise;
}

/** A tool that is not in the table is judged by its name too. */
export function mapTool(tools: ToolTable, name: string, input: ToolArgs): ToolUse {
  const entry = Object.hasOwn(tools, name) ? tools[name]! : undefined;
  if (!entry) return { tool: name, args: input };
  const { tool, adds = {}, note, ...mapping } = typeof entry === "function" ? entry(input) : entry;
  const renames = new Map(Object.entries(mapping.renames ?? {}));
  const ours = new Set([...(STEERING[tool] ?? []), ...renames.values(), ...Object.keys(adds)]);

  /** A stray `workdir` means nothing to their tool, so it must not move where we think the command runs. */
  function setAside(argument: string): string {
    if (!ours.has(argument)) return argument;
    let free = `_${argument}`;
    while (Object.hasOwn(input, free)) free = `_${free}`;
    return free;
  }
  const given = Object.entries(input)
    .filter(([argument]) => argument !== note)
    .map(([argument, value]) => [renames.get(argument) ?? setAside(argument), value]);
  return { tool, args: Object.fromEntries([...given, ...Object.entries(adds)]) as ToolArgs };
}
