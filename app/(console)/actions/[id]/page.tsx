import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { orNotFound } from "@/app/_server/not-found";
import type { IdPageProps } from "@/app/_server/search-params";
import { personOrSignIn } from "@/app/_server/session";
import { ActionScreen } from "@/components/action/action-screen";
import { readFullReceipt } from "@/lib/features/history/receipt";

export const metadata: Metadata = { title: "Action" };

export default async function ActionPage({ params }: IdPageProps): Promise<ReactNode> {
  const { id } = await params;
  const person = await personOrSignIn(`/actions/${id}`);
  const receipt = await orNotFound(readFullReceipt(person, id));
  if (receipt.card.kind === "staged_write") redirect(`/staged/${id}`);
  return <ActionScreen key={id} initial={receipt} />;
}
