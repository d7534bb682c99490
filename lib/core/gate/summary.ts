import type { WireAction } from "../api/actions";
import { authorityOf } from "../history/decision";
import { coversWorkspace } from "../undo/labels";
import { describeStaying } from "../undo/ticks";
import type { State } from "./lifecycle";

const STAGED_OUTCOMES: Partial<Record<State, string>> = {
  approved: "Waiting for the host; nothing is written yet.",
  released: "The host is applying it.",
  settled: "The host wrote it, and read it back as shown.",
};

export function undoneSummary(undo: WireAction["undo"]): string {
  if (undo?.byTick) return `It was partly undone. ${describeStaying(undo.byTick)}`;
  if (coversWorkspace(undo ?? undefined)) return "Its changes in the workspace were undone, and read back.";
  return undo?.extent === "partial"
    ? "What could be undone was, and read back as it was before."
    : "It was undone, and read back as it was before.";
}

/** The decision and the outcome are two facts, and this says both. */
export function summary(
  action: Pick<WireAction, "kind" | "state" | "verdict" | "decidedBy" | "reason" | "discrepancy"> & {
    undoUntil?: string | null;
    undo?: WireAction["undo"];
  },
): string {
  if (action.discrepancy) return action.discrepancy;
  const { decidedBy } = action;
  const by = decidedBy && authorityOf({ deciderKind: decidedBy.kind, deciderName: decidedBy.name, rule: "" });
  const did = action.kind === "console_change" ? "Made" : action.verdict === "hold" ? "Approved" : "Released";
  const decision = `${did} by ${by}.`;
  if (action.state === "reversing") return action.reason ?? `${decision} An undo is under way.`;
  if (action.state === "undone") return `${action.reason ?? decision} ${undoneSummary(action.undo)}`;
  // Only an undo that was stopped or taken back leaves a reason on an action that has a window.
  if (action.undoUntil && action.reason) return action.reason;
  if (action.kind !== "tool_call" && action.state !== "held") {
    if (action.state === "rejected")
      return `Rejected by ${by}, so the console wrote nothing.${action.reason ? ` “${action.reason}”` : ""}`;
    return `${by ? decision : ""} ${STAGED_OUTCOMES[action.state] ?? action.reason}`.trim();
  }
  switch (action.state) {
    case "held":
      return "Waiting for an approver.";
    case "approved":
      return `${decision} The agent has not started it yet.`;
    case "released":
      return `${decision} The agent has not reported the outcome yet.`;
    case "settled":
      return `${decision} ${action.undoUntil ? "Done, and read back." : "It was reported done."}`;
    case "failed":
      return `${decision} It was reported as failed.`;
    case "unknown":
      return `${decision} ${action.reason ?? "Nobody reported how it ended."}`;
    case "blocked":
      return `Blocked by ${by}, so nothing ran.`;
    case "rejected":
      return `Rejected by ${by}, so nothing ran.${action.reason ? ` “${action.reason}”` : ""}`;
    case "expired":
    case "cancelled":
      return action.reason ?? "Nothing ran.";
  }
}
