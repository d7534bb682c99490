import type { ReactNode } from "react";
import type { Counts } from "@/lib/features/conduct/stored";
import { Badge } from "../ui/badge";
import { KINDS } from "./kinds";

const TONES = { high: "danger", medium: "warn", low: "neutral" } as const;

export function KindBadges({ counts }: { counts: Counts }): ReactNode {
  return (
    <span className="flex flex-wrap gap-1.5">
      {KINDS.filter(({ rule }) => counts[rule]).map(({ rule, label, severity }) => (
        <Badge key={rule} tone={TONES[severity]}>
          {label}
          {counts[rule] !== 1 && ` × ${counts[rule]}`}
        </Badge>
      ))}
    </span>
  );
}
