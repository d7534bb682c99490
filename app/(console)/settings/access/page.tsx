import type { Metadata } from "next";
import type { ReactNode } from "react";
import { personOrSignIn } from "@/app/_server/session";
import { AccessScreen } from "@/components/settings/access-screen";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page";
import { listAccess } from "@/lib/features/backup/access";
import { lacking, may } from "@/lib/services/auth/actor";

export const metadata: Metadata = { title: "Who has access" };

export default async function AccessPage(): Promise<ReactNode> {
  const person = await personOrSignIn("/settings/access");
  return (
    <>
      <PageHeader title="Who has access" />
      {may(person, "manage") ? (
        <AccessScreen initial={await listAccess(person)} />
      ) : (
        <Notice>{lacking("manage").message}</Notice>
      )}
    </>
  );
}
