import type { Metadata } from "next";
import type { ReactNode } from "react";
import { queryOf, type PageProps } from "@/app/_server/search-params";
import { personOrSignIn } from "@/app/_server/session";
import { StagedScreen } from "@/components/staged/staged-screen";
import { listStaged } from "@/lib/features/staged/list";
import { listProfiles } from "@/lib/profiles/list-hosts";

export const metadata: Metadata = { title: "Staged writes" };

export default async function StagedPage(props: PageProps): Promise<ReactNode> {
  const person = await personOrSignIn("/staged");
  const [list, profiles] = await Promise.all([
    listStaged(person, await queryOf(props)),
    listProfiles(person),
  ]);
  return <StagedScreen key={`${list.show} ${list.page}`} initial={list} initialProfiles={profiles} />;
}
