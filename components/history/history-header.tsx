import type { ReactNode } from "react";
import { PageHeader } from "../ui/page";
import { Tabs } from "../ui/tabs";

const VIEWS = {
  actions: { label: "Actions", href: "/history" },
  unattended: { label: "No person", href: "/history/unattended", underMore: true },
  rollbacks: { label: "Rollbacks", href: "/history/rollbacks" },
  gaps: { label: "Gaps", href: "/history/gaps" },
  events: { label: "Events", href: "/history/events", underMore: true },
  workload: { label: "Workload", href: "/history/workload", underMore: true },
  log: { label: "Log", href: "/history/log", underMore: true },
};

export type HistoryView = keyof typeof VIEWS;

export function HistoryHeader({ view, lead }: { view: HistoryView; lead?: string }): ReactNode {
  return (
    <>
      <PageHeader title="History" />
      <Tabs label="History" tabs={VIEWS} view={view} />
      {lead && <p className="mb-3 text-muted">{lead}</p>}
    </>
  );
}
