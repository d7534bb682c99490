"use client";

import { ChevronDown, Inbox as InboxIcon, PlugZap } from "lucide-react";
import { useRouter } from "next/navigation";
import { useState, type ReactNode } from "react";
import { countOf } from "@/lib/core/text/words";
import type { AgentRow, Protection } from "@/lib/features/agents/list";
import type { Inbox } from "@/lib/features/inbox/read";
import { Card } from "../action/card";
import { CountdownOrState } from "../action/countdown";
import { useConsole } from "../live/console-provider";
import { useLive } from "../live/queries";
import { Button } from "../ui/button";
import { ButtonLink } from "../ui/link";
import { Empty, PageHeader } from "../ui/page";
import { arrange, type Slot } from "./arrange";
import { FirstSteps, type FirstStepsProps } from "./first-steps";
import { InboxTabs } from "./inbox-tabs";
import { JumpToWaiting } from "./jump-to-waiting";

function CardOrRepeat({ slot: { card, repeat } }: { slot: Slot<Inbox["cards"][number]> }): ReactNode {
  const [open, setOpen] = useState(!repeat);
  if (open) return <Card card={card} />;
  return (
    <button
      type="button"
      onClick={() => setOpen(true)}
      className="panel flex h-12 w-full items-center gap-2 px-4 text-left hover:bg-sunken"
    >
      <ChevronDown aria-hidden className="size-4 shrink-0 text-muted" />
      <span className="grow truncate">
        <span className="text-muted">Asked again:</span> {card.headline}
      </span>
      <CountdownOrState card={card} />
    </button>
  );
}

/** The worst first. */
const DOUBTS: [Protection, string][] = [
  ["not_loaded", "An agent is set up to run without the gate"],
  ["not_connected", "A Hermes profile on one of your hosts is not connected to the gate"],
  ["not_enforced", "An agent’s mode lets it run risky calls without asking"],
  ["other_hooks", "An agent has other hooks that can change a call after it was checked"],
  ["no_calls", "An agent has not made its first real call through the gate yet"],
];

/** An empty Inbox is good news only if agents really come through the gate. */
function NothingWaiting({ initial, hasSteps }: { initial: AgentRow[]; hasSteps: boolean }): ReactNode {
  const agents = useLive("agents", initial);
  const { may } = useConsole();
  const doubt = DOUBTS.find(([state]) => agents.some(({ protection }) => protection === state))?.[1];
  const toAgents = (label: string): ReactNode => <ButtonLink href="/agents">{label}</ButtonLink>;
  if (agents.every(({ protection }) => protection === "disconnected" || protection === "not_connected")) {
    return (
      <Empty icon={PlugZap} title="No agent is connected yet">
        <p>Nothing is being checked until one is.</p>
        {may("secure") ? (
          !hasSteps && toAgents("Connect an agent")
        ) : (
          <p>Ask a security lead or an admin to connect one.</p>
        )}
      </Empty>
    );
  }
  return (
    <Empty icon={InboxIcon} title="Nothing is waiting">
      {!doubt ? (
        <p>When an agent proposes something risky, it appears here by itself.</p>
      ) : (
        <>
          <p>{doubt}, so an empty Inbox is no all-clear.</p>
          {toAgents("See which")}
        </>
      )}
    </Empty>
  );
}

interface WaitingProps {
  initial: Inbox;
  agents: AgentRow[];
  firstSteps: FirstStepsProps | undefined;
}

export function Waiting({ initial, agents, firstSteps }: WaitingProps): ReactNode {
  const router = useRouter();
  const { waiting } = useConsole().status;
  const { cards, unlisted } = useLive("inbox", initial, { since: initial.since });
  const [shown, setShown] = useState(() => ({ cards, slots: arrange([], cards) }));
  if (shown.cards !== cards) setShown({ cards, slots: arrange(shown.slots, cards) });
  const { slots } = shown;

  const clear = slots.some(({ card }) => card.state !== "held") && (
    <Button look="quiet" size="small" onClick={router.refresh}>
      Clear finished
    </Button>
  );
  return (
    <>
      <PageHeader title="Inbox" action={clear} />
      <InboxTabs view="waiting" />
      <p role="status" className="sr-only">
        {countOf(waiting, "action")} waiting
      </p>
      {slots.length === 0 && <NothingWaiting initial={agents} hasSteps={firstSteps !== undefined} />}
      {slots.length === 0 && firstSteps && <FirstSteps {...firstSteps} />}
      <ul className="grid grid-cols-1 gap-3">
        {slots.map((slot) => (
          <li key={slot.card.id} id={slot.card.id}>
            <CardOrRepeat slot={slot} />
          </li>
        ))}
      </ul>
      {unlisted > 0 && (
        <p className="mt-3 text-center text-muted">{unlisted} more will be listed as these are decided.</p>
      )}
      <JumpToWaiting id={slots.find(({ card }) => card.state === "held")?.card.id} />
    </>
  );
}
