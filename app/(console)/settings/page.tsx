import type { Metadata } from "next";
import type { ReactNode } from "react";
import { personOrSignIn } from "@/app/_server/session";
import { Channels } from "@/components/channels/channels";
import { Devices } from "@/components/channels/devices";
import { PublicAddress } from "@/components/channels/public-address";
import { Account } from "@/components/settings/account";
import { People } from "@/components/settings/people";
import { Tokens } from "@/components/settings/tokens";
import { PageHeader } from "@/components/ui/page";
import { listChannels } from "@/lib/features/channels/list";
import { listPeople } from "@/lib/features/people/list";
import { listTokens } from "@/lib/features/tokens/list";
import { may } from "@/lib/services/auth/actor";
import { config } from "@/lib/services/config";

export const metadata: Metadata = { title: "Settings" };

export default async function SettingsPage(): Promise<ReactNode> {
  const person = await personOrSignIn("/settings");
  return (
    <>
      <PageHeader title="Settings" />
      <Account />
      <div id="notifications" className="scroll-mt-20">
        <Channels initial={await listChannels(person)} />
      </div>
      <Devices />
      {may(person, "manage") && (
        <>
          <PublicAddress url={config.publicUrl} />
          <People initial={await listPeople(person)} />
          <Tokens initial={await listTokens(person)} />
        </>
      )}
    </>
  );
}
