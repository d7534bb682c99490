// Hands each of OpenClaw's tool calls to the command hook, which `connect` puts beside this folder. It holds no policy.
import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Longer than the longest hold, so that the hook always gives up first. OpenClaw's own limit is 15 seconds. */
const TIMEOUT_MS = 330_000;
/** Last, so that nobody is asked about a call that another plugin blocks. */
const PRIORITY = -1000;

/**
 * @typedef {{ toolName: string, params: object, toolCallId?: string, toolKind?: string, result?: unknown, error?: string }} ToolEvent
 * @typedef {{ agentId?: string, sessionKey?: string, sessionId?: string, abortSignal?: AbortSignal }} Context
 * @typedef {{ cwd?: string, tools?: { codeMode?: { executor?: string } } }} AgentSettings
 * @typedef {{ tools?: AgentSettings["tools"], agents?: { defaults?: AgentSettings, entries?: Record<string, AgentSettings> } }} Config
 * @typedef {{ sessionId?: string, spawnedBy?: string, spawnedCwd?: string, spawnedWorkspaceDir?: string }} Session
 * @typedef {object} Api
 * @property {string} rootDir
 * @property {{ config: { current(): Config }, agent: AgentRuntime }} runtime
 * @property {(name: string, handler: (event: ToolEvent, context: Context) => unknown, options?: object) => void} on
 * @typedef {object} AgentRuntime
 * @property {(config: Config, agentId?: string) => string} resolveAgentWorkspaceDir
 * @property {{ getSessionEntry(key: Context): Session | undefined }} session
 */

/**
 * What the event leaves out: where the call runs, and whose subagent makes it.
 * @param {Api} api
 * @param {Context} context
 * @returns {object}
 */
function surroundings({ runtime }, { agentId, sessionKey, sessionId = sessionKey }) {
  const config = runtime.config.current();
  const own = config.agents?.entries?.[agentId ?? ""];
  const { session: sessions } = runtime.agent;
  const session = sessionKey ? sessions.getSessionEntry({ agentId, sessionKey }) : undefined;
  const folder =
    session?.spawnedCwd ??
    own?.cwd ??
    config.agents?.defaults?.cwd ??
    session?.spawnedWorkspaceDir ??
    runtime.agent.resolveAgentWorkspaceDir(config, agentId);
  const parent = session?.spawnedBy;
  return {
    cwd: resolve(folder.replace(/^~(?=\/|$)/, homedir())),
    session_id: parent ? (sessions.getSessionEntry({ sessionKey: parent })?.sessionId ?? parent) : sessionId,
    agent_id: parent && sessionId,
    code_executor: own?.tools?.codeMode?.executor ?? config.tools?.codeMode?.executor,
  };
}

/**
 * Gives the hook's reply. Any failure of the hook blocks the call, and so does a throw from here.
 * @param {Api} api
 * @param {string} name
 * @param {ToolEvent} event
 * @param {Context} context
 * @returns {Promise<unknown>}
 */
async function runHook(api, name, event, context) {
  const payload = JSON.stringify({
    hook_event_name: name,
    tool_name: event.toolName,
    tool_kind: event.toolKind,
    tool_input: event.params,
    tool_use_id: event.toolCallId,
    tool_response: event.result,
    error: event.error,
    ...surroundings(api, context),
  });
  const [failure, stdout, stderr] = await new Promise((done) => {
    const script = join(api.rootDir, "../hook.cjs");
    const options = { signal: context.abortSignal };
    const hook = execFile(process.execPath, [script, "openclaw"], options, (...end) => done(end));
    hook.stdin?.on("error", () => {}).end(payload);
  });
  if (!failure) return stdout ? JSON.parse(stdout) : undefined;
  const reason = failure.code === 2 && stderr.trim();
  return {
    block: true,
    blockReason: reason || "This call was not run, since the Countersign hook failed. Tell the user.",
  };
}

const plugin = {
  id: "countersign",
  name: "Countersign",
  /** @param {Api} api */
  register(api) {
    for (const name of ["before_tool_call", "after_tool_call"]) {
      api.on(name, (event, context) => runHook(api, name, event, context), {
        priority: PRIORITY,
        timeoutMs: TIMEOUT_MS,
      });
    }
  },
};

export default plugin;
