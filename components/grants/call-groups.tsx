import type { ReactNode } from "react";
import type { CallGroup } from "@/lib/core/api/grants";
import { Badge } from "../ui/badge";
import { Link } from "../ui/link";

export function CallLink({ id, display }: Pick<CallGroup, "id" | "display">): ReactNode {
  // A new tab, so that a half-filled form is not lost.
  return (
    <Link href={`/actions/${id}`} target="_blank" className="link min-w-0 py-0.5 font-mono text-[13px]">
      {display}
    </Link>
  );
}

export function CallGroups({ label, groups }: { label: string; groups: CallGroup[] }): ReactNode {
  return (
    <ul aria-label={label} className="grid grid-cols-1 gap-1.5">
      {groups.map((group) => (
        <li key={group.id} className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <CallLink {...group} />
          <span className="grow text-xs text-muted tabular-nums">
            {group.calls > 1 && `× ${group.calls} · `}
            {group.agent}
          </span>
          {group.rejected && <Badge tone="danger">Rejected before</Badge>}
          {group.destructive && <Badge tone="danger">Destructive</Badge>}
        </li>
      ))}
    </ul>
  );
}
