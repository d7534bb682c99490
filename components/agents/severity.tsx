import { Info, OctagonAlert, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Severity } from "@/lib/core/risk/types";
import { Badge, type Look } from "../ui/badge";

const LOOKS: Record<Severity, Look> = {
  critical: { label: "Critical", tone: "danger", icon: OctagonAlert },
  high: { label: "High", tone: "danger", icon: TriangleAlert },
  medium: { label: "Medium", tone: "warn", icon: TriangleAlert },
  low: { label: "Low", tone: "neutral", icon: Info },
};

export function SeverityBadge({ severity, count }: { severity: Severity; count?: number }): ReactNode {
  return <Badge {...LOOKS[severity]}>{count === undefined ? undefined : `${count} ${severity}`}</Badge>;
}
