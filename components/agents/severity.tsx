import { Info, OctagonAlert, TriangleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Severity } from "@/lib/core/risk/types";
import { Badge, type Tone } from "../ui/badge";

const LOOKS: Record<Severity, { label: string; tone: Tone; icon: LucideIcon }> = {
  critical: { label: "Critical", tone: "danger", icon: OctagonAlert },
  high: { label: "High", tone: "danger", icon: TriangleAlert },
  medium: { label: "Medium", tone: "warn", icon: TriangleAlert },
  low: { label: "Low", tone: "neutral", icon: Info },
};

export function SeverityBadge({ severity, count }: { severity: Severity; count?: number }): ReactNode {
  const { label, tone, icon } = LOOKS[severity];
  return (
    <Badge tone={tone} icon={icon}>
      {count === undefined ? label : `${count} ${severity}`}
    </Badge>
  );
}
