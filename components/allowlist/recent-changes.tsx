import type { ReactNode } from "react";
import type { ListChange } from "@/lib/features/allowlist/overview";
import { StateBadge } from "../action/state";
import { Link } from "../ui/link";
import { UndoButton } from "../undo/undo-button";

function progress({ state, reason, needsRestart }: ListChange): string | null {
  if (state === "approved") return "Waiting for the host. Nothing is written yet.";
  if (state === "released") return "The host is writing it.";
  if (state === "reversing") return "The host is putting the file back.";
  if (state === "undone") return "The file is as it was before.";
  if (state !== "settled") return reason;
  return needsRestart
    ? "Written and read back. Restart Hermes: until then it goes by its old list."
    : "Written and read back.";
}

export function RecentChanges({ changes }: { changes: ListChange[] }): ReactNode {
  if (changes.length === 0) return null;
  return (
    <ul aria-label="Recent edits" aria-live="polite" className="panel mb-4 divide-y">
      {changes.map((change) => (
        <li key={change.id} className="flex flex-wrap items-center gap-x-3 gap-y-2 px-4 py-2.5">
          <div className="min-w-0 grow basis-64">
            <Link href={`/actions/${change.id}`} className="font-medium hover:underline">
              {change.headline}
            </Link>
            <p className="text-muted">{progress(change)}</p>
          </div>
          <StateBadge state={change.state} kind={change.kind} />
          <UndoButton action={change} />
        </li>
      ))}
    </ul>
  );
}
