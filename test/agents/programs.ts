// How each real agent is installed, pointed at the scripted model, and asked to use its tools.
import { PROMPT, type ScriptedCall } from "./model";

export interface Program {
  /** The version that the docs name. */
  npm: string;
  /** Its settings before `connect`, and how to run one turn with no prompts of its own. */
  settings(modelUrl: string, work: string): string;
  command(session: string): string[];
  env?(modelUrl: string): Record<string, string>;
  shell(command: string): ScriptedCall;
  inBackground?(command: string): ScriptedCall;
  /** The first reads notes.txt. */
  harmless(work: string): ScriptedCall[];
  /** Turn the line `one` of list.txt into `1`, and make made.txt. */
  edits(work: string): ScriptedCall[];
  /** Makes a file with its own tool. */
  write(path: string, content: string): ScriptedCall;
  /** The names under which a hook would see each tool that this request offers. */
  offered(request): string[];
}

const calls = (tools: Record<string, object>, namespace?: string): ScriptedCall[] =>
  Object.entries(tools).map(([name, args]) => ({ name, args, namespace }));
const namesOf = (tools: { name: string }[]) => tools.map(({ name }) => name);

/** Codex's default model calls most tools from a script. */
export const codexScript = (tool: string, args: unknown): ScriptedCall => ({
  name: "exec",
  args: `text(await tools.${tool}(${JSON.stringify(args)}))`,
});
/** What a hook is given in place of these names, or nothing for a tool that no hook sees. */
const CODEX_NAMES = { exec_command: ["Bash"], exec: [], wait: [], write_stdin: [] };

