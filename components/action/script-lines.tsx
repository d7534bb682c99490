import clsx from "clsx";
import type { ReactNode } from "react";
import { numberedLines, placeInWords, routeInWords } from "@/lib/core/risk/cited";
import type { Finding } from "@/lib/core/risk/types";
import { WholeFlags } from "../ui/whole-flags";

function Excerpt({ finding, cwd }: { finding: Finding; cwd?: string }): ReactNode {
  const [lines, route] = [numberedLines(finding), routeInWords(finding, cwd)];
  const digits = String(lines.at(-1)?.number).length;
  return (
    <figure className="overflow-hidden rounded-lg border">
      <figcaption className="px-3 py-1.5 text-xs">
        <code className="font-medium whitespace-pre-wrap">{placeInWords(finding, cwd)}</code>
        {route && <span className="block text-muted">Reached from {route}</span>}
      </figcaption>
      <div dir="ltr" className="bg-sunken py-1.5 font-mono text-[13px] leading-5 [tab-size:4]">
        {lines.map(({ number, text, isCited }) => {
          const Text = isCited ? "mark" : "span";
          return (
            <div
              key={number}
              className={clsx(
                "flex gap-3 border-l-2 pr-3 pl-2.5",
                isCited ? "border-danger bg-danger-soft text-danger" : "border-transparent",
              )}
            >
              <span
                style={{ width: `${digits}ch` }}
                className={clsx("shrink-0 text-right select-none", !isCited && "text-muted")}
              >
                {number}
              </span>
              <Text
                className={clsx(
                  "min-w-0 bg-transparent whitespace-pre-wrap text-inherit",
                  isCited && "font-semibold",
                )}
              >
                <WholeFlags text={text} />
              </Text>
            </div>
          );
        })}
      </div>
    </figure>
  );
}

/** The lines of scripts that the findings cite, each marked in its context. */
export function ScriptLines({ findings, cwd }: { findings: Finding[]; cwd?: string }): ReactNode {
  return findings.map(
    (finding, index) => finding.excerpt && <Excerpt key={index} finding={finding} cwd={cwd} />,
  );
}
