import { acting, byName, each, onFile, patching, READ_RESOURCE, shell, to, type ToolTable } from "../mapping";

/** A hook is given a tool's namespace and name with nothing between them. */
function within(namespaces: string[], tools: ToolTable): ToolTable {
  return Object.fromEntries(
    namespaces.flatMap((namespace) =>
      Object.entries(tools).map(([name, entry]) => [namespace + name, entry]),
    ),
  );
}

export const TOOLS: ToolTable = {
  Bash: shell("description"),
  apply_patch: patching("command"),
  view_image: onFile("read_file", "path"),
  ...each("update_plan create_goal update_goal", to("todo", { objective: "title" })),
  new_context: to("compact_context"),
  // Codex itself asks its user before it grants a permission or installs a plugin.
  ...each(
    "request_user_input request_user_input_async request_permissions request_plugin_install",
    to("clarify"),
  ),
  send_message_to_user_async: to("tell_user", { message: "text" }),
  wait_for_environment: to("wait"),
  environment_info: to("get_environment_info"),
  list_available_plugins_to_install: to("list_plugins"),
  read_mcp_resource: READ_RESOURCE,
  ...byName(`get_goal get_context_remaining list_agent_models tool_search
    list_mcp_resources list_mcp_resource_templates multi_env_copy_file`),

  ...within(["", "collaboration", "multi_agent_v1"], {
    ...each("spawn_agent followup_task", to("delegate_task", { message: "goal" })),
    ...each("send_input resume_agent close_agent interrupt_agent", to("delegate_task")),
    send_message: acting("team_message", "send", { message: "text" }),
    wait_agent: acting("delegate_task", "poll"),
    list_agents: acting("delegate_task", "list"),
  }),
  ...within(["clock"], { curr_time: to("get_time"), sleep: to("wait") }),
  ...within(["codex_settings"], { list: to("list_settings") }),
  ...within(["skills"], { list: to("skills_list"), read: to("skill_view") }),
  ...within(["memories"], {
    ...each("list read search", acting("memory", "search")),
    add_ad_hoc_note: acting("memory", "add", { note: "content" }),
  }),
  ...within(["history"], each("list_windows list_items read_item search_contents", to("session_search"))),
  // Its notes are kept with the conversation, and are no files.
  ...within(
    ["notes"],
    each(
      "list_files_by_prefix read_file search_contents append_to_file write_file",
      to("todo", { path: "title" }),
    ),
  ),
  ...within(["web"], { run: to("web_search") }),
  ...within(["image_gen"], { imagegen: to("image_generate") }),
};
