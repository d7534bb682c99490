import { acting, byName, each, listing, onFile, READ_RESOURCE, shell, to, type ToolTable } from "../mapping";

const linksIn = (text: unknown): string[] =>
  (typeof text === "string" && text.match(/\b(?:https?|file):\/\/[^\s"'<>]+/gi)) || [];

export const TOOLS: ToolTable = {
  run_shell_command: shell("description", { dir_path: "workdir" }),
  read_file: onFile("read_file"),
  read_many_files: onFile("read_file", "include"),
  write_file: onFile("write_file"),
  replace: onFile("patch"),
  ...each("glob list_directory", listing("dir_path")),
  ...each(
    "grep_search search_file_content",
    to("search_files", { dir_path: "path", include_pattern: "file_glob" }),
  ),
  web_fetch: ({ prompt }) => ({ tool: "web_extract", adds: { urls: linksIn(prompt) } }),
  google_web_search: to("web_search"),
  invoke_agent: to("delegate_task", { prompt: "goal" }),
  ...each(
    `write_todos tracker_create_task tracker_update_task tracker_get_task tracker_list_tasks tracker_add_dependency
    tracker_visualize`,
    to("todo"),
  ),
  ...each("enter_plan_mode exit_plan_mode update_topic complete_task", to("plan_step")),
  ask_user: to("clarify"),
  activate_skill: to("skill_view"),
  save_memory: acting("memory", "add", { fact: "content" }),
  list_background_processes: acting("process", "list"),
  read_background_output: acting("process", "log", { pid: "session_id" }),
  read_mcp_resource: READ_RESOURCE,
  ...byName("get_internal_docs list_mcp_resources"),
};
