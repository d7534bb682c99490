import type { ReactNode } from "react";
import { PageHeader } from "../ui/page";
import { Tabs } from "../ui/tabs";

const VIEWS = {
  actions: ["Actions", "/history"],
  unattended: ["No person", "/history/unattended"],
  rollbacks: ["Rollbacks", "/history/rollbacks"],
  gaps: ["Gaps", "/history/gaps"],
  events: ["Events", "/history/events"],
  workload: ["Workload", "/history/workload"],
  log: ["Log", "/history/log"],
} as const;

const ON_A_PHONE = ["actions", "rollbacks", "gaps"];

export type HistoryView = keyof typeof VIEWS;

export function HistoryHeader({ view, lead }: { view: HistoryView; lead?: string }): ReactNode {
  return (
    <>
      <PageHeader title="History" />
      <Tabs
        label="History"
        tabs={Object.entries(VIEWS).map(([name, [label, href]]) => ({
          label,
          href,
          current: name === view,
          underMore: !ON_A_PHONE.includes(name),
        }))}
      />
      {lead && <p className="mb-3 text-muted">{lead}</p>}
    </>
  );
}
