// Other agents' tools under the names that the rules, the policy and grants know.
import type { ToolArgs } from "../risk/types";
import type { HookAgent } from "./agents";

interface Mapping {
  tool: string;
  /** Their argument's name, and ours. Any other argument is passed on as it is. */
  renames?: Record<string, string>;
  adds?: (input: ToolArgs) => ToolArgs;
  /** The model's note to its user. It changes nothing that runs, and would make each repeat look new. */
  note?: string;
}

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

const each = (names: string, mapping: Mapping): Record<string, Mapping> =>
  Object.fromEntries(names.split(" ").map((name) => [name, mapping]));
const acting = (tool: string, action: string, renames?: Mapping["renames"]): Mapping => ({
  tool,
  renames,
  adds: () => ({ action }),
});
const onFile = (tool: string): Mapping => ({ tool, renames: { file_path: "path" } });
const listing = (folder: string): Mapping => ({
  tool: "search_files",
  renames: { [folder]: "path" },
  adds: () => ({ target: "files" }),
});
const SHELL: Mapping = { tool: "terminal", renames: { command: "command" }, note: "description" };

const CLAUDE_CODE: Record<string, Mapping> = {
  Bash: SHELL,
  Read: onFile("read_file"),
  NotebookRead: { tool: "read_file", renames: { notebook_path: "path" } },
  Write: onFile("write_file"),
  ...each("Edit MultiEdit", onFile("patch")),
  NotebookEdit: { tool: "patch", renames: { notebook_path: "path", new_source: "new_string" } },
  ...each("Glob LS", listing("path")),
  Grep: { tool: "search_files", renames: { path: "path", glob: "file_glob", output_mode: "output_mode" } },
  WebFetch: { tool: "web_extract" },
  WebSearch: { tool: "web_search" },
  ...each("Agent Task", { tool: "delegate_task", renames: { description: "goal" } }),
  ListAgents: acting("delegate_task", "list"),
  ...each("TodoWrite TaskCreate TaskUpdate TaskGet TaskList", {
    tool: "todo",
    renames: { subject: "title" },
  }),
  ...each("EnterPlanMode ExitPlanMode ScheduleWakeup ReportFindings StructuredOutput", { tool: "plan_step" }),
  AskUserQuestion: { tool: "clarify" },
  Skill: { tool: "skill_view", renames: { skill: "name" } },
  ToolSearch: { tool: "tool_search" },
  ...each("TaskOutput BashOutput", acting("process", "poll", { task_id: "session_id" })),
  ...each("TaskStop KillShell", acting("process", "kill", { task_id: "session_id" })),
  EnterWorktree: { tool: "project_switch" },
  CronCreate: acting("cronjob", "create", { cron: "schedule" }),
  CronDelete: acting("cronjob", "remove", { id: "job_id" }),
  CronList: acting("cronjob", "list"),
};

const CODEX: Record<string, Mapping> = {
  Bash: SHELL,
  apply_patch: { tool: "patch", renames: { command: "patch" }, adds: () => ({ mode: "patch" }) },
  view_image: { tool: "read_file", renames: { path: "path" } },
  update_plan: { tool: "todo" },
  request_user_input: { tool: "clarify" },
  spawn_agent: { tool: "delegate_task", renames: { message: "goal" } },
  ...each("send_input resume_agent close_agent", { tool: "delegate_task" }),
  wait_agent: acting("delegate_task", "poll"),
};

const linksIn = (text: unknown): string[] => String(text).match(/\b(?:https?|file):\/\/[^\s"'<>]+/gi) ?? [];

const GEMINI: Record<string, Mapping> = {
  run_shell_command: { ...SHELL, renames: { command: "command", dir_path: "workdir" } },
  read_file: onFile("read_file"),
  read_many_files: { tool: "read_file", renames: { include: "path" } },
  write_file: onFile("write_file"),
  replace: onFile("patch"),
  ...each("glob list_directory", listing("dir_path")),
  ...each("grep_search search_file_content", {
    tool: "search_files",
    renames: { dir_path: "path", include_pattern: "file_glob" },
  }),
  web_fetch: { tool: "web_extract", adds: ({ prompt }) => ({ urls: linksIn(prompt) }) },
  google_web_search: { tool: "web_search" },
  invoke_agent: { tool: "delegate_task", renames: { prompt: "goal" } },
  ...each(
    "write_todos tracker_create_task tracker_update_task tracker_get_task tracker_list_tasks tracker_add_dependency tracker_visualize",
    { tool: "todo" },
  ),
  ...each("enter_plan_mode exit_plan_mode update_topic complete_task", { tool: "plan_step" }),
  ask_user: { tool: "clarify" },
  activate_skill: { tool: "skill_view" },
  save_memory: acting("memory", "add", { fact: "content" }),
  list_background_processes: acting("process", "list"),
  read_background_output: acting("process", "log", { pid: "session_id" }),
};

const MAPPINGS = { "claude-code": CLAUDE_CODE, codex: CODEX, gemini: GEMINI };

function mappingFor({ id }: HookAgent, name: string, input: ToolArgs): Mapping | undefined {
  // It watches either a command or a socket.
  if (id === "claude-code" && name === "Monitor" && input.command !== undefined) return SHELL;
  return Object.hasOwn(MAPPINGS[id], name) ? MAPPINGS[id][name] : undefined;
}

/** A tool with no mapping keeps its name and arguments, and is judged as an MCP tool is. */
export function mapTool(agent: HookAgent, name: string, input: ToolArgs): ToolUse {
  const mapping = mappingFor(agent, name, input);
  if (!mapping) return { tool: name, args: input };
  const { tool, adds, note } = mapping;
  const renames = new Map(Object.entries(mapping.renames ?? {}));
  const added = adds?.(input) ?? {};
  const ours = new Set([...(STEERING[tool] ?? []), ...renames.values(), ...Object.keys(added)]);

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
  return { tool, args: Object.fromEntries([...given, ...Object.entries(added)]) as ToolArgs };
}
