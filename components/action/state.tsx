import {
  Ban,
  Check,
  CheckCheck,
  CircleHelp,
  CircleSlash,
  Hourglass,
  LoaderCircle,
  ShieldAlert,
  Stethoscope,
  TimerOff,
  TriangleAlert,
  Undo2,
  X,
} from "lucide-react";
import type { ReactNode } from "react";
import type { ActionCard } from "@/lib/actions/card";
import type { State } from "@/lib/core/gate/lifecycle";
import { DOCTOR_PROBE_RULE } from "@/lib/core/risk/probe";
import { HOLD_SCORE } from "@/lib/core/risk/types";
import { isPartlyUndone } from "@/lib/core/undo/labels";
import { Badge, type Look } from "../ui/badge";

export const STATE_LOOKS: Record<State, Look> = {
  held: { label: "Waiting", tone: "warn", icon: Hourglass },
  approved: { label: "Approved", tone: "info", icon: Check },
  released: { label: "Running", tone: "info", icon: LoaderCircle },
  settled: { label: "Done", tone: "good", icon: CheckCheck },
  failed: { label: "Failed", tone: "danger", icon: TriangleAlert },
  unknown: { label: "Unknown", tone: "warn", icon: CircleHelp },
  blocked: { label: "Blocked", tone: "danger", icon: Ban },
  rejected: { label: "Rejected", tone: "neutral", icon: X },
  expired: { label: "Expired", tone: "neutral", icon: TimerOff },
  cancelled: { label: "Cancelled", tone: "neutral", icon: CircleSlash },
  reversing: { label: "Undoing", tone: "info", icon: Undo2 },
  undone: { label: "Undone", tone: "neutral", icon: Undo2 },
};

export const DISCREPANCY_LOOK = { tone: "danger", icon: ShieldAlert } as const;

const STAGED_LABELS: Partial<Record<State, string>> = {
  approved: "Waiting for host",
  released: "Applying",
  settled: "Applied",
  failed: "Not applied",
};

type Standing = Pick<ActionCard, "state" | "kind" | "undo"> & { rule?: string };

export function StateBadge({ state, kind, rule, undo }: Standing): ReactNode {
  const look = STATE_LOOKS[state];
  const isPartly = state === "undone" && isPartlyUndone(undo ?? undefined);
  const label = isPartly ? "Partly undone" : (kind !== "tool_call" && STAGED_LABELS[state]) || look.label;
  // A probe is sent to be blocked, so that is no cause for alarm.
  return <Badge {...look} label={label} tone={rule === DOCTOR_PROBE_RULE ? "neutral" : look.tone} />;
}

export function RiskBadge({ score }: { score: number }): ReactNode {
  return <Badge tone={score >= 7 ? "danger" : score >= HOLD_SCORE ? "warn" : "neutral"}>Risk {score}</Badge>;
}

/** An action's risk, where it has one: a person's own change is not scored, and a probe is only a test. */
export function ScoreBadge({ action }: { action: Pick<ActionCard, "kind" | "rule" | "score"> }): ReactNode {
  const { kind, rule, score } = action;
  if (rule === DOCTOR_PROBE_RULE) return <Badge tone="info" icon={Stethoscope} label="Gate test" />;
  return kind !== "console_change" && <RiskBadge score={score} />;
}
