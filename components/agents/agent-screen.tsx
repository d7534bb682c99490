"use client";

import type { ReactNode } from "react";
import type { AgentPosture } from "@/lib/features/posture/read";
import { useLive } from "../live/queries";
import { FreezeButton } from "../shell/freeze";
import { BackLink } from "../ui/back-link";
import { Notice } from "../ui/notice";
import { PageHeader } from "../ui/page";
import { RelativeTime } from "../ui/time";
import { Bypasses } from "./bypasses";
import { PostureFindings } from "./findings";
import { Lifecycle } from "./lifecycle";
import { Loosened } from "./loosened";
import { ProtectionDetails, ProtectionBadges } from "./protection";

export function AgentScreen({ initial }: { initial: AgentPosture }): ReactNode {
  const posture = useLive("agentPosture", initial, { id: initial.agent.id });
  const { agent, profile } = posture;
  return (
    <>
      <BackLink href="/agents">Agents</BackLink>
      <PageHeader title={agent.name} action={<FreezeButton agent={agent} />} />
      <div className="panel grid grid-cols-1 gap-3 p-4">
        <ProtectionBadges agent={agent} />
        <ProtectionDetails agent={agent} />
        {profile && !profile.online && (
          <Notice tone="warn">
            Its companion is offline, so this is how its settings stood
            {profile.lastSeenAt ? (
              <>
                {" "}
                <RelativeTime at={profile.lastSeenAt} />
              </>
            ) : (
              " earlier"
            )}
            . A fix waits until it is back.
          </Notice>
        )}
      </div>
      {profile && <Loosened profile={profile} />}
      <PostureFindings posture={posture} />
      <Bypasses posture={posture} />
      <Lifecycle counts={posture.lifecycle} agent={agent.name} />
    </>
  );
}
