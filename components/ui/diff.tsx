import clsx from "clsx";
import { structuredPatch } from "diff";
import { useMemo, type ReactNode } from "react";
import { makeVisible } from "@/lib/core/text/escape";

const MOST_EDITS = 4000;
const TINTS: Record<string, string> = { "+": "bg-good-soft text-good", "-": "bg-danger-soft text-danger" };

/** A unified diff. Each line keeps its sign, so that colour is not the only signal. */
export function Diff({ before, after }: { before: string; after: string }): ReactNode {
  const hunks = useMemo(
    () =>
      structuredPatch("", "", before, after, "", "", {
        context: 2,
        stripTrailingCr: true,
        maxEditLength: MOST_EDITS,
      })?.hunks,
    [before, after],
  );
  if (!hunks)
    return (
      <p className="text-muted">
        More than {MOST_EDITS.toLocaleString("en")} lines differ, too many to show.
      </p>
    );
  if (hunks.length === 0) return <p className="text-muted">No line differs.</p>;
  return (
    <div className="overflow-hidden rounded-lg border font-mono text-xs leading-5">
      {hunks.map(({ newStart, lines }) => (
        <div key={newStart}>
          <div className="bg-sunken px-2 text-muted">Line {newStart}</div>
          {lines
            .filter((line) => !line.startsWith("\\"))
            .map((line, index) => (
              <div
                key={index}
                className={clsx("grid grid-cols-[1.25rem_1fr] px-2 whitespace-pre-wrap", TINTS[line[0]!])}
              >
                <span className="select-none">{line[0]}</span>
                <span>{makeVisible(line.slice(1))}</span>
              </div>
            ))}
        </div>
      ))}
    </div>
  );
}
