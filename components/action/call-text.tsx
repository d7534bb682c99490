"use client";

import { useMemo, type ReactNode } from "react";
import type { Finding } from "@/lib/core/risk/types";
import { CodeBlock } from "../ui/code-block";
import { WholeFlags } from "../ui/whole-flags";
import { toSegments } from "./segments";

/** Beyond this, an element for each flag would slow the page. */
const LONGEST_WITH_WHOLE_FLAGS = 4000;

/** Never folded or cut: what no rule marked can still be what matters. */
export function CallText({ display, findings }: { display: string; findings: Finding[] }): ReactNode {
  const segments = useMemo(
    () =>
      toSegments(
        display,
        findings.flatMap(({ span }) => (span ? [span] : [])),
      ),
    [display, findings],
  );
  const drawn = (text: string, key?: number): ReactNode =>
    display.length > LONGEST_WITH_WHOLE_FLAGS ? text : <WholeFlags key={key} text={text} />;
  return (
    <CodeBlock>
      {segments.map(({ text, risky }, index) =>
        risky ? (
          <mark
            key={index}
            className="rounded-sm bg-danger-soft box-decoration-clone py-px font-semibold text-danger"
          >
            {drawn(text)}
          </mark>
        ) : (
          drawn(text, index)
        ),
      )}
    </CodeBlock>
  );
}
