// The hooks that connect puts in an agent's settings, whatever the file's format.
import type { Additions, Entries, Handler, HookAgent } from "../agents/agent";
import { fieldOf } from "../json/values";
import { TIMES } from "../limits";

/** In the agent's folder, where the rules guard it as they do the agent's settings. */
export const HOOK_SCRIPT = "countersign/hook.cjs";
/** The agent runs the call when this passes, so the hook gives up well before. */
const TIMEOUT_SECONDS = TIMES.hold + 30;
/** Only exit 2 with a reason blocks everywhere. The quoting also reads in fish, which Codex may use. */
const BLOCK = `/bin/sh -c 'echo "The Countersign hook did not release this call." >&2; exit 2'`;

/** `launch` is the quoted command that starts the script. */
export function entriesFor({ id, events, settings }: HookAgent, launch: string): Entries {
  const entries = Object.entries(events).map(([event, moment]): [string, Handler] => {
    const gates = moment === "before";
    const command = `${launch} ${id} ${gates ? `--wait ${TIMES.hold} || ${BLOCK}` : "|| true"}`;
    return [event, settings.handler(command, gates ? TIMEOUT_SECONDS : 30, moment)];
  });
  return Object.fromEntries(entries);
}

/** A group with no matcher is for every tool. */
export function hookGroups(entries: Entries): Record<string, [{ hooks: [Handler] }]> {
  return Object.fromEntries(
    Object.entries(entries).map(([event, handler]) => [event, [{ hooks: [handler] }]]),
  );
}

export function groupItems(entries: Entries): Additions["items"] {
  return Object.entries(hookGroups(entries)).map(([event, [group]]) => [["hooks", event], group]);
}

export function isOurs(handler: unknown): boolean {
  const command = fieldOf(handler, "command");
  return typeof command === "string" && command.includes(`/${HOOK_SCRIPT}`);
}
