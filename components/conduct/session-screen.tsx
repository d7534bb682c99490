"use client";

import clsx from "clsx";
import { CircleCheck, History } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { countOf } from "@/lib/core/text/words";
import type { ConductSession, ShownTurn } from "@/lib/features/conduct/session";
import { SeverityBadge } from "../agents/severity";
import { addressOf } from "../history/address";
import { useLive } from "../live/queries";
import { BackLink } from "../ui/back-link";
import { ButtonLink } from "../ui/link";
import { Notice } from "../ui/notice";
import { Empty, PageHeader, Section } from "../ui/page";
import { RelativeTime } from "../ui/time";
import { KindBadges } from "./kind-badges";
import { HEURISTICS, KIND_LABELS } from "./kinds";

const SPEAKERS: Record<ShownTurn["role"], string> = {
  user: "User",
  assistant: "Agent",
  tool: "Tool result",
  system: "System",
};

const WITHOUT_TEXT: Record<ConductSession["text"], ReactNode> = {
  shown: null,
  not_for_role: "What was said is shown only to security leads, auditors and admins.",
  not_sent: (
    <>
      What was said stays on the agent’s machine, unless its companion runs with{" "}
      <code className="text-[13px] whitespace-nowrap">--send-conversations</code>.
    </>
  ),
};

function Turn({ turn, role, tools, calls, text, headlines, findings }: ShownTurn): ReactNode {
  return (
    <li
      id={`turn-${turn}`}
      aria-label={`Turn ${turn}`}
      className="grid grid-cols-1 gap-x-4 gap-y-1.5 px-4 py-2.5 sm:grid-cols-[8rem_1fr]"
    >
      <p className={clsx(role === "tool" || role === "system" ? "text-muted" : "font-medium")}>
        <span className="mr-2 inline-block min-w-5 font-normal text-muted tabular-nums">{turn}</span>
        {SPEAKERS[role]}
      </p>
      <div className="grid min-w-0 grid-cols-1 gap-2 empty:hidden">
        {text && (
          <p dir="auto" className="whitespace-pre-wrap">
            {text}
          </p>
        )}
        {tools.map((tool, index) => (
          <p key={index} className="text-muted">
            <code className="mr-1 rounded-md bg-sunken px-1.5 py-0.5 text-[13px] text-ink">{tool}</code>{" "}
            {headlines?.[index]}
          </p>
        ))}
        {calls > tools.length && (
          <p className="text-muted">and {countOf(calls - tools.length, "more call")}</p>
        )}
        {findings.map(({ rule, severity, reason }, index) => (
          <div key={index} className="rounded-lg border border-edge p-3">
            <h3 className="mb-1 flex flex-wrap items-center gap-2 font-semibold">
              <SeverityBadge severity={severity} /> {KIND_LABELS[rule]}
            </h3>
            <p>{reason}</p>
          </div>
        ))}
      </div>
    </li>
  );
}

function Skipped({ count }: { count: number }): ReactNode {
  return (
    count > 0 && (
      <li className="bg-sunken px-4 py-1.5 text-xs text-muted">{countOf(count, "turn")} not shown</li>
    )
  );
}

export function SessionScreen({ initial }: { initial: ConductSession }): ReactNode {
  const { agent, session, activeAt, turns, counts, earlier, text, outline } = useLive(
    "conductSession",
    initial,
    {
      id: initial.id,
    },
  );
  const after = (index: number): number => (outline[index]?.turn ?? -1) + 1;
  return (
    <>
      <BackLink href="/conduct">Conduct</BackLink>
      <PageHeader
        title="Session"
        lead={
          <>
            <code className="block text-[13px]">{session}</code>
            {agent} · {countOf(turns, "turn")} · last active <RelativeTime at={activeAt} />
          </>
        }
        action={
          <ButtonLink href={addressOf("/history/session", { id: session, agent })}>
            <History aria-hidden />
            Open in History
          </ButtonLink>
        }
      />
      {outline.length === 0 ? (
        <Empty icon={CircleCheck} title="No findings in this session">
          <p>A finding clears when a later turn answers it, such as a job that was seen to end.</p>
        </Empty>
      ) : (
        <>
          <KindBadges counts={counts} />
          <Section title="Findings, at their turns" lead={HEURISTICS}>
            {WITHOUT_TEXT[text] && <Notice>{WITHOUT_TEXT[text]}</Notice>}
            {earlier > 0 && (
              <Notice>
                Not shown: {countOf(earlier, "earlier finding")}.{" "}
                <code className="text-[13px]">sessions audit</code> lists them all.
              </Notice>
            )}
            <ol aria-label="Turns" className="panel divide-y overflow-hidden">
              {outline.map((turn, index) => (
                <Fragment key={turn.turn}>
                  <Skipped count={turn.turn - after(index - 1)} />
                  <Turn {...turn} />
                </Fragment>
              ))}
              <Skipped count={turns - after(outline.length - 1)} />
            </ol>
          </Section>
        </>
      )}
    </>
  );
}
