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
  return (
    <Tabs
      label="Inbox"
      tabs={[
        { label: "Waiting", href: "/", current: view === "waiting", extra: count(waiting, "warn") },
        {
          label: "Missed",
          href: "/?view=missed",
          current: view === "missed",
          extra: count(missedToday, "neutral"),
        },
        {
          label: "Alerts",
          href: "/?view=alerts",
          current: view === "alerts",
          extra: count(alerts, "danger"),
        },
      ]}
    />
  );
}
