import type { Metadata } from "next";
import type { ReactNode } from "react";
import { HistoryList } from "@/app/_server/history-list";
import { queryOf, type PageProps } from "@/app/_server/search-params";
import { personOrSignIn } from "@/app/_server/session";
import { PageHeader } from "@/components/ui/page";
import { Tabs } from "@/components/ui/tabs";

export const metadata: Metadata = { title: "History" };

const VIEWS = [
  { show: "all", label: "All" },
  { show: "held", label: "Held" },
  { show: "blocked", label: "Blocked" },
  { show: "observed", label: "Would be held" },
] as const;

const hrefOf = (show: string): string => `/history?show=${show}`;

export default async function HistoryPage(props: PageProps): Promise<ReactNode> {
  const query = await queryOf(props);
  const { show } = VIEWS.find((view) => view.show === query.show) ?? VIEWS[0];
  const person = await personOrSignIn(hrefOf(show));
  return (
    <>
      <PageHeader title="History" />
      <Tabs
        label="Show"
        tabs={VIEWS.map((view) => ({
          label: view.label,
          href: hrefOf(view.show),
          current: view.show === show,
        }))}
      />
      <HistoryList person={person} show={show} cursor={query.cursor} href={hrefOf(show)} />
    </>
  );
}
