import type { Metadata } from "next";
import type { ReactNode } from "react";
import { orNotFound } from "@/app/_server/not-found";
import type { IdPageProps } from "@/app/_server/search-params";
import { personOrSignIn } from "@/app/_server/session";
import { SessionScreen } from "@/components/conduct/session-screen";
import { readConductSession } from "@/lib/features/conduct/session";

export const metadata: Metadata = { title: "Conduct in a session" };

export default async function ConductSessionPage({ params }: IdPageProps): Promise<ReactNode> {
  const { id } = await params;
  const person = await personOrSignIn(`/conduct/${id}`);
  return <SessionScreen key={id} initial={await orNotFound(readConductSession(person, id))} />;
}
