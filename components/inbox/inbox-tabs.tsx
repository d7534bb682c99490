"use client";

import type { ReactNode } from "react";
import { useConsole } from "../live/console-provider";
import { Badge, type Tone } from "../ui/badge";
import { Tabs } from "../ui/tabs";

export type InboxView = "waiting" | "missed" | "alerts";

/** Missed requests and alerts have tabs of their own, because above the cards they would push them about. */
export function InboxTabs({ view }: { view: InboxView }): ReactNode {
  const { waiting, missedToday, alerts } = useConsole().status;
  const count = (number: number, tone: Tone): ReactNode => number > 0 && <Badge tone={tone}>{number}</Badge>;
  const tabs = {
    waiting: { label: "Waiting", href: "/", extra: count(waiting, "warn") },
    missed: { label: "Missed", href: "/?view=missed", extra: count(missedToday, "neutral") },
    alerts: { label: "Alerts", href: "/?view=alerts", extra: count(alerts, "danger") },
  };
  return <Tabs label="Inbox" tabs={tabs} view={view} />;
}
