import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { ActionList } from "@/components/history/action-list";
import { isRefusal } from "@/lib/core/refusal";
import { listHistory, type Selection } from "@/lib/features/history/list";
import type { Actor } from "@/lib/services/auth/actor";

/** One page of past actions. A damaged cursor leads back to the first page. */
export async function HistoryList({
  person,
  show,
  cursor,
  session,
  href,
}: {
  person: Actor;
  show: Selection;
  cursor?: string;
  session?: string;
  href: string;
}): Promise<ReactNode> {
  const params = { show, ...(cursor && { cursor }), ...(session && { session }) };
  const initial = await listHistory(person, params).catch((error: unknown) =>
    isRefusal(error) && cursor ? redirect(href) : Promise.reject(error),
  );
  return <ActionList initial={initial} params={params} href={href} />;
}
