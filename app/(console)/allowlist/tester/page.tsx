import type { Metadata } from "next";
import type { ReactNode } from "react";
import { queryOf, type PageProps } from "@/app/_server/search-params";
import { personOrSignIn } from "@/app/_server/session";
import { TesterScreen } from "@/components/allowlist/tester-screen";
import { listProfiles } from "@/lib/profiles/list-hosts";

export const metadata: Metadata = { title: "Command tester" };

export default async function TesterPage(props: PageProps): Promise<ReactNode> {
  const profiles = await listProfiles(await personOrSignIn("/allowlist/tester"));
  const { profile, context } = await queryOf(props);
  return <TesterScreen profiles={profiles} profile={profile} context={context} />;
}
