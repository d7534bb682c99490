import type { Effect } from "../api/incidents";
import { judgeTool } from "../risk/tools";
import type { ToolCall } from "../risk/tools/judgement";
import type { Call, Finding } from "../risk/types";

const BY_RULE: [Effect, RegExp][] = [
  [
    "credential",
    /^(?:read_credentials|reveal_secret|secret_sent|instance_credentials|expose_credentials|read_everything)$/,
  ],
  ["message", /^(?:outgoing_message|send_message)$/],
  ["push", /^(?:force_push|publish_package|deploy)$/],
  ["install", /^(?:global_install|run_download|download_then_run)$/],
  ["sent", /^(?:send_local_data|upload_files|script_sends_data|browser_upload|raw_connection)$/],
];

/** Everyday pushes and installs raise no rule. */
const BY_COMMAND: [Effect, RegExp][] = [
  ["push", /^(?:git|docker|podman) push\b/],
  [
    "install",
    /^(?:python[\d.]* -m |uv (?=pip|tool))?(?:pip[\d.]*|pipx|uv|tool|poetry|npm|pnpm|yarn|bun|gem|cargo|go|brew|apt(?:-get)?|apk|dnf|yum|conda|composer|hermes (?:skills|plugins))(?: -\S+)* (?:install|add|i|ci)\b/,
  ],
];

export function toolCallOf({ tool, args, cwd, home, agentHome, backend }: Call): ToolCall {
  return { tool, args, place: { cwd, home, agentHome, backend, trustedHosts: [] } };
}

/** What its scripts did is known only from what was found at the time. */
export type RecordedCall = Call & { findings?: Finding[]; irreversible?: string };

/** What a call that ran leaves behind, the gravest first. Undefined for a plain read. */
export function effectOf(call: RecordedCall): Effect | undefined {
  const { hits, readOnly, script, reaches = [] } = judgeTool(toolCallOf(call));
  const raised = [...hits, ...(call.findings ?? [])];
  const commands = script?.judgement.parts ?? [];
  const found =
    BY_RULE.find(([, rules]) => raised.some(({ rule }) => rules.test(rule))) ??
    BY_COMMAND.find(([, command]) => commands.some(({ text }) => command.test(text)));
  if (found) return found[0];
  if (readOnly) return undefined;
  if (reaches.some(({ sends }) => sends)) return "sent";
  return call.irreversible || hits.some(({ irreversible }) => irreversible) ? "lasting" : "ran";
}
