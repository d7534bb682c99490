// The hooks that connect puts in an agent's settings, whatever the file's format.
import { isRecord } from "../json/values";
import { TIMES } from "../limits";
import type { HookAgent } from "./agents";

/** In the agent's folder, where the rules guard it as they do the agent's settings. */
export const HOOK_SCRIPT = "countersign/hook.cjs";
/** The agent runs the call when this passes, so the hook gives up well before. */
const TIMEOUT_SECONDS = TIMES.hold + 30;
/** Only exit 2 with a reason blocks everywhere. The quoting also reads in fish, which Codex may use. */
const BLOCK = `/bin/sh -c 'echo "The Countersign hook did not release this call." >&2; exit 2'`;

export interface Handler {
  type: "command";
  command: string;
  timeout: number;
  name?: string;
  onFailure?: "block";
}

/** A handler for each event. */
export type Entries = Record<string, Handler>;

/** `launch` is the quoted command that starts the script. */
export function entriesFor(agent: HookAgent, launch: string): Entries {
  const entries = Object.entries(agent.events).map(([event, moment]): [string, Handler] => {
    const gates = moment === "before";
    const command = `${launch} ${agent.id} ${gates ? `--wait ${TIMES.hold} || ${BLOCK}` : "|| true"}`;
    const handler: Handler = { type: "command", command, timeout: gates ? TIMEOUT_SECONDS : 30 };
    if (agent.id === "gemini")
      return [event, { ...handler, timeout: handler.timeout * 1000, name: "countersign" }];
    return [event, gates && agent.id === "claude-code" ? { ...handler, onFailure: "block" } : handler];
  });
  return Object.fromEntries(entries);
}

export function fieldOf(value: unknown, ...path: string[]): unknown {
  return path.reduce((held, key) => (isRecord(held) ? held[key] : undefined), value);
}

export function listAt(value: unknown, ...path: string[]): unknown[] {
  const list = fieldOf(value, ...path);
  return Array.isArray(list) ? list : [];
}

export function isOurs(handler: unknown): boolean {
  const command = fieldOf(handler, "command");
  return typeof command === "string" && command.includes(`/${HOOK_SCRIPT}`);
}
