import { startsWithCommand } from "../../text/secrets/values";
import { capitalised, wordSet } from "../../text/words";
import { HOLD_SCORE, type ToolArgs } from "../types";
import { leakHits, reachesOf } from "./addresses";
import { about, actionOf, firstOf, textLeaves } from "./arguments";
import { isTyped } from "./browser";
import { messageHeadline } from "./business/headlines";
import { readName } from "./business/names";
import { judgePatch, judgeReadFile, judgeSearchFiles, judgeWriteFile, targetHits } from "./files";
import {
  changing,
  OUTGOING_MESSAGE,
  reading,
  type ToolCall,
  type ToolJudge,
  type ToolJudgement,
  unknownAction,
} from "./judgement";
import { asTypedInput, judgeExecuteCode, judgeProcess, judgeTerminal, running } from "./scripts";
import { judgeCronjob, judgeMemory, judgeSetupMcp, judgeSkillManage } from "./self-change";

const TOPIC = [
  "query",
  "url",
  "urls",
  "name",
  "title",
  "goal",
  "question",
  "prompt",
  "text",
  "entity_id",
  "path",
  "task_id",
  "connectors",
];

/** For tools whose name says enough: "Web search: lease law". */
function plainly({ tool }: ToolCall): (shown: ToolArgs) => string {
  return (shown) => {
    const lead = about(tool, firstOf(shown, "action")).replaceAll("_", " ");
    return about(capitalised(lead), firstOf(shown, ...TOPIC), ": ");
  };
}

function localRead(call: ToolCall): ToolJudgement {
  const { path } = call.args;
  const hits =
    typeof path === "string" ? targetHits([{ path, access: "read", argument: "path" }], call.place) : [];
  return reading(plainly(call), hits);
}

function networkRead(call: ToolCall): ToolJudgement {
  return { ...reading(plainly(call), leakHits(textLeaves(call.args), call.place)), baseScore: 1 };
}

function smallChange(call: ToolCall): ToolJudgement {
  return changing(plainly(call));
}

function generateMedia(call: ToolCall): ToolJudgement {
  const { output_path: path, ...sent } = call.args;
  const written =
    typeof path === "string"
      ? targetHits([{ path, access: "write", argument: "output_path" }], call.place)
      : [];
  return {
    ...changing(plainly(call), [...leakHits(textLeaves(sent), call.place), ...written]),
    baseScore: 3,
  };
}

function sendToPeople(call: ToolCall): ToolJudgement {
  if (call.tool === "send_message" && actionOf(call.args) === "list") return reading(plainly(call));
  const noun = /comment|sticker/.exec(call.tool)?.[0] ?? "message";
  return {
    ...changing((shown) => messageHeadline(noun, shown), [OUTGOING_MESSAGE]),
    reaches: reachesOf(textLeaves(call.args), { sends: true, isMessage: true }),
  };
}

/** Subagents and teammates pass this gate with their own calls, so directing them is planning. */
function directAgents(call: ToolCall): ToolJudgement {
  return /^(?:list|read|inbox|get|show|status|poll)$/.test(actionOf(call.args))
    ? reading(plainly(call))
    : smallChange(call);
}

function judgeDiscord(call: ToolCall): ToolJudgement {
  const action = actionOf(call.args);
  if (readName(action).isRead || /^(?:server|channel|member)_info$/.test(action)) return networkRead(call);
  if (action === "") return changing(plainly(call), [unknownAction(call.tool)]);
  const reason = "It changes a Discord server, or what its members can see and do.";
  const isAdmin = call.tool === "discord_admin" || !/send|reply|post|create_thread|react/.test(action);
  return changing(plainly(call), [
    isAdmin ? { rule: "chat_admin", reason, score: 7, argument: "action" } : OUTGOING_MESSAGE,
  ]);
}

function judgeComputerUse(call: ToolCall): ToolJudgement {
  const action = actionOf(call.args);
  const headline = (shown: ToolArgs): string => about("Use the desktop", firstOf(shown, "action"), ": ");
  if (/^(?:capture|screenshot|zoom|wait|scroll|cursor_position|cua_browser_state|list_\w+)$/.test(action))
    return reading(headline);
  const reason = "It clicks or types on the real desktop, where the gate cannot see what that does.";
  const { text } = call.args;
  const command =
    typeof text === "string" && startsWithCommand(text) ? running(call, "text", "shell") : undefined;
  return {
    ...command,
    ...changing(headline, [
      { rule: "desktop_control", reason, score: 6 },
      ...(command?.hits.map(asTypedInput) ?? []),
    ]),
    masking: { ...command?.masking, isTyped },
  };
}

function judgeHomeService({ args }: ToolCall): ToolJudgement {
  const isGuard = /^(?:lock|alarm|cover|valve|shell_command|hassio|homeassistant)/i.test(
    firstOf(args, "domain"),
  );
  const reason = isGuard
    ? "It operates a lock, a door, an alarm or the home's controller."
    : "It operates a real device.";
  return changing(
    (shown) =>
      about(
        `Call ${firstOf(shown, "domain")}.${firstOf(shown, "service")}`,
        firstOf(shown, "entity_id"),
        " on ",
      ),
    [{ rule: "device_control", reason, score: isGuard ? 8 : 5 }],
  );
}

