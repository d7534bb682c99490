import {
  acting,
  by,
  byName,
  each,
  listing,
  onFile,
  READ_RESOURCE,
  shell,
  to,
  type ToolTable,
} from "../mapping";

const BASH = shell("description");
const DELEGATE = to("delegate_task", { description: "goal" });
const TELL_USER = to("tell_user", { message: "text" });
const READS_ARTIFACT = /^(?:list|read|list_types|status|list_assets|read_asset)$/;

export const TOOLS: ToolTable = {
  Bash: BASH,
  // It watches either a command or a socket.
  Monitor: ({ command }) =>
    command === undefined ? to("web_extract") : { ...BASH, adds: { run_in_background: "true" } },
  Read: onFile("read_file"),
  LSP: onFile("read_file", "filePath"),
  NotebookRead: onFile("read_file", "notebook_path"),
  Write: onFile("write_file"),
  ...each("Edit MultiEdit", onFile("patch")),
  NotebookEdit: to("patch", { notebook_path: "path", new_source: "new_string" }),
  ...each("Glob LS", listing("path")),
  Grep: to("search_files", { path: "path", glob: "file_glob", output_mode: "output_mode" }),
  WebFetch: to("web_extract"),
  WebSearch: to("web_search"),

  // An agent in the cloud makes calls that do not pass this hook.
  ...each("Agent Task Workflow", by("isolation", { remote: to("start_other_agent") }, DELEGATE)),
  ...each("SendMessage SubagentHandback", acting("team_message", "send", { message: "text" })),
  ...each("TeamCreate TeamDelete", to("team_task", { team_name: "name" })),
  ListAgents: acting("delegate_task", "list"),
  ...each("TaskOutput BashOutput", acting("process", "poll", { task_id: "session_id" })),
  ...each("TaskStop KillShell", acting("process", "kill", { task_id: "session_id" })),

  ...each("TodoWrite TaskCreate TaskUpdate TaskGet TaskList", to("todo", { subject: "title" })),
  ...each(
    "EnterPlanMode ExitPlanMode ScheduleWakeup ReportFindings StructuredOutput SetGoal",
    to("plan_step"),
  ),
  ...each(
    "AskUserQuestion ProposeGoal ProposeSkills ShowOnboardingRolePicker OfferChromeSetup",
    to("clarify"),
  ),
  // Showing a file to the user reads it.
  SendUserMessage: ({ attachments }) =>
    [attachments ?? []].flat().length > 0 ? onFile("read_file", "attachments") : TELL_USER,
  SendUserFile: onFile("read_file", "files"),
  PushNotification: TELL_USER,
  Sleep: to("wait"),

  Skill: to("skill_view", { skill: "name" }),
  ToolSearch: to("tool_search"),
  ...each("RefreshMcpTools WaitForMcpServers", to("list_mcp_tools")),
  ...each("ReadMcpResourceTool ReadMcpResourceDirTool", READ_RESOURCE),
  ListMcpResourcesTool: to("list_mcp_resources"),

  EnterWorktree: to("project_switch"),
  // Without `discard_changes` it refuses to remove a worktree that holds any work.
  ExitWorktree: ({ discard_changes: discards }) => to(discards ? "delete_worktree" : "project_switch"),
  CronCreate: acting("cronjob", "create", { cron: "schedule" }),
  CronDelete: acting("cronjob", "remove", { id: "job_id" }),
  CronList: acting("cronjob", "list"),
  RemoteTrigger: by(
    "action",
    each("list get list_runs get_run_log", acting("cronjob", "list")),
    to("cronjob"),
  ),
  Projects: by(
    "method",
    each(
      "project_info project_read project_search project_memory_list project_memory_read",
      to("read_project"),
    ),
    to("Projects"),
  ),
  Artifact: ({ action, out_dir: folder }) => {
    if (!READS_ARTIFACT.test(String(action))) return to("publish_artifact");
    return to(folder ? "save_artifact" : "read_artifact");
  },
  ...byName("ReadNotifications PowerShell REPL"),
};
