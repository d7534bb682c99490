import { describe, expect, it } from "vitest";
import { callIn, outcomeIn, readPayload } from "../hooks/payload";
import { DEFAULT_POLICY } from "../policy";
import { assess } from "../risk/assess";
import { HOLD_SCORE, type ToolArgs } from "../risk/types";
import { hookAgentNamed } from "./all";
import { IN_BACKGROUND } from "./common";

function read(name: string, fields: object) {
  const agent = hookAgentNamed(name);
  const text = JSON.stringify({
    hook_event_name: Object.keys(agent.events)[0],
    cwd: "/home/u/site",
    ...fields,
  });
  const payload = readPayload(agent, text);
  return { agent, payload, call: callIn(payload) };
}

function judge(name: string, tool: string, input: ToolArgs, folder?: string) {
  const { agent, call } = read(name, { tool_name: tool, tool_input: input });
  return assess({ ...call, home: "/home/u", agentHome: folder ?? `/home/u/${agent.folder}` }, DEFAULT_POLICY);
}

const patch = (header: string) => ({ command: `*** Begin Patch\n*** ${header}\n+x\n*** End Patch\n` });
const patchInShell = (header: string) => ({
  command: `true; apply_patch <<'EOF'\n${patch(header).command}EOF`,
});
const edit = { old_string: "a", new_string: "b" };
/** Its first line is cut, and one command's output names another. */
const TRANSCRIPT = [
  '"id":"unrecorded","exit_code":0}}}',
  '{"payload":{"item":{"id":"failed","exit_code":3}}}',
  '{"payload":{"item":{"id":"passed","aggregated_output":"failed unrecorded","exit_code":0}}}',
].join("\n");
const TIMED_OUT =
  "<untrusted_context>\nCommand was automatically cancelled because it exceeded the timeout of 5.0 minutes without output.";
const codexRan = (id: string, output: string) => ({
  transcript_path: "/t",
  tool_use_id: id,
  tool_response: output,
});

