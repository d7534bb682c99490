import { Info, OctagonAlert, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Severity } from "@/lib/core/risk/types";
import { Badge, type Look } from "../ui/badge";

export const SEVERITY_LOOKS: Record<Severity, Look> = {
  critical: { label: "Critical", tone: "danger", icon: OctagonAlert },
  high: { label: "High", tone: "danger", icon: TriangleAlert },
  medium: { label: "Medium", tone: "warn", icon: TriangleAlert },
  low: { label: "Low", tone: "neutral", icon: Info },
};

export function SeverityBadge({ severity, count }: { severity: Severity; count?: number }): ReactNode {
  return (
    <Badge {...SEVERITY_LOOKS[severity]}>{count === undefined ? undefined : `${count} ${severity}`}</Badge>
  );
}
