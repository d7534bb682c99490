import type { Metadata } from "next";
import type { ReactNode } from "react";
import { areStepsHidden } from "@/app/_server/cookies";
import { shownOrExplained } from "@/app/_server/history-list";
import { queryOf, type PageProps } from "@/app/_server/search-params";
import { personOrSignIn } from "@/app/_server/session";
import { ActionList } from "@/components/history/action-list";
import { Alerts } from "@/components/inbox/alerts";
import { InboxTabs } from "@/components/inbox/inbox-tabs";
import { Waiting } from "@/components/inbox/waiting";
import { PageHeader } from "@/components/ui/page";
import { listAgents } from "@/lib/features/agents/list";
import { listAlerts } from "@/lib/features/alerts/list";
import { listHistory } from "@/lib/features/history/list";
import { readInbox } from "@/lib/features/inbox/read";
import { readFirstSteps } from "@/lib/features/settings/first-steps";
import { config } from "@/lib/services/config";

export const metadata: Metadata = { title: "Inbox" };

export default async function InboxPage(props: PageProps): Promise<ReactNode> {
  const { view, cursor } = await queryOf(props);
  if (view !== "missed" && view !== "alerts") {
    const person = await personOrSignIn("/");
    const [inbox, agents, steps] = await Promise.all([
      readInbox(person),
      listAgents(person),
      areStepsHidden(person.id).then((hidden) => (hidden ? [] : readFirstSteps(person))),
    ]);
    const firstSteps = steps.length > 0 ? { initial: steps, publicUrl: config.publicUrl } : undefined;
    return <Waiting key={inbox.since} initial={inbox} agents={agents} firstSteps={firstSteps} />;
  }
  const href = `/?view=${view}`;
  const person = await personOrSignIn(href);
  const params = { show: "missed", ...(cursor && { cursor }) };
  return (
    <>
      <PageHeader title="Inbox" />
      <InboxTabs view={view} />
      {view === "missed" ? (
        await shownOrExplained(listHistory(person, params), (initial) => (
          <ActionList initial={initial} params={params} href={href} />
        ))
      ) : (
        <Alerts initial={await listAlerts(person)} />
      )}
    </>
  );
}