function gainTools(call: ToolCall): ToolJudgement {
  return { ...judgeSetupMcp(), headline: plainly(call) };
}

function changeLibrary(call: ToolCall): ToolJudgement {
  const reason = "It removes or rewrites something that the user saved in another service.";
  return changing(plainly(call), [
    { rule: "changes_library", reason, score: HOLD_SCORE, argument: "action" },
  ]);
}

/** The desktop app's own browser pane. Which page it shows is not known. */
function judgePreviewPage(call: ToolCall): ToolJudgement {
  const acts: ToolJudge = () => ({ ...smallChange(call), baseScore: 3, masking: { isTyped } });
  return byAction({
    "elements hover scroll strobe back forward reload": localRead,
    "click type press": acts,
  })(call);
}

/** For a tool that does what its `action` says. An action that is not listed is held. */
function byAction(judges: Record<string, ToolJudge>, usual = ""): ToolJudge {
  return (call) => {
    const action = actionOf(call.args) || usual;
    const [, judge] = Object.entries(judges).find(([actions]) => actions.split(" ").includes(action)) ?? [];
    return judge ? judge(call) : changing(plainly(call), [unknownAction(call.tool)]);
  };
}

const CLASSES: [names: string, judge: ToolJudge][] = [
  ["terminal", judgeTerminal],
  ["execute_code", judgeExecuteCode],
  ["process process_manage", judgeProcess],
  ["read_file", judgeReadFile],
  ["search_files", judgeSearchFiles],
  ["write_file", judgeWriteFile],
  ["patch", judgePatch],
  ["memory", judgeMemory],
  ["skill_manage", judgeSkillManage],
  ["cronjob cronjob_manage", judgeCronjob],
  ["setup_mcp", judgeSetupMcp],
  [
    `repo_map session_search skill_view skills_list skills_search skill_relationships project_list read_terminal read_preview
     read_window_below kanban_list kanban_show kanban_attachments tool_search tool_describe bfl_flux3_prompting_guide
     clarify todo todo_list plan_step compact_context focus_pane open_preview close_terminal annotate_preview gui_tour
     show_tip tell_user wait a2a_list a2a_history meet_status meet_transcript`,
    localRead,
  ],
  [
    `web_search web_extract x_search vision_analyze video_analyze ha_get_state feishu_doc_read yb_search_sticker
     bfl_flux3_get_result spotify_search spotify_albums a2a_discover`,
    networkRead,
  ],
  [
    `brv_query brv_status hindsight_recall hindsight_reflect honcho_context honcho_reasoning honcho_search mem0_search
     retaindb_context retaindb_list_files retaindb_profile retaindb_read_file retaindb_search supermemory_profile
     supermemory_search viking_browse viking_read viking_search`,
    networkRead,
  ],
  ["project_create project_switch react_to_message meet_leave", smallChange],
  ["desktop_project", byAction({ list: localRead, "create switch": smallChange })],
  ["desktop_preview", byAction({ "read close": localRead, open: networkRead })],
  ["drive_preview", judgePreviewPage],
  [
    "manage_connections",
    byAction({ status: networkRead, "connect reconnect install enable authorize": gainTools }, "status"),
  ],
  ["manage_catalog", byAction({ search: networkRead, install: gainTools })],
  [
    "spotify_playback spotify_devices spotify_queue spotify_playlists spotify_library",
    byAction(
      {
        "get list get_state get_currently_playing recently_played": networkRead,
        "play pause next previous seek set_repeat set_shuffle set_volume transfer add save create add_items":
          smallChange,
        "remove remove_items update_details": changeLibrary,
      },
      "get",
    ),
  ],
  ["delegate_task team_message team_task", directAgents],
  [
    `send_message feishu_drive_add_comment feishu_drive_reply_comment yb_send_dm yb_send_sticker a2a_call
     a2a_orchestrate meet_say`,
    sendToPeople,
  ],
  ["discord discord_admin", judgeDiscord],
  ["computer_use", judgeComputerUse],
  ["ha_call_service", judgeHomeService],
  ["image_generate text_to_speech video_generate", generateMedia],
];
const JUDGES = new Map(
  CLASSES.flatMap(([names, judge]) => [...wordSet(names)].map((name) => [name, judge] as const)),
);

/** The judge for one of Hermes's own tools, other than the browser's. */
export function builtInJudge(tool: string): ToolJudge | undefined {
  const judge = JUDGES.get(tool);
  if (judge) return judge;
  // A family's prefix must not vouch for a name that says it deletes, pays or sends.
  if (/^(?:ha_list|feishu_drive_list|yb_query)_/.test(tool))
    return readName(tool).isRead ? networkRead : undefined;
  if (/delete|remove|purge|drop|wipe|clear|pay|send/.test(tool)) return undefined;
  if (tool.startsWith("kanban_")) return smallChange;
  return /^(?:xai_video|bfl_flux3)_/.test(tool) ? generateMedia : undefined;
}
