"use client";

import { useMemo, useState, type ReactNode } from "react";
import type { Finding } from "@/lib/core/risk/types";
import { plural } from "../ui/format";
import { toSegments } from "./segments";

export const CODE_BLOCK =
  "rounded-lg bg-sunken px-3 py-2.5 text-[13px] leading-5 whitespace-pre-wrap [tab-size:4]";

function Folded({ text }: { text: string }): ReactNode {
  const [open, setOpen] = useState(false);
  if (open) return text;
  const lines = text.split("\n").length;
  return (
    <button
      type="button"
      onClick={() => setOpen(true)}
      className="my-1 block min-h-8 w-full rounded-md border border-dashed border-edge font-sans text-xs text-muted hover:text-ink"
    >
      Show {lines > 2 ? plural(lines, "more line") : plural(text.length, "more character")}
    </button>
  );
}

export function CallText({
  display,
  findings,
  mayFold,
}: {
  display: string;
  findings: Finding[];
  mayFold: boolean;
}): ReactNode {
  const segments = useMemo(
    () =>
      toSegments(
        display,
        findings.flatMap(({ span }) => (span ? [span] : [])),
        mayFold,
      ),
    [display, findings, mayFold],
  );
  return (
    <pre dir="ltr" className={CODE_BLOCK}>
      {segments.map(({ text, kind }, index) =>
        kind === "risky" ? (
          <mark
            key={index}
            className="rounded-sm bg-danger-soft box-decoration-clone py-px font-semibold text-danger"
          >
            {text}
          </mark>
        ) : kind === "folded" ? (
          <Folded key={index} text={text} />
        ) : (
          text
        ),
      )}
    </pre>
  );
}
