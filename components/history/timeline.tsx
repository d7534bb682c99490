"use client";

import { GitBranch, History } from "lucide-react";
import type { ReactNode } from "react";
import type { HistoryRow } from "@/lib/core/api/history";
import type { Branch } from "@/lib/core/history/timeline";
import { countOf } from "@/lib/core/text/words";
import type { Timeline } from "@/lib/features/history/session";
import { useLive } from "../live/queries";
import { ButtonLink } from "../ui/link";
import { Empty } from "../ui/page";
import { Pager } from "../ui/pager";
import { ExactTime } from "../ui/time";
import { SessionChanges } from "../undo/session-changes";
import { UndoSession } from "../undo/undo-session";
import { ActionRow } from "./action-row";
import { addressOf } from "./address";
import type { ListProps } from "./paged-list";
import { SessionLink } from "./session-link";

/** Deeper subagents are indented no further, or a phone would have no room left for them. */
const DEEPEST_INDENT = 3;

function BranchList({
  branch,
  agent,
  depth,
}: {
  branch: Branch<HistoryRow>;
  agent: string;
  depth: number;
}): ReactNode {
  return (
    <ol aria-label={depth === 0 ? "Timeline" : `Subagent ${branch.session}`} className="divide-y">
      {branch.steps.map((step) =>
        "steps" in step ? (
          <li
            key={step.session}
            className={depth < DEEPEST_INDENT ? "border-l-8 border-l-sunken" : undefined}
          >
            <p className="flex items-center gap-2 bg-sunken px-2 py-2 text-muted">
              <GitBranch aria-hidden className="size-4 shrink-0" />
              <span className="min-w-0">
                Subagent <SessionLink session={step.session} agent={agent} />
              </span>
            </p>
            <BranchList branch={step} agent={agent} depth={depth + 1} />
          </li>
        ) : (
          <li key={step.id}>
            <ActionRow row={step} about={<ExactTime at={step.createdAt} />} />
          </li>
        ),
      )}
    </ol>
  );
}

function NotOneSession({ session, agents }: { session: string; agents: string[] }): ReactNode {
  return agents.length === 0 ? (
    <Empty icon={History} title="No call of this session came through the gate">
      <p>Check its name. If Hermes reported anything of it, that is listed below.</p>
    </Empty>
  ) : (
    <Empty icon={History} title="Several agents have a session of this name">
      {agents.map((agent) => (
        <ButtonLink key={agent} href={addressOf("/history/session", { id: session, agent })}>
          {agent}
        </ButtonLink>
      ))}
    </Empty>
  );
}

export function SessionTimeline({ initial, params, href }: ListProps<Timeline>): ReactNode {
  const { agents, parent, actions, tree, next } = useLive("timeline", initial, params);
  const [agent] = agents;
  if (!agent || agents.length > 1) return <NotOneSession session={tree.session} agents={agents} />;
  return (
    <>
      <div className="mb-3 flex flex-wrap items-center justify-between gap-3">
        <p>
          {countOf(actions, "action")} by {agent}, oldest first.{" "}
          {parent === "" && "This is a subagent, whose parent is not known."}
          {parent && (
            <>
              This is a subagent of <SessionLink session={parent} agent={agent} />.
            </>
          )}
        </p>
        <UndoSession agent={agent} session={tree.session} />
      </div>
      <div className="panel overflow-hidden">
        <BranchList branch={tree} agent={agent} depth={0} />
      </div>
      <Pager links={{ Earliest: params.cursor && href, Later: next && addressOf(href, { cursor: next }) }} />
      <SessionChanges agent={agent} session={tree.session} />
    </>
  );
}
