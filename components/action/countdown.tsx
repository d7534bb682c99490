"use client";

import { Hourglass } from "lucide-react";
import type { ReactNode } from "react";
import type { ActionCard } from "@/lib/actions/card";
import { useNow } from "../live/console-provider";
import { Badge } from "../ui/badge";
import { countdown } from "../ui/format";
import { StateBadge } from "./state";

const URGENT_MS = 60_000;

/** Undefined unless the action is held. */
export function useTimeLeft({ state, expiresAt }: ActionCard): number | undefined {
  const now = useNow();
  if (state !== "held") return undefined;
  return expiresAt ? Math.max(0, Date.parse(expiresAt) - now) : Infinity;
}

export function CountdownOrState({ card }: { card: ActionCard }): ReactNode {
  const left = useTimeLeft(card);
  if (left === undefined || left === Infinity)
    return <StateBadge state={card.state} kind={card.kind} rule={card.rule} undo={card.undo} />;
  return (
    <Badge tone={left < URGENT_MS ? "danger" : "neutral"} icon={Hourglass}>
      <span role="timer">{countdown(left)} left</span>
    </Badge>
  );
}
