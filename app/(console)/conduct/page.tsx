import type { Metadata } from "next";
import type { ReactNode } from "react";
import { openHistory, shownOrExplained } from "@/app/_server/history-list";
import type { PageProps } from "@/app/_server/search-params";
import { ConductScreen } from "@/components/conduct/conduct-screen";
import { HEURISTICS, KINDS } from "@/components/conduct/kinds";
import { type FilterField, PERIOD_FIELDS } from "@/components/history/filter-fields";
import { FilterForm } from "@/components/history/filter-form";
import { PageHeader } from "@/components/ui/page";
import { readConduct } from "@/lib/features/conduct/overview";
import { readChoices } from "@/lib/features/history/choices";

export const metadata: Metadata = { title: "Conduct" };

export default async function ConductPage(props: PageProps): Promise<ReactNode> {
  const { person, params } = await openHistory("/conduct", props);
  const [{ agents }, screen] = await Promise.all([
    readChoices(person),
    shownOrExplained(readConduct(person, params), (initial) => (
      <ConductScreen initial={initial} params={params} />
    )),
  ]);
  const fields: FilterField[] = [
    ...PERIOD_FIELDS,
    { name: "agent", label: "Agent", options: agents.map((name) => [name, name]) },
    { name: "rule", label: "Finding", options: KINDS.map(({ rule, label }) => [rule, label]) },
  ];
  return (
    <>
      <PageHeader
        title="Conduct"
        lead={`Where agents worked carelessly, session by session. ${HEURISTICS}`}
      />
      <FilterForm path="/conduct" params={params} fields={fields} />
      {screen}
    </>
  );
}
