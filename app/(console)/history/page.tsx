import type { Metadata } from "next";
import Link from "next/link";
import type { ReactNode } from "react";
import { HistoryList } from "@/app/_server/history-list";
import { queryOf, type PageProps } from "@/app/_server/search-params";
import { personOrSignIn } from "@/app/_server/session";
import { PageHeader } from "@/components/ui/page";
import { Tabs } from "@/components/ui/tabs";
import { oneLine } from "@/lib/core/text/escape";

export const metadata: Metadata = { title: "History" };

const VIEWS = [
  { show: "all", label: "All" },
  { show: "held", label: "Held" },
  { show: "blocked", label: "Blocked" },
  { show: "observed", label: "Would be held" },
] as const;

export default async function HistoryPage(props: PageProps): Promise<ReactNode> {
  const query = await queryOf(props);
  const { show } = VIEWS.find((view) => view.show === query.show) ?? VIEWS[0];
  const session = query.session && oneLine(query.session, 4096);
  const hrefOf = (view: string): string =>
    `/history?${new URLSearchParams({ show: view, ...(session && { session }) })}`;
  const person = await personOrSignIn(hrefOf(show));
  return (
    <>
      <PageHeader
        title="History"
        lead={
          session && (
            <>
              Only the session <code className="text-[13px]">{session}</code>.{" "}
              <Link href="/history" className="link">
                Show every session
              </Link>
            </>
          )
        }
      />
      <Tabs
        label="Show"
        tabs={VIEWS.map((view) => ({
          label: view.label,
          href: hrefOf(view.show),
          current: view.show === show,
        }))}
      />
      <HistoryList person={person} show={show} cursor={query.cursor} session={session} href={hrefOf(show)} />
    </>
  );
}
