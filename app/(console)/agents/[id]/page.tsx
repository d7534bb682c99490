import type { Metadata } from "next";
import type { ReactNode } from "react";
import { orNotFound } from "@/app/_server/not-found";
import type { IdPageProps } from "@/app/_server/search-params";
import { personOrSignIn } from "@/app/_server/session";
import { AgentScreen } from "@/components/agents/agent-screen";
import { readAgentPosture } from "@/lib/features/posture/read";

export const metadata: Metadata = { title: "Agent" };

export default async function AgentPage({ params }: IdPageProps): Promise<ReactNode> {
  const { id } = await params;
  const posture = await orNotFound(readAgentPosture(await personOrSignIn(`/agents/${id}`), id));
  return <AgentScreen key={id} initial={posture} />;
}
