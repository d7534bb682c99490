"use client";

import { useRouter } from "next/navigation";
import { useState, type ReactNode } from "react";
import { enforce } from "@/app/_actions/grants";
import { ActButton } from "../live/act-button";
import { useConsole } from "../live/console-provider";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { Sheet } from "../ui/sheet";

export function StopObserving({ agent }: { agent: { id: string; name: string } }): ReactNode {
  const { may } = useConsole();
  const router = useRouter();
  const [asking, setAsking] = useState(false);
  const leaving = useAct(enforce, () => router.refresh());
  if (!may("secure")) return null;
  return (
    <>
      <Button look="solid" onClick={() => setAsking(true)}>
        Leave observe mode
      </Button>
      {asking && (
        <Sheet title="Leave observe mode?" onClose={() => setAsking(false)}>
          <p className="text-muted">
            From its next call, what {agent.name} does that is risky waits for a person, unless a grant covers
            it. This saves a new version of the policy.
          </p>
          <ActButton
            act={leaving}
            label="Start enforcing"
            onClick={() => leaving.run(agent.id)}
            size="medium"
          />
        </Sheet>
      )}
    </>
  );
}
