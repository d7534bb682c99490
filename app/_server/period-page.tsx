import type { ReactNode } from "react";
import { PERIOD_FIELDS } from "@/components/history/filter-fields";
import { FilterForm } from "@/components/history/filter-form";
import { HistoryHeader, type HistoryView } from "@/components/history/history-header";
import { ErrorNotice } from "@/components/ui/notice";
import type { Actor } from "@/lib/services/auth/actor";
import { attempt } from "./attempt";
import { openHistory } from "./history-list";
import type { PageProps } from "./search-params";

interface Summary<T> {
  view: HistoryView;
  question: string;
  read: (actor: Actor, input: unknown) => Promise<T>;
  Show: (summary: T) => ReactNode;
}

/** A page of History that answers one question about a period. */
export async function periodPage<T extends { period: { from: string; to: string } }>(
  props: PageProps,
  { view, question, read, Show }: Summary<T>,
): Promise<ReactNode> {
  const path = `/history/${view}`;
  const { person, params } = await openHistory(path, props);
  const answer = await attempt(() => read(person, params));
  return (
    <>
      <HistoryHeader view={view} />
      <h2 className="mb-3 text-base font-semibold">{question}</h2>
      <FilterForm
        path={path}
        params={params}
        fields={PERIOD_FIELDS}
        assumed={answer.ok ? answer.value.period : undefined}
      />
      {answer.ok ? <Show {...answer.value} /> : <ErrorNotice message={answer.message} />}
    </>
  );
}
