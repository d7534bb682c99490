import type { Metadata } from "next";
import type { ReactNode } from "react";
import { orNotFound } from "@/app/_server/not-found";
import { personOrSignIn } from "@/app/_server/session";
import { SessionScreen } from "@/components/conduct/session-screen";
import { readConductSession } from "@/lib/features/conduct/session";

export const metadata: Metadata = { title: "Conduct in a session" };

export default async function ConductSessionPage({
  params,
}: {
  params: Promise<{ id: string }>;
}): Promise<ReactNode> {
  const { id } = await params;
  const person = await personOrSignIn(`/conduct/${id}`);
  return <SessionScreen key={id} initial={await orNotFound(readConductSession(person, id))} />;
}
