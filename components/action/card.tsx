"use client";

import { useId, type ReactNode } from "react";
import type { ActionCard } from "@/lib/actions/card";
import { relativeTo } from "@/lib/core/risk/cited";
import { AllowForSession } from "../grants/allow-for-session";
import { CodeBlock } from "../ui/code-block";
import { Link } from "../ui/link";
import { Notice } from "../ui/notice";
import { Changes } from "../undo/changes";
import { UndoLimit } from "../undo/undo-label";
import { AskOnce } from "./ask-once";
import { CallText } from "./call-text";
import { CountdownOrState } from "./countdown";
import { DecisionBar } from "./decision-bar";
import { Findings } from "./findings";
import { Reached } from "./reach";
import { InspectedRecord } from "./record";
import { Reveal } from "./reveal";
import { ScriptLines } from "./script-lines";
import { ScoreBadge } from "./state";
import { UndoAfterwards, UndoAsTold } from "./undo-account";

/** More than a phone shows at once, with the headline above it. */
function isTall({ display, findings }: ActionCard): boolean {
  return display.length > 300 || display.split("\n").length > 8 || findings.some(({ excerpt }) => excerpt);
}

function Whereabouts({ card: { tool, cwd, backend, page, options } }: { card: ActionCard }): ReactNode {
  // A command with a workdir runs there, and the headline says so.
  const link = options.some((option) => option.startsWith("workdir: ")) ? ", called from " : " in ";
  return (
    <p className="text-xs text-muted [word-spacing:0.15em]">
      <code>{tool}</code>
      {page ? " on " : cwd && link}
      <code className="whitespace-pre-wrap">{page ?? cwd}</code>
      {backend && backend !== "local" && `, on the ${backend} backend`}
    </p>
  );
}

function ScriptsRead({ card: { scripts, cwd } }: { card: ActionCard }): ReactNode {
  const names = scripts?.map((path) => relativeTo(cwd, path));
  if (!names) return null;
  return (
    <p className="text-xs text-muted">
      Read to judge it: <code className="whitespace-pre-wrap">{names.join(", ")}</code>
    </p>
  );
}

interface Props {
  card: ActionCard;
  alone?: boolean;
  /** Retention has removed its text. */
  emptied?: boolean;
}

/** One action, in the Inbox or on its own page. */
export function Card({ card, alone = false, emptied = false }: Props): ReactNode {
  const headlineId = useId();
  const Headline = alone ? "h1" : "h2";
  return (
    <>
      <article aria-labelledby={headlineId} className="panel">
        <div className="grid grid-cols-1 gap-3 p-4 pb-3">
          <div className="flex h-6 items-center gap-2">
            <ScoreBadge action={card} />
            <span className="grow truncate text-muted">{card.agent}</span>
            <CountdownOrState card={card} />
          </div>
          <Headline id={headlineId} className="text-lg leading-snug font-semibold tracking-tight">
            {alone ? (
              card.headline
            ) : (
              <Link href={`/actions/${card.id}`} className="underline-offset-2 hover:underline">
                {card.headline}
              </Link>
            )}
          </Headline>
          <Findings findings={card.findings} cwd={card.cwd} showRules={alone} />
          {alone && <UndoAsTold card={card} />}
          <UndoLimit card={card} />
        </div>
        {/* The buttons stick within this part only, so they never cover the headline of what they decide. */}
        <div>
          <div className="grid grid-cols-1 gap-1.5 px-4 pb-4">
            {emptied && <Notice>Its full text and findings were removed by retention.</Notice>}
            {card.tooLongForList ? (
              <Notice>This one is too long for the Inbox. Open it to read all of it.</Notice>
            ) : (
              card.display && <CallText display={card.display} findings={card.findings} />
            )}
            {card.options.length > 0 && <CodeBlock>{card.options.join("\n")}</CodeBlock>}
            <ScriptLines findings={card.findings} cwd={card.cwd} />
            <Whereabouts card={card} />
            {alone && <ScriptsRead card={card} />}
            <Reached reach={card.reach} whole={alone} />
            <Reveal card={card} />
            <InspectedRecord card={card} />
            {card.agentClaim && (
              <p className="mt-1.5 border-l-2 pl-3 text-muted">
                <span className="block text-xs font-medium">The agent’s own words, not checked</span>“
                {card.agentClaim}”
              </p>
            )}
            <AskOnce card={card} alone={alone} />
          </div>
          <DecisionBar card={card} sticky={isTall(card)} alone={alone} />
        </div>
      </article>
      {alone && <UndoAfterwards card={card} />}
      {alone && (
        <div className="mt-3 px-1 empty:hidden">
          <AllowForSession card={card} />
        </div>
      )}
      {alone && <Changes card={card} />}
    </>
  );
}
