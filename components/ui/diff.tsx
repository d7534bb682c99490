"use client";

import clsx from "clsx";
import { Fragment, useMemo, useState, type ReactNode } from "react";
import { lineHunks } from "@/lib/core/files/hunks";
import { countOf } from "@/lib/core/text/words";
import { diffBlocks, diffRows, type DiffLine } from "./diff-rows";

const FIRST_ROWS = 1500;

/** Whether a diff shows only its start until the rest is asked for. */
export function isLongDiff(before: string, after: string): boolean {
  return lineHunks(before, after).flat().length > FIRST_ROWS;
}

const LOOKS = {
  same: { sign: " ", line: "", word: "" },
  added: { sign: "+", line: "bg-good-soft", word: "bg-good/25" },
  removed: { sign: "-", line: "bg-danger-soft", word: "bg-danger/25" },
};

function Cell({ line, side }: { line: DiffLine | undefined; side: "before" | "after" }): ReactNode {
  if (!line) return <div className="bg-sunken" />;
  const look = LOOKS[line.kind];
  return (
    <div className={clsx("grid min-w-0 grid-cols-[2.5rem_1.25rem_1fr] pr-2 whitespace-pre-wrap", look.line)}>
      <span className="pr-1 text-right text-muted select-none">{line[side] ?? line.before}</span>
      <span className="text-center select-none">{look.sign}</span>
      <span className="min-w-0">
        {line.words?.map(({ text, changed }, index) =>
          changed ? (
            <mark key={index} className={clsx("rounded-xs font-semibold text-ink", look.word)}>
              {text}
            </mark>
          ) : (
            text
          ),
        ) ?? line.text}
      </span>
    </div>
  );
}

interface Props {
  /** Both are already inert. */
  before: string;
  after: string;
  sideBySide?: boolean;
  /** Shows all of a long one from the start. */
  whole?: boolean;
  /** What to show beneath a line, by its number in the text after. */
  notes?: Map<number, ReactNode>;
}

/** Each changed line keeps its sign, so that colour is not the only signal. */
export function Diff({ before, after, sideBySide = false, whole: forced = false, notes }: Props): ReactNode {
  const blocks = useMemo(() => diffBlocks(before, after), [before, after]);
  const rows = useMemo(() => diffRows(blocks, sideBySide), [blocks, sideBySide]);
  const [asked, setAsked] = useState(false);
  const whole = forced || asked;
  if (rows.length === 0) return <p className="px-4 py-3 text-muted">No line differs.</p>;
  return (
    <div dir="ltr" className="font-mono text-xs leading-5 [tab-size:4]">
      {(whole ? rows : rows.slice(0, FIRST_ROWS)).map(({ cells, startsHunk }, index) => {
        const number = cells.at(-1)?.after;
        const start = number ?? cells[0]?.before ?? 1;
        return (
          <Fragment key={index}>
            {startsHunk && start > 1 && <div className="bg-sunken px-3 text-muted">From line {start}</div>}
            <div className={clsx(sideBySide && "grid grid-cols-2 divide-x")}>
              {cells.map((line, column) => (
                <Cell key={column} line={line} side={sideBySide && column === 0 ? "before" : "after"} />
              ))}
            </div>
            {number !== undefined && notes?.get(number)}
          </Fragment>
        );
      })}
      {!whole && rows.length > FIRST_ROWS && (
        <button
          type="button"
          onClick={() => setAsked(true)}
          className="min-h-11 w-full bg-warn-soft font-sans font-medium text-warn -outline-offset-2"
        >
          Show the other {countOf(rows.length - FIRST_ROWS, "line")}
        </button>
      )}
    </div>
  );
}
