"use client";

import { ChevronRight, PlugZap, TrendingDown } from "lucide-react";
import type { ReactNode } from "react";
import type { Severity } from "@/lib/core/risk/types";
import type { AgentsOverview, AgentSummary } from "@/lib/features/posture/read";
import { useConsole } from "../live/console-provider";
import { useLive } from "../live/queries";
import { Badge } from "../ui/badge";
import { Link } from "../ui/link";
import { Empty, PageHeader } from "../ui/page";
import { ConnectSheet } from "./connect-sheet";
import { Lifecycle } from "./lifecycle";
import { SeverityBadge } from "./severity";
import { ProtectionDetails, ProtectionBadges } from "./protection";

function Agent({ agent }: { agent: AgentSummary }): ReactNode {
  const findings = Object.entries(agent.findings) as [Severity, number][];
  return (
    <li className="panel overflow-hidden">
      <div className="grid grid-cols-1 gap-3 p-4">
        <div className="flex flex-wrap items-center justify-between gap-2">
          <h2 className="text-base font-semibold">{agent.name}</h2>
          <ProtectionBadges agent={agent} />
        </div>
        <ProtectionDetails agent={agent} />
      </div>
      <Link
        href={`/agents/${agent.id}`}
        className="flex min-h-11 items-center gap-3 border-t px-4 py-2 -outline-offset-2 hover:bg-sunken"
      >
        <span className="flex grow flex-wrap items-center gap-2 text-muted">
          {agent.loosened > 0 && (
            <Badge tone="danger" icon={TrendingDown}>
              {agent.loosened} loosened
            </Badge>
          )}
          {findings.map(([severity, count]) => (
            <SeverityBadge key={severity} severity={severity} count={count} />
          ))}
          {findings.length === 0 && <span>{agent.checked ? "No findings" : "Settings not checked"}</span>}
          {agent.bypasses > 0 && (
            <Badge>{agent.bypasses === 1 ? "1 bypass" : `${agent.bypasses} bypasses`}</Badge>
          )}
        </span>
        <span className="flex shrink-0 items-center gap-1 font-medium">
          Review<span className="sr-only"> {agent.name}</span>
          <ChevronRight aria-hidden className="size-4" />
        </span>
      </Link>
    </li>
  );
}

export function AgentsScreen({
  initial,
  publicUrl,
}: {
  initial: AgentsOverview;
  publicUrl: string;
}): ReactNode {
  const { agents, lifecycle } = useLive("agentsOverview", initial);
  const { may } = useConsole();
  return (
    <>
      <PageHeader title="Agents" action={<ConnectSheet publicUrl={publicUrl} />} />
      {agents.length === 0 ? (
        <Empty icon={PlugZap} title="No agent is connected yet">
          <p>
            {may("manage")
              ? "Connect Hermes, Claude Code or another agent above, or make a token in Settings for any other program."
              : may("secure")
                ? "Connect Hermes, Claude Code or another agent above."
                : "Ask a security lead or an admin to connect one."}
          </p>
        </Empty>
      ) : (
        <>
          <ul className="grid grid-cols-1 gap-3">
            {agents.map((agent) => (
              <Agent key={agent.id} agent={agent} />
            ))}
          </ul>
          <Lifecycle counts={lifecycle} />
        </>
      )}
    </>
  );
}
