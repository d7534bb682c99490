import type { Metadata } from "next";
import type { ReactNode } from "react";
import { orNotFound } from "@/app/_server/not-found";
import type { IdPageProps } from "@/app/_server/search-params";
import { personOrSignIn } from "@/app/_server/session";
import { RollbackScreen } from "@/components/history/rollback-screen";
import { readRollback } from "@/lib/features/history/rollbacks";

export const metadata: Metadata = { title: "Rollback" };

export default async function RollbackPage({ params }: IdPageProps): Promise<ReactNode> {
  const { id } = await params;
  const person = await personOrSignIn(`/history/rollbacks/${id}`);
  return <RollbackScreen key={id} initial={await orNotFound(readRollback(person, id))} />;
}
