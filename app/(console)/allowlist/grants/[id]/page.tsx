import type { Metadata } from "next";
import type { ReactNode } from "react";
import { orNotFound } from "@/app/_server/not-found";
import type { IdPageProps } from "@/app/_server/search-params";
import { personOrSignIn } from "@/app/_server/session";
import { GrantScreen } from "@/components/grants/grant-screen";
import { readGrant } from "@/lib/features/grants/list";

export const metadata: Metadata = { title: "Grant" };

export default async function GrantPage({ params }: IdPageProps): Promise<ReactNode> {
  const { id } = await params;
  const person = await personOrSignIn(`/allowlist/grants/${id}`);
  return <GrantScreen key={id} initial={await orNotFound(readGrant(person, id))} />;
}
