import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import type { ActionCard } from "@/lib/actions/card";

/** The record as the console itself read it, and what the agent remembers of it. */
export function InspectedRecord({ card: { fields = [], memory = [] } }: { card: ActionCard }): ReactNode {
  return (
    <>
      {fields.length > 0 && (
        <div className="mt-1.5 rounded-lg border px-3 py-2">
          <p className="mb-1 text-xs font-medium text-muted">The record, read when this was asked</p>
          <dl className="grid grid-cols-[minmax(0,auto)_minmax(0,1fr)] gap-x-4 gap-y-1">
            {fields.map(({ name, before, after }, index) => (
              <div key={index} className="contents">
                <dt className="max-w-32 text-muted">{name}</dt>
                <dd className="tabular-nums">
                  {before ?? <i>not set</i>}
                  {after !== undefined && (
                    <>
                      <ArrowRight
                        role="img"
                        aria-label="becomes"
                        className="mx-1.5 inline size-3.5 text-muted"
                      />
                      <strong className="font-semibold">{after}</strong>
                    </>
                  )}
                </dd>
              </div>
            ))}
          </dl>
        </div>
      )}
      {memory.length > 0 && (
        <div className="mt-1.5 border-l-2 pl-3 text-muted">
          <p className="text-xs font-medium">In the agent’s memory, not checked</p>
          {memory.map((entry, index) => (
            <p key={index}>“{entry}”</p>
          ))}
        </div>
      )}
    </>
  );
}
