"use client";

import {
  Plus,
  PlugZap,
  ShieldAlert,
  ShieldCheck,
  ShieldOff,
  ShieldQuestion,
  type LucideIcon,
} from "lucide-react";
import type { ReactNode } from "react";
import { makeEnrolmentCode } from "@/app/_actions/access";
import type { AgentRow, Protection } from "@/lib/features/agents/list";
import { useConsole } from "../live/console-provider";
import { useLive } from "../live/queries";
import { useAct } from "../live/use-act";
import { Badge, type Tone } from "../ui/badge";
import { Button } from "../ui/button";
import { CopyBox } from "../ui/copy-box";
import { ErrorNotice } from "../ui/notice";
import { Empty, PageHeader } from "../ui/page";
import { Sheet } from "../ui/sheet";
import { RelativeTime } from "../ui/time";

const PROTECTIONS: Record<Protection, { label: string; tone: Tone; icon: LucideIcon; advice: string }> = {
  protected: {
    label: "Protected",
    tone: "good",
    icon: ShieldCheck,
    advice: "Real calls came through the gate, and it reports no way round it.",
  },
  mistakes_only: {
    label: "Guarded against mistakes only",
    tone: "warn",
    icon: ShieldAlert,
    advice:
      "Its OS user can reach the console’s data folder. To guard against more, run the console as another user or on another machine.",
  },
  other_hooks: {
    label: "Not protected",
    tone: "danger",
    icon: ShieldAlert,
    advice: "Other hooks there could change a call or override a block:",
  },
  unverified: {
    label: "Not verified",
    tone: "neutral",
    icon: ShieldQuestion,
    advice:
      "Calls come through the gate, but nothing says whether there is a way round it. For Hermes, run countersign doctor.",
  },
  not_enforced: {
    label: "Not enforced",
    tone: "warn",
    icon: ShieldOff,
    advice: "Its mode in the policy releases risky calls without asking anyone.",
  },
  no_calls: {
    label: "Not protected yet",
    tone: "warn",
    icon: ShieldQuestion,
    advice:
      "No real call has come through the gate. Restart Hermes and ask it to list a folder; if nothing shows here, run countersign doctor.",
  },
  disconnected: {
    label: "Disconnected",
    tone: "neutral",
    icon: ShieldOff,
    advice: "It has no token, so it cannot ask this console anything.",
  },
};

function Agent({ agent }: { agent: AgentRow }): ReactNode {
  const { label, tone, icon, advice } = PROTECTIONS[agent.protection];
  const when = (at: string | null): ReactNode => (at ? <RelativeTime at={at} /> : "Never");
  const facts = {
    "Last call": when(agent.lastCallAt),
    "Probe stopped": when(agent.lastProbeAt),
    Mode: agent.mode,
    Host: agent.host,
    Adapter: agent.adapter,
  };
  return (
    <li className="panel grid gap-3 p-4">
      <div className="flex flex-wrap items-center justify-between gap-2">
        <h2 className="text-base font-semibold">{agent.name}</h2>
        <Badge tone={tone} icon={icon}>
          {label}
        </Badge>
      </div>
      <p className="text-muted">
        {advice}{" "}
        {agent.protection === "other_hooks" && (
          <code className="text-[13px]">{agent.otherHooks?.join(", ")}</code>
        )}
      </p>
      <dl className="flex flex-wrap gap-x-8 gap-y-2 border-t pt-3">
        {Object.entries(facts)
          .filter(([, value]) => value)
          .map(([name, value]) => (
            <div key={name}>
              <dt className="text-xs text-muted">{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
      </dl>
    </li>
  );
}

export function AgentsScreen({ initial, publicUrl }: { initial: AgentRow[]; publicUrl: string }): ReactNode {
  const agents = useLive("agents", initial);
  const { may } = useConsole();
  const enrolling = useAct(makeEnrolmentCode);
  const connect = may("manage") && (
    <Button look="solid" disabled={enrolling.pending} onClick={() => enrolling.run()}>
      <Plus aria-hidden />
      Connect Hermes
    </Button>
  );
  return (
    <>
      <PageHeader title="Agents" action={connect} />
      <div className="grid grid-cols-1 gap-3">
        <ErrorNotice message={enrolling.error} />
        {agents.length === 0 && (
          <Empty icon={PlugZap} title="No agent is connected yet">
            <p>
              {may("manage")
                ? "Choose Connect Hermes, or make a token in Settings for any other program."
                : "Ask an admin to connect one."}
            </p>
          </Empty>
        )}
        <ul className="grid grid-cols-1 gap-3">
          {agents.map((agent) => (
            <Agent key={agent.id} agent={agent} />
          ))}
        </ul>
      </div>
      {enrolling.value && (
        <Sheet title="Connect Hermes" onClose={enrolling.reset}>
          <p className="text-muted">
            Run this in a copy of Countersign on the agent’s machine, as the user that runs Hermes. It shows
            each change before making it. The code works once, and expires{" "}
            <RelativeTime at={enrolling.value.expiresAt} />.
          </p>
          <CopyBox
            text={`node bin/countersign.js connect hermes --url ${publicUrl} --code ${enrolling.value.code}`}
          />
        </Sheet>
      )}
    </>
  );
}
