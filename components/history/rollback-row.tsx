import { OctagonX, Redo2 } from "lucide-react";
import type { ReactNode } from "react";
import type { RollbackRow } from "@/lib/features/history/rollbacks";
import { STATE_LOOKS } from "../action/state";
import { Badge, type Look } from "../ui/badge";
import { Link } from "../ui/link";
import { RelativeTime } from "../ui/time";

export const ROLLBACK_LOOKS: Record<RollbackRow["status"], Look> = {
  done: STATE_LOOKS.undone,
  conflict: { label: "Stopped", tone: "warn", icon: OctagonX },
  failed: STATE_LOOKS.failed,
  unknown: STATE_LOOKS.unknown,
  running: STATE_LOOKS.reversing,
};

export function titleOf({ reversesId, headline }: RollbackRow): string {
  return `${reversesId ? "Redo" : "Undo"} of “${headline}”`;
}

export function RollbackBadge({ rollback }: { rollback: RollbackRow }): ReactNode {
  const { status, isPartly, reversesId, reversedById } = rollback;
  if (reversedById) return <Badge tone="neutral" icon={Redo2} label="Taken back" />;
  if (reversesId && status === "done") return <Badge tone="neutral" icon={Redo2} label="Redone" />;
  return (
    <Badge {...ROLLBACK_LOOKS[status]}>{status === "done" && isPartly ? "Partly undone" : undefined}</Badge>
  );
}

export function RollbackItem({ rollback }: { rollback: RollbackRow }): ReactNode {
  const { id, person, agent, createdAt, note, reason, status } = rollback;
  return (
    <li>
      <Link
        href={`/history/rollbacks/${id}`}
        className="flex flex-col items-start gap-x-3 gap-y-1.5 px-4 py-2.5 -outline-offset-2 hover:bg-sunken/60 sm:flex-row sm:items-center"
      >
        <span className="min-w-0">
          <span className="line-clamp-2 font-medium">{titleOf(rollback)}</span>
          {reason && status !== "done" && <span className="line-clamp-2">{reason}</span>}
          <span className="line-clamp-2 text-xs text-muted">
            {agent} · <RelativeTime at={createdAt} /> · by {person}
            {note && `: “${note}”`}
          </span>
        </span>
        <span className="flex shrink-0 sm:order-first sm:w-30">
          <RollbackBadge rollback={rollback} />
        </span>
      </Link>
    </li>
  );
}

export function RollbackItems({ rollbacks }: { rollbacks: RollbackRow[] }): ReactNode {
  return (
    <ul className="panel divide-y overflow-hidden">
      {rollbacks.map((rollback) => (
        <RollbackItem key={rollback.id} rollback={rollback} />
      ))}
    </ul>
  );
}
