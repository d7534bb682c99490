"use client";

import type { ReactNode } from "react";
import type { Suggestion } from "@/lib/core/api/grants";
import { useConsole } from "../live/console-provider";
import { Badge } from "../ui/badge";
import { ButtonLink } from "../ui/link";
import { RelativeTime } from "../ui/time";
import { CallLink } from "./call-groups";
import { formHref } from "./links";

/** `verb` says what became of the calls behind each suggestion, as in "Approved 3 times". */
export function SuggestionList({
  suggestions,
  verb,
}: {
  suggestions: Suggestion[];
  verb: string;
}): ReactNode {
  const { may } = useConsole();
  return (
    <ul aria-label="Suggested grants" className="panel divide-y">
      {suggestions.map((suggestion) => {
        const { pattern, tool, paths, hosts, agent, calls, lastAt, destructive, examples } = suggestion;
        const href = formHref(suggestion, `${verb} ${calls} times`);
        return (
          <li key={href} className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
            <div className="grid min-w-0 grow basis-72 grid-cols-1 gap-0.5">
              <code className="text-[13px] font-semibold whitespace-pre-wrap">{pattern ?? tool}</code>
              <p className="text-muted">
                {verb} {calls} times, most recently <RelativeTime at={lastAt} /> · {agent}
                {paths.length > 0 && ` · inside ${paths.join(", ")}`}
                {hosts.length > 0 && ` · to ${hosts.join(", ")}`}
              </p>
              {examples.some(({ display }) => display !== pattern) && (
                <p className="flex flex-wrap gap-x-4">
                  {examples.map((example) => (
                    <CallLink key={example.id} {...example} />
                  ))}
                </p>
              )}
            </div>
            {destructive && <Badge tone="danger">Destructive</Badge>}
            {may("secure") && (
              <ButtonLink href={href} size="small">
                Review<span className="sr-only"> {pattern ?? tool}</span>
              </ButtonLink>
            )}
          </li>
        );
      })}
    </ul>
  );
}