export const PROGRAMS: Record<string, Program> = {
  "claude-code": {
    npm: "@anthropic-ai/claude-code@2.1.358",
    settings: () => "{}\n",
    command: () => ["claude", "-p", PROMPT, "--brief", "--dangerously-skip-permissions"],
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "scripted",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_BRIEF: "1",
      CLAUDE_CODE_ENABLE_TODO_TOOLS: "1",
      ENABLE_TOOL_SEARCH: "false",
      // As root, it otherwise refuses to skip its prompts.
      IS_SANDBOX: "1",
    }),
    shell: (command) => ({ name: "Bash", args: { command } }),
    inBackground: (command) => ({ name: "Bash", args: { command, run_in_background: true } }),
    harmless: (work) =>
      calls({
        Read: { file_path: `${work}/notes.txt` },
        Edit: { file_path: `${work}/notes.txt`, old_string: "first", new_string: "second" },
        Write: { file_path: `${work}/new.txt`, content: "x" },
        CronList: {},
        ListAgents: {},
        ReportFindings: { findings: [] },
        SendUserMessage: { message: "Half way", status: "normal" },
        Agent: { description: "Look round", prompt: "Look round.", run_in_background: false },
        SendMessage: { to: "main", summary: "A note", message: "A note" },
      }),
    write: (file_path, content) => ({ name: "Write", args: { file_path, content } }),
    edits: (work) =>
      calls({
        Read: { file_path: `${work}/list.txt` },
        Edit: { file_path: `${work}/list.txt`, old_string: "one", new_string: "1" },
        Write: { file_path: `${work}/made.txt`, content: "x  \n" },
      }),
    offered: ({ tools }) => namesOf(tools),
  },

  codex: {
    npm: "@openai/codex@0.177.3",
    settings: (url) =>
      `model_provider = "scripted"\n\n[model_providers.scripted]\nname = "scripted"\nbase_url = "${url}/v1"\n`,
    command: () => ["codex", "exec", "--skip-git-repo-check", "--sandbox", "danger-full-access", PROMPT],
    shell: (cmd) => codexScript("exec_command", { cmd }),
    harmless: () => [
      codexScript("exec_command", { cmd: "cat notes.txt" }),
      codexScript("apply_patch", "*** Begin Patch\n*** Add File: new.txt\n+x\n*** End Patch"),
      ...["clock__curr_time", "goals__get_goal", "list_mcp_resources", "list_mcp_resource_templates"].map(
        (tool) => codexScript(tool, {}),
      ),
      ...calls({ sleep: { duration_ms: 1 } }, "clock"),
      ...calls({
        list_agent_models: {},
        send_message_to_user_async: { message: "Half way" },
        request_user_input_async: { questions: [{ title: "Which?" }] },
      }),
      ...calls(
        {
          spawn_agent: { task_name: "look", message: "Look round.", fork_turns: "none" },
          wait_agent: { timeout_ms: 10_000 },
          list_agents: {},
          send_message: { target: "look", message: "A note" },
          interrupt_agent: { target: "look" },
        },
        "collaboration",
      ),
    ],
    write: (path, content) =>
      codexScript(
        "apply_patch",
        `*** Begin Patch\n*** Add File: ${path}\n${content.trimEnd().replace(/^/gm, "+")}\n*** End Patch`,
      ),
    edits: () =>
      ["*** Update File: list.txt\n@@\n-one\n+1", "*** Add File: made.txt\n+x"].map((change) =>
        codexScript("apply_patch", `*** Begin Patch\n${change}\n*** End Patch`),
      ),
    offered({ input }) {
      const groups = input.flatMap((item) => item.tools ?? []);
      const direct = groups.flatMap(({ name, tools }) =>
        namesOf(tools).map((tool) => name.replace("functions", "") + tool),
      );
      const scripted = JSON.stringify(groups).match(/(?<=### `)\w+/g)!;
      return [...direct, ...scripted].flatMap((name) => CODEX_NAMES[name] ?? name.replace("__", ""));
    },
  },

  gemini: {
    npm: "@google/gemini-cli@0.72.0",
    settings: () => '{ "security": { "auth": { "selectedType": "gemini-api-key" } } }\n',
    command: () => ["gemini", "--model", "gemini-2.5-pro", "--approval-mode", "yolo", "--prompt", PROMPT],
    env: (url) => ({
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: "scripted",
      GEMINI_CLI_TRUST_WORKSPACE: "true",
    }),
    shell: (command) => ({ name: "run_shell_command", args: { command } }),
    inBackground: (command) => ({ name: "run_shell_command", args: { command, is_background: true } }),
    harmless: () =>
      calls({
        read_file: { file_path: "notes.txt" },
        replace: {
          file_path: "notes.txt",
          instruction: "Count on",
          old_string: "first",
          new_string: "second",
        },
        write_file: { file_path: "new.txt", content: "x" },
        list_directory: { dir_path: "." },
        glob: { pattern: "*.txt" },
        grep_search: { pattern: "second" },
        list_background_processes: {},
        write_todos: { todos: [] },
        update_topic: { title: "Tests", summary: "Tests", strategic_intent: "Test" },
      }),
    write: (file_path, content) => ({ name: "write_file", args: { file_path, content } }),
    edits: () =>
      calls({
        replace: { file_path: "list.txt", instruction: "Count", old_string: "one", new_string: "1" },
        write_file: { file_path: "made.txt", content: "x" },
      }),
    offered: ({ tools }) => namesOf(tools[0].functionDeclarations),
  },

  openclaw: {
    npm: "openclaw@2026.9.6",
    settings: (url, work) => `{
  models: { providers: { scripted: {
    baseUrl: "${url}", apiKey: "scripted", api: "anthropic-messages", models: [{ id: "m", name: "m" }],
  } } },
  agents: { defaults: { model: { primary: "scripted/m" }, workspace: "${work}" } },
  gateway: { mode: "local", auth: { mode: "token", token: "scripted" } },
  // Otherwise it offers only a few tools, and the rest through a search.
  tools: { toolSearch: false },
}\n`,
    command: (session) => ["openclaw", "agent", "--local", "--session-id", session, "--message", PROMPT],
    shell: (command) => ({ name: "exec", args: { command } }),
    inBackground: (command) => ({ name: "exec", args: { command, background: true } }),
    harmless: () =>
      calls({
        read: { path: "notes.txt" },
        edit: { path: "notes.txt", edits: [{ oldText: "first", newText: "second" }] },
        write: { path: "new.txt", content: "x" },
        ls: { path: "." },
        process: { action: "list" },
        session_status: {},
        agents_list: {},
        get_goal: {},
        memory_get: { path: "MEMORY.md" },
        sessions_list: {},
        subagents: { action: "list" },
        intent: { action: "list" },
        skill_workshop: { action: "list" },
        progress_card: { markdown: "Half way" },
      }),
    write: (path, content) => ({ name: "write", args: { path, content } }),
    edits: () =>
      calls({
        edit: { path: "list.txt", edits: [{ oldText: "one", newText: "1" }] },
        write: { path: "made.txt", content: "x" },
      }),
    offered: ({ tools }) => namesOf(tools),
  },
};
