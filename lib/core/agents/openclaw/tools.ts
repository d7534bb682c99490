import { isRecord } from "../../json/values";
import type { ToolArgs } from "../../risk/types";
import {
  acting,
  by,
  byName,
  each,
  listing,
  type Mapping,
  onFile,
  patching,
  shell,
  to,
  type ToolTable,
} from "../mapping";

const quoted = (value: unknown): string => `'${String(value).replaceAll("'", "'\\''")}'`;

/** Variables change what a command does, so they are judged and shown as part of it. */
function onExec({ command, env }: ToolArgs): Mapping {
  const mapping = shell("title", { workdir: "workdir" });
  const variables = Object.entries(isRecord(env) ? env : {}).map(
    ([name, value]) => `${/^\w+$/.test(name) ? name : quoted(name)}=${quoted(value)}`,
  );
  if (variables.length === 0 || typeof command !== "string") return mapping;
  return { ...mapping, adds: { command: `export ${variables.join(" ")}\n${command}` } };
}

/** Keys that end, confirm or move, and spell nothing. The up arrow would bring back an earlier command. */
const PLAIN_KEY = /^(?:enter|return|tab|esc(?:ape)?|down|left|right|space|c-[cdz]|[qyn])$/i;
const SESSION = { sessionId: "session_id" };
const typing = (argument: string): Mapping => acting("process", "write", { ...SESSION, [argument]: "data" });

function onProcess({ action, keys = [], hex }: ToolArgs): Mapping {
  if (action === "paste") return typing("text");
  if (action === "clear" || action === "remove") return acting("process", "kill", SESSION);
  const isPlain =
    !hex && Array.isArray(keys) && keys.every((key) => typeof key === "string" && PLAIN_KEY.test(key));
  return action === "send-keys" && isPlain ? typing("literal") : to("process", SESSION);
}

const LOOKS =
  "doctor status start stop profiles tabs focus close snapshot screenshot console requests errors text emulate";
const BROWSER_STEPS = {
  ...each(LOOKS, "snapshot"),
  ...each("open navigate", "navigate"),
  ...each("clickCoords scrollIntoView", "click"),
} as Record<string, string>;

function onBrowser(input: ToolArgs): Mapping {
  const { kind, fn } = { ...input, ...(isRecord(input.request) && input.request) } as ToolArgs;
  const asked = input.action === "act" ? (fn ? "evaluate" : kind) : input.action;
  const step = typeof asked === "string" && /^\w+$/.test(asked) ? asked : "use";
  const name = Object.hasOwn(BROWSER_STEPS, step) ? BROWSER_STEPS[step] : step;
  return to(`browser_${name}`, input.targetUrl ? { targetUrl: "url" } : undefined);
}

const READS_MESSAGES = /^(?:read|search|reactions|permissions|list-pins|[\w-]+-(?:list|info|status))$/;
/** With none of the others, it answers in the conversation that asked, and attaches nothing. */
const REPLY_ARGUMENTS = ["action", "message", "replyTo", "messageId", "emoji", "silent", "final"];

function onMessage(input: ToolArgs): Mapping {
  const action = typeof input.action === "string" ? input.action : "";
  if (READS_MESSAGES.test(action)) return to("read_messages");
  if (/delete|unsend/.test(action)) return to("delete_message");
  const isReply = Object.entries(input).every(([name, value]) => !value || REPLY_ARGUMENTS.includes(name));
  return isReply && /^(?:send|reply|react)$/.test(action)
    ? { ...to("tell_user", { message: "text" }), note: "action" }
    : to("send_message");
}

/** A tool whose listed actions only read. With any other, it is held. */
const reads = (name: string, actions: string, otherwise = to(`change_${name}`)): ToolTable => ({
  [name]: by("action", each(actions, to(`read_${name}`)), otherwise),
});

export const TOOLS: ToolTable = {
  exec: onExec,
  process: onProcess,
  terminal: by(
    "action",
    { input: typing("data"), ...each("read list resize close", to("read_terminal")) },
    to("process"),
  ),
  read: onFile("read_file", "path"),
  write: onFile("write_file", "path"),
  edit: onFile("patch", "path"),
  apply_patch: patching("input"),
  ...each("ls dir_list", listing("path")),
  ...each("file_fetch dir_fetch", onFile("read_file", "path")),
  file_write: onFile("write_file", "path"),

  web_fetch: to("web_extract"),
  ...each("image view_image", to("vision_analyze")),
  pdf: to("vision_analyze", { pdf: "path", pdfs: "paths" }),
  music_generate: to("image_generate"),
  tts: to("text_to_speech"),
  browser: onBrowser,
  computer: to("computer_use"),
  mobile_ui: by("action", { observe: acting("computer_use", "capture") }, to("computer_use")),

  message: onMessage,
  ...each("conversations_send conversations_turn", to("send_message")),
  conversations_list: to("list_conversations"),
  ask_user: to("clarify"),
  ...each("heartbeat_respond show_widget canvas", to("tell_user")),
  ...each("progress_card update_plan create_goal update_goal", to("todo", { objective: "title" })),

  sessions_spawn: ({ runtime }) =>
    // Another program's agent makes calls that do not pass this hook.
    runtime === "acp" ? to("start_other_agent") : to("delegate_task", { task: "goal" }),
  sessions_send: acting("team_message", "send", { message: "text" }),
  subagents: by("action", each("list wait", acting("delegate_task", "list")), to("delegate_task")),
  agents_list: acting("delegate_task", "list"),
  ...each("agents_wait sessions_yield wait", to("wait")),
  ...each("sessions_list sessions_history sessions_search", to("session_search")),
  session_status: to("get_session_status"),
  ...each("memory_search memory_get", acting("memory", "search")),

  ...each(
    "automations cron intent",
    by("action", each("status list get runs", acting("cronjob", "list")), to("cronjob", { jobId: "job_id" })),
  ),
  ...reads("skill_workshop", "read list inspect history prepare_patch"),
  ...reads("gateway", "config.get config.schema.lookup"),
  ...reads("plugins", "list inspect search"),
  ...reads("portal", "list"),
  ...reads(
    "nodes",
    "status describe pending device_status device_info device_permissions device_health which",
  ),
  ...reads("transcripts", "list show status"),
  ...reads("sessions", "cloud_profiles group_list"),
  secrets: by("action", { list: to("list_secret_names"), request: to("clarify") }, to("delete_secret")),
  // These arrange only its own screens and voice.
  ...each("dashboard theme talk_voice screen", to("open_preview")),
  node_inference: to("query_local_model"),
  openclaw: to("change_openclaw_setup"),
  ...byName("web_search x_search image_generate video_generate get_goal tool_search tool_describe"),
};
