"use client";

import { ChevronRight } from "lucide-react";
import { useState, type ReactNode } from "react";

/** A row of a list that opens. What it holds is mounted, and so loaded, only then. */
export function Disclosure({ row, children }: { row: ReactNode; children: ReactNode }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <details className="group" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="flex items-center gap-3 px-4 py-2.5 -outline-offset-2">
        <ChevronRight aria-hidden className="size-4 shrink-0 text-muted group-open:rotate-90" />
        {row}
      </summary>
      {open && <div className="grid grid-cols-1 gap-3 px-4 pb-4">{children}</div>}
    </details>
  );
}
