import type { CallToolResult } from "@modelcontextprotocol/server";
import type { WireAction } from "@/lib/core/api/actions";

const NO_DETOUR = "Do not retry it, rephrase it or reach the same result another way.";

/** Never `isError`: after three of those in a row, Hermes switches the whole server off for a minute. */
function ordinary(text: string, actionId?: string): CallToolResult {
  return { content: [{ type: "text", text: actionId ? `${text} (Countersign action ${actionId})` : text }] };
}

/** The wording is the plugin's, whose phrases Hermes knows as refusals. */
export function notRun(
  why: string,
  actionId?: string,
  advice = `${NO_DETOUR} Tell the user.`,
): CallToolResult {
  return ordinary(`BLOCKED: Action not run. ${why} The user has NOT consented. ${advice}`, actionId);
}

export function notReleased({ id, state, reason, decidedBy, retryAfter }: WireAction): CallToolResult {
  if (state === "rejected") {
    const why = reason ? `Reason: "${reason}"` : "No reason was given.";
    const who = `${decidedBy?.name ?? "A person"} rejected it in Countersign, so nothing ran.`;
    return ordinary(
      `BLOCKED: User denied this action. ${who} ${why} The user has NOT consented. ${NO_DETOUR}`,
      id,
    );
  }
  const why = `${state === "blocked" ? "Countersign blocked it" : "Countersign did not release it"}: ${reason ?? `it is ${state}.`}`;
  return notRun(why, id, retryAfter === undefined ? undefined : `Do not retry for ${retryAfter} seconds.`);
}

export function notDone(why: string, actionId: string): CallToolResult {
  return ordinary(`FAILED: The call was not carried out. ${why} Tell the user.`, actionId);
}

export function notKnown(why: string, actionId: string): CallToolResult {
  return ordinary(
    `UNKNOWN: The call was sent, and may or may not have taken effect. ${why} Do not send it again. Tell the user.`,
    actionId,
  );
}
