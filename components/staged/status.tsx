import type { ReactNode } from "react";
import type { StagedStatus } from "@/lib/core/staged/types";
import { Badge, type Tone } from "../ui/badge";

const LOOKS: Record<StagedStatus, { label: string; tone: Tone }> = {
  // Not green: it says that the write would apply, not that it is safe.
  ready: { label: "Ready", tone: "neutral" },
  stale: { label: "Stale", tone: "warn" },
  too_large: { label: "Too large", tone: "warn" },
  invalid: { label: "Invalid", tone: "danger" },
  unreadable: { label: "Unreadable", tone: "danger" },
};

export function StatusBadge({ status }: { status: StagedStatus }): ReactNode {
  return <Badge tone={LOOKS[status].tone}>{LOOKS[status].label}</Badge>;
}