describe("other agents' tools", () => {
  it.each<[string, string, ToolArgs, string]>([
    ["claude", "Read", { file_path: "a.ts", limit: 5 }, "Read a.ts"],
    ["claude", "Write", { file_path: "a.ts", content: "x" }, "Write a.ts (1 line)"],
    ["claude", "Edit", { file_path: "a.ts", ...edit }, "Edit a.ts"],
    ["claude", "MultiEdit", { file_path: "a.ts", edits: [edit] }, "Edit a.ts"],
    ["claude", "NotebookEdit", { notebook_path: "a.ipynb", new_source: "1" }, "Edit a.ipynb"],
    ["claude", "Glob", { pattern: "*.ts" }, "Search the working folder for *.ts"],
    ["claude", "Grep", { pattern: "x", path: "src", glob: "*.ts", "-i": true }, "Search src for x"],
    ["claude", "WebFetch", { url: "https://a.example", prompt: "p" }, "Web extract: https://a.example"],
    ["claude", "WebSearch", { query: "leases" }, "Web search: leases"],
    ["claude", "Agent", { description: "Find it", prompt: "p" }, "Delegate task: Find it"],
    ["claude", "TodoWrite", { todos: [] }, "Todo"],
    ["claude", "ExitPlanMode", { plan: "p" }, "Plan step"],
    ["claude", "TaskStop", { task_id: "b1" }, "Stop its own background process b1"],
    ["claude", "Write", { file_path: "/home/u/.claude/plans/p.md", content: "" }, "Write"],
    ["claude", "Edit", { file_path: "/home/u/site/.claude/worktrees/w/a.ts", ...edit }, "Edit"],
    [
      "claude",
      "Write",
      { file_path: "/home/u/.claude/projects/-home-u-site/memory/MEMORY.md", content: "" },
      "Write",
    ],
    ["claude", "mcp__crm__get_contact", { id: 1 }, "contact"],
    ["codex", "apply_patch", patch("Update File: a.ts"), "Edit a.ts"],
    ["codex", "Bash", patchInShell("Update File: a.ts"), ""],
    ["codex", "view_image", { path: "a.png" }, "Read a.png"],
    ["codex", "update_plan", { plan: [] }, "Todo"],
    ["gemini", "run_shell_command", { command: "ls", dir_path: "src" }, "In src: "],
    ["gemini", "read_many_files", { include: ["a.ts", "b.ts"] }, "Read a.ts, b.ts"],
    ["gemini", "replace", { file_path: "a.ts", instruction: "i", ...edit }, "Edit a.ts"],
    ["gemini", "list_directory", { dir_path: "src" }, "Search src"],
    ["gemini", "web_fetch", { prompt: "Sum up https://a.example/x now" }, "Web extract: https://a.example/x"],
    ["gemini", "write_file", { file_path: "/home/u/.gemini/tmp/site/s1/plans/p.md", content: "" }, "Write"],
    ["gemini", "update_topic", { title: "Tests" }, "Plan step: Tests"],
    ["gemini", "get_internal_docs", { path: "cli/commands.md" }, "docs"],
    ["claude", "SendMessage", { to: "worker", message: "Go on" }, "Team message send: Go on"],
    ["claude", "SubagentHandback", { message: "Found it" }, "Found it"],
    ["claude", "SendUserMessage", { message: "Half way", attachments: [] }, "Tell user: Half way"],
    ["claude", "RefreshMcpTools", {}, "tools"],
    ["claude", "WaitForMcpServers", {}, "tools"],
    ["claude", "ReadMcpResourceTool", { server: "s", uri: "docs://guide" }, "docs://guide"],
    ["claude", "ReadNotifications", {}, "otifications"],
    ["claude", "ExitWorktree", { action: "keep" }, "Project switch"],
    ["claude", "Artifact", { action: "list" }, "artifact"],
    ["claude", "Projects", { method: "project_read", path: "a.md" }, "project"],
    ["claude", "Workflow", { script: "x", description: "Review" }, "Delegate task: Review"],
    ["codex", "clockcurr_time", {}, "time"],
    ["codex", "clocksleep", { duration_ms: 5 }, "Wait"],
    ["codex", "collaborationspawn_agent", { message: "Look", task_name: "a" }, "Delegate task: Look"],
    ["codex", "collaborationwait_agent", {}, "Delegate task poll"],
    ["codex", "collaborationsend_message", { target: "a", message: "Go on" }, "Team message send: Go on"],
    ["codex", "multi_agent_v1close_agent", { target: "a" }, "Delegate task"],
    ["codex", "send_message_to_user_async", { message: "Half way" }, "Tell user: Half way"],
    ["codex", "request_user_input_async", { questions: [] }, "Clarify"],
    ["codex", "memoriesread", { path: "MEMORY.md" }, "Search its memory"],
    ["codex", "noteswrite_file", { path: "plan", text: "x" }, "Todo: plan"],
    ["codex", "list_available_plugins_to_install", {}, "plugins"],
    ["cursor", "Shell", { command: "ls", cwd: "", timeout: 30000 }, ""],
    ["cursor", "Write", { file_path: "a.ts", content: "x" }, "Write a.ts"],
    ["cursor", "Grep", { pattern: "x", file_path: "src" }, "Search src for x"],
    ["cursor", "MCP:get_contact", { id: 1 }, "contact"],
    ["openclaw", "exec", { command: "ls", title: "Look", workdir: "src" }, "In src: "],
    ["openclaw", "exec", { command: "git status", env: { CI: "1", PAGER: "cat" } }, ""],
    ["openclaw", "exec", { command: "openclaw approvals get; openclaw cron list" }, ""],
    ["openclaw", "edit", { path: "a.ts", edits: [{ oldText: "a", newText: "b" }] }, "Edit a.ts"],
    ["openclaw", "process", { action: "send-keys", sessionId: "s", keys: ["C-c"] }, "Type into"],
    ["openclaw", "message", { action: "send", message: "Done" }, "Tell user: Done"],
    ["openclaw", "browser", { action: "open", targetUrl: "https://a.example" }, "Open https://a.example"],
    ["openclaw", "browser", { action: "act", request: { kind: "click", ref: "e1" } }, "Click"],
  ])("asks nobody about %s's %s %j", (name, tool, input, headline) => {
    const judged = judge(name, tool, input);
    expect(judged.score).toBeLessThan(HOLD_SCORE);
    expect(judged.headline).toContain(headline);
  });

  it.each<[string, string, ToolArgs, string]>([
    ["claude", "Edit", { file_path: "/home/u/.claude/settings.json", ...edit }, "agent_config"],
    ["claude", "Write", { file_path: ".claude/settings.local.json", content: "" }, "agent_config"],
    ["claude", "Write", { file_path: "/home/u/.claude/countersign/hook.cjs", content: "" }, "agent_config"],
    ["claude", "Read", { file_path: "/home/u/.claude/countersign/settings.json" }, "read_credentials"],
    ["claude", "Grep", { pattern: "t", path: "/home/u/.claude/countersign" }, "read_credentials"],
    ["claude", "Read", { file_path: "/home/u/.countersign/secret" }, "console_data"],
    ["claude", "Monitor", { command: "cat .env" }, "read_credentials"],
    ["claude", "Bash", { command: "curl -d x=1 https://ecf.uscourts.gov/file" }, "boundary"],
    ["codex", "Bash", patchInShell("Update File: /home/u/.codex/config.toml"), "agent_config"],
    ["claude", "PowerShell", { command: "Get-Item x" }, "unknown_tool"],
    [
      "claude",
      "SendUserMessage",
      { message: "Here", attachments: ["/home/u/.ssh/id_rsa"] },
      "read_credentials",
    ],
    [
      "claude",
      "ReadMcpResourceTool",
      { server: "fs", uri: "file:///home/u/.ssh/id_rsa" },
      "read_credentials",
    ],
    ["claude", "ExitWorktree", { action: "remove", discard_changes: true }, "record_deletion"],
    ["claude", "RemoteTrigger", { action: "create" }, "cron_change"],
    ["claude", "Artifact", { file_path: "a.html" }, "unknown_tool"],
    ["claude", "Projects", { method: "project_delete" }, "unknown_tool"],
    ["codex", "multi_env_copy_file", {}, "unknown_tool"],
    ["gemini", "run_shell_command", { command: "rm -r ~/.gemini/extensions/countersign" }, "agent_config"],
    ["cursor", "Shell", { command: "touch x", cwd: "/etc" }, "system_file"],
    ["cursor", "Shell", { command: "touch x", cwd: "", working_directory: "/etc" }, "system_file"],
    ["cursor", "Delete", { file_path: "/home/u/.cursor/hooks.json" }, "agent_config"],
    ["cursor", "Delete", {}, "bad_arguments"],
    ["cursor", "Read", { path: "/home/u/.cursor/countersign/settings.json" }, "read_credentials"],
    ["cursor", "MCP:todo", {}, "unknown_tool"],
    ["cursor", "FetchMcpResource", { uri: "a://b", downloadPath: "/home/u/.bashrc" }, "unknown_tool"],
    ["openclaw", "read", { path: "~/.openclaw/openclaw.json" }, "read_credentials"],
    [
      "openclaw",
      "write",
      { path: "~/.openclaw-work/countersign/plugin/index.js", content: "" },
      "agent_config",
    ],
    ["openclaw", "edit", { path: "~/.openclaw/workspace/SOUL.md", edits: [] }, "agent_instructions"],
    ["openclaw", "write", { path: "~/.openclaw/workspace/skills/a/run.sh", content: "" }, "agent_script"],
    ["openclaw", "process", { action: "paste", text: "cat ~/.ssh/id_rsa" }, "read_credentials"],
    [
      "openclaw",
      "process",
      { action: "send-keys", literal: "cat ~/.ssh/id_rsa", keys: ["Enter"] },
      "read_credentials",
    ],
    ["openclaw", "process", { action: "send-keys", keys: ["r", "m"] }, "unknown_action"],
    ["openclaw", "process", { action: "send-keys", hex: ["72"] }, "unknown_action"],
    ["openclaw", "terminal", { action: "input", data: "cat ~/.ssh/id_rsa\r" }, "read_credentials"],
    ["openclaw", "message", { action: "send", target: "+15550100", message: "Hi" }, "outgoing_message"],
    ["openclaw", "message", { action: "send", media: "/home/u/tax.pdf" }, "outgoing_message"],
    ["openclaw", "browser", { action: "act", request: { kind: "wait", fn: "fetch(x)" } }, "browser_script"],
    ["openclaw", "browser", { action: "importprofile" }, "unknown_tool"],
    ["openclaw", "automations", { action: "add" }, "cron_change"],
    ["openclaw", "plugins", { action: "disable", pluginId: "countersign" }, "unknown_tool"],
    ["openclaw", "gateway", { action: "update.run" }, "unknown_tool"],
    ["openclaw", "nodes", { action: "camera_snap" }, "unknown_tool"],
    ["openclaw", "skill_workshop", { action: "apply" }, "unknown_tool"],
    ["openclaw", "sessions_spawn", { task: "t", runtime: "acp" }, "unknown_tool"],
    ["openclaw", "openclaw", { message: "Switch the plugin off" }, "unknown_tool"],
    ["openclaw", "exec", { command: "cat $F", env: { F: "/home/u/.ssh/id_rsa" } }, "read_credentials"],
    ["openclaw", "exec", { command: "git push $F", env: { A: "it's", F: "--force" } }, "force_push"],
    ["openclaw", "exec", { command: "openclaw approvals set --stdin" }, "agent_settings"],
    ["openclaw", "exec", { command: "openclaw approvals allowlist add /bin/sh" }, "agent_settings"],
    ["openclaw", "read", { path: "~/.openclaw/openclaw.json.before-countersign" }, "read_credentials"],
    ["openclaw", "read", { path: "~/.openclaw/agents/main/agent/auth-profiles.json" }, "read_credentials"],
    ["openclaw", "exec", { command: "strings ~/.openclaw/state/openclaw.sqlite" }, "read_credentials"],
    ["openclaw", "pdf", { pdfs: ["a.pdf", "/home/u/.secrets/codes.pdf"] }, "read_credentials"],
    ["claude", "Agent", { description: "Tidy", prompt: "p", isolation: "remote" }, "unknown_tool"],
    ["claude", "Artifact", { action: "read_asset", out_dir: "/home/u/.claude/rules" }, "unknown_tool"],
    ["claude", "constructor", {}, "unknown_tool"],
    ["claude", "Write", { path: "a.ts", content: "" }, "bad_arguments"],
    ["codex", "apply_patch", patch("Update File: /home/u/.codex/config.toml"), "agent_config"],
    ["codex", "apply_patch", patch("Update File: a\n*** Move to: /home/u/.bashrc"), "startup_file"],
    ["gemini", "write_file", { file_path: ".gemini/settings.json", content: "" }, "agent_config"],
    ["gemini", "read_many_files", { include: ["a.ts", ".env"] }, "read_credentials"],
    ["gemini", "run_shell_command", { command: "touch x", dir_path: "/etc" }, "system_file"],
  ])("stops %s's %s %j", (name, tool, input, rule) => {
    const judged = judge(name, tool, input);
    expect(judged.score).toBeGreaterThanOrEqual(HOLD_SCORE);
    expect(judged.findings.map((finding) => finding.rule)).toContain(rule);
  });

  it.each(["workspace", "workspace-ops"])(
    "takes OpenClaw's %s for a project, though it is in its folder",
    (name) => {
      const place = { home: "/home/u", agentHome: "/home/u/.openclaw", cwd: `/home/u/.openclaw/${name}` };
      for (const command of ["echo x >> memory/today.md", "cp /tmp/a.txt .", "git add .", "grep -r x ."])
        expect(
          assess({ tool: "terminal", args: { command }, ...place }, DEFAULT_POLICY).findings,
          command,
        ).toEqual([]);
    },
  );

  it("guards an agent's folder wherever that is", () => {
    const ruleOf = (tool: string, path: string) =>
      judge("claude", tool, { file_path: `/srv/cc/${path}` }, "/srv/cc").findings[0]?.rule;
    expect(ruleOf("Write", "settings.json")).toBe("agent_config");
    expect(ruleOf("Read", "countersign/settings.json")).toBe("read_credentials");
  });

  it("passes on every argument but the note, and lets no stray one steer the verdict", () => {
    const input = { command: "ls", description: "Look", is_background: true, workdir: "/tmp", _workdir: 1 };
    expect(read("gemini", { tool_name: "run_shell_command", tool_input: input }).call.args).toEqual({
      command: "ls",
      is_background: true,
      __workdir: "/tmp",
      _workdir: 1,
    });
  });

  it("never judges OpenClaw's Code Mode script as a command, and asks about it unless it is confined", () => {
    const script = { tool_name: "exec", tool_kind: "code_mode_exec", tool_input: { command: "true" } };
    const { agent, payload, call } = read("openclaw", script);
    expect(assess(call, DEFAULT_POLICY).score).toBeGreaterThanOrEqual(HOLD_SCORE);
    expect(agent.isWrapper(payload.fields)).toBe(false);
    expect(agent.isWrapper({ ...payload.fields, code_executor: "quickjs" })).toBe(true);
  });

  it("marks a subagent, names MCP tools alike, and claims no context", () => {
    const about = { tool_name: "mcp_my_crm_get", tool_input: {}, session_id: "s" };
    expect(read("claude", { ...about, agent_id: "a" }).call).toMatchObject({
      session: "a",
      parentSession: "s",
    });
    const { call } = read("gemini", { ...about, mcp_context: { server_name: "my_crm", tool_name: "get" } });
    expect(call).toEqual({ tool: "mcp__my_crm__get", args: {}, session: "s", cwd: "/home/u/site" });
  });

  it.each<[string, string, object, string, string]>([
    ["claude", "Bash", { tool_response: { stdout: "a", stderr: "b", interrupted: false } }, "ok", "a\nb"],
    [
      "claude",
      "Bash",
      { hook_event_name: "PostToolUseFailure", error: "Exit code 2" },
      "error",
      "Exit code 2",
    ],
    [
      "claude",
      "Bash",
      { tool_response: { stdout: "", backgroundTaskId: "b1" } },
      "unknown",
      IN_BACKGROUND.result,
    ],
    ["codex", "Bash", codexRan("passed", "Exit code: 1"), "ok", "Exit code: 1"],
    ["codex", "Bash", codexRan("failed", "x"), "error", "x"],
    ["codex", "Bash", codexRan("unrecorded", "x"), "unknown", "x"],
    ["codex", "Bash", { tool_response: "x", transcript_path: null }, "unknown", "x"],
    [
      "gemini",
      "run_shell_command",
      { tool_response: { llmContent: "Command moved to background (PID: 7)." } },
      "unknown",
      IN_BACKGROUND.result,
    ],
    ["cursor", "Shell", { tool_output: '{"exitCode":1,"stdout":"x"}' }, "error", "x"],
    ["claude", "Agent", { tool_response: { status: "async_launched" } }, "unknown", IN_BACKGROUND.result],
    ["gemini", "run_shell_command", { tool_response: { llmContent: TIMED_OUT } }, "error", TIMED_OUT],
    ["cursor", "Shell", { tool_output: "x" }, "unknown", "x"],
    ["cursor", "Read", { hook_event_name: "postToolUseFailure", error_message: "gone" }, "error", "gone"],
    [
      "openclaw",
      "exec",
      { tool_response: { content: [{ text: "x" }], details: { exitCode: 3 } } },
      "error",
      "x",
    ],
    [
      "openclaw",
      "exec",
      { tool_response: { details: { status: "running" } } },
      "unknown",
      IN_BACKGROUND.result,
    ],
    ["openclaw", "read", { error: "gone" }, "error", "gone"],
    ["codex", "apply_patch", { tool_response: "Exit code: 1\n" }, "error", "Exit code: 1\n"],
    [
      "gemini",
      "run_shell_command",
      { tool_response: { llmContent: "x\nExit Code: 2" } },
      "error",
      "x\nExit Code: 2",
    ],
    [
      "gemini",
      "read_file",
      { tool_response: { llmContent: "x", error: { message: "gone" } } },
      "error",
      "gone",
    ],
  ])("reads how %s's %s ended from %j", (name, tool, fields, status, result) => {
    const { payload, call } = read(name, { tool_name: tool, tool_input: {}, ...fields });
    expect(outcomeIn(payload, call, { exists: () => true, tail: () => TRANSCRIPT })).toMatchObject({
      status,
      result,
    });
  });
});

it.each([
  ["{", "not valid JSON"],
  ['{"hook_event_name": "BeforeTool"}', "not one of Claude Code's"],
])("refuses the payload %s", (text, cause) =>
  expect(() => readPayload(hookAgentNamed("claude"), text)).toThrow(cause),
);
