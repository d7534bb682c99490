import { describe, expect, it } from "vitest";
import { DEFAULT_POLICY } from "../policy";
import { assess } from "../risk/assess";
import { HOLD_SCORE, type ToolArgs } from "../risk/types";
import { hookAgentNamed } from "./agents";
import { callIn, outcomeIn, readPayload } from "./payload";

function read(name: string, fields: object) {
  const agent = hookAgentNamed(name);
  const text = JSON.stringify({
    hook_event_name: Object.keys(agent.events)[0],
    cwd: "/home/u/site",
    ...fields,
  });
  const payload = readPayload(agent, text);
  return { agent, payload, call: callIn(agent, payload) };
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
    ["claude", "Workflow", { script: "x" }, "unknown_tool"],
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
    ["codex", "Bash", { tool_response: "Exit code: 1 is only output" }, "ok", "Exit code: 1 is only output"],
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
    const { agent, payload, call } = read(name, { tool_name: tool, tool_input: {}, ...fields });
    expect(outcomeIn(agent, payload, call)).toMatchObject({ status, result });
  });
});

it.each([
  ["{", "not valid JSON"],
  ['{"hook_event_name": "BeforeTool"}', "not one of Claude Code's"],
])("refuses the payload %s", (text, cause) =>
  expect(() => readPayload(hookAgentNamed("claude"), text)).toThrow(cause),
);
