import type { Metadata } from "next";
import type { ReactNode } from "react";
import { personOrSignIn } from "@/app/_server/session";
import { Account } from "@/components/settings/account";
import { People } from "@/components/settings/people";
import { Tokens } from "@/components/settings/tokens";
import { PageHeader } from "@/components/ui/page";
import { listPeople } from "@/lib/features/people/list";
import { listTokens } from "@/lib/features/tokens/list";
import { may } from "@/lib/services/auth/actor";

export const metadata: Metadata = { title: "Settings" };

export default async function SettingsPage(): Promise<ReactNode> {
  const person = await personOrSignIn("/settings");
  return (
    <>
      <PageHeader title="Settings" />
      <Account />
      {may(person, "manage") && (
        <>
          <People initial={await listPeople(person)} />
          <Tokens initial={await listTokens(person)} />
        </>
      )}
    </>
  );
}
