"use client";

import type { ReactNode } from "react";
import { classify } from "@/app/_actions/policy";
import { countOf } from "@/lib/core/text/words";
import type { Unclassified, UnclassifiedKind } from "@/lib/features/policy/unclassified";
import { useConsole } from "../live/console-provider";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { ErrorNotice } from "../ui/notice";
import { Section } from "../ui/page";
import { RelativeTime } from "../ui/time";

const CLASSES = [
  { label: "Only reads", score: 0 },
  { label: "Low risk", score: 3 },
  { label: "Always ask", score: 6 },
];

const WORDS = {
  tool: {
    title: "Unknown tools",
    lead: "A tool that no rule knows is held. Classifying it saves a new version.",
  },
  program: {
    title: "Unfamiliar programs",
    lead: "A program that no rule knows is judged by its verb. A class covers every use of it, whatever the verb, and saves a new version.",
  },
};

export function UnclassifiedList({
  kind,
  names,
}: {
  kind: UnclassifiedKind;
  names: Unclassified[];
}): ReactNode {
  const { may } = useConsole();
  const classifying = useAct(classify);
  return (
    <Section {...WORDS[kind]}>
      <ErrorNotice message={classifying.error} />
      {names.length === 0 ? (
        <p className="panel p-4 text-muted">
          Every {kind} seen so far is known. New ones are listed here as agents call them.
        </p>
      ) : (
        <ul className="panel divide-y">
          {names.map(({ name, calls, lastSeenAt }) => (
            <li key={name} className="flex flex-wrap items-center justify-between gap-2 px-4 py-2.5">
              <div className="min-w-0">
                <code className="text-[13px] font-medium">{name}</code>
                <p className="text-xs text-muted">
                  {countOf(calls, "call")}, the last <RelativeTime at={lastSeenAt} />
                </p>
              </div>
              {may("secure") && (
                <div role="group" aria-label={`Classify ${name}`} className="flex flex-wrap gap-1.5">
                  {CLASSES.map(({ label, score }) => (
                    <Button
                      key={score}
                      size="small"
                      title={`Score ${score}`}
                      disabled={classifying.pending}
                      onClick={() => classifying.run(kind, name, score)}
                    >
                      {label}
                    </Button>
                  ))}
                </div>
              )}
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}
